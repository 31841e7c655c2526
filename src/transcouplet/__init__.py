"""Write and check Chinese couplets.

>>> from transcouplet import Writer, check
>>> answers = Writer().write("春风送暖千山绿", n=3)
>>> check("春风送暖千山绿", answers[0].text).ok
True
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from transcouplet.errors import InputError
    from transcouplet.form.checker import Verdict, check
    from transcouplet.generation.writer import Answer, Writer

__all__ = ["Answer", "InputError", "Verdict", "Writer", "check"]
_HOMES = {
    "Answer": "generation.writer",
    "InputError": "errors",
    "Verdict": "form.checker",
    "Writer": "generation.writer",
    "check": "form.checker",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that checking a couplet never loads torch."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
