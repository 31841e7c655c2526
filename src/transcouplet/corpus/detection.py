"""Detect which layout a file has."""

import re
from itertools import groupby, islice

from transcouplet.corpus.cells import (
    LABEL,
    SAMPLE_SIZE,
    count_characters,
    get_label_kind,
    has_chinese,
    is_heading,
    is_majority,
    is_scroll,
    sample_evenly,
    split_at_middle,
)
from transcouplet.corpus.layout import Layout
from transcouplet.corpus.parsers.alternate import has_stanzas
from transcouplet.corpus.parsers.columns import find_equal_columns, has_opposite_endings
from transcouplet.corpus.parsers.inline import SEMICOLON, clean_row, split_row
from transcouplet.corpus.parsers.table import (
    PUNCTUATION_DELIMITERS,
    SEPARATORS,
    find_header_delimiter,
    score_delimiter,
)
from transcouplet.corpus.sides import count_order_votes
from transcouplet.errors import InputError

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv")
_JSON_START = re.compile(r'\s*(?:\{\s*(?:"|$)|\[\s*(?:["{\[]|$))')


def detect_layout(rows: list[str], suffix: str = "") -> tuple[Layout, str | None]:
    """The layout of `rows` and, for a table, its delimiter. Tests run from the most specific."""
    if suffix in _JSON_SUFFIXES or _JSON_START.match(next(filter(str.strip, rows), "")):
        return "json", None
    if delimiter := find_header_delimiter(rows):
        return "table", delimiter
    sample = [text for text in sample_evenly(rows) if has_chinese(text)]
    is_labelled = 4 * sum(map(_has_side_label, sample)) >= max(len(sample), 1)
    delimiters = SEPARATORS + (",;" if suffix in _TABLE_SUFFIXES else "")
    delimiter = max(delimiters, key=lambda d: score_delimiter(sample, d))
    # In a labelled file, a label can be a column of its own.
    split_count = score_delimiter(sample, delimiter)[1 if is_labelled else 0]
    if split_count and 3 * split_count >= len(sample):  # the other rows may be titles
        return "table", delimiter
    if is_labelled:
        return "labels", None
    if _is_inline(rows):
        return "inline", None
    for delimiter in PUNCTUATION_DELIMITERS:
        if _has_line_columns([text for text in sample if not is_heading(text)], delimiter):
            return "table", delimiter
    return "alternate", None


def _has_side_label(text: str) -> bool:
    return any(get_label_kind(label) != "scroll" for label in LABEL.finditer(text))


def _has_line_columns(sample: list[str], delimiter: str) -> bool:
    """Whether `delimiter` gives a column of upper lines and one of lower lines, among others."""
    rows = [text.split(None if delimiter == " " else delimiter) for text in sample]
    return any(
        len(rows) > 1
        and has_opposite_endings(rows, (a, b))
        and is_majority(len(cells) > b and count_characters(cells[a]) > 1 for cells in rows)
        for a, b in find_equal_columns(rows)
    )


def _is_inline(rows: list[str]) -> bool:
    """Whether rows are whole couplets. A line of two equal clauses splits in the middle too."""
    numbered = ((row, text) for row, text in enumerate(rows, 1) if has_chinese(text))
    head = [(row, clean_row(text)) for row, text in islice(numbered, SAMPLE_SIZE)]
    texts = [
        text
        for _, text in head
        if not is_scroll(text) and (split_at_middle(text) or not is_heading(text))
    ]
    halves = [lines for text in texts if (lines := split_row(text, SEMICOLON))]
    if not halves or 2 * len(halves) < len(texts):
        return False

    # Alternate rows come in twos of one length, and end 仄 and 平 in turn. Couplets all end alike.
    runs = [list(run) for _, run in groupby(texts, key=count_characters)]
    neighbours = [pair for run in runs for pair in zip(run[::2], run[1::2], strict=False)]
    if 2 * len(neighbours) <= 0.6 * len(texts):
        return True
    alternate_support = 2 * max(count_order_votes(neighbours))
    inline_votes = count_order_votes(halves)
    inline_support = max(inline_votes)
    is_in_stanzas = len(head) > 2 and has_stanzas([row for row, _ in head])
    has_semicolons = is_majority(re.search(SEMICOLON, first) for first, _ in halves)
    if inline_support > alternate_support:
        return True
    # Two rows are little evidence, unless their clauses end in mirrored tones (平仄 and 仄平).
    is_mirrored = min(inline_votes) > 0 and not has_semicolons
    if alternate_support > inline_support and (len(texts) > 2 or is_mirrored):
        return False
    if alternate_support == inline_support and (is_in_stanzas or has_semicolons):
        return not is_in_stanzas
    raise InputError("corpus.inline_or_alternate", row=head[0][0])
