"""The pipeline's internal files of pairs: `upper<TAB>lower`, one a row."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from transcouplet.files import read_lines, write_lines

Couplet = tuple[str, str]
Split = Literal["train", "valid", "test"]
MAX_SEQUENCE_LENGTH = 32  # the longest line of the public corpus, and so of any model's positions


def save_pairs(path: Path, pairs: Iterable[Couplet]) -> None:
    write_lines(path, map("\t".join, pairs))


def load_pairs(path: Path) -> list[Couplet]:
    return [(upper, lower) for upper, lower in (row.split("\t") for row in read_lines(path))]
