"""Lines after the labels 上联 and 下联, on one row or on several."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from transcouplet.corpus.cells import (
    LABEL,
    count_characters,
    get_label_kind,
    has_chinese,
    sample_ends,
    strip_annotations,
)
from transcouplet.corpus.records import (
    NOT_TWO_LINES,
    SCROLL,
    TITLE,
    NumberedPair,
    ParserResult,
    Record,
    SideOrder,
    SkippedRow,
)
from transcouplet.corpus.rows import drain_numbered_rows


class _Entry(NamedTuple):
    row: int
    kind: str  # "upper", "lower", "scroll", or "" for a row without a label
    text: str


def parse_labels(rows: list[str]) -> ParserResult:
    first_kind = _detect_first_kind(list(_generate_entries(sample_ends(rows))))
    entries = _generate_entries(drain_numbered_rows(rows))
    return ParserResult(_generate_records(entries, first_kind), SideOrder.NAMED)


def _generate_entries(rows: Iterable[tuple[int, str]]) -> Iterator[_Entry]:
    bare_label: _Entry | None = None  # a label that ends its row applies to the next row
    for row, text in rows:
        labels = list(LABEL.finditer(text))
        if not labels:
            yield bare_label._replace(text=text) if bare_label else _Entry(row, "", text)
        elif bare_label:
            yield bare_label
        bare_label = None
        ends = [*(label.start() for label in labels), len(text)][1:]
        for label, end in zip(labels, ends, strict=True):
            entry = _Entry(row, get_label_kind(label), text[label.end() : end].strip())
            if entry.text or end < len(text):
                yield entry
            else:
                bare_label = entry
    if bare_label:
        yield bare_label


def _detect_first_kind(entries: list[_Entry]) -> str:
    """The side that precedes its partner, by equal lengths and adjacent rows. "upper" on a tie."""
    scores = {"upper": 0, "lower": 0}
    for first, second in pairwise(entry for entry in entries if entry.kind in scores):
        if first.kind != second.kind:
            is_equal = count_characters(first.text) == count_characters(second.text)
            distance = second.row - first.row
            scores[first.kind] += 2 * is_equal + (distance <= 1) + (distance == 0)
    # The gap between the two ends of the sample alone can cost "upper" one point.
    return "lower" if scores["lower"] > scores["upper"] + 1 else "upper"


def _generate_records(entries: Iterable[_Entry], first_kind: str) -> Iterator[Record]:
    pending: _Entry | None = None  # the first line of a pair
    for entry in entries:
        if entry.kind == "scroll":
            yield SkippedRow(entry.row, SCROLL)
        elif not entry.kind:
            yield _parse_unlabelled_row(entry)
        elif entry.kind == first_kind:
            if pending:
                yield SkippedRow(pending.row, NOT_TWO_LINES)
            pending = entry
        elif pending:
            lines = {line.kind: strip_annotations(line.text) for line in (pending, entry)}
            yield NumberedPair(pending.row, lines["upper"], lines["lower"])
            pending = None
        else:
            yield SkippedRow(entry.row, NOT_TWO_LINES)
    if pending:
        yield SkippedRow(pending.row, NOT_TWO_LINES)


def _parse_unlabelled_row(entry: _Entry) -> Record:
    cells = strip_annotations(entry.text).strip().split("\t")
    if len(cells) == 2 and all(map(has_chinese, cells)):
        return NumberedPair(entry.row, *cells)
    return SkippedRow(entry.row, TITLE)
