"""Shared by every stage: reading params, resolving user paths, error reporting and timing."""

import errno
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from stages.paths import TIMINGS
from transcouplet.errors import InputError, translate_oom_error
from transcouplet.files import write_json
from transcouplet.messages import Message


def read_params() -> dict[str, Any]:
    try:
        params: dict[str, Any] = YAML(typ="safe").load(Path("params.yaml"))  # YAML 1.2, as in DVC
    except YAMLError as error:
        raise InputError("pipeline.invalid_yaml", reason=str(error)) from None
    return params


def resolve_user_path(path: str | Path) -> Path:
    """Resolve `path` against the workspace, also from an experiment's temporary directory."""
    return Path(os.environ.get("DVC_ROOT", ""), os.path.expanduser(path)).resolve()


def is_main_process() -> bool:
    """False in all but one of the processes that torchrun starts."""
    return os.environ.get("RANK", "0") == "0"


@contextmanager
def exit_on_user_error() -> Iterator[None]:
    """Exit with a message, and no traceback, on an `InputError` or a full disk."""
    try:
        yield
    except Exception as error:
        if _is_disk_full(error):
            sys.exit(f"Error: {Message('pipeline.disk_full')}")
        if isinstance(error, InputError):
            sys.exit(f"Error: {error}")
        raise


def _is_disk_full(error: BaseException | None) -> bool:
    """Follows `__context__`, because libraries wrap the `OSError` in their own exceptions."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return True
    return error is not None and _is_disk_full(error.__context__)


def run_stage(main: Callable[..., None]) -> None:
    """Call `main` with the command's arguments, then report its time and peak memory."""
    wall_start, processor_start = time.monotonic(), time.process_time()
    script, arguments = Path(sys.argv[0]), sys.argv[1:]
    with exit_on_user_error(), translate_oom_error(Message("pipeline.reduce_rows")):
        main(*arguments)
        timing = {
            "seconds": time.monotonic() - wall_start,
            "processor_seconds": time.process_time() - processor_start,
            "peak_memory_gb": _measure_peak_memory_gb(),
        }
        if script.parent.name == "stages" and is_main_process():  # scripts call run_stage too
            write_json(TIMINGS / f"{'@'.join([script.stem, *arguments])}.json", timing)
    summary = "took {seconds:.1f} s ({processor_seconds:.1f} s of processor time)"
    if timing["peak_memory_gb"]:
        summary += ", at a peak of {peak_memory_gb:.2f} GB"
    print(script.stem, *arguments, summary.format(**timing), file=sys.stderr)


def _measure_peak_memory_gb() -> float | None:
    if sys.platform != "linux":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
