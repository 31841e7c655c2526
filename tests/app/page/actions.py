"""User actions and locators that the page's tests share."""

from playwright.sync_api import expect

PHONE_VIEWPORT = {"width": 390, "height": 720}


def select_mode(page, mode):
    page.check(f"[name=mode][value={mode}]")


def wait_until_idle(page):
    expect(page.locator("#couplet")).to_have_attribute("aria-busy", "false")


def submit_form(page, mode=None, **fields):
    if mode:
        select_mode(page, mode)
    for name, value in fields.items():
        page.fill(f"#{name}", value)
    page.press("#submit", "Enter")
    wait_until_idle(page)


def locate_glyphs(page, strip):
    return page.locator(f".strip.{strip} .glyph")


def locate_locked_glyphs(page):
    return page.locator("[aria-pressed=true] .glyph")


def locate_alert(page):
    return page.locator("[role=alert]:not(:empty)")


def get_line(page, strip):
    return "".join(locate_glyphs(page, strip).all_text_contents())


def get_candidates(page):
    return page.locator("#candidates label").all_text_contents()


def expect_line(page, strip, text):
    expect(locate_glyphs(page, strip)).to_have_text(list(text))


def toggle_locks(page, side, *indices):
    for index in indices:
        page.click(f".strip.{side} [data-index='{index}']")


def select_candidate(page, index):
    page.locator("#candidates input").nth(index).check()


def paste_text(page, selector, text):
    page.evaluate("text => navigator.clipboard.writeText(text)", text)
    page.press(selector, "ControlOrMeta+V")


class InputMethod:
    """Sends Chromium the events of a pinyin IME."""

    def __init__(self, page):
        self.session = page.context.new_cdp_session(page)

    def set_composition(self, spelling):
        selection = {"selectionStart": len(spelling), "selectionEnd": len(spelling)}
        self.session.send("Input.imeSetComposition", {"text": spelling, **selection})

    def commit_text(self, text):
        self.session.send("Input.insertText", {"text": text})

    def type_word(self, spelling, text):
        """Confirms the composition with Enter, which must not submit the form."""
        self.set_composition(spelling)
        key = {"key": "Enter", "windowsVirtualKeyCode": 229, "text": "\r"}
        self.session.send("Input.dispatchKeyEvent", {"type": "keyDown", **key})
        self.commit_text(text)
