import pytest
from playwright.sync_api import expect

from tests.app.page.actions import PHONE_VIEWPORT, submit_form
from tests.app.page.mock_api import LOWER, UPPER

pytestmark = pytest.mark.browser


def test_preview_is_vertical_with_the_upper_line_on_the_right(page):
    submit_form(page)
    upper, lower = (page.locator(f".strip.{side}").bounding_box() for side in ("upper", "lower"))
    assert upper["x"] > lower["x"]
    assert upper["height"] > 3 * upper["width"]
    first, *_, last = (glyph.bounding_box() for glyph in page.locator(".scroll .glyph").all())
    assert first["x"] > last["x"]


def test_tones_appear_only_when_enabled(page):
    submit_form(page, "lower", upper=UPPER)
    tone = page.locator(".strip.upper .tone").last
    expect(tone).to_be_hidden()
    page.get_by_label("Show tones").check()
    expect(tone).to_be_visible()
    expect(tone).to_have_text("仄")


@pytest.mark.parametrize("locale", ["zh-CN"])
@pytest.mark.parametrize(
    ("mode", "fields", "selector"),
    [
        ("compose", {}, "#candidates"),
        ("lower", {"upper": UPPER}, "#candidates"),
        ("check", {"upper": UPPER, "lower": LOWER.replace("新", "春")}, "#verdict"),
    ],
)
def test_result_scrolls_into_view_on_a_phone(page, mode, fields, selector):
    page.set_viewport_size(PHONE_VIEWPORT)
    submit_form(page, mode, **fields)
    expect(page.locator("#couplet")).to_be_in_viewport(ratio=0.99)
    expect(page.locator(selector)).to_be_in_viewport(ratio=0.99)


def test_long_couplet_fits_a_narrow_phone_with_its_verdict_in_view(page):
    page.set_viewport_size({"width": 320, "height": 640})
    submit_form(page, "check", upper="，".join([UPPER] * 12), lower="，".join([LOWER] * 12))
    expect(page.locator(".strip.lower .cell")).to_have_count(95)
    expect(page.locator("#verdict .summary")).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == 320
    assert page.locator(".strip.lower").bounding_box()["x"] >= 0
