"""Comparing the committed `dvc.lock` with the code and params of the working tree."""

import json
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from scripts.commands import run_command


def find_stale_stages() -> list[str]:
    """The stages whose code or params differ from the committed lock's hashes.

    Outputs are ignored, because runs are reproducible on one machine only. So `dvc status` runs
    in a copy that has none.
    """
    with TemporaryDirectory() as copy:
        listing = run_command("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for path in filter(Path.is_file, map(Path, listing.split("\0"))):
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(path, copy / path)
        Path(copy, "dvc.lock").write_text(run_command("git", "show", "HEAD:./dvc.lock"), "utf-8")
        run_command("git", "init", "--quiet", copy)
        status = json.loads(run_command("dvc", "--cd", copy, "status", "--json"))
    return [stage for stage, reasons in status.items() if any(map(_is_stale, reasons))]


def is_source_path(path: Path) -> bool:
    """Whether a dependency is in Git, as opposed to being a stage's output."""
    return path.parts[0] != "data" or path.parts[1] == "sample"


def _is_stale(reason: str | dict[str, Any]) -> bool:
    if isinstance(reason, str):
        return reason != "always changed"
    return any(is_source_path(Path(path)) for path in reason.get("changed deps", ()))
