"""One couplet per row, with punctuation or a space between its lines."""

import re
from collections import Counter
from collections.abc import Iterator

from transcouplet.corpus.cells import (
    detokenize,
    has_chinese,
    is_scroll,
    sample_evenly,
    split_at_middle,
    strip_annotations,
)
from transcouplet.corpus.records import NumberedPair, ParserResult, Record, SideOrder, UnpairedRow
from transcouplet.corpus.rows import drain_numbered_rows

SEMICOLON = "[;；]"
_DELIMITERS = (r"[\t|｜]", SEMICOLON, "[,，]", "[.。]", r"\s")


def parse_inline(rows: list[str]) -> ParserResult:
    sample = [clean_row(text) for text in sample_evenly(rows)]
    counts = Counter({d: sum(bool(_split_once(text, d)) for text in sample) for d in _DELIMITERS})
    # The first delimiter that is common wins: a line's own commas may outnumber the semicolons.
    delimiter = next(d for d in _DELIMITERS if 2 * counts[d] >= max(counts.values()))
    return ParserResult(_generate_records(rows, delimiter), SideOrder.ASSUMED)


def clean_row(text: str) -> str:
    return detokenize(strip_annotations(text))


def split_row(text: str, delimiter: str) -> tuple[str, str] | None:
    """Split into matching halves or else, for lines of unequal length, at a sole `delimiter`."""
    return None if is_scroll(text) else split_at_middle(text) or _split_once(text, delimiter)


def _split_once(text: str, delimiter: str) -> tuple[str, str] | None:
    cells = [cell for cell in re.split(delimiter, text) if cell.strip()]
    return (cells[0], cells[1]) if len(cells) == 2 and all(map(has_chinese, cells)) else None


def _generate_records(rows: list[str], delimiter: str) -> Iterator[Record]:
    for row, text in drain_numbered_rows(rows):
        lines = split_row(clean_row(text), delimiter)
        yield NumberedPair(row, *lines) if lines else UnpairedRow(row, text)
