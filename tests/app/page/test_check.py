import pytest
from playwright.sync_api import expect

from tests.app.page.actions import (
    expect_line,
    get_candidates,
    locate_alert,
    paste_text,
    select_mode,
    submit_form,
    toggle_locks,
)
from tests.app.page.mock_api import LOWER, UPPER

pytestmark = pytest.mark.browser

INVALID_LOWER = "细雨迎春万户红"


def test_check_asks_for_an_empty_line_and_sends_no_request(page, api):
    submit_form(page, "check", upper=UPPER)
    expect(locate_alert(page)).to_have_text("Enter the lower line.")
    expect(page.locator("#lower")).to_be_focused()
    expect(page.locator("#lower")).to_have_value("")
    assert api.get_bodies("check") == []


@pytest.mark.parametrize("rejected_lower", ["", "hello"])
def test_check_clears_the_verdict_when_input_is_rejected(page, rejected_lower):
    submit_form(page, "check", upper=UPPER, lower=LOWER)
    expect(page.locator("#verdict")).to_contain_text("Passes")
    submit_form(page, lower=rejected_lower)
    expect(locate_alert(page)).to_be_visible()
    expect(page.locator("#verdict")).to_be_empty()


@pytest.mark.parametrize("locale", ["zh-CN"])
def test_findings_name_characters_skip_punctuation_and_distinguish_levels(page):
    submit_form(page, "check", upper="瑞雪迎春，东风送暖千山绿", lower="红梅报喜，细雨迎新万花红")
    error = page.locator("#verdict .error", has_text="不规则重字")
    expect(error.locator(".location")).to_have_text("下联：第7字「迎」")
    expect(error.locator(".level")).to_have_text("错误")
    warning = page.locator("#verdict .warning", has_text="平仄对立")
    expect(warning.locator(".location")).to_have_text("上下联：第10字「山/花」")
    expect(warning.locator(".level")).to_have_text("宜改")
    markers = [
        page.locator(".strip.lower .cell", has_text=character).evaluate(
            "cell => getComputedStyle(cell, '::before').content"
        )
        for character in "迎花梅"
    ]
    assert markers == ['"✕"', '"△"', "none"]


def test_repair_applies_the_first_suggestion_and_lists_the_original(page, api):
    api.suggestions = [(UPPER, LOWER), ("和风送暖千山绿", INVALID_LOWER)]
    submit_form(page, "check", upper=UPPER, lower=INVALID_LOWER)
    page.click("#repair")
    expect_line(page, "lower", LOWER)
    expect(page.locator("#verdict")).to_contain_text("Passes")
    expect(page.locator("#lower")).to_have_value(LOWER)
    expect(page.locator("#candidates ins")).to_have_text(["新", "和"])
    expect(page.locator("#candidates :checked")).to_be_focused()
    assert get_candidates(page)[0] == UPPER + INVALID_LOWER


def test_repair_never_changes_a_locked_character(page, api):
    api.suggestions = [(UPPER, LOWER)]
    submit_form(page, "check", upper=UPPER, lower=INVALID_LOWER)
    toggle_locks(page, "lower", 3)
    page.click("#repair")
    expect(locate_alert(page)).to_contain_text("Every repair changes a locked character")
    expect_line(page, "lower", INVALID_LOWER)


def test_paste_fills_both_lines_from_each_common_layout(page):
    for text, expected_scroll in [
        (f"{UPPER}\n{LOWER}", ""),
        (f"\r\n{UPPER}\r\n\r\n{LOWER}\r\n", ""),
        (f"{UPPER}\t{LOWER}\t万象更新", "万象更新"),
        (f"横批：万象更新\n下联：{LOWER}\n上联：{UPPER}", "万象更新"),
        (f"【上联】{UPPER} 【下联】{LOWER}", ""),
        (f"上联：\n{UPPER}\n下联：\n{LOWER}", ""),
    ]:
        select_mode(page, "check")
        page.fill("#upper", "")
        page.fill("#lower", "")
        paste_text(page, "#upper", text)
        expect(page.locator("#upper")).to_have_value(UPPER)
        expect(page.locator("#lower")).to_have_value(LOWER)
        submit_form(page)
        expect(page.locator("#scroll")).to_have_value(expected_scroll)


def test_paste_opens_check_for_two_rows_and_rejects_four(page):
    select_mode(page, "lower")
    paste_text(page, "#upper", f"{UPPER}\n")
    expect(page.locator("#upper")).to_have_value(UPPER)
    paste_text(page, "#upper", f"{UPPER}\n{LOWER}\n" * 2)
    expect(locate_alert(page)).to_contain_text("4 rows")
    paste_text(page, "#upper", f"{UPPER}\n{LOWER}")
    expect(page.get_by_role("radio", name="Check")).to_be_checked()
    expect(page.locator("#lower")).to_have_value(LOWER)


def test_two_rows_inserted_without_a_paste_event_fill_both_lines(page):
    select_mode(page, "check")
    page.focus("#upper")
    page.keyboard.insert_text(f"{UPPER}\n{LOWER}")
    expect(page.locator("#upper")).to_have_value(UPPER)
    expect(page.locator("#lower")).to_have_value(LOWER)
