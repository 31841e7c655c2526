"""Two sequences of lines, aligned by position: in.txt and out.txt, or two JSON lists."""

from transcouplet.corpus.cells import count_characters
from transcouplet.corpus.parsers.columns import Columns, parse_cell_rows
from transcouplet.corpus.records import ParserResult, SideOrder
from transcouplet.corpus.rows import drain_list, drop_trailing_empty_rows
from transcouplet.errors import InputError


def parse_parallel(uppers: list[str], lowers: list[str], side_order: SideOrder) -> ParserResult:
    drop_trailing_empty_rows(uppers)
    drop_trailing_empty_rows(lowers)
    if len(uppers) != len(lowers):
        lengths = zip(map(count_characters, uppers), map(count_characters, lowers), strict=False)
        mismatches = (row for row, (a, b) in enumerate(lengths, 1) if a != b)
        raise InputError(
            "corpus.unequal_row_counts",
            upper_count=len(uppers),
            lower_count=len(lowers),
            row=next(mismatches, min(len(uppers), len(lowers)) + 1),
        )
    upper_gaps, lower_gaps = (
        {row for row, text in enumerate(rows, 1) if not text.strip()} for rows in (uppers, lowers)
    )
    if upper_gaps - lower_gaps and lower_gaps - upper_gaps:
        raise InputError(
            "corpus.shifted_rows",
            upper_row=min(upper_gaps - lower_gaps),
            lower_row=min(lower_gaps - upper_gaps),
        )
    rows = enumerate(zip(drain_list(uppers), drain_list(lowers), strict=True), 1)
    return parse_cell_rows(rows, Columns(0, 1, side_order))
