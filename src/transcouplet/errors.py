"""The exception for errors that a user can correct."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from transcouplet.messages import Message

# From CUDA, torch's CPU allocator, ONNX Runtime, C++, oneDNN and a broken process pool.
_OOM_MESSAGES = (
    "out of memory",
    "allocate memory",
    "bad_alloc",
    "could not create a primitive",
    "terminated abruptly",
)
_OS_ERROR_CODES: dict[int | None, str] = {
    errno.ENOENT: "runtime.no_such_file",
    errno.EACCES: "runtime.permission_denied",
    errno.EPERM: "runtime.permission_denied",
    errno.EEXIST: "runtime.file_exists",
    errno.EISDIR: "runtime.is_directory",
    errno.ENOTDIR: "runtime.not_directory",
    errno.ENAMETOOLONG: "runtime.name_too_long",
    errno.ENOSPC: "runtime.no_space",
    errno.EROFS: "runtime.read_only",
    errno.EADDRINUSE: "runtime.address_in_use",
    errno.EADDRNOTAVAIL: "runtime.address_unavailable",
}


class InputError(ValueError):
    """Invalid input. `str(error)` is the English `message`, and `code` identifies it."""

    def __init__(self, code: str, /, **parameters: Any) -> None:
        # A Message is passed on as it is, which also lets the error be unpickled.
        self.message = code if isinstance(code, Message) else Message(code, **parameters)
        super().__init__(self.message)

    @property
    def code(self) -> str:
        return self.message.code


def describe_os_error(error: OSError) -> str:
    """The cause as a lowercase phrase: a `Message`, or the system's text for an uncommon errno."""
    if code := _OS_ERROR_CODES.get(error.errno):
        return Message(code)
    return (error.strerror or str(error)).lower()


@contextmanager
def translate_oom_error(advice: str) -> Iterator[None]:
    """Raise an `InputError` with `advice`, a `Message`, if memory allocation fails."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # ONNX Runtime's exceptions derive directly from Exception
        if isinstance(error, MemoryError) or any(text in str(error) for text in _OOM_MESSAGES):
            raise InputError("runtime.out_of_memory", advice=advice) from error
        raise
