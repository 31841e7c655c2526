"""JSON and JSON Lines. A record's row is its position in the list, or its row in JSON Lines."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import chain

from transcouplet.corpus.cells import is_majority, split_at_middle
from transcouplet.corpus.parsers.columns import CellRow, Columns, match_header, parse_cell_rows
from transcouplet.corpus.parsers.parallel import parse_parallel
from transcouplet.corpus.records import (
    NOT_TWO_LINES,
    ParserResult,
    SideOrder,
    SkippedRow,
)
from transcouplet.corpus.rows import drain_list
from transcouplet.errors import InputError

type _Items = list[tuple[int, object]]

_match_keys = lru_cache(match_header)


def parse_json(rows: list[str], parse_text: Callable[[list[str]], ParserResult]) -> ParserResult:
    """`parse_text` parses a list of strings, whose items are rows in any text layout."""
    try:
        document = json.loads("\n".join(rows).strip() or "[]")
    except (ValueError, RecursionError) as error:
        items = [(row, _load_row(text)) for row, text in enumerate(rows, 1) if text.strip()]
        if not is_majority(item is not None for _, item in items):
            raise InputError("corpus.invalid_json", error=str(error)) from error
    else:
        if isinstance(document, dict):
            values = list(document.values())
            lists = [value for value in values if isinstance(value, list)]
            if columns := _match_keys(tuple(document)):  # two lists of lines, or one couplet
                uppers, lowers = _to_cells(values[columns.upper]), _to_cells(values[columns.lower])
                return parse_parallel(uppers, lowers, columns.side_order)
            document = lists[0] if len(lists) == 1 else [document]
        items = list(enumerate(document if isinstance(document, list) else [document], 1))
    rows.clear()
    if is_majority(isinstance(item, str) for _, item in items):
        texts = {row: item for row, item in items if isinstance(item, str)}
        return parse_text([texts.get(row, "") for row in range(1, items[-1][0] + 1)])
    return _parse_items(items)


def _load_row(text: str) -> object:
    """A JSON Lines object or list, or None if `text` is neither."""
    with suppress(ValueError, RecursionError):
        if isinstance(item := json.loads(text.rstrip(", ")), dict | list):
            return item
    return None


def _parse_items(items: _Items) -> ParserResult:
    key_sets = dict.fromkeys(tuple(item) for _, item in items if isinstance(item, dict))
    named_columns = next(filter(None, map(_match_keys, key_sets)), None)
    keys = [] if named_columns else list(dict.fromkeys(chain.from_iterable(key_sets)))
    invalid_rows: list[SkippedRow] = []
    rows = _generate_cell_rows(items, keys, invalid_rows)
    result = parse_cell_rows(rows, named_columns and Columns(0, 1, named_columns.side_order))
    # `invalid_rows` is complete once `result.records` is exhausted.
    return ParserResult(
        chain(result.records, invalid_rows), SideOrder.UNKNOWN if keys else result.side_order
    )


def _generate_cell_rows(
    items: _Items, keys: list[str], invalid_rows: list[SkippedRow]
) -> Iterator[CellRow]:
    """An object gives the values of `keys` or, if there are none, of its two named keys."""
    for row, item in drain_list(items):
        if isinstance(item, dict) and keys:
            item = [item.get(key) for key in keys]
        elif isinstance(item, dict) and (columns := _match_keys(tuple(item))):
            values = list(item.values())
            item = [values[columns.upper], values[columns.lower]]
        cells = _to_cells(item)
        if sum(map(bool, cells)) > 1 or any(map(split_at_middle, cells)):
            yield row, cells
        else:
            invalid_rows.append(SkippedRow(row, NOT_TWO_LINES))


def _to_cells(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [item if isinstance(item, str) else "" for item in values]
