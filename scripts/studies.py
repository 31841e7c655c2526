"""The schemas of `experiments.yaml` and of the file of completed runs."""

from pathlib import Path
from typing import Any

from pydantic import PositiveInt
from ruamel.yaml import YAML

from transcouplet.evaluation.record import StoredRecord, TrainingRecord
from transcouplet.files import read_lines
from transcouplet.schema import StrictConfig

RUNS_PATH = Path("docs/results/experiments/runs.jsonl")
LIKELIHOOD_METRICS = ("perplexity", "rare_perplexity")
DEFAULT_METRICS = (*LIKELIHOOD_METRICS, "bleu", "paper_bleu", "distinct_2", "beats_opposed")
Overrides = dict[str, Any]  # values by their dotted paths in params.yaml


class StudyRow(StrictConfig):
    set: Overrides = {}  # noqa: RUF012
    seeds: PositiveInt = 1


class Study(StrictConfig):
    title: str
    set: Overrides
    rows: dict[str, StudyRow]
    metrics: tuple[str, ...] = DEFAULT_METRICS  # the columns of its table
    plot: bool = False  # scores against training time

    @property
    def depends_on_decoding(self) -> bool:
        return any(metric not in LIKELIHOOD_METRICS for metric in self.metrics)

    def is_same_run(self, first: Overrides, second: Overrides) -> bool:
        """Whether two sets of overrides agree on all that this study's metrics depend on."""
        return all(
            key in first and key in second and first[key] == second[key]
            for key in first | second
            if self.depends_on_decoding or not key.startswith("decode.")
        )

    def list_overrides(self, row: str) -> list[Overrides]:
        """The overrides of `dvc exp run`, for each of a row's seeds."""
        shared = {"evaluate.splits": ["valid"]} | self.set | self.rows[row].set
        return [shared | {"seed": seed} for seed in range(self.rows[row].seeds)]


class StudiesFile(StrictConfig):
    bases: dict[str, Overrides] = {}  # noqa: RUF012  (holds YAML anchors only)
    studies: dict[str, Study]


class SweepRun(StoredRecord):
    key: str | None  # see `compute_run_key`; None matches no run
    revision: str  # of the code that ran
    set: Overrides
    metrics: dict[str, float]
    training: TrainingRecord
    processor_seconds: dict[str, float]  # by stage, for those that DVC did not restore


def read_studies() -> dict[str, Study]:
    return StudiesFile.parse(YAML(typ="safe").load(Path("experiments.yaml"))).studies


def read_runs(path: Path) -> list[SweepRun]:
    return list(map(SweepRun.model_validate_json, read_lines(path))) if path.is_file() else []
