"""What the network sees of a request, and the windows in which it sees a long one."""

from typing import NamedTuple

from transcouplet.form import rules
from transcouplet.pairs import MAX_SEQUENCE_LENGTH

_WINDOW_LENGTH = 22  # few training lines are longer


class Prompt(NamedTuple):
    """Normalized, simplified text. `WILDCARD` is a hidden source character or a free position."""

    source: str
    upper: bool = False  # the target is an upper line
    forced: str = ""  # empty, or a pattern of the source's length
    keywords: tuple[str, ...] = ()
    occasion: str | None = None

    def select_window(self, window: range) -> "Prompt":
        if len(window) == len(self.source):
            return self
        span = slice(window.start, window.stop)
        return self._replace(source=self.source[span], forced=self.forced[span])

    def drop_conditions(self) -> "Prompt":
        return Prompt(self.source, self.upper)


def split_windows(line: str) -> tuple[range, ...]:
    """The whole line or, past `MAX_SEQUENCE_LENGTH`, runs of clauses with punctuation between."""
    if len(line) <= MAX_SEQUENCE_LENGTH:
        return (range(len(line)),)
    windows: list[range] = []
    for clause in rules.split_clauses(line):
        if windows and clause.stop - windows[-1].start <= _WINDOW_LENGTH:
            windows[-1] = range(windows[-1].start, clause.stop)
        else:
            size = len(clause) if len(clause) <= MAX_SEQUENCE_LENGTH else _WINDOW_LENGTH
            windows += [clause[start : start + size] for start in range(0, len(clause), size)]
    return tuple(windows)
