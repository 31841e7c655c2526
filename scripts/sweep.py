"""Run each row of some studies with `dvc exp run`, unless its current result is recorded."""

import json
import shutil
import subprocess
from pathlib import Path
from typing import Annotated

import typer

from scripts.commands import run_command
from scripts.run_keys import compute_code_fingerprint, compute_run_key
from scripts.studies import RUNS_PATH, Overrides, SweepRun, read_runs, read_studies
from stages.paths import MODELS, REPORTS, TIMINGS
from stages.runtime import exit_on_user_error
from transcouplet.errors import InputError
from transcouplet.files import read_json

_TIMED_STAGES = ("train", "predict")


def main(
    names: Annotated[list[str], typer.Argument(help="Studies in experiments.yaml.")],
    mirror: Annotated[str | None, typer.Option(help="Overrides the param `mirror`.")] = None,
    runs: Annotated[
        Path, typer.Option(help="The file to append to. Clones may share one.")
    ] = RUNS_PATH,
) -> None:
    with exit_on_user_error():
        for key, overrides in _list_runs(names).items():
            if any(run.key == key for run in read_runs(runs)):
                continue
            if exit_code := _run_experiment(overrides | ({"mirror": mirror} if mirror else {})):
                raise InputError("reports.experiment_failed", exit_code=exit_code, path=str(runs))
            runs.parent.mkdir(parents=True, exist_ok=True)
            with runs.open("a", encoding="utf-8") as file:
                file.write(_collect_result(key, overrides).model_dump_json() + "\n")


def _list_runs(names: list[str]) -> dict[str, Overrides]:
    """Overrides by key. Every row is validated here, before the first one trains."""
    studies, code_fingerprint = read_studies(), compute_code_fingerprint()
    for name in names:
        if name not in studies:
            raise InputError("reports.unknown_study", name=name, choices=", ".join(studies))
    return {
        compute_run_key(overrides, code_fingerprint): overrides
        for name in names
        for row in studies[name].rows
        for overrides in studies[name].list_overrides(row)
    }


def _run_experiment(overrides: Overrides) -> int:
    arguments = [
        # ++ also sets a key that params.yaml leaves to its default.
        f"--set-param=++{key}={json.dumps(value, ensure_ascii=False)}"
        for key, value in overrides.items()
    ]
    original_params = Path("params.yaml").read_bytes()
    shutil.rmtree(TIMINGS, ignore_errors=True)  # a stage that DVC skips writes no timing
    try:
        return subprocess.run(["dvc", "exp", "run", "evaluate", *arguments]).returncode
    finally:
        Path("params.yaml").write_bytes(original_params)  # DVC leaves the overrides in it


def _collect_result(key: str, overrides: Overrides) -> SweepRun:
    [(variant, metrics)] = read_json(REPORTS / "metrics.json").items()
    timing_paths = {stage: TIMINGS / f"{stage}@{variant}.json" for stage in _TIMED_STAGES}
    return SweepRun(
        key=key,
        revision=_describe_revision(),
        set=overrides,
        metrics=metrics,
        training=read_json(MODELS / variant / "model.json")["training"],
        processor_seconds={
            stage: read_json(path)["processor_seconds"]
            for stage, path in timing_paths.items()
            if path.is_file()
        },
    )


def _describe_revision() -> str:
    commit = run_command("git", "rev-parse", "--short", "HEAD").strip()
    changes = run_command("git", "status", "--porcelain", "--", "src", "stages", "params.yaml")
    return f"{commit} with uncommitted changes" if changes else commit


if __name__ == "__main__":
    typer.run(main)
