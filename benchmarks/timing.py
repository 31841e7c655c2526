"""Timing of function calls and of subprocesses."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import psutil

COMMAND = str(Path(sys.executable).with_name("transcouplet"))


def measure_seconds(call: Callable[[], object]) -> float:
    start_time = time.perf_counter()
    call()
    return time.perf_counter() - start_time


def measure_median_seconds(call: Callable[[Any], object], inputs: Iterable[object]) -> float:
    return statistics.median(measure_seconds(lambda item=item: call(item)) for item in inputs)


def measure_process(
    command: Sequence[str], working_directory: Path | None = None
) -> tuple[float, float]:
    """A command's seconds, and the summed RSS of its process tree at its maximum, in GB."""
    start_time, peak_bytes = time.perf_counter(), 0
    with psutil.Popen(command, cwd=working_directory, stdout=subprocess.DEVNULL) as child:
        while True:
            try:
                processes = [child, *child.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(member.memory_info().rss for member in processes))
                if child.wait(0.1):
                    raise SystemExit(f"{' '.join(command)} failed.")
                return time.perf_counter() - start_time, peak_bytes / 1e9
            except (psutil.TimeoutExpired, psutil.NoSuchProcess):
                continue
