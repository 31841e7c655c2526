"""Read a user's couplets from a file in any layout, or from in.txt and out.txt."""

from collections.abc import Iterable
from pathlib import Path
from typing import get_args

from transcouplet.corpus.cells import (
    count_characters,
    is_heading,
    is_scroll,
    strip_label,
    strip_row_number,
)
from transcouplet.corpus.detection import detect_layout
from transcouplet.corpus.layout import Layout
from transcouplet.corpus.parsers.alternate import parse_alternate
from transcouplet.corpus.parsers.inline import parse_inline
from transcouplet.corpus.parsers.json_items import parse_json
from transcouplet.corpus.parsers.labels import parse_labels
from transcouplet.corpus.parsers.parallel import parse_parallel
from transcouplet.corpus.parsers.table import parse_table
from transcouplet.corpus.records import (
    NOT_CHINESE,
    NOT_TWO_LINES,
    SCROLL,
    TITLE,
    NumberedPair,
    ParsedCorpus,
    ParserResult,
    Record,
    SideOrder,
    SkippedRow,
    UnpairedRow,
)
from transcouplet.corpus.rows import create_read_error, read_normalized_rows
from transcouplet.corpus.sides import order_sides, swap_sides
from transcouplet.errors import InputError
from transcouplet.form.text import normalize_pair
from transcouplet.messages import Message

__all__ = ["NumberedPair", "ParsedCorpus", "SkippedRow", "list_corpus_files", "read_pairs"]

_PARALLEL_FILES = ("in.txt", "out.txt")
_TEXT_PARSERS = {"inline": parse_inline, "alternate": parse_alternate, "labels": parse_labels}
_SCROLL_LENGTH = 4
_MAX_ROWS_IN_NOTE = 10


def list_corpus_files(path: Path) -> list[Path]:
    """The files that `read_pairs` reads for `path`."""
    if str(path) == "-":
        return [path]
    directory = path.parent if path.name in _PARALLEL_FILES else path
    files = [directory / name for name in _PARALLEL_FILES] if directory.is_dir() else [path]
    if missing := [file for file in files if not file.exists()]:
        code = "corpus.missing_parallel_file" if len(files) == 2 else "corpus.missing_file"
        raise create_read_error(missing[0], Message(code))
    return files


def read_pairs(path: Path, layout: Layout = "auto") -> ParsedCorpus:
    """The couplets at `path`, well formed or not. An ambiguous layout raises `InputError`."""
    if layout not in get_args(Layout):
        raise InputError(
            "corpus.unknown_layout", layout=layout, choices=", ".join(get_args(Layout))
        )
    files = [read_normalized_rows(file) for file in list_corpus_files(path)]
    try:
        if len(files) == 2:
            name, result = "parallel", parse_parallel(files[0], files[1], SideOrder.ASSUMED)
        else:
            name, result = _parse_rows(files[0], layout, path.suffix.lower())
        corpus = ParsedCorpus(name)
        _collect_records(result.records, corpus)
        if layout == "auto":
            _reject_unpaired_majority(corpus)
        if layout in ("auto", "json"):
            if note := order_sides(corpus.pairs, result.side_order):
                corpus.notes.append(note)
        elif layout.endswith("-reversed") and result.side_order is not SideOrder.NAMED:
            swap_sides(corpus.pairs)
    except InputError as error:
        raise create_read_error(path, error.message) from error
    if titles := [str(skipped.row) for skipped in corpus.skipped if skipped.reason == TITLE]:
        rows = ", ".join(titles[:_MAX_ROWS_IN_NOTE]) + "…" * (len(titles) > _MAX_ROWS_IN_NOTE)
        corpus.notes.append(Message("corpus.skipped_titles", rows=rows))
    return corpus


def _parse_rows(rows: list[str], layout: Layout, suffix: str = "") -> tuple[str, ParserResult]:
    layout, delimiter = detect_layout(rows, suffix) if layout == "auto" else (layout, None)
    name = layout.removesuffix("-reversed")
    if name == "json":
        return name, parse_json(rows, lambda texts: _parse_rows(texts, "auto")[1])
    if name == "table":
        return name, parse_table(rows, delimiter)
    return name, _TEXT_PARSERS[name](rows)


def _collect_records(records: Iterable[Record], corpus: ParsedCorpus) -> None:
    """Normalize each pair, and give each other row its reason."""
    first_row: UnpairedRow | None = None
    for index, record in enumerate(records):
        if isinstance(record, UnpairedRow):
            first_row = first_row if index else record
            record = SkippedRow(record.row, _classify_unpaired_row(record, corpus))
        elif isinstance(record, NumberedPair):
            record = _normalize_record(record, is_before_pairs=not corpus.pairs)
        if isinstance(record, NumberedPair):
            corpus.pairs.append(record)
        else:
            corpus.skipped.append(record)
    corpus.skipped.sort(key=lambda skipped: skipped.row)
    if first_row and _is_plain_title(first_row, corpus):
        corpus.skipped[0] = SkippedRow(first_row.row, TITLE)


def _is_plain_title(first_row: UnpairedRow, corpus: ParsedCorpus) -> bool:
    """Whether the first row is the only failure above the first pair, and differs in length."""
    if not corpus.pairs:
        return False
    row, upper, _ = corpus.pairs[0]
    failed_rows = [skipped.row for skipped in corpus.failures if skipped.row < row]
    has_other_length = count_characters(first_row.text) != count_characters(upper)
    return failed_rows == [first_row.row] and has_other_length


def _normalize_record(pair: NumberedPair, is_before_pairs: bool) -> NumberedPair | SkippedRow:
    row, upper, lower = pair
    if is_before_pairs and _is_split_title(upper, lower):
        return SkippedRow(row, TITLE)
    try:
        return NumberedPair(row, *normalize_pair(strip_label(upper), strip_label(lower)))
    except InputError as error:
        if not any(map(str.isalnum, upper + lower)):  # a rule, as under a Markdown header
            return SkippedRow(row, TITLE)
        return (
            SkippedRow(row, SCROLL)
            if is_scroll(upper)
            else SkippedRow(row, NOT_CHINESE, error.message)
        )


def _is_split_title(first: str, second: str) -> bool:
    """Whether these are the parts of a title that contains the delimiter."""
    first_length, second_length = count_characters(first), count_characters(second)
    if not first_length:
        return not second_length
    return first_length != second_length and is_heading(first)


def _classify_unpaired_row(unpaired: UnpairedRow, corpus: ParsedCorpus) -> Message:
    text = strip_row_number(unpaired.text)
    if is_scroll(text):
        return SCROLL
    if is_heading(text):
        return TITLE
    # An unlabelled 横批, unless the lines before it have its length too.
    if corpus.pairs and count_characters(text) == _SCROLL_LENGTH != len(corpus.pairs[-1].upper):
        return TITLE
    return NOT_TWO_LINES


def _reject_unpaired_majority(corpus: ParsedCorpus) -> None:
    """Alternate rows are the fallback, so a file in an unknown layout is detected here."""
    unpaired_rows = [skipped.row for skipped in corpus.skipped if skipped.reason == NOT_TWO_LINES]
    if corpus.layout == "alternate" and len(unpaired_rows) > 2 * len(corpus.pairs):
        raise InputError("corpus.no_layout", row=unpaired_rows[0])
