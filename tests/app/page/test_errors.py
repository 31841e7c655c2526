import re

import pytest
from playwright.sync_api import expect

from tests.app.page.actions import get_line, locate_alert, submit_form
from tests.app.page.mock_api import UPPER

pytestmark = pytest.mark.browser

MARKUP = "<img src=x onerror=alert(1)>"


def test_alert_distinguishes_each_kind_of_failed_request(page):
    for response, expected_text in [
        ({"status": 500, "body": "Internal Server Error"}, "returned an error (HTTP 500)"),
        ({"status": 502, "body": "<html>"}, "returned an error (HTTP 502)"),
        ({"status": 503, "json": {"detail": "The queue is full."}}, "The queue is full."),
        ({"status": 413, "body": "Content Too Large"}, "The text is too long."),
        ({"status": 200, "body": "<html>"}, "not JSON"),
        ({"status": 200, "json": {"couplets": []}}, "No result was found"),
    ]:
        page.route("**/api/compose", lambda route, _, response=response: route.fulfill(**response))
        submit_form(page)
        expect(locate_alert(page)).to_contain_text(expected_text)
    page.route("**/api/compose", lambda route: route.abort())
    submit_form(page)
    expect(locate_alert(page)).to_have_text("Cannot connect to the server.")


def test_request_shows_progress_and_then_a_timeout_when_it_hangs(page):
    page.clock.install()
    page.route("**/api/compose", lambda route: None)
    page.click("#submit")
    expect(page.get_by_role("status")).to_have_text("Working…")
    page.clock.fast_forward(60_000)
    expect(locate_alert(page)).to_contain_text("did not respond within 60 seconds")
    expect(page.get_by_role("status")).to_be_empty()


@pytest.mark.parametrize("locale", ["zh-CN"])
def test_server_error_names_the_line_and_follows_the_language_switch(page):
    submit_form(page, "check", upper=UPPER, lower="细雨x")
    expect(locate_alert(page)).to_contain_text(re.compile("下联.*拉丁字母"))
    expect(page.locator("#lower")).to_be_focused()
    page.get_by_role("button", name="English").click()
    expect(locate_alert(page)).to_contain_text(re.compile("lower line.*Latin letter", re.I))


def test_findings_and_notes_follow_the_language_switch(page, api):
    api.notes = {"en": ["An English note."], "zh": ["中文提示。"]}
    submit_form(page, "lower", upper="旭日临窗千山绿")
    verdict = page.locator("#verdict")
    expect(verdict).to_contain_text("An English note.")
    expect(verdict).to_contain_text("reuses a character")
    page.get_by_role("button", name="中文").click()
    expect(verdict).to_contain_text("中文提示。")
    expect(verdict).to_contain_text("不规则重字")
    expect(verdict).not_to_contain_text(re.compile("[A-Za-z]"))
    page.reload()
    expect(page.locator("#submit")).to_have_text("对句")


def test_markup_stays_text_in_a_response_and_in_the_address(page, server_url):
    page.route("**/api/compose", lambda route: route.fulfill(status=422, json={"detail": MARKUP}))
    submit_form(page)
    expect(locate_alert(page)).to_have_text(MARKUP)
    page.goto(f"{server_url}/#names={MARKUP}&c={MARKUP}|{MARKUP}|{MARKUP}")
    expect(page.locator("#names")).to_have_value(MARKUP)
    assert get_line(page, "upper") == MARKUP
    expect(page.locator("main img")).to_have_count(0)
