import pytest
from playwright.sync_api import expect

from tests.app.page.actions import (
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
from tests.app.page.mock_api import ANSWERS, COUPLETS, SCROLLS

pytestmark = pytest.mark.browser


def test_page_opens_on_compose_and_shows_couplets_with_scrolls(page, api):
    expect(page.get_by_role("radio", name="Compose")).to_be_checked()
    submit_form(page)
    assert get_candidates(page) == ["".join(couplet) for couplet in COUPLETS]
    for strip, text in zip(["upper", "lower", "scroll"], COUPLETS[0], strict=True):
        expect_line(page, strip, text)
    expect(page.locator("#verdict")).to_contain_text("鹤顶")
    expect(page.locator("#verdict")).to_contain_text("covers the form, not the sense")
    assert api.get_bodies("compose")[0]["occasion"] == "spring_festival"


def test_compose_sends_only_the_fields_of_the_selected_occasion(page, api):
    page.fill("#year", "2027")
    page.get_by_role("radio", name="Birthday").check()
    for name, value in {"length": "4,7", "gender": "female", "script": "traditional"}.items():
        page.select_option(f"#{name}", value)
    submit_form(page, topics="松、鹤", names=" 志远　晓梅 ", age="８０岁")
    [body] = api.get_bodies("compose")
    assert body == {
        "occasion": "birthday",
        "topics": ["松", "鹤"],
        "names": ["志远", "晓梅"],
        "length": [4, 7],
        "age": 80,
        "gender": "female",
        "n": 5,
        "seed": body["seed"],
        "tones": "either",
        "script": "traditional",
    }


def test_compose_rejects_a_year_that_is_not_a_number(page, api):
    submit_form(page, year="丁未")
    expect(locate_alert(page)).to_have_text("The year must be in digits, not “丁未”.")
    assert api.get_bodies("compose") == []


def test_script_change_repeats_the_seed_and_more_draws_a_new_one(page, api):
    submit_form(page)
    page.select_option("#script", "traditional")
    page.click("#more")
    wait_until_idle(page)
    first, converted, resampled = api.get_bodies("compose")
    assert converted == first | {"script": "traditional"}
    assert resampled["seed"] != first["seed"]


def test_rewrite_keeps_names_and_other_candidates_of_a_composed_couplet(page, api):
    submit_form(page, names="志晓")
    expect(locate_locked_glyphs(page)).to_have_text(["志", "晓"])
    page.get_by_text("Redo lower").click()
    expected_lower = "晓" + ANSWERS[0][1:]
    expect_line(page, "lower", expected_lower)
    upper, _, scroll = COUPLETS[0]
    expected_couplets = [(upper, expected_lower, scroll), *COUPLETS[1:]]
    assert get_candidates(page) == ["".join(couplet) for couplet in expected_couplets]
    [body] = api.get_bodies("write")
    assert (body["line"], body["occasion"]) == (upper, "spring_festival")


def test_locks_stay_with_their_composed_couplet_when_selection_changes(page):
    submit_form(page)
    toggle_locks(page, "upper", 4)
    select_candidate(page, 1)
    expect(page.locator("#lock-upper-4")).to_have_value("")
    select_candidate(page, 0)
    expect(locate_locked_glyphs(page)).to_have_text(["情"])


def test_scroll_cycles_through_suggestions_and_accepts_typed_text(page):
    submit_form(page)
    for expected_scroll in [*SCROLLS, SCROLLS[0]]:
        page.click("#next-scroll")
        expect_line(page, "scroll", expected_scroll)
    page.fill("#scroll", "花好月圆")
    expect_line(page, "scroll", "花好月圆")


def test_elegy_is_white_until_a_celebration_replaces_it(page):
    strip, white = page.locator(".strip.upper"), "rgb(255, 255, 255)"
    expect(strip).not_to_have_css("background-color", white)
    page.get_by_role("radio", name="Elegy").check()
    submit_form(page)
    page.get_by_role("radio", name="Wedding").check()
    expect(strip).to_have_css("background-color", white)

    submit_form(page, "check")
    expect_line(page, "upper", COUPLETS[0][0])
    expect(strip).to_have_css("background-color", white)

    select_mode(page, "compose")
    submit_form(page)
    expect(strip).not_to_have_css("background-color", white)
