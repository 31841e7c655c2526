"""One line per row, each followed by its partner.

Rows are paired by a minimum-cost alignment on their lengths and endings, so that a title or a lost
row shifts no other pair.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from transcouplet.corpus.cells import (
    SAMPLE_SIZE,
    count_characters,
    is_heading,
    is_scroll,
    sample_ends,
    strip_annotations,
)
from transcouplet.corpus.records import (
    UNCLEAR_PARTNER,
    NumberedPair,
    ParserResult,
    Record,
    SideOrder,
    SkippedRow,
    UnpairedRow,
)
from transcouplet.corpus.rows import drain_numbered_rows
from transcouplet.corpus.sides import LOWER, UPPER, guess_side

# Two skips cost more than four wrong endings, so couplets with swapped lines still pair up.
_WRONG_ENDING_COST = 4
_SKIP_COST = 9
_HEADING_SKIP_COST = 1
_EMPTY_ROW_COST = 4  # for pairing across an empty row


class _Line(NamedTuple):
    row: int
    text: str
    length: int  # 0 if the row cannot be a line
    side: int


def parse_alternate(rows: list[str]) -> ParserResult:
    row_numbers = [row for row, text in enumerate(rows[:SAMPLE_SIZE], 1) if text.strip()]
    spacing = _detect_spacing(row_numbers)
    ends = [_create_line(row, text) for row, text in sample_ends(rows)]
    upper_cost, lower_cost = (_Alignment(ends, side, spacing).cost for side in (UPPER, LOWER))
    first_side = LOWER if lower_cost + _SKIP_COST < upper_cost else UPPER
    records = _generate_records(rows, first_side, spacing, has_stanzas(row_numbers))
    return ParserResult(records, SideOrder.ASSUMED)


def has_stanzas(row_numbers: list[int]) -> bool:
    """Whether at least half of the blocks between empty rows have exactly two rows."""
    spacing = _detect_spacing(row_numbers)
    starts = [i for i, (a, b) in enumerate(pairwise(row_numbers), 1) if b - a > spacing]
    sizes = [end - start for start, end in pairwise([0, *starts, len(row_numbers)])]
    return 2 * sizes.count(2) >= len(sizes)


def _detect_spacing(row_numbers: list[int]) -> int:
    """The distance between the two rows of a couplet: 2 in a double-spaced file, else 1."""
    distances = sorted(b - a for a, b in pairwise(row_numbers))
    return distances[len(distances) // 4] if distances else 1


def _create_line(row: int, text: str) -> _Line:
    text = strip_annotations(text)
    return _Line(row, text, 0 if is_scroll(text) else count_characters(text), guess_side(text))


def _generate_records(
    rows: list[str], first_side: int, spacing: int, is_in_stanzas: bool
) -> Iterator[Record]:
    """Align each segment: a stanza, or else a run of rows of one length."""
    segment: list[_Line] = []
    for row, text in drain_numbered_rows(rows):
        line = _create_line(row, text)
        if segment and _starts_segment(line, segment, spacing, is_in_stanzas):
            yield from _parse_segment(segment, first_side, spacing)
            segment = []
        segment.append(line)
    yield from _parse_segment(segment, first_side, spacing)


def _starts_segment(line: _Line, segment: list[_Line], spacing: int, is_in_stanzas: bool) -> bool:
    has_other_length = line.length != segment[-1].length
    if not is_in_stanzas:
        return has_other_length
    # A stanza of one row may be half of a couplet that a stray empty row has split.
    return line.row - segment[-1].row > spacing and (len(segment) > 1 or has_other_length)


def _parse_segment(lines: list[_Line], first_side: int, spacing: int) -> Iterator[Record]:
    # A stanza of two lines is a couplet, even if their lengths differ.
    if len(lines) == 2 and all(line.length and not is_heading(line.text) for line in lines):
        yield NumberedPair(lines[0].row, lines[0].text, lines[1].text)
        return
    alignment = _Alignment(lines, first_side, spacing)
    # Where alignments of equal cost disagree, the rows have no clear partner.
    early, late = (alignment.find_pair_starts(prefer_skip) for prefer_skip in (True, False))
    clear, unclear = early & late, early ^ late
    for index, line in enumerate(lines):
        if index in clear:
            yield NumberedPair(line.row, line.text, lines[index + 1].text)
        elif index in unclear or index - 1 in unclear:
            yield SkippedRow(line.row, UNCLEAR_PARTNER)
        elif index - 1 not in clear:
            yield UnpairedRow(line.row, line.text)


class _Alignment:
    """Dynamic programming over `lines`: each is skipped, or paired with a neighbour."""

    def __init__(self, lines: list[_Line], first_side: int, spacing: int) -> None:
        self._via_skip, self._via_pair = [0.0], [float("inf")]  # costs of lines[:i], by last step
        costs = [0.0]
        for index, line in enumerate(lines):
            skip_cost = _HEADING_SKIP_COST if is_heading(line.text) else _SKIP_COST
            pair_total, previous = float("inf"), lines[index - 1]
            if index and line.length and line.length == previous.length:
                wrong_endings = (previous.side == -first_side) + (line.side == first_side)
                pair_total = costs[index - 1] + _WRONG_ENDING_COST * wrong_endings
                pair_total += _EMPTY_ROW_COST * (line.row - previous.row > spacing)
            self._via_skip.append(costs[index] + skip_cost)
            self._via_pair.append(pair_total)
            costs.append(min(self._via_skip[-1], pair_total))
        self.cost = costs[-1]

    def find_pair_starts(self, prefer_skip: bool) -> set[int]:
        """Backtrack one optimal alignment to the indices at which its pairs start."""
        starts, end = set(), len(self._via_skip) - 1
        while end > 0:
            via_skip, via_pair = self._via_skip[end], self._via_pair[end]
            if via_skip < via_pair or (via_skip == via_pair and prefer_skip):
                end -= 1
            else:
                end -= 2
                starts.add(end)
        return starts
