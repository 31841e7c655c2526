"""Checkpoint directories, outside DVC's outputs so that DVC neither deletes nor reuses them."""

import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from stages.paths import RESUME, VERSIONS
from stages.runtime import is_main_process, resolve_user_path
from transcouplet.files import compute_fingerprint


@contextmanager
def open_resume_directory(stage: str, inputs: Iterable[Path]) -> Iterator[Path]:
    """Yield a directory keyed by `inputs`, the imported code and the stage's library versions.

    It is in the workspace, so it outlives an experiment's temporary directory. It is deleted on
    success. Under torchrun, only the main process may use it.
    """
    packages = ("__main__", "stages", "transcouplet")
    modules = [sys.modules[name] for name in sorted(sys.modules) if name.startswith(packages)]
    code = [Path(module.__file__) for module in modules if module.__file__]
    key = compute_fingerprint([*inputs, *code, *VERSIONS.glob(f"{stage}.json")])[:16]
    directory = resolve_user_path(RESUME / f"{stage}-{key}")
    if not is_main_process():
        yield directory
        return
    directory.parent.mkdir(exist_ok=True)
    with FileLock(directory.with_suffix(".lock")):  # parallel experiments can share a key
        directory.mkdir(exist_ok=True)
        yield directory
        shutil.rmtree(directory, ignore_errors=True)
