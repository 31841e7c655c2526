"""Plain-text tables."""

from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from transcouplet.evaluation.metrics import get_format_spec

_UNLIMITED_WIDTH = 1000  # rich would otherwise truncate cells to the terminal's width


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    table = Table(*header, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row in rows:
        table.add_row(*row)
    Console(width=_UNLIMITED_WIDTH, markup=False, emoji=False).print(table)


def format_metrics(
    values: Mapping[str, float], names: Iterable[str], prefix: str = ""
) -> list[str]:
    """The cell of each metric in `names`, which `values` holds under `prefix` + its name."""
    return [
        format(values[prefix + name], get_format_spec(name)) if prefix + name in values else ""
        for name in names
    ]
