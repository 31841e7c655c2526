"""Files of one line per row: the lines to answer, and a system's outputs to score."""

import re
from pathlib import Path

from transcouplet.corpus.cells import (
    has_chinese,
    is_majority,
    sample_evenly,
    strip_label,
    strip_row_number,
)
from transcouplet.corpus.parsers.columns import COLUMN_NAMES, normalize_column_name
from transcouplet.corpus.parsers.table import split_record
from transcouplet.corpus.public import read_public_split
from transcouplet.corpus.rows import (
    create_read_error,
    drop_trailing_empty_rows,
    get_display_name,
    read_normalized_rows,
)
from transcouplet.errors import InputError
from transcouplet.form.text import remove_whitespace
from transcouplet.messages import Message
from transcouplet.pairs import Couplet

_HEADER_NAMES = {"answer", "prediction", *(name for names in COLUMN_NAMES for name in names)}
_BARE_HEADER_NAMES = {"line", "text", "内容"}  # which `normalize_column_name` removes as affixes
_EMPTY_ROW = re.compile(r"[\s,;\"]*|\s*#.*")  # as a spreadsheet saves one, or a comment
_FULL_WIDTH = str.maketrans(",?:!;", "，？：！；", '"“”「」')


def read_source_lines(path: Path | str) -> list[str]:
    """One entry per row: its line without the row number, or "" for an empty row or a header."""
    return _read_line_column(path)


def read_system_outputs(path: Path | str, line_count: int) -> list[str]:
    """The outputs for a test set of `line_count` lines. An empty row is an empty output."""
    rows = _read_line_column(path)
    file_row_count = len(rows)
    drop_trailing_empty_rows(rows)
    if len(outputs := list(filter(None, rows))) != line_count:
        # Keep the positions: some outputs are empty, the last ones too if the file has their rows.
        if not len(rows) <= line_count <= file_row_count:
            raise InputError(
                "corpus.output_count",
                row_count=len(rows),
                path=get_display_name(path),
                line_count=line_count,
            )
        outputs = rows + [""] * (line_count - len(rows))
    return list(map(_clean_scored_line, outputs))


def read_reference_split(directory: Path) -> list[Couplet]:
    """The pairs of `in.txt` and `out.txt`, cleaned like the outputs that are scored on them."""
    return read_public_split(directory, _read_reference_lines)


def _read_reference_lines(path: Path) -> list[str]:
    rows = read_normalized_rows(path)
    drop_trailing_empty_rows(rows)
    return [
        line
        if (line := remove_whitespace(text)).isalpha()
        else _clean_scored_line(strip_row_number(text))
        for text in rows
    ]


def _read_line_column(path: Path | str) -> list[str]:
    rows = read_normalized_rows(path)
    sample = [text for text in sample_evenly(rows) if has_chinese(text)]
    # A line may contain a comma, so a comma delimits only beside a cell such as an id or a date.
    delimiter = next(
        (d for d in ",;" if is_majority(_has_non_chinese_cell(text, d) for text in sample)), "\t"
    )
    lines, wide_rows, is_in_preamble = [], [], True
    for row, text in enumerate(rows, 1):
        cells = _split_cells(text, delimiter)
        chinese_cells = list(filter(has_chinese, cells))
        line = strip_row_number(delimiter.join(chinese_cells) or text)
        if is_in_preamble and _is_header(cells):
            line, is_in_preamble = "", False
        elif _EMPTY_ROW.fullmatch(line) or (is_in_preamble and cells[1:] and not chinese_cells):
            line = ""
        elif chinese_cells:
            is_in_preamble = False
            if len(chinese_cells) > 1:
                wide_rows.append(row)
        lines.append(line)
    if 2 * len(wide_rows) > sum(map(bool, lines)):
        raise create_read_error(path, Message("corpus.several_columns", row=wide_rows[0]))
    return lines


def _split_cells(text: str, delimiter: str) -> list[str]:
    return split_record([text], 0, delimiter)[0] if delimiter in text else [text]


def _has_non_chinese_cell(text: str, delimiter: str) -> bool:
    return not all(map(has_chinese, _split_cells(text, delimiter)))


def _is_header(cells: list[str]) -> bool:
    return any(
        normalize_column_name(cell) in _HEADER_NAMES or cell.strip().lower() in _BARE_HEADER_NAMES
        for cell in cells
    )


def _clean_scored_line(text: str) -> str:
    """Remove only what is no part of an answer: unknown tokens and other mistakes must count."""
    return remove_whitespace(strip_label(text)).translate(_FULL_WIDTH).rstrip("。.．；")
