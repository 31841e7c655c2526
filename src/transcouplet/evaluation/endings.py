"""The requests behind `attested_endings`: upper lines, each with a forced last character."""

from collections.abc import Sequence
from typing import NamedTuple

from transcouplet.pairs import Couplet
from transcouplet.symbols import PUNCTUATION

LINE_LENGTH = 7


class ForcedEnding(NamedTuple):
    upper: str
    character: str  # forced at the last position of the lower line


def select_seven_character_pairs(pairs: Sequence[Couplet]) -> list[Couplet]:
    """The pairs in which each line is seven distinct characters, with no punctuation."""
    return [
        pair
        for pair in pairs
        if all(len(line) == len(set(line) - set(PUNCTUATION)) == LINE_LENGTH for line in pair)
    ]


def select_forced_endings(pairs: Sequence[Couplet]) -> list[ForcedEnding]:
    """Each selected upper line, with the last character of the next selected lower line."""
    selected = select_seven_character_pairs(pairs)
    return [
        ForcedEnding(upper, next_lower[-1])
        for (upper, _), (_, next_lower) in zip(selected, selected[1:] + selected[:1], strict=True)
    ]
