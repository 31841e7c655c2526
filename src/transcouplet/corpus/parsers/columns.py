"""Find the two columns that hold the lines, in rows that are already split into cells."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, combinations, islice
from typing import NamedTuple

from transcouplet.corpus.cells import (
    LABEL,
    SAMPLE_SIZE,
    count_characters,
    get_label_kind,
    has_chinese,
    is_majority,
    split_at_middle,
    strip_row_number,
)
from transcouplet.corpus.records import (
    TITLE,
    NumberedPair,
    ParserResult,
    Record,
    SideOrder,
    SkippedRow,
    UnpairedRow,
)
from transcouplet.corpus.sides import count_order_votes
from transcouplet.errors import InputError

type CellRow = tuple[int, Sequence[str]]  # a row's number and its cells

MAX_HEADER_ROW = 50
# In order of priority, so that a `source` column beside 上联 and 下联 is only an extra.
_SIDE_NAMES = (
    "上联/下联 上聯/下聯 上句/下句 出句/对句 出句/對句 upper/lower shanglian/xialian up/down"
)
# A file of lower lines and their upper lines may have these names too.
_POSITION_NAMES = "in/out input/output first/second src/tgt source/target"
COLUMN_NAMES = {
    **{tuple(names.split("/")): SideOrder.NAMED for names in _SIDE_NAMES.split()},
    **{tuple(names.split("/")): SideOrder.ASSUMED for names in _POSITION_NAMES.split()},
}
_NAME_AFFIXES = re.compile(r"[(（].*|line|text|内容|[\W_]")
_CHINESE_COLUMN_NAME = re.compile(r"\w{0,2}[联聯句列栏欄]\w?")
_MIN_ROWS_TO_REQUIRE_EQUAL_LENGTHS = 20  # a shorter file may be mostly mistakes, to be checked


class Columns(NamedTuple):
    upper: int
    lower: int  # equal to `upper` where one column holds whole couplets
    side_order: SideOrder


def normalize_column_name(cell: str) -> str:
    return _NAME_AFFIXES.sub("", cell.lower())


def match_header(cells: Sequence[str]) -> Columns | None:
    """The columns that `cells` name, or None if they are not a known header."""
    names = [normalize_column_name(cell) for cell in cells]
    for (upper, lower), side_order in COLUMN_NAMES.items():
        if upper in names and lower in names:
            for name in (upper, lower):
                if names.count(name) > 1:
                    raise InputError("corpus.duplicate_column", name=name)
            return Columns(names.index(upper), names.index(lower), side_order)
    return None


def find_equal_columns(sample: Sequence[Sequence[str]]) -> list[tuple[int, int]]:
    """The pairs of Chinese columns whose cells have equal lengths in most rows."""
    lengths = _measure_rows(sample)
    return [
        (a, b)
        for a, b in combinations(_find_chinese_columns(lengths), 2)
        if is_majority(row.get(a, 0) == row.get(b) for row in lengths)
    ]


def has_opposite_endings(sample: Sequence[Sequence[str]], columns: tuple[int, int]) -> bool:
    """Whether in over two thirds of the rows one column ends as upper lines, the other as lower."""
    a, b = columns
    pairs = [(cells[a], cells[b]) for cells in sample if len(cells) > b]
    return 3 * max(count_order_votes(pairs)) > 2 * len(sample)


def parse_cell_rows(rows: Iterable[CellRow], columns: Columns | None = None) -> ParserResult:
    """Select the lines by a header, else by `columns`, else by the cells' lengths."""
    remaining = (row for row in rows if "".join(row[1]).strip())
    head = list(islice(remaining, SAMPLE_SIZE))
    header_index = None
    for index, (_, cells) in enumerate(head[:MAX_HEADER_ROW]):
        if named_columns := match_header(cells):
            header_index, columns = index, named_columns
            break
    if columns is None:
        columns = _detect_columns([cells for _, cells in head])
        if (header_index := _find_unknown_header(head, columns)) is not None:
            side_order = SideOrder.UNKNOWN if columns.upper != columns.lower else SideOrder.ASSUMED
            columns = columns._replace(side_order=side_order)
    header = [] if header_index is None else head[header_index][1]
    titles = [SkippedRow(row, TITLE) for row, _ in head[: header_index or 0]]
    body = chain(head[header_index or 0 :], remaining)
    return ParserResult(chain(titles, _generate_records(body, columns, header)), columns.side_order)


def _measure_rows(sample: Sequence[Sequence[str]]) -> list[dict[int, int]]:
    """Column -> length, for the Chinese cells of each row that has several."""
    rows = (
        {i: n for i, cell in enumerate(cells) if (n := count_characters(cell))} for cells in sample
    )
    return [row for row in rows if len(row) > 1]


def _find_chinese_columns(lengths: list[dict[int, int]]) -> list[int]:
    counts = Counter(column for row in lengths for column in row)
    return sorted(column for column, count in counts.items() if 2 * count >= len(lengths))


def _detect_columns(sample: list[Sequence[str]]) -> Columns:
    sample = [[strip_row_number(cell) for cell in cells] for cells in sample]
    candidates = find_equal_columns(sample)
    if len(candidates) > 1:  # such as four-character lines beside a 横批
        candidates = [
            pair for pair in candidates if has_opposite_endings(sample, pair)
        ] or candidates
    if not candidates:
        for column in range(max(map(len, sample), default=0)):
            if is_majority(
                len(cells) > column and split_at_middle(cells[column]) for cells in sample
            ):
                return Columns(column, column, SideOrder.ASSUMED)
        lengths = _measure_rows(sample)
        if len(lengths) < _MIN_ROWS_TO_REQUIRE_EQUAL_LENGTHS:
            candidates = list(combinations(_find_chinese_columns(lengths) or [0, 1], 2))
    if len(candidates) != 1:
        raise InputError("corpus.unclear_columns")
    first, second = candidates[0]
    labels = (LABEL.match(cells[first].lstrip()) for cells in sample if len(cells) > second)
    if is_majority(label and get_label_kind(label) == "lower" for label in labels):
        return Columns(second, first, SideOrder.NAMED)
    return Columns(first, second, SideOrder.ASSUMED)


def _find_unknown_header(head: list[CellRow], columns: Columns) -> int | None:
    """The index of the row that precedes the first couplet, if it has names in both columns."""
    header_index = None
    for index, (_, cells) in enumerate(head[:MAX_HEADER_ROW]):
        if len(cells) <= max(columns.upper, columns.lower):
            continue
        names = cells[columns.upper].strip(), cells[columns.lower].strip()
        if all(_is_column_name(name) for name in names):
            header_index = index
        elif all(map(has_chinese, names)):
            break
    return header_index


def _is_column_name(cell: str) -> bool:
    if has_chinese(cell):
        return _CHINESE_COLUMN_NAME.fullmatch(cell) is not None
    return any(map(str.isalpha, cell))


def _generate_records(
    rows: Iterable[CellRow], columns: Columns, header: Sequence[str]
) -> Iterator[Record]:
    header_cells = set(header)
    for row, cells in rows:
        if header_cells and header_cells == set(cells):  # concatenated files repeat their header
            columns = match_header(cells) or columns
        elif len(cells) <= max(columns.upper, columns.lower):
            yield UnpairedRow(row, "".join(cells))
        else:
            upper, lower = strip_row_number(cells[columns.upper]), cells[columns.lower]
            if columns.upper == columns.lower:
                upper, lower = split_at_middle(upper) or (upper, "")
            if upper.strip() and lower.strip():
                yield NumberedPair(row, upper, strip_row_number(lower))
            else:
                yield UnpairedRow(row, upper + lower)
