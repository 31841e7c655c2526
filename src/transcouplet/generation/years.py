"""Years as couplets state them: by zodiac animal (羊年) or by stem and branch (丁未)."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple, Self

from transcouplet.generation.lexicon import load_lexicon
from transcouplet.symbols import PUNCTUATION

_STEMS, _BRANCHES = "甲乙丙丁戊己庚辛壬癸", "子丑寅卯辰巳午未申酉戌亥"
CYCLE_NAMES = tuple(_STEMS[index % 10] + _BRANCHES[index % 12] for index in range(60))
_CYCLE_START_YEAR = 1984  # 甲子
_LAST_FESTIVAL_MONTH = 2
_FESTIVAL_CONTEXT = re.compile("[春岁年福瑞祥喜贺晓]")
_FAREWELL_LINE = re.compile("[^迎新贺]*[辞送]旧[^迎新贺]*")  # welcomes nothing
_FAREWELL_BEFORE = re.compile("[辞送别][走去别旧]?[金玉银灵瑞祥吉骏]?$")
# 马去 and 马辞旧岁 see the horse off; 马跃春归 does not.
_FAREWELL_AFTER = re.compile(f"[^春福{re.escape(PUNCTUATION)}]{{0,3}}[辞去归别](?![春来新])")


class Year(NamedTuple):
    """A lunar year. `cycle_index` is None if only its animal is known."""

    branch: int
    cycle_index: int | None = None

    @classmethod
    def from_number(cls, number: int) -> Self:
        """The lunar year that begins in the Gregorian year `number`."""
        index = (number - _CYCLE_START_YEAR) % 60
        return cls(index % 12, index)

    def shift(self, offset: int) -> "Year":
        index = None if self.cycle_index is None else (self.cycle_index + offset) % 60
        return Year((self.branch + offset) % 12, index)

    def list_words(self) -> tuple[str, ...]:
        names = () if self.cycle_index is None else (CYCLE_NAMES[self.cycle_index],)
        return (*load_lexicon().zodiac.animals[self.branch], *names)


class YearMention(NamedTuple):
    word: str
    positions: range
    year: Year
    is_seen_off: bool


def get_festival_year(today: date) -> int:
    """The coming Spring Festival's year. It falls by 20 February, and lasts to the month's end."""
    return today.year + (today.month > _LAST_FESTIVAL_MONTH)


@cache
def _get_years_by_word() -> dict[str, Year]:
    animals = load_lexicon().zodiac.animals
    years = {word: Year(branch) for branch, words in enumerate(animals) for word in words}
    return years | {name: Year(index % 12, index) for index, name in enumerate(CYCLE_NAMES)}


@cache
def _compile_mention_pattern() -> re.Pattern[str]:
    return re.compile(f"(?:{'|'.join(_get_years_by_word())})(?![业城])")  # not 骏业 or 羊城


@cache
def _list_explicit_words(branch: int) -> tuple[str, ...]:
    """The words in which an animal can only mean its year: 龙年 and 金龙, but not 龙凤."""
    zodiac = load_lexicon().zodiac
    animals = [word for word in zodiac.animals[branch] if len(word) == 1]
    suffixed = (animal + suffix for animal in (*animals, _BRANCHES[branch]) for suffix in "年岁")
    return (*suffixed, *(epithet + animal for animal in animals for epithet in zodiac.epithets))


def find_year_mentions(line: str) -> Iterator[YearMention]:
    for match in _compile_mention_pattern().finditer(line):
        start, end = match.span()
        is_seen_off = _FAREWELL_BEFORE.search(line[:start]) or _FAREWELL_AFTER.match(line, end)
        yield YearMention(
            match[0], range(start, end), _get_years_by_word()[match[0]], bool(is_seen_off)
        )


def infer_year(line: str, is_festival: bool) -> Year | None:
    """The year that `line` welcomes. Unless `is_festival`, a bare animal (马蹄疾) states none."""
    mentions = list(find_year_mentions(line))
    if not mentions or not (is_festival or _FESTIVAL_CONTEXT.search(line)):
        return None
    named = [mention for mention in mentions if mention.year.cycle_index is not None]
    is_explicit = any(
        word in line for m in mentions for word in _list_explicit_words(m.year.branch)
    )
    if not (is_festival or named or is_explicit):
        return None
    branches = {mention.year.branch for mention in mentions}
    if len(branches) == 1:
        is_outgoing = any(m.is_seen_off for m in mentions) or _FAREWELL_LINE.fullmatch(line)
        return (named or mentions)[0].year.shift(bool(is_outgoing))
    # Two consecutive years (马去羊来) welcome the later one. Other animals are only figures.
    later = [
        m.year for m in named + mentions if branches == {m.year.branch, m.year.shift(-1).branch}
    ]
    return later[0] if later else None


def list_wrong_year_words(year: Year | None, is_festival: bool) -> list[str]:
    """The words that contradict `year`, or every word that states one if `year` is None.

    At the festival every animal names a year. The outgoing one is left to `find_year_violations`.
    """
    if year is not None and is_festival:
        allowed = {*year.list_words(), *year.shift(-1).list_words()}
        return ["〇", *(word for word in _get_years_by_word() if word not in allowed)]
    allowed = set() if year is None else {*year.list_words(), *_list_explicit_words(year.branch)}
    explicit_words = (word for branch in range(12) for word in _list_explicit_words(branch))
    return ["〇", *(word for word in (*CYCLE_NAMES, *explicit_words) if word not in allowed)]


def list_cycle_characters() -> list[str]:
    """The stems and branches, which the model puts opposite a year's name in any combination."""
    return [*_STEMS, *_BRANCHES, "已"]  # the corpus often has 已 for 己 or 巳


def find_year_violations(line: str, year: Year) -> list[int]:
    """The outgoing year must be seen off, and the incoming year must not."""
    return [
        index
        for mention in find_year_mentions(line)
        if mention.word not in year.shift(-mention.is_seen_off).list_words()
        for index in mention.positions
    ]
