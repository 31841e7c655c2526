"""The public corpus in its upstream layout, read without normalization."""

from collections.abc import Callable
from pathlib import Path

from transcouplet.corpus.rows import drain_list, get_display_name, read_rows
from transcouplet.errors import InputError
from transcouplet.form.text import remove_whitespace
from transcouplet.pairs import Couplet


def read_outputs(path: Path | str) -> list[str]:
    # The public corpus contains three ASCII commas.
    return [remove_whitespace(row).replace(",", "，") for row in drain_list(read_rows(path))]


def read_answers(path: Path, line_count: int) -> list[str]:
    """A system's outputs for a test set of `line_count` lines."""
    if len(outputs := read_outputs(path)) != line_count:
        raise InputError(
            "corpus.output_count",
            row_count=len(outputs),
            path=get_display_name(path),
            line_count=line_count,
        )
    return outputs


def read_public_split(
    directory: Path, read_lines: Callable[[Path], list[str]] = read_outputs
) -> list[Couplet]:
    """The pairs of a directory that contains `in.txt` and `out.txt`."""
    uppers, lowers = read_lines(directory / "in.txt"), read_lines(directory / "out.txt")
    if len(uppers) != len(lowers):
        raise InputError(
            "corpus.split_row_counts",
            directory=str(directory),
            upper_count=len(uppers),
            lower_count=len(lowers),
        )
    return list(zip(uppers, lowers, strict=True))
