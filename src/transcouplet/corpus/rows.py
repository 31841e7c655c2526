"""The rows of a user's text file, in whichever encoding and line ending it was saved."""

import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path

from transcouplet.errors import InputError
from transcouplet.form.characters import normalize_characters
from transcouplet.messages import Message

MAX_BYTES = 10**9
_LEGACY_ENCODINGS = ["gb18030", "big5hkscs"]
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", *_LEGACY_ENCODINGS]
_MIN_LEGACY_CHARACTERS = 5  # fewer do not tell GBK from Big5


def get_display_name(path: Path | str) -> str:
    """The name of `path` in messages."""
    return Message("corpus.standard_input") if str(path) == "-" else str(path)


def create_read_error(path: Path | str, cause: str) -> InputError:
    return InputError("corpus.unreadable", path=get_display_name(path), cause=cause)


def read_rows(path: Path | str) -> list[str]:
    """The rows of a file, or of standard input for `-`. Empty rows are kept, for row numbers."""
    return _split_rows(_read_text(path))


def read_normalized_rows(path: Path | str) -> list[str]:
    """Like `read_rows`, without the look-alike and invisible characters of pasted text."""
    return _split_rows(normalize_characters(_read_text(path)))


def drop_trailing_empty_rows(rows: list[str]) -> None:
    while rows and not rows[-1].strip():
        rows.pop()


def drain_list[T](items: list[T]) -> Iterator[T]:
    """Empty a list as it is read, so that a large corpus is never in memory twice."""
    items.reverse()
    while items:
        yield items.pop()


def drain_numbered_rows(rows: list[str]) -> Iterator[tuple[int, str]]:
    """Drain the non-empty rows, with their numbers from 1."""
    return ((row, text) for row, text in enumerate(drain_list(rows), 1) if text.strip())


def _split_rows(text: str) -> list[str]:
    # str.splitlines would also break at form feeds and the like, which editors don't count.
    rows = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return rows if rows[-1] else rows[:-1]


def _read_text(path: Path | str) -> str:
    import chardet  # deferred, since most commands read no file

    content = _read_bytes(path)
    encoding = chardet.detect(
        content, include_encodings=_ENCODINGS, no_match_encoding="utf-8", compat_names=False
    )["encoding"]
    try:
        text = content.decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        raise create_read_error(path, Message("corpus.not_text")) from error
    if "\0" in text:
        raise create_read_error(path, Message("corpus.not_text"))
    if encoding in _LEGACY_ENCODINGS and len(content) - len(text) < _MIN_LEGACY_CHARACTERS:
        raise create_read_error(path, Message("corpus.too_short", limit=_MIN_LEGACY_CHARACTERS))
    return text


def _read_bytes(path: Path | str) -> bytes:
    size_error = create_read_error(path, Message("corpus.too_large"))
    is_stdin = str(path) == "-"
    content = bytearray()
    try:
        if not is_stdin and Path(path).stat().st_size > MAX_BYTES:
            raise size_error
        with nullcontext(sys.stdin.buffer) if is_stdin else Path(path).open("rb") as file:
            while chunk := file.read(1 << 20):  # A pipe has no st_size.
                content += chunk
                if len(content) > MAX_BYTES:
                    raise size_error
    except OSError as error:
        reason = (error.strerror or str(error)).lower()
        raise create_read_error(path, reason) from error
    return bytes(content)
