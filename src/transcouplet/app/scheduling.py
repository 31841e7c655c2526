"""Scheduling requests by their estimated cost, so that a cheap one never waits for a costly one.

The unit of cost is one answer to a line of seven characters.
"""

import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any

from transcouplet.app.batching import Batcher
from transcouplet.errors import InputError
from transcouplet.generation import requests
from transcouplet.generation.composition_requests import (
    ComposeRequest,
    ScrollRequest,
    SuggestRequest,
)
from transcouplet.generation.requests import WriteRequest
from transcouplet.printing import PrintRequest

if TYPE_CHECKING:
    from transcouplet import Answer, Writer

QUEUE_DEPTH = 256
MAX_SHORT_COST = 5
MAX_MEDIUM_COST = 80

type ScheduledRequest = (
    WriteRequest | ComposeRequest | ScrollRequest | SuggestRequest | PrintRequest
)


def estimate_cost(request: ScheduledRequest) -> float:
    match request:
        case WriteRequest():
            return requests.estimate_cost(request) + len(request.blocklist) / 100
        case ComposeRequest():
            return 25 * sum(request.clause_lengths) / 7 * max(1, request.n / 5)
        case _:
            return len(request.upper) + len(request.lower)


def _call_each(calls: Sequence[Callable[[], Any]]) -> list[Any]:
    return [call() for call in calls]


class Scheduler:
    """Three queues, each with a thread. Short lines are batched; other jobs run one at a time."""

    def __init__(self, writer: "Writer", queue_depth: int = QUEUE_DEPTH) -> None:
        self._writer = writer
        self._short = Batcher(writer.answer, queue_depth, queue_depth)
        self._medium = Batcher(_call_each, queue_depth, 1, [self._short])
        self._long = Batcher(_call_each, queue_depth, 1, [self._short, self._medium])
        self._batchers: list[Batcher[Any, Any]] = [self._short, self._medium, self._long]

    def start(self) -> None:
        for batcher in self._batchers:
            batcher.start()

    def stop(self, timeout: float) -> None:
        deadline = time.monotonic() + timeout
        for batcher in self._batchers:
            batcher.stop()
        for batcher in self._batchers:
            batcher.join(deadline - time.monotonic())

    def submit_write(self, request: WriteRequest) -> "Future[list[Answer] | InputError]":
        if estimate_cost(request) <= MAX_SHORT_COST:
            return self._short.submit(request)
        return self.submit(request, lambda: self._writer.answer([request])[0])

    def submit[Result](
        self, request: ScheduledRequest, call: Callable[[], Result]
    ) -> Future[Result]:
        """Queue `call` by the cost of `request`. Raises `queue.Full` if that queue is full."""
        is_medium = estimate_cost(request) <= MAX_MEDIUM_COST
        return (self._medium if is_medium else self._long).submit(call)
