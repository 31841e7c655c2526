"""Dynamic request batching on one thread, with cancellation and cooperative priorities."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from contextlib import suppress
from itertools import islice
from queue import Full
from threading import Condition, Event, Thread
from typing import Any

from transcouplet.inference.checkpoint import step_callback

MAX_BATCH_DELAY_SECONDS = 0.05
# A batch pauses for at most this multiple of its running time, so that it cannot starve.
MAX_PAUSE_RATIO = 4


class Batcher[Job, Result]:
    """Processes queued jobs in batches. After a batch of N jobs, waits briefly for N more.

    Between two engine steps, a batch is aborted if all its futures are cancelled, and pauses
    while a batcher in `higher_priority` has jobs.
    """

    def __init__(
        self,
        process_jobs: Callable[[Sequence[Job]], Sequence[Result]],
        queue_depth: int,
        max_batch_size: int,
        higher_priority: Sequence["Batcher[Any, Any]"] = (),
    ) -> None:
        self._process_jobs = process_jobs
        self._queue_depth = queue_depth
        self._max_batch_size = max_batch_size
        self._higher_priority = higher_priority
        self._queue: dict[Future[Result], Job] = {}
        self._queue_changed = Condition()
        self._idle = Event()
        self._is_stopped = False
        self._resume_time = -math.inf
        self._thread = Thread(target=self._run, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        """Abort the running batch at its next step, and process no other."""
        with self._queue_changed:
            self._is_stopped = True
            self._queue_changed.notify()

    def join(self, timeout: float) -> None:
        self._thread.join(timeout)

    def submit(self, job: Job) -> Future[Result]:
        """Raises `queue.Full` if `queue_depth` jobs are queued. Cancel the future to drop it."""
        future: Future[Result] = Future()
        with self._queue_changed:
            if len(self._queue) >= self._queue_depth:
                raise Full
            self._queue[future] = job
            self._idle.clear()
            self._queue_changed.notify()
        future.add_done_callback(self._remove_from_queue)
        return future

    def _remove_from_queue(self, future: Future[Result]) -> None:
        with self._queue_changed:
            self._queue.pop(future, None)
            self._queue_changed.notify()

    def _run(self) -> None:
        expected_batch_size, deadline = 0, 0.0
        while batch := self._collect_batch(expected_batch_size, deadline):
            start_time = time.monotonic()
            self._process_batch(batch)
            end_time = time.monotonic()
            expected_batch_size = min(len(batch) + len(self._queue), self._max_batch_size)
            deadline = end_time + min((end_time - start_time) / 5, MAX_BATCH_DELAY_SECONDS)

    def _collect_batch(
        self, expected_batch_size: int, deadline: float
    ) -> dict[Future[Result], Job]:
        """The next batch, which is empty only after `stop`."""
        with self._queue_changed:
            while not self._is_stopped:
                delay = deadline - time.monotonic()
                if not self._queue:
                    self._idle.set()
                    self._queue_changed.wait()
                elif len(self._queue) < expected_batch_size and delay > 0:
                    self._queue_changed.wait(delay)
                else:
                    futures = list(islice(self._queue, self._max_batch_size))
                    return {future: self._queue.pop(future) for future in futures}
            self._idle.set()
            return {}

    def _process_batch(self, batch: dict[Future[Result], Job]) -> None:
        # The futures stay pending while they run, because a running future cannot be cancelled.
        step_callback.set(lambda: self._abort_or_pause(list(batch)))
        self._resume_time = time.monotonic()
        try:
            results = self._process_jobs(list(batch.values()))
        except CancelledError:
            for future in batch:
                future.cancel()
        except Exception as error:
            for future, job in batch.items():
                if len(batch) > 1:  # retry singly, so that an exception fails only its own job
                    self._process_batch({future: job})
                else:
                    with suppress(InvalidStateError):
                        future.set_exception(error)
        else:
            for future, result in zip(batch, results, strict=True):
                with suppress(InvalidStateError):
                    future.set_result(result)

    def _abort_or_pause(self, futures: list[Future[Result]]) -> None:
        if self._is_stopped or all(future.cancelled() for future in futures):
            raise CancelledError
        now = time.monotonic()
        deadline = now + MAX_PAUSE_RATIO * (now - self._resume_time)
        for batcher in self._higher_priority:
            batcher._idle.wait(deadline - time.monotonic())
        self._resume_time = time.monotonic()
