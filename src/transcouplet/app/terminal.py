"""Results on standard output and all else on standard error, as localized UTF-8 text."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextvars import ContextVar

from transcouplet.app.serialization import serialize_json
from transcouplet.messages import Language, Message, localize

EXIT_FAILURE, EXIT_BAD_INPUT = 1, 2

output_language: ContextVar[Language] = ContextVar("output_language", default="en")

# Control characters must not reach the terminal. These escapes are valid in JSON strings too.
_CONTROL_ESCAPES = {c: f"\\u{c:04x}" for c in [*range(0x20), *range(0x7F, 0xA0)] if chr(c) != "\t"}


def configure_utf8_streams() -> None:
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def localize_output(text: str) -> str:
    return localize(text, output_language.get())


def print_stdout(*rows: str) -> None:
    # Flushed here, a closed pipe ends the command quietly; at exit, it would print a warning.
    print(_format_rows(rows), flush=True)


def print_stderr(*rows: str) -> None:
    print(_format_rows(rows), file=sys.stderr, flush=True)


def print_notes(notes: Iterable[str], row: int | None = None) -> None:
    for note in notes:
        print_stderr(Message("app.row_message", row=row, message=note) if row else note)


def print_json(value: object) -> None:
    print_stdout(serialize_json(value, output_language.get()).decode())


def track_progress[Item](items: Iterable[Item], total: int) -> Iterator[Item]:
    """Show a progress bar if standard error is a terminal and standard output is redirected."""
    if not sys.stderr.isatty() or sys.stdout.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
        yield from progress.track(items, total, description="")


def _format_rows(rows: Iterable[str]) -> str:
    return "\n".join(localize_output(row).translate(_CONTROL_ESCAPES) for row in rows)
