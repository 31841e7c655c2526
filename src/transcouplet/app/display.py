"""A verdict as rows of text: the lines aligned, their tones, and a symbol under each finding."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.cells import set_cell_size

from transcouplet.form import rules
from transcouplet.form.checker import Finding, Verdict
from transcouplet.messages import Message

if TYPE_CHECKING:
    from transcouplet.generation.suggestions import Suggestion

_LABEL_WIDTH, _COLUMN_WIDTH = 12, 3  # terminal cells; a Chinese character takes two
_LEVEL_SYMBOLS = {"error": "＊", "warning": "＾", "note": "～"}


def format_verdict(verdict: Verdict, width: int) -> Iterator[str]:
    upper, lower = verdict.upper, verdict.lower
    longest_line = max(upper.text, lower.text, key=len)
    for span in _split_into_spans(longest_line, max((width - _LABEL_WIDTH) // _COLUMN_WIDTH, 1)):
        yield _format_row("", upper.tones, span)
        yield _format_row("上联", upper.text, span)
        yield _format_row("下联", lower.text, span)
        yield _format_row("", lower.tones, span)
        for finding in verdict.findings:
            if positions := set(finding.positions).intersection(span):
                symbols = [
                    _LEVEL_SYMBOLS[finding.level] * (i in positions) for i in range(span.stop)
                ]
                yield _format_row(finding.name, symbols, span)
        yield ""
    yield from map(_format_finding, verdict.findings)
    system = Message(f"app.system_{verdict.system or 'none'}")
    yield Message("app.verdict_passes" if verdict.ok else "app.verdict_fails", system=system)


def format_suggestions(suggestions: "list[Suggestion]") -> list[str]:
    heading = Message("app.suggestions" if suggestions else "app.no_suggestions")
    return ["", heading, *(f"{pair.upper}\t{pair.lower}" for pair in suggestions)]


def _split_into_spans(line: str, column_count: int) -> Iterator[range]:
    """Spans of index most `column_count` positions, which end with a clause where one fits."""
    boundaries = [*(clause.start for clause in rules.split_clauses(line)), len(line)]
    start = 0
    while start < len(line):
        stop = max(
            (index for index in boundaries if start < index <= start + column_count),
            default=start + column_count,
        )
        yield range(start, stop)
        start = stop


def _format_row(label: str, symbols: Sequence[str], span: range) -> str:
    cells = (set_cell_size(symbol, _COLUMN_WIDTH) for symbol in symbols[span.start : span.stop])
    return (set_cell_size(label, _LABEL_WIDTH) + "".join(cells)).rstrip()


def _format_finding(finding: Finding) -> str:
    positions = ", ".join(str(i + 1) for i in finding.positions)
    return Message(
        "app.finding",
        symbol=_LEVEL_SYMBOLS[finding.level],
        level=Message(f"app.level_{finding.level}"),
        name=finding.name,
        side=Message(f"app.side_{finding.line}"),
        positions=positions,
        message=finding.message,
    )
