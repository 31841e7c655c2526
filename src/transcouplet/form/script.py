"""Simplified and traditional characters."""

from functools import cache
from operator import ne
from typing import Any, Literal

from transcouplet.symbols import is_han_character

Script = Literal["simplified", "traditional"]
ScriptOption = Literal["auto", "simplified", "traditional"]

# Up to this length, one traditional-only character is enough to classify a line as traditional.
_MAX_SHORT_LINE_LENGTH = 12


@cache
def _get_converter(config: str) -> Any:
    """Loaded on first use. "s2tw" is slow to load, so simplified text must never need it."""
    from opencc import OpenCC

    return OpenCC(config)


def _convert(config: str, text: str) -> str:
    """Convert by phrases if that preserves the length, else character by character."""
    converted: str = _get_converter(config).convert(text)
    if len(converted) == len(text):
        return converted
    return "".join(_get_converter(config).convert(character)[0] for character in text)


def simplify(text: str) -> str:
    """For lookup keys and traditional text only: it corrupts simplified text (乾旋 to 干旋)."""
    return _convert("t2s", text)


def traditionalize(text: str) -> str:
    return _convert("s2tw", text)


# GB2312 and Big5 identify the characters that both scripts use, such as 乾 and 后.
@cache
def _is_traditional_only(character: str) -> bool:
    if character.encode("gb2312", "ignore") or not is_han_character(character):
        return False
    return simplify(character) != character


@cache
def _is_simplified_only(character: str) -> bool:
    if not is_han_character(character) or character.encode("big5", "ignore"):
        return False
    return not _is_traditional_only(character) and traditionalize(character) != character


@cache
def fold_character(character: str) -> str:
    return simplify(character) if _is_traditional_only(character) else character


def simplify_traditional_only(text: str) -> str:
    """Simplify only the traditional-only characters, which is safe in a simplified line."""
    return "".join(map(fold_character, text))


def has_simplified(text: str) -> bool:
    return any(map(_is_simplified_only, text))


def is_traditional(text: str) -> bool:
    """Whether traditional-only characters outnumber simplified-only ones, outliers aside."""
    count = sum(map(_is_traditional_only, text))
    if not count or count <= sum(map(_is_simplified_only, text)):
        return False
    is_short = len(text) <= _MAX_SHORT_LINE_LENGTH
    return is_short or count > 1 or sum(map(ne, text, simplify(text))) > 1


def fold_script(line: str) -> str:
    """The simplified lookup key of a line, of equal length, for the model, word lists and tones."""
    return simplify(line) if is_traditional(line) else simplify_traditional_only(line)


def resolve_script(option: ScriptOption, text: str) -> Script:
    """The script of an answer. "auto" follows `text`, which excludes any forced characters."""
    if option != "auto":
        return option
    return "traditional" if is_traditional(text) else "simplified"


def convert_script(text: str, script: Script) -> str:
    """`text` in `script`, of equal length. The conversion can alter a repeat (郁郁 to 鬱郁)."""
    if script == "simplified":
        return fold_script(text)
    return text if is_traditional(text) and not has_simplified(text) else traditionalize(text)


def to_comparison_key(text: str) -> str:
    """A key for comparing characters: 風 equals 风 in mixed text, but else 發 differs from 髮."""
    key = simplify_traditional_only(text)
    return key if key != text and has_simplified(text) else text


def to_comparison_keys(upper: str, lower: str) -> tuple[str, str]:
    """Keys for comparing characters across two lines."""
    key = to_comparison_key(upper + lower)
    return key[: len(upper)], key[len(upper) :]
