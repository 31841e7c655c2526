import time
from concurrent.futures import CancelledError
from queue import Full
from threading import Event

import pytest

from tests.app.servers import TIMEOUT_SECONDS
from transcouplet.app import batching
from transcouplet.inference.checkpoint import step_callback


@pytest.fixture
def create_batcher():
    batchers = []

    def create_batcher(process_jobs, max_batch_size=3, higher_priority=()):
        batchers.append(batching.Batcher(process_jobs, 3, max_batch_size, higher_priority))
        return batchers[-1]

    yield create_batcher
    for batcher in batchers:
        batcher.stop()


class Recorder:
    """A `process_jobs` that records its batches, and returns the reciprocal of each job."""

    def __init__(self, duration=0):
        self.batches, self.duration = [], duration

    def __call__(self, jobs):
        self.batches.append(jobs)
        time.sleep(self.duration)
        return [1 / job for job in jobs]


class StepLoop:
    """A `process_jobs` that calls the step callback until it raises or `released` is set."""

    def __init__(self):
        self.started, self.released, self.aborted = Event(), Event(), Event()
        self.step_count = 0

    def __call__(self, jobs):
        self.started.set()
        try:
            while not self.released.wait(0.001):
                step_callback.get()()
                self.step_count += 1
        except CancelledError:
            self.aborted.set()
            raise
        return jobs

    def wait_for_steps(self, count):
        target_count, deadline = self.step_count + count, time.monotonic() + TIMEOUT_SECONDS
        while self.step_count < target_count:
            assert time.monotonic() < deadline and not self.aborted.wait(0.001)


def get_results(futures):
    return [future.result(TIMEOUT_SECONDS) for future in futures]


def test_batcher_batches_queued_jobs_up_to_max_batch_size(create_batcher):
    batcher = create_batcher(recorder := Recorder(), max_batch_size=2)
    futures = [batcher.submit(job) for job in (1, 2, 4)]
    batcher.start()
    assert get_results(futures) == [1, 0.5, 0.25]
    assert recorder.batches == [[1, 2], [4]]


def test_batcher_rejects_job_until_cancellation_frees_queue(create_batcher):
    batcher = create_batcher(recorder := Recorder())
    first, cancelled, third = (batcher.submit(job) for job in (1, 2, 4))
    with pytest.raises(Full):
        batcher.submit(5)
    cancelled.cancel()
    last = batcher.submit(8)
    batcher.start()
    get_results([first, third, last])
    assert recorder.batches == [[1, 4, 8]]


@pytest.mark.slow
def test_batcher_waits_for_expected_batch_size_until_timeout(create_batcher, monkeypatch):
    monkeypatch.setattr(batching, "MAX_BATCH_DELAY_SECONDS", TIMEOUT_SECONDS)
    batcher = create_batcher(recorder := Recorder(duration=1))  # the delay is a fifth of this
    futures = [batcher.submit(1), batcher.submit(2)]
    batcher.start()
    get_results(futures)
    early = batcher.submit(3)
    time.sleep(0.01)
    get_results([early, batcher.submit(4)])
    get_results([batcher.submit(5)])
    assert recorder.batches == [[1, 2], [3, 4], [5]]


def test_batcher_fails_only_the_job_that_raises(create_batcher):
    batcher = create_batcher(Recorder())
    failing, valid = batcher.submit(0), batcher.submit(2)
    batcher.start()
    assert isinstance(failing.exception(TIMEOUT_SECONDS), ZeroDivisionError)
    assert get_results([valid, batcher.submit(4)]) == [0.5, 0.25]


def test_batcher_aborts_running_batch_once_all_its_jobs_are_cancelled(create_batcher):
    batcher = create_batcher(loop := StepLoop())
    first, second = batcher.submit(1), batcher.submit(2)
    batcher.start()
    loop.wait_for_steps(1)
    first.cancel()
    loop.wait_for_steps(3)
    second.cancel()
    assert loop.aborted.wait(TIMEOUT_SECONDS)
    loop.released.set()
    assert get_results([batcher.submit(3)]) == [3]


def test_batcher_stop_cancels_running_batch(create_batcher):
    batcher = create_batcher(loop := StepLoop())
    future = batcher.submit(1)
    batcher.start()
    loop.wait_for_steps(1)
    batcher.stop()
    batcher.join(TIMEOUT_SECONDS)
    assert future.cancelled()


def test_batcher_pauses_while_higher_priority_has_jobs(create_batcher, monkeypatch):
    monkeypatch.setattr(batching, "MAX_PAUSE_RATIO", 1e6)
    urgent = create_batcher(Recorder())
    background = create_batcher(loop := StepLoop(), higher_priority=[urgent])
    urgent.submit(1)
    background.submit(1)
    background.start()
    assert loop.started.wait(TIMEOUT_SECONDS)
    time.sleep(0.05)
    assert loop.step_count == 0
    urgent.start()
    loop.wait_for_steps(3)


def test_batcher_progresses_when_higher_priority_is_never_idle(create_batcher):
    urgent = create_batcher(Recorder())
    background = create_batcher(loop := StepLoop(), higher_priority=[urgent])
    urgent_future = urgent.submit(1)
    background.submit(1)
    background.start()
    loop.wait_for_steps(3)
    assert not urgent_future.done()
