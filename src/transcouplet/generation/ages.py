"""Ages as couplets state them: 八旬, 八十八, 古稀."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from transcouplet.generation.lexicon import load_lexicon

_DIGITS = "一二三四五六七八九"
_TENS = {digit: 10 * (index + 1) for index, digit in enumerate(_DIGITS + "十")}
_TENS |= {"廿": 20, "卅": 30}
_NUMERAL = re.compile(
    rf"(?P<tens>[{_DIGITS[1:]}](?=[十旬秩])|十(?=[旬秩])|[廿卅])[十旬秩]?"
    rf"(?:[晋有又]?(?P<units>[{_DIGITS}])(?![{_DIGITS}十百千万]))?"
    rf"|(?P<short_tens>[{_DIGITS[3:]}])(?P<short_units>[{_DIGITS}])(?=[寿岁载春年]|高龄|华诞)"
)
_AGE_CONTEXT = re.compile("[旬秩寿龄岁诞]")


class AgeMention(NamedTuple):
    positions: range
    minimum: int
    maximum: int


@cache
def _get_word_ranges() -> dict[str, tuple[int, int]]:
    return {word: ages for words, ages in load_lexicon().ages.items() for word in words}


@cache
def _compile_word_pattern() -> re.Pattern[str]:
    return re.compile("|".join(_get_word_ranges()))


def find_age_mentions(line: str) -> Iterator[AgeMention]:
    for match in _NUMERAL.finditer(line):
        tens = _TENS[match["tens"] or match["short_tens"]]
        if units := match["units"] or match["short_units"]:
            age = tens + _DIGITS.index(units) + 1
            yield AgeMention(range(*match.span()), age, age)
        else:  # a decade is celebrated a year early (做九不做十), and describes the next nine
            yield AgeMention(range(*match.span()), tens - 1, tens + 9)
    for match in _compile_word_pattern().finditer(line):
        yield AgeMention(range(*match.span()), *_get_word_ranges()[match[0]])


def infer_age(line: str) -> int | None:
    """The age that `line` states. A bare number (八十) counts only beside a word such as 寿."""
    mentions = list(find_age_mentions(line))
    if not mentions or not (_AGE_CONTEXT.search(line) or re.search("古稀|花甲|耄耋", line)):
        return None
    narrowest = min(mentions, key=lambda mention: mention.maximum - mention.minimum)
    return min(narrowest.minimum + 1, narrowest.maximum)


def list_wrong_age_words(age: int | None) -> list[str]:
    """The words that contradict `age`, or every word that states one if `age` is None."""
    numerals = [digit + unit for digit in _DIGITS[1:] for unit in "十旬秩"]
    words = [*numerals, "十旬", "十秩", "廿", "卅", *_get_word_ranges()]
    wrong_words = [word for word in words if find_age_violations(word, age)]
    for stage_words, (minimum, maximum) in load_lexicon().life_stages.items():
        if age is not None and not minimum <= age <= maximum:
            wrong_words += stage_words
    return wrong_words


def find_age_violations(line: str, age: int | None) -> list[int]:
    return [
        index
        for positions, minimum, maximum in find_age_mentions(line)
        if age is None or not minimum <= age <= maximum
        for index in positions
    ]
