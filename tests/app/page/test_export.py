import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.app.page.actions import locate_alert, submit_form
from tests.app.page.mock_api import COUPLETS, PDF

pytestmark = pytest.mark.browser

UPPER, LOWER, SCROLL = COUPLETS[0]
EXPECTED_TEXT = f"{UPPER}\n{LOWER}\n横批：{SCROLL}"
DENY_CLIPBOARD = "() => { navigator.clipboard.writeText = () => Promise.reject(new Error()) }"


@pytest.mark.parametrize("is_clipboard_api_denied", [False, True])
def test_copy_writes_both_lines_and_the_scroll(page, is_clipboard_api_denied):
    submit_form(page)
    page.evaluate("navigator.clipboard.writeText('')")
    if is_clipboard_api_denied:
        page.evaluate(DENY_CLIPBOARD)
    page.click("#copy")
    expect(page.get_by_role("status")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()") == EXPECTED_TEXT


def test_copy_offers_selected_text_when_the_clipboard_fails(page):
    submit_form(page)
    page.evaluate(DENY_CLIPBOARD)
    page.evaluate("() => { document.execCommand = () => false }")
    page.click("#copy")
    expect(locate_alert(page)).to_contain_text("denied access to the clipboard")
    expect(page.get_by_role("status")).to_be_empty()
    assert page.evaluate("getSelection().toString()") == EXPECTED_TEXT


@pytest.mark.parametrize(("occasion", "expected_red"), [("Wedding", True), ("Elegy", False)])
def test_saved_picture_is_red_only_for_a_celebration(page, occasion, expected_red):
    page.get_by_role("radio", name=occasion).check()
    submit_form(page)
    with page.expect_download() as download:
        page.click("#save")
    assert download.value.suggested_filename == f"{UPPER}.png"
    with Image.open(download.value.path()) as image:
        colours = [colour for _, colour in image.convert("RGB").getcolors(1 << 24)]
    assert any(red > green + 100 for red, green, _ in colours) == expected_red


@pytest.mark.parametrize(("occasion", "expected_style"), [("Wedding", "red"), ("Elegy", "elegy")])
def test_print_downloads_the_pdf_in_the_style_of_the_occasion(page, api, occasion, expected_style):
    page.get_by_role("radio", name=occasion).check()
    submit_form(page)
    page.press("#print", "Enter")
    page.keyboard.type("100x20cm")
    with page.expect_download() as download:
        page.keyboard.press("Enter")
    assert download.value.path().read_bytes() == PDF
    expect(page.get_by_role("dialog")).to_be_hidden()
    options = {"size": "100x20cm", "paper": "A4", "style": expected_style, "script": "auto"}
    expected_body = {"upper": UPPER, "lower": LOWER, "scroll": SCROLL, **options}
    assert api.get_bodies("print") == [expected_body]
