"""The page against the real server and the bundled model, with nothing mocked."""

import re

import pytest
from playwright.sync_api import expect

from tests.app.page.actions import (
    expect_line,
    get_candidates,
    get_line,
    locate_alert,
    locate_glyphs,
    locate_locked_glyphs,
    submit_form,
    wait_until_idle,
)
from tests.app.page.mock_api import UPPER
from transcouplet.form.script import is_traditional

pytestmark = pytest.mark.browser


@pytest.fixture
def page(blank_page, server_url):
    response = blank_page.goto(server_url)
    assert "default-src 'self'" in response.headers["content-security-policy"]
    return blank_page


def test_composed_couplet_keeps_its_names_through_a_rewrite_and_prints(page):
    page.get_by_role("radio", name="Wedding").check()
    page.select_option("#script", "traditional")
    submit_form(page, names="志远 晓梅")
    expect(page.locator("#verdict")).to_contain_text("Passes")
    expect(locate_glyphs(page, "scroll")).to_have_count(4)
    previous_lower = get_line(page, "lower")
    page.click("#rewrite-lower")
    expect(locate_glyphs(page, "lower")).not_to_have_text(list(previous_lower))
    assert sorted(locate_locked_glyphs(page).all_text_contents()) == sorted("志遠曉梅")

    page.click("#print")
    page.fill("#size", "large")
    page.click("#download")
    expect(page.get_by_role("dialog").get_by_role("alert")).to_contain_text("large")
    page.fill("#size", "120x22cm")
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize("locale", ["zh-CN"])
def test_write_answers_in_the_selected_script_and_explains_a_conflicting_lock(page):
    submit_form(page, "lower", upper=f"上联：{UPPER}。")
    expect_line(page, "upper", UPPER)
    assert len(set(get_candidates(page))) == 5
    page.select_option("#script", "traditional")
    wait_until_idle(page)
    assert is_traditional("".join(get_candidates(page)))
    page.fill("#lock-lower-0", "山")
    expect(locate_alert(page)).to_contain_text("山")
    expect(locate_alert(page)).not_to_contain_text(re.compile("[A-Za-z]"))


def test_checked_couplet_is_repaired_and_given_a_scroll(page):
    submit_form(page, "check", upper=UPPER, lower="细雨迎春万户红")
    expect(page.locator("#verdict")).to_contain_text("Fails")
    page.click("#repair")
    expect(page.locator("#verdict")).to_contain_text("Passes")
    page.click("#next-scroll")
    expect(locate_glyphs(page, "scroll")).to_have_count(4)


def test_openapi_page_loads_offline(page):
    page.get_by_role("link", name="API").click()
    expect(page.locator(".opblock-summary-path", has_text="/api/write")).to_be_visible()
