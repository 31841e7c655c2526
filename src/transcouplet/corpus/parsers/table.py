"""Delimited columns: CSV, TSV, a Markdown table, or rows pasted from a spreadsheet."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from transcouplet.corpus.cells import count_characters, is_majority, sample_evenly, split_at_middle
from transcouplet.corpus.parsers.columns import (
    MAX_HEADER_ROW,
    CellRow,
    match_header,
    parse_cell_rows,
)
from transcouplet.corpus.records import ParserResult

SEPARATORS = "\t|｜"  # never part of a line
PUNCTUATION_DELIMITERS = ",;；， "  # which a line may contain too
_MAX_ROWS_PER_RECORD = 100  # for a quoted cell with line breaks


def parse_table(rows: list[str], delimiter: str | None = None) -> ParserResult:
    sample = sample_evenly(rows)
    delimiter = (
        delimiter
        or find_header_delimiter(rows)
        or max(SEPARATORS + PUNCTUATION_DELIMITERS, key=lambda d: score_delimiter(sample, d))
    )
    if delimiter in SEPARATORS:
        return parse_cell_rows(_split_rows(rows, delimiter))
    column_count = _count_columns(rows, delimiter)
    return parse_cell_rows(
        (row, _fit_cells(cells, delimiter, column_count))
        for row, cells in _split_rows(rows, delimiter)
    )


def find_header_delimiter(rows: list[str]) -> str | None:
    """The delimiter that splits one of the first rows into a known header."""
    for text in rows[:MAX_HEADER_ROW]:
        for delimiter in SEPARATORS + PUNCTUATION_DELIMITERS:
            cells = text.split(delimiter)
            has_labels = any(cell.rstrip().endswith((":", "：")) for cell in cells)
            if len(cells) > 1 and not has_labels and match_header(cells):
                return delimiter
    return None


def score_delimiter(sample: list[str], delimiter: str) -> tuple[int, int]:
    """The numbers of rows that `delimiter` splits into several Chinese cells, and equal ones."""
    rows = [
        [n for cell in text.split(delimiter) if (n := count_characters(cell))] for text in sample
    ]
    return sum(len(row) > 1 for row in rows), sum(len(set(row)) < len(row) for row in rows)


def _split_rows(rows: list[str], delimiter: str) -> Iterator[CellRow]:
    index = 0
    while index < len(rows):
        cells, row_count = split_record(rows, index, delimiter)
        yield index + 1, cells
        rows[index] = ""  # frees the text
        index += row_count


def split_record(rows: list[str], index: int, delimiter: str) -> tuple[list[str], int]:
    """The cells of the record at `rows[index]`, and the number of rows that it spans."""
    if '"' in rows[index]:
        texts = (rows[i] + "\n" for i in range(index, min(index + _MAX_ROWS_PER_RECORD, len(rows))))
        reader = csv.reader(
            texts, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True
        )
        # An unbalanced quote is read as text, so that it does not swallow the couplets after it.
        with suppress(csv.Error):
            cells = next(reader)
            enclosed_rows = rows[index + 1 : index + reader.line_num - 1]
            if not score_delimiter(enclosed_rows, delimiter)[1]:
                return cells, reader.line_num
    return rows[index].split(None if delimiter == " " else delimiter), 1


def _count_columns(rows: list[str], delimiter: str) -> int:
    head = [cells for _, cells in _split_rows(rows[:MAX_HEADER_ROW], delimiter) if any(cells)]
    if header := next(filter(match_header, head), None):
        return len(header)
    if is_majority(
        all(map(count_characters, c)) and split_at_middle(delimiter.join(c)) for c in head
    ):
        return 2
    return max(Counter(map(len, head)).items(), key=lambda item: item[::-1], default=(2, 0))[0]


def _fit_cells(cells: Sequence[str], delimiter: str, column_count: int) -> Sequence[str]:
    """Rejoin a row with too many cells, since its lines contain the delimiter unquoted."""
    if not "".join(cells[column_count:]).strip():
        return cells
    text = delimiter.join(cells)
    return (column_count == 2 and split_at_middle(text)) or [text]
