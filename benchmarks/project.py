"""Temporary copies of the pipeline, so that a benchmark does not modify the workspace."""

import sys
from pathlib import Path

from ruamel.yaml import YAML

from benchmarks.timing import measure_process

UP_TO_TRAINING = "inputs download filter ids glyphs bert bert_table plan"


def make_project(directory: Path, mirror: Path, **overrides: object) -> Path:
    params = YAML().load(Path("params.yaml"))
    params.update(
        {"profile": "sample", "corpus": None, "mirror": str(mirror.resolve())} | overrides
    )
    directory.mkdir()
    YAML().dump(params, directory / "params.yaml")
    (directory / "stages").symlink_to(Path("stages").resolve())
    return directory


def run_stages(directory: Path, stages: str) -> dict[str, tuple[float, float]]:
    """Each stage's seconds and peak GB."""
    return {
        stage: measure_process([sys.executable, "-m", *f"stages.{stage}".split("@")], directory)
        for stage in stages.split()
    }
