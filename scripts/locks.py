"""The copy of `dvc.lock` and `params.yaml` that is published with a run."""

import hashlib
import io
import json
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from scripts.commands import run_command
from transcouplet.errors import InputError
from transcouplet.files import write_text
from transcouplet.messages import Message

LOCKS_DIRECTORY = "locks"


class RunLock:
    """The workspace's lock and params, without the user's local paths."""

    def __init__(self) -> None:
        self.files = {name: _read_redacted(Path(name)) for name in ("dvc.lock", "params.yaml")}
        digest = hashlib.sha256("".join(self.files.values()).encode()).hexdigest()
        self.relative_path = f"{LOCKS_DIRECTORY}/{digest[:12]}"

    def save(self, profile_directory: Path) -> None:
        for name, text in self.files.items():
            write_text(profile_directory / self.relative_path / name, text)


def require_locked_models(variants: Iterable[str]) -> None:
    """Raise if the lock lacks a model's hash, and warn if its dependencies have changed."""
    stages = [f"{stage}@{variant}" for variant in variants for stage in ("train", "export")]
    for stage, reasons in json.loads(run_command("dvc", "status", "--json", *stages)).items():
        if any("changed outs" in reason for reason in reasons):
            raise InputError("reports.unlocked_model", stage=stage)
        print(Message("reports.changed_since_training", stage=stage), file=sys.stderr)


def _read_redacted(path: Path) -> str:
    yaml, stream = YAML(), io.StringIO()
    yaml.preserve_quotes, yaml.width = True, 4096
    document = yaml.load(path)
    _redact_local_paths(document)
    yaml.dump(document, stream)
    return stream.getvalue()


def _redact_local_paths(node: Any) -> None:
    """`mirror` becomes null, and any other absolute path its last component."""
    if not isinstance(node, dict):
        return
    for key, value in node.items():
        if key == "mirror":
            node[key] = None
        elif isinstance(value, str) and (value.startswith("~") or Path(value).is_absolute()):
            node[key] = Path(value).name
        else:
            _redact_local_paths(value)
