"""A callback before each engine call, through which a caller can pause or cancel decoding."""

from collections.abc import Callable
from contextvars import ContextVar

# It may block or raise. Worker threads inherit it, and may call it concurrently.
step_callback: ContextVar[Callable[[], None] | None] = ContextVar("step_callback", default=None)


def run_step_callback() -> None:
    if callback := step_callback.get():
        callback()
