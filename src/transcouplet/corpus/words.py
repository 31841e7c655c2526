"""Word lists: the paper's for the corpus filter, the writer's, and a user's blocklist."""

import re
from functools import cache
from pathlib import Path

from transcouplet.corpus.rows import get_display_name, read_normalized_rows, read_rows
from transcouplet.errors import InputError
from transcouplet.form.text import remove_whitespace
from transcouplet.symbols import HAN, is_han_character

_ASSETS = Path(__file__).parents[1] / "assets"
BUNDLED_WORDS = _ASSETS / "badwords.txt"  # the paper's list, unchanged
ALLOWED_WORDS = _ASSETS / "allowed_words.txt"  # its harmless entries, model-labelled
# The simplified spelling of each other entry, and offensive compounds of the allowed words.
ADDED_WORDS = _ASSETS / "added_words.txt"

_COMMENT = re.compile(r"(?:^|\s)(?:#|//).*")
_SEPARATOR = re.compile(r"[\W\d_]+")
_CHINESE_WORD = re.compile(f"[{HAN}]+")


@cache
def load_blocked_words() -> frozenset[str]:
    """The words that the writer never uses. Match them against simplified text."""
    listed, allowed, added = (
        frozenset(path.read_text(encoding="utf-8").split())
        for path in (BUNDLED_WORDS, ALLOWED_WORDS, ADDED_WORDS)
    )
    return (listed - allowed) | added


def read_words(path: Path | str) -> list[str]:
    """One word per row, unconverted: simplifying 動 to 动 would block a harmless character."""
    words = sorted(set(map(remove_whitespace, read_rows(path))) - {""})
    if words and not any(map(is_han_character, "".join(words))):
        raise InputError("corpus.no_chinese_word", path=get_display_name(path))
    return words


def read_blocklist(path: Path | str) -> list[str]:
    """A user's words, between any whitespace, punctuation or digits. `#` starts a comment."""
    text = " ".join(_COMMENT.sub("", row) for row in read_normalized_rows(path))
    words = sorted(set(filter(_CHINESE_WORD.fullmatch, _SEPARATOR.split(text))))
    if text.strip() and not words:
        raise InputError("corpus.no_chinese_word", path=get_display_name(path))
    return words
