"""Markdown tables, with every cell escaped."""

import re
from collections.abc import Iterable, Sequence


def escape_markdown(value: object) -> str:
    text = " ".join(str(value).split())
    # An underscore inside a word is not emphasis, and names read better without a backslash.
    return re.sub(r"[\\`*\[\]<>|&~@#$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)


def format_table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    cells = [
        map(escape_markdown, header),
        ["---"] * len(header),
        *(map(escape_markdown, row) for row in rows),
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in cells)
