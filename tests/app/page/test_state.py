import pytest
from playwright.sync_api import expect

from tests.app.page.actions import (
    expect_line,
    get_candidates,
    locate_locked_glyphs,
    select_candidate,
    select_mode,
    submit_form,
    toggle_locks,
    wait_until_idle,
)
from tests.app.page.mock_api import ANSWERS, COUPLETS, LOWER, UPPER

pytestmark = pytest.mark.browser


def test_reload_restores_locks_and_candidates_without_writing_again(page, api):
    select_mode(page, "lower")
    page.select_option("#tones", "modern")
    submit_form(page, upper=UPPER)
    page.fill("#lock-lower-0", "志远")
    wait_until_idle(page)
    select_candidate(page, 1)
    expected_candidates, write_count = get_candidates(page), len(api.get_bodies("write"))

    page.reload()
    expect_line(page, "lower", "志远归心万户红")
    expect(locate_locked_glyphs(page)).to_have_text(["志", "远"])
    expect(page.locator("#upper")).to_have_value(UPPER)
    expect(page.locator("#tones")).to_have_value("modern")
    expect(page.locator("#verdict")).to_contain_text("Passes")
    assert get_candidates(page) == expected_candidates
    assert len(api.get_bodies("write")) == write_count


def test_shared_address_restores_a_composed_couplet(page):
    page.get_by_role("radio", name="Wedding").check()
    submit_form(page, names="志晓")
    address = page.url
    page.goto("about:blank")
    page.goto(address)
    expect_line(page, "scroll", COUPLETS[0][2])
    expect(locate_locked_glyphs(page)).to_have_text(["志", "晓"])
    expect(page.get_by_role("radio", name="Wedding")).to_be_checked()
    expect(page.locator("#names")).to_have_value("志晓")
    assert page.url == address


def test_back_restores_the_previous_result_with_its_input(page):
    other_upper = "东风吹柳千山绿"
    submit_form(page, "lower", upper=UPPER)
    toggle_locks(page, "lower", 0)
    submit_form(page, upper=other_upper)
    page.click("#rewrite-lower")
    expect_line(page, "lower", ANSWERS[1])

    page.go_back()
    expect_line(page, "lower", ANSWERS[0])
    expect_line(page, "upper", other_upper)
    page.go_back()
    expect_line(page, "upper", UPPER)
    expect(page.locator("#upper")).to_have_value(UPPER)
    expect(locate_locked_glyphs(page)).to_have_text(["旭"])
    page.go_forward()
    expect(page.locator("#upper")).to_have_value(other_upper)


def test_tab_switch_keeps_typed_text_and_locks(page):
    submit_form(page, "lower", upper=UPPER)
    toggle_locks(page, "lower", 0, 1)
    page.fill("#upper", "明月松间照")
    select_mode(page, "check")
    expect(page.locator("#lower")).to_have_value(ANSWERS[0])
    page.fill("#lower", LOWER)

    select_mode(page, "lower")
    expect(page.locator("#upper")).to_have_value("明月松间照")
    expect(locate_locked_glyphs(page)).to_have_text(["旭", "日"])
    select_mode(page, "check")
    expect(page.locator("#lower")).to_have_value(LOWER)
    page.go_back()
    expect(page.locator("#upper")).to_have_value("明月松间照")


def test_response_reaches_its_own_tab_after_a_tab_switch(page):
    delayed_routes = []
    page.route("**/api/compose", lambda route: delayed_routes.append(route))
    with page.expect_request("**/api/compose"):
        page.click("#submit")
    select_mode(page, "check")
    with page.expect_request_finished(lambda request: request.url.endswith("compose")):
        delayed_routes.pop().fallback()
    expect(page.locator("#toolbar")).to_be_hidden()
    select_mode(page, "compose")
    expect_line(page, "upper", COUPLETS[0][0])


def test_invalid_address_values_fall_back_to_defaults(page, server_url):
    page.goto("about:blank")
    page.goto(f"{server_url}/#mode=x&tones=x&length=x&selected=9&c=%E6&c={UPPER}|{LOWER}")
    expect_line(page, "lower", LOWER)
    expect(page.locator("#length")).to_have_value("7")
    expect(page.locator("#verdict")).to_contain_text("Passes")
