"""The characters to print: normalized, in the requested script, without punctuation."""

from transcouplet.errors import InputError
from transcouplet.form.script import convert_script
from transcouplet.form.text import normalize_line, normalize_pair
from transcouplet.printing.request import PrintRequest
from transcouplet.symbols import PUNCTUATION

MAX_PRINT_LENGTH = 500
MAX_SCROLL_LENGTH = 8
_WITHOUT_PUNCTUATION = str.maketrans("", "", PUNCTUATION)


def prepare_text(request: PrintRequest) -> tuple[str, str, str]:
    """The upper line, the lower line, and the scroll, which is empty if there is none."""
    text = "\n".join([*normalize_pair(request.upper, request.lower), _normalize_scroll(request)])
    if request.script != "auto":
        text = convert_script(text, request.script)
    upper, lower, scroll = text.translate(_WITHOUT_PUNCTUATION).split("\n")
    if len(upper) != len(lower):
        raise InputError("printing.unequal_lengths", upper=len(upper), lower=len(lower))
    if len(upper) > MAX_PRINT_LENGTH:
        raise InputError("printing.line_too_long", length=len(upper), limit=MAX_PRINT_LENGTH)
    if len(scroll) > MAX_SCROLL_LENGTH:
        raise InputError("printing.scroll_too_long", length=len(scroll), limit=MAX_SCROLL_LENGTH)
    return upper, lower, scroll


def _normalize_scroll(request: PrintRequest) -> str:
    scroll = (request.scroll or "").strip()
    for label in ("横批：", "横批:", "橫批：", "橫批:"):
        scroll = scroll.removeprefix(label)
    try:
        return scroll and normalize_line(scroll)
    except InputError as error:
        raise InputError("printing.invalid_scroll", reason=error.message) from None
