"""A copy of the project, driven by the real DVC."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from ruamel.yaml import YAML

from stages.paths import TIMINGS
from tests import tiny
from tests.imports import ROOT
from transcouplet.files import compute_sha256

COPIED_PATHS = [
    "stages",
    "scripts",
    "src",
    "dvc.yaml",
    ".dvc/config",
    ".dvc/.gitignore",
    ".dvc/plots",
    ".dvcignore",
    ".gitignore",
]
STAGES = YAML(typ="safe").load(ROOT / "dvc.yaml")["stages"]  # in a valid order
VARIANTS = ["fusion_decoder", "aligned"]
GIT_IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in {"NAME": "Tests", "EMAIL": "tests@localhost"}.items()
}
METRICS_FILE = "data/reports/metrics.json"


def run_command(directory, *command, check=True, **variables):
    environment = os.environ | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "LANG": "C",
        "DVC_SITE_CACHE_DIR": str(directory.parent / "site"),
        **GIT_IDENTITY,
        **variables,
    }
    environment["PYTHONPATH"] = variables.get("PYTHONPATH", "")  # import only the copy
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # bytecode must not make a stage stale
    result = subprocess.run(
        command,
        cwd=directory,
        env=environment,
        capture_output=True,
        text=True,
        timeout=500,
        start_new_session=True,
    )
    assert not (check and result.returncode), result.stdout + result.stderr
    return result


def install_hook(directory, source):
    """Variables for `run_command` that run `source` at the start of every Python process."""
    directory.mkdir()
    (directory / "sitecustomize.py").write_text(source, encoding="utf-8")
    return {"PYTHONPATH": str(directory)}


def commit_all(directory):
    run_command(directory, "git", "add", "--all")
    run_command(directory, "git", "commit", "--message", "A change")


def reproduce(directory, *options):
    """Run `dvc repro`, and return the stages that ran, except the two that always do."""
    output = run_command(directory, "dvc", "repro", *options).stdout
    return set(re.findall(r"Running stage '(.+)'", output)) - {"inputs", "plan"}


def replace_text(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def append_text(path, line):
    path.write_text(f"{path.read_text(encoding='utf-8')}{line}\n", encoding="utf-8")


def copy_project(directory, bert_directory):
    for name in COPIED_PATHS:
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, directory / name)
    tiny.set_params(tiny.write_project(directory, bert_directory), run=VARIANTS)
    run_command(directory, "git", "init", "--initial-branch", "main")
    return directory


def hash_artifacts(directory):
    """The hash of every file under data/, including hidden files and excluding timings."""
    files = [file for file in directory.glob("data/**/*") if file.is_file()]
    files = [file for file in files if not file.is_relative_to(directory / TIMINGS)]
    return {str(file.relative_to(directory)): compute_sha256(file) for file in files}
