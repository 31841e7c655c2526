"""Pinyin from pypinyin, which is imported on first use because it loads its dictionaries."""

import sys
from collections.abc import Sequence
from functools import cache, lru_cache

from transcouplet.symbols import PUNCTUATION

_TONE_NUMBERS = {
    letter: number
    for number, letters in enumerate(["āēīōūǖ", "áéíóúǘńḿ", "ǎěǐǒǔǚň", "àèìòùǜǹ"], start=1)
    for letter in letters
}
_CITATION_FORMS = {"一": "yī", "不": "bù"}
_DIGITS = "〇零一二三四五六七八九"
# After these, 一 is an ordinal or a digit, or ends a word (统一), and keeps its citation form.
_NO_SANDHI_AFTER = _DIGITS + "十廿卅第初统唯专"


@lru_cache(maxsize=8192)
def get_syllables(line: str) -> tuple[str, ...]:
    """pypinyin's uncorrected syllables. A symbol with no reading is returned unchanged.

    Stored models take these as input ids, so a change alters their outputs.
    """
    from pypinyin import Style, lazy_pinyin

    syllables = lazy_pinyin(line, style=Style.TONE, errors=list)
    return tuple(map(sys.intern, syllables))  # interning bounds the cache's memory


@cache
def get_tone_number(syllable: str) -> int:
    """1 to 4, or 0 for a neutral tone."""
    return next((_TONE_NUMBERS[letter] for letter in syllable if letter in _TONE_NUMBERS), 0)


@cache
def _load_character_dictionary() -> dict[int, str]:
    from pypinyin.constants import PINYIN_DICT

    return PINYIN_DICT


@cache
def get_readings(character: str) -> tuple[str, ...]:
    """Every reading of a character, with pypinyin's default first."""
    readings = _load_character_dictionary().get(ord(character))
    return tuple(readings.split(",")) if readings else ()


def get_phrase_syllables(line: str) -> list[str]:
    """The syllable at each index that is inside a dictionary phrase, and "" elsewhere."""
    from pypinyin.constants import PHRASES_DICT
    from pypinyin.seg.mmseg import seg

    return [
        readings[0]
        for word in seg.cut(line)
        for readings in PHRASES_DICT.get(word) or [[""]] * len(word)
    ]


def apply_sandhi(line: str, syllables: Sequence[str], index: int) -> str:
    """The spoken form of the 一 or 不 at `index`, which depends on the next syllable's tone."""
    character, following = line[index], line[index + 1 : index + 2]
    if not following or following in PUNCTUATION:
        return _CITATION_FORMS[character]
    is_before_fourth = get_tone_number(_CITATION_FORMS.get(following, syllables[index + 1])) == 4
    if character == "不":
        return "bú" if is_before_fourth else "bù"
    if following in _DIGITS or (index > 0 and line[index - 1] in _NO_SANDHI_AFTER):
        return "yī"
    return "yí" if is_before_fourth else "yì"
