"""What parsers yield, and what `read_pairs` returns."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from transcouplet.messages import Message

# The reasons for skipping a row.
TITLE = Message("corpus.title")
SCROLL = Message("corpus.scroll")
NOT_TWO_LINES = Message("corpus.not_two_lines")
UNCLEAR_PARTNER = Message("corpus.unclear_partner")
NOT_CHINESE = Message("corpus.not_chinese")


class NumberedPair(NamedTuple):
    row: int
    upper: str
    lower: str


class UnpairedRow(NamedTuple):
    """A row that its parser cannot classify: a title, a 横批 or a line without its partner."""

    row: int
    text: str


class SkippedRow(NamedTuple):
    row: int
    reason: Message
    detail: Message | None = None  # the error that rejected one of its lines

    @property
    def is_failure(self) -> bool:
        return self.reason not in (TITLE, SCROLL)

    @property
    def message(self) -> Message:
        return self.detail or Message("corpus.skipped_row", reason=self.reason)


type Record = NumberedPair | UnpairedRow | SkippedRow


class SideOrder(Enum):
    """How a parser decided which line of each pair is the upper one."""

    NAMED = auto()  # by labels, keys or a header
    ASSUMED = auto()  # by position, with no header or one such as in,out
    UNKNOWN = auto()  # by position, under a header that does not name the sides


class ParserResult(NamedTuple):
    records: Iterable[Record]  # lazy, and with lines that are not yet normalized
    side_order: SideOrder


@dataclass(frozen=True)
class ParsedCorpus:
    """Normalized pairs, and the rows that gave none. Empty rows and headers are in neither."""

    layout: str
    pairs: list[NumberedPair] = field(default_factory=list)
    skipped: list[SkippedRow] = field(default_factory=list)
    notes: list[Message] = field(default_factory=list)

    @property
    def failures(self) -> list[SkippedRow]:
        """The skipped rows other than titles and 横批."""
        return [row for row in self.skipped if row.is_failure]
