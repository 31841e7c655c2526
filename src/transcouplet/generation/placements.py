"""The positions at which names, heads and topics can be forced into a couplet."""

from collections.abc import Iterator
from typing import NamedTuple

from transcouplet.errors import InputError
from transcouplet.form import rules
from transcouplet.form.text import WILDCARD
from transcouplet.form.tones import TONE_SYSTEMS, ToneOption, get_character_tone

UPPER, LOWER = 0, 1
# The names of the first six positions of a line (嵌字格). Its last position is 雁足.
_POSITION_NAMES = ("鹤顶", "燕颔", "鸢肩", "蜂腰", "鹤膝", "凫胫")
LEADING = _POSITION_NAMES[0]
_SCATTERED = "碎锦"


class Placement(NamedTuple):
    """Each line's pattern, with `WILDCARD` at the free positions, and the arrangement's name."""

    patterns: tuple[str, str]
    name: str | None = None

    def insert_word(self, word: str, side: int, start: int) -> "Placement | None":
        """None if `word` does not fit, or if a character would be used in two words."""
        pattern, used = self.patterns[side], "".join(self.patterns)
        current = pattern[start : start + len(word)] if start >= 0 else ""
        if len(current) < len(word):
            return None
        for old, new in zip(current, word, strict=True):
            if old != new and (old != WILDCARD or new in used):
                return None
        patterns = list(self.patterns)
        patterns[side] = pattern[:start] + word + pattern[start + len(word) :]
        return self._replace(patterns=(patterns[UPPER], patterns[LOWER]))

    def is_feasible(self, tones: ToneOption) -> bool:
        """Whether the forced characters can mirror their repeats and end on the right tones."""
        for pattern, other in self.patterns, self.patterns[::-1]:
            for index, first in enumerate(rules.get_repetition_pattern(pattern)):
                is_repeat = first not in (index, rules.PUNCTUATION_INDEX)
                if is_repeat and pattern[index] != WILDCARD and other[index] != other[first]:
                    return False
        endings = list(zip(self.patterns, (rules.UPPER_ENDING, rules.LOWER_ENDING), strict=True))
        return tones == "none" or any(
            all(
                pattern[-1] == WILDCARD or get_character_tone(pattern[-1], system, True) & tone
                for pattern, tone in endings
            )
            for system in TONE_SYSTEMS[tones]
        )


def list_word_starts(pattern: str, word_length: int) -> list[int]:
    """The positions at which a word does not straddle a beat, including each clause's end."""
    starts: set[int] = set()
    for clause in rules.split_clauses(pattern):
        fitting = clause[: max(len(clause) - word_length + 1, 0)]
        starts.update(fitting[:: 1 if word_length == 1 else 2], fitting[-1:])
    return sorted(starts)


def list_placements(
    clause_lengths: tuple[int, ...], names: tuple[str, ...], heads: str | None, tones: ToneOption
) -> list[Placement]:
    """Every usual arrangement of `names` and `heads` that can obey the rules."""
    blank = "，".join(WILDCARD * length for length in clause_lengths)
    base: Placement | None = Placement((blank, blank))
    if heads:
        half = len(heads) // 2
        _require_distinct_characters(heads[:half], heads[half:])
        base = insert_pair(Placement((blank, blank), LEADING), heads[:half], 0, heads[half:], 0)
    if len(names) == 2:
        _require_distinct_characters(*names)
    candidates = _arrange_names(base, names, blank) if base and names else [base]
    placements = [item for item in dict.fromkeys(candidates) if item and item.is_feasible(tones)]
    if not placements:
        raise InputError("compose.no_placement", words="、".join(filter(None, [*names, heads])))
    # A scattered arrangement is a last resort.
    return [placement for placement in placements if placement.name != _SCATTERED] or placements


def _require_distinct_characters(first: str, second: str) -> None:
    if shared := "".join(c for c in dict.fromkeys(first) if c in second):
        raise InputError("compose.shared_characters", first=first, second=second, shared=shared)


def insert_pair(
    base: Placement, upper_word: str, upper_start: int, lower_word: str, lower_start: int
) -> Placement | None:
    placement = base.insert_word(upper_word, UPPER, upper_start)
    return placement and placement.insert_word(lower_word, LOWER, lower_start)


def _name_position(start: int, word_length: int, blank: str) -> str:
    if start > 0 and start + word_length == len(blank):
        return "雁足"
    is_named = start in rules.split_clauses(blank)[0][: len(_POSITION_NAMES)]
    return _POSITION_NAMES[start] if is_named else _SCATTERED


def _arrange_names(
    base: Placement, names: tuple[str, ...], blank: str
) -> Iterator[Placement | None]:
    [name, *_] = names
    half = len(name) // 2
    if len(names) == 1 and (len(name) % 2 or len(set(name)) < len(name)):
        # A name with an odd length or a repeat (同仁堂, 婷婷) stays whole, in either line.
        for start in list_word_starts(blank, len(name)):
            named = base._replace(name=_name_position(start, len(name), blank))
            yield from (named.insert_word(name, side, start) for side in (UPPER, LOWER))
        return
    first, second = names if len(names) == 2 else (name[:half], name[half:])
    word_length = max(len(first), len(second))
    for start in list_word_starts(blank, word_length):
        named = base._replace(name=_name_position(start, word_length, blank))
        yield insert_pair(named, first, start, second, start)
    if len(names) == 1:
        yield insert_pair(base._replace(name="魁斗"), first, 0, second, len(blank) - half)
    for upper_start in list_word_starts(blank, len(first)):
        for lower_start in list_word_starts(blank, len(second)):
            scattered = base._replace(name=_SCATTERED)
            yield insert_pair(scattered, first, upper_start, second, lower_start)
