import pytest
from playwright.sync_api import expect

from tests.app.page.actions import (
    InputMethod,
    expect_line,
    get_candidates,
    locate_alert,
    locate_locked_glyphs,
    select_candidate,
    select_mode,
    submit_form,
    toggle_locks,
    wait_until_idle,
)
from tests.app.page.mock_api import ANSWERS, LOWER, UPPER, UPPER_ANSWERS

pytestmark = pytest.mark.browser


def test_keyboard_selects_locks_rewrites_and_unlocks(page):
    submit_form(page, "lower", upper=UPPER)
    page.locator("#candidates input").first.press("ArrowDown")
    expect(page.locator("#candidates input").nth(1)).to_be_focused()
    button = page.locator(".strip.lower button").nth(1)
    button.press("Space")
    expect(button).to_be_focused()
    expect(locate_locked_glyphs(page)).to_have_text(["策"])
    page.get_by_role("button", name="Rewrite the rest").press("Enter")
    expect_line(page, "lower", "旭策生辉万户红")
    assert {text[1] for text in get_candidates(page)} == {"策"}
    page.get_by_text("Unlock all").press("Enter")
    expect(locate_locked_glyphs(page)).to_have_count(0)


def test_rewrite_selects_a_line_that_differs_from_the_current_one(page):
    submit_form(page, "lower", upper=UPPER)
    page.click("#rewrite-lower")
    expect_line(page, "lower", ANSWERS[1])


def test_only_the_written_line_is_lockable_when_writing_the_upper_line(page):
    submit_form(page, "upper", lower=LOWER)
    expect_line(page, "upper", UPPER_ANSWERS[0])
    expect_line(page, "lower", LOWER)
    expect(page.locator(".strip.upper button")).to_have_count(7)
    expect(page.locator(".strip.lower button")).to_have_count(0)


def test_highlight_marks_only_kept_characters_after_selecting_another_candidate(page):
    submit_form(page, "lower", upper=UPPER)
    toggle_locks(page, "lower", 0, 1, 6)
    select_candidate(page, 1)
    expect(locate_locked_glyphs(page)).to_have_text(["红"])
    expect(page.locator("#lock-lower-0")).to_have_value("旭")
    page.click("#rewrite-lower")
    expect(locate_locked_glyphs(page)).to_have_text(["旭", "日", "红"])


def test_lock_input_advances_focus_after_each_typed_character(page):
    submit_form(page, "lower", upper=UPPER)
    page.click("#lock-lower-0")
    page.keyboard.type("志远")
    expect(page.locator("#lock-lower-2")).to_be_focused()
    expect(locate_locked_glyphs(page)).to_have_text(["志", "远"])
    page.keyboard.press("Backspace")
    expect(page.locator("#lock-lower-1")).to_be_focused()
    expect(locate_locked_glyphs(page)).to_have_text(["志"])


def test_ime_sends_no_request_until_the_composition_is_committed(page, api):
    input_method = InputMethod(page)
    select_mode(page, "lower")
    page.focus("#upper")
    input_method.type_word("chunfeng", UPPER)
    page.keyboard.press("Enter")
    page.focus("#lock-lower-2")
    input_method.type_word("taoli", "桃李")
    expect(locate_locked_glyphs(page)).to_have_text(["桃", "李"])
    expect(page.locator("#lock-lower-4")).to_be_focused()
    sent = [(body["line"], body.get("pattern")) for body in api.get_bodies("write")]
    assert sent == [(UPPER, None), (UPPER, "__桃李___")]


def test_ime_composition_survives_the_response_to_the_previous_character(page):
    submit_form(page, "lower", upper=UPPER)
    input_method, delayed_routes = InputMethod(page), []
    page.route("**/api/write", lambda route: delayed_routes.append(route))
    page.focus("#lock-lower-0")
    with page.expect_request("**/api/write"):
        input_method.type_word("zhi", "志")
    input_method.set_composition("yuan")
    delayed_routes.pop().fallback()
    wait_until_idle(page)
    expect(page.locator("#lock-lower-1")).to_have_value("yuan")
    with page.expect_request("**/api/write") as request:
        input_method.commit_text("远")
    assert request.value.post_data_json["pattern"] == "志远_____"


def test_lock_input_rejects_latin_text_and_text_past_the_end(page, api):
    submit_form(page, "lower", upper=UPPER)
    page.fill("#lock-lower-0", "x")
    expect(locate_alert(page)).to_contain_text("not “x”")
    expect(page.locator("#lock-lower-0")).to_have_value("")
    page.fill("#lock-lower-6", "志远")
    expect(locate_alert(page)).to_contain_text("“志远” does not fit")
    assert len(api.get_bodies("write")) == 1


def test_pattern_follows_the_opposite_line_when_checked_lengths_differ(page):
    submit_form(page, "check", upper="春风，送暖千山", lower="细雨迎新")
    page.route("**/api/write", lambda route: route.abort())
    with page.expect_request("**/api/write") as request:
        page.get_by_label("Lower line, character 2").fill("桃李")
    assert request.value.post_data_json["pattern"] == "_桃，李___"
