"""The params, metrics and artifacts of a Git revision, or of the working tree."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import dvc.api
from dvc.exceptions import DvcException
from ruamel.yaml import YAML

from scripts.commands import run_command
from scripts.staleness import is_source_path
from stages.paths import REPORTS
from transcouplet.errors import InputError
from transcouplet.evaluation.record import EvaluationRecord, RunRecord
from transcouplet.evaluation.settings import flatten_settings

METRICS_PATH = (REPORTS / "metrics.json").as_posix()
Metrics = dict[str, dict[str, float]]  # by variant, then metric


@dataclass(frozen=True)
class Snapshot:
    revision: str | None  # None is the working tree

    @cached_property
    def params(self) -> dict[str, str]:
        return flatten_settings(YAML(typ="safe").load(self._read_tracked_file("params.yaml")))

    @cached_property
    def metrics(self) -> Metrics:
        metrics: Metrics = json.loads(self._read_tracked_file(METRICS_PATH))
        return metrics

    @cached_property
    def corpus_outputs(self) -> dict[str, str]:
        """The hashes of the corpus's files from the lock, except those that only describe it."""
        lock = YAML(typ="safe").load(self._read_tracked_file("dvc.lock"))
        return {
            output["path"]: output["md5"]
            for output in lock["stages"]["filter"]["outs"]
            if Path(output["path"]).name not in ("summary.json", "dropped.tsv")
        }

    @cached_property
    def evaluation(self) -> EvaluationRecord | None:
        return self._load_record(EvaluationRecord, "scores.json")

    @cached_property
    def run(self) -> RunRecord | None:
        return self._load_record(RunRecord, "run.json")

    def list_seed_runs(self) -> list["Snapshot"]:
        """This snapshot, and one of its commit's DVC experiments for each other seed.

        An experiment qualifies if `seed` is its only change to the params, the code and the data.
        """
        commit = run_command("git", "rev-parse", self.revision or "HEAD").strip()
        namespace = f"refs/exps/{commit[:2]}/{commit[2:]}/"
        revisions = run_command("git", "for-each-ref", "--format=%(objectname)", namespace)
        runs = {
            snapshot.params["seed"]: snapshot
            for snapshot in map(Snapshot, revisions.split())
            if self._differs_only_in_seed(snapshot)
        }
        return list((runs | {self.params["seed"]: self}).values())

    def _differs_only_in_seed(self, other: "Snapshot") -> bool:
        revisions = filter(None, [other.revision, self.revision])
        listing = run_command("git", "diff", "--name-only", "--relative", "-z", *revisions, "--")
        paths = set(filter(None, listing.split("\0"))) - {"params.yaml", "dvc.lock"}
        return (
            not any(is_source_path(Path(path)) for path in paths)
            and other.params | {"seed": ""} == self.params | {"seed": ""}
            and other.corpus_outputs == self.corpus_outputs
        )

    def _read_tracked_file(self, path: str) -> str:
        if self.revision:
            return run_command("git", "show", f"{self.revision}:./{path}")
        if not Path(path).is_file():
            raise InputError("reports.no_run", path=path)
        return Path(path).read_text("utf-8")

    def _load_record[T: (EvaluationRecord, RunRecord)](
        self, schema: type[T], name: str
    ) -> T | None:
        """None if the output is unavailable, or was left by another run than the metrics' own."""
        path = REPORTS / name
        try:
            if self.revision:
                text = dvc.api.read(path.as_posix(), rev=self.revision, encoding="utf-8")
            else:
                text = path.read_text("utf-8")
        except (DvcException, FileNotFoundError):
            return None
        record = schema.model_validate_json(text)
        prefix = get_metric_prefix(record.split)
        is_current = all(
            self.metrics.get(variant, {}).get(prefix + metric) == value
            for variant, row in record.variants.items()
            for metric, value in row.scores.items()
        )
        return record if is_current else None


def get_metric_prefix(split: str) -> str:
    """Of a split's keys in `metrics.json`."""
    return "valid_" if split == "valid" else ""
