"""Normalization of user input to Han characters and full-width punctuation."""

import re
import reprlib
import unicodedata
from typing import Any, Literal

from transcouplet.errors import InputError
from transcouplet.form.characters import normalize_characters as normalize_characters
from transcouplet.messages import Message
from transcouplet.symbols import HAN, PUNCTUATION

LineSide = Literal["upper", "lower"]

# 上联：, 【上联】 or 上联 and a space. Its group is 上 or 下.
SIDE_LABEL_PATTERN = (
    r"(?<![【\[（(])[【\[（(]?([上下])[联聯](?:[】\]）)]\s*[:：]?|\s*[:：]|[ \u3000](?=\S))"
)
WILDCARD = "_"  # a position of a pattern with no forced character

_NORMALIZED_LINE = re.compile(f"[{HAN}]+(?:[{re.escape(PUNCTUATION)}][{HAN}]+)*")
_UNSUPPORTED_SYMBOL = re.compile(f"[^{HAN}{re.escape(PUNCTUATION)}]")
_LEADING_LABEL = re.compile(
    rf"^[\s\"'“‘「]*(?:{SIDE_LABEL_PATTERN}|(?:[上下]\s[联聯]|[出对對]句)\s*[:：])"
)
_QUOTES = "\"'“”‘’「」『』《》〈〉【】＂＇｢｣〝〞"
_TRANSLATION_TABLE = str.maketrans(",?:!;.．｡､—―－–‐‑＿⋯", "，？：！；。。。、------_…", _QUOTES)
_LINE_NAMES = {None: "form.line", "upper": "form.upper_line", "lower": "form.lower_line"}


def remove_whitespace(row: str) -> str:
    """A row of the public corpus or of a model's output, with nothing else changed."""
    return "".join(row.split())


def describe_line(side: LineSide | None) -> dict[str, Any]:
    """The parameters with which an error names its line: `line` for people, `side` for programs."""
    return {"line": Message(_LINE_NAMES[side]), "side": side}


def normalize_line(text: str, *, side: LineSide | None = None) -> str:
    """Normalize one line of user input, or raise an `InputError` that names `side`."""
    if not isinstance(text, str):
        raise InputError("form.not_text", value=reprlib.repr(text), **describe_line(side))
    if (
        _NORMALIZED_LINE.fullmatch(text)
        and text[1:2] not in "联聯句"
        and unicodedata.is_normalized("NFC", text)
    ):
        return text
    return _normalize_text(text, side)


def normalize_pattern(text: str) -> str:
    """Normalize a line that has `WILDCARD` at each position with no forced character."""
    try:
        return _normalize_text(text, None, extra_symbols=WILDCARD)
    except InputError:
        value = reprlib.repr(text)
        raise InputError("form.invalid_pattern", wildcard=WILDCARD, value=value) from None


def _normalize_text(text: str, side: LineSide | None, extra_symbols: str = "") -> str:
    line = _LEADING_LABEL.sub("", normalize_characters(text)).translate(_TRANSLATION_TABLE).strip()
    if (row_count := len(line.splitlines())) > 1:
        raise InputError("form.several_rows", row_count=row_count, **describe_line(side))
    line = _replace_whitespace(line).lstrip(PUNCTUATION).rstrip("。；，、")
    for symbol in _UNSUPPORTED_SYMBOL.findall(line):
        if symbol not in extra_symbols:
            description = _describe_symbol(symbol)
            raise InputError("form.unsupported_symbol", symbol=description, **describe_line(side))
    if not line:
        raise InputError("form.empty_line", **describe_line(side))
    return line


def normalize_pair(upper: str, lower: str) -> tuple[str, str]:
    """Normalize both lines. A final ？ or ！ on one alone is dropped, as the other's 。 was."""
    upper, lower = normalize_line(upper, side="upper"), normalize_line(lower, side="lower")
    if (upper[-1] in PUNCTUATION) != (lower[-1] in PUNCTUATION):
        return upper.rstrip(PUNCTUATION), lower.rstrip(PUNCTUATION)
    return upper, lower


def _replace_whitespace(line: str) -> str:
    """Whitespace separates clauses. If every character is spaced, only longer runs do."""
    is_tokenized = all(len(word.strip(PUNCTUATION)) <= 1 for word in line.split())
    character = f"[^\\s{re.escape(PUNCTUATION)}]"
    separator = r"\s{2,}" if is_tokenized and re.search(r"\S\s\S", line) else r"\s+"
    return remove_whitespace(re.sub(f"(?<={character}){separator}(?={character})", "，", line))


def _describe_symbol(symbol: str) -> Message:
    if symbol.isdigit():
        return Message("form.digit", symbol=repr(symbol))
    if "LATIN" in unicodedata.name(symbol, ""):
        return Message("form.latin_letter", symbol=repr(symbol))
    return Message("form.symbol", symbol=repr(symbol))
