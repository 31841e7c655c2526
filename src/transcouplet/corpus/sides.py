"""Tell upper lines from lower ones by their endings (仄起平收)."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from transcouplet.corpus.cells import sample_evenly
from transcouplet.corpus.records import NumberedPair, SideOrder
from transcouplet.errors import InputError
from transcouplet.form.tones import LEVEL, OBLIQUE, get_character_tone
from transcouplet.messages import Message
from transcouplet.symbols import HAN

UPPER, LOWER = 1, -1  # 0 is either side

_LAST_CHARACTER = re.compile(f".*([{HAN}])", re.DOTALL)
_MIN_VOTE_RATIO = 3
_MIN_VOTES_TO_SWAP = 3  # fewer may be mistakes that the user wants `check` to report
_MIN_PAIRS_TO_WARN = 10


@cache
def _get_side_of_character(character: str) -> int:
    tone = get_character_tone(character, "classical", is_final=True)
    return {OBLIQUE: UPPER, LEVEL: LOWER}.get(tone, 0)


def guess_side(line: str) -> int:
    match = _LAST_CHARACTER.match(line)
    return _get_side_of_character(match[1]) if match else 0


def count_order_votes(pairs: Iterable[tuple[str, str]]) -> tuple[int, int]:
    """The numbers of pairs whose endings put the upper line first, and second."""
    votes = Counter(guess_side(first) - guess_side(second) for first, second in pairs)
    return votes[1] + votes[2], votes[-1] + votes[-2]


def swap_sides(pairs: list[NumberedPair]) -> None:
    for index, (row, first, second) in enumerate(pairs):  # in place, since a corpus is large
        pairs[index] = NumberedPair(row, second, first)


def order_sides(pairs: list[NumberedPair], side_order: SideOrder) -> Message | None:
    """Swap `pairs` in place if their endings put the lower line first. Returns a note."""
    sample = [pair[1:] for pair in sample_evenly(pairs)]
    forward, backward = count_order_votes(sample)
    is_unknown = side_order is SideOrder.UNKNOWN
    min_votes = 1 if is_unknown else _MIN_VOTES_TO_SWAP
    if side_order is not SideOrder.NAMED and backward >= max(min_votes, _MIN_VOTE_RATIO * forward):
        swap_sides(pairs)
        return Message("corpus.lower_first", vote_count=backward, pair_count=len(sample))
    if is_unknown and sample:
        if forward >= max(min_votes, _MIN_VOTE_RATIO * backward):
            return Message("corpus.upper_first", vote_count=forward, pair_count=len(sample))
        raise InputError("corpus.unclear_sides", forward_count=forward, backward_count=backward)
    if len(sample) >= _MIN_PAIRS_TO_WARN and 3 * forward < 2 * len(sample):
        return Message("corpus.irregular_endings", vote_count=forward, pair_count=len(sample))
    return None
