"""The schemas of `scores.json` and of the run record, `run.json`."""

from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, JsonValue

from transcouplet.evaluation.bootstrap import Interval
from transcouplet.evaluation.params import HeldOutSplit
from transcouplet.files import write_json


class StoredRecord(BaseModel):
    """Published records outlive the params' schemas, so undeclared keys are kept unchanged."""

    model_config = ConfigDict(extra="allow", frozen=True)

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.model_validate_json(path.read_bytes())

    def save(self, path: Path) -> None:
        write_json(path, self.model_dump(exclude_unset=True))


class ScoreRecord(StoredRecord):
    scores: dict[str, float]
    intervals: dict[str, Interval]


class VariantScores(ScoreRecord):
    initial: ScoreRecord | None = None  # of the model that fine-tuning started from


class EvaluationRecord(StoredRecord):
    split: HeldOutSplit
    signatures: dict[str, str]
    variants: dict[str, VariantScores]
    references: dict[str, ScoreRecord]
    # Two runs on the same split draw the same resamples, so their replicates can be subtracted.
    split_sha256: str | None = None
    replicates: dict[str, dict[str, list[float]]] = {}


class EncoderRecord(StoredRecord):
    name: str
    sha256: str


class BudgetRecord(StoredRecord):
    recipe: str
    steps: int
    teacher: str | None = None
    pretraining: str | None = None


class PlanRecord(StoredRecord):
    seed: int
    variant: dict[str, JsonValue]
    budget: BudgetRecord
    recipe: dict[str, JsonValue]
    encoder: EncoderRecord | None
    hashes: dict[str, str]


class DecodeRecord(StoredRecord):
    beam: int
    rules: list[str]


class TrainingRecord(StoredRecord):
    """The `training` entry of `model.json`."""

    device: str
    parameters: int
    steps: int
    passes: float  # epochs
    best_step: int
    valid_loss: float


class ModelRecord(StoredRecord):
    plan: PlanRecord
    training: TrainingRecord

    @property
    def stopped_early(self) -> bool:
        return self.training.steps < self.plan.budget.steps


class VariantRecord(VariantScores, ModelRecord):
    decode: DecodeRecord
    teacher: ModelRecord | None = None  # or its pretrained model, under `budget.pretraining`
    sha256: dict[str, str]
    lock: str | None = None  # once published, the directory of its dvc.lock and params.yaml


class DataRecord(StoredRecord):
    """The corpus's `summary.json`, and the hash of each split."""

    source: Literal["sample", "public", "own"]
    unpinned: list[str]
    rows: int
    pairs: dict[str, int]
    dropped: dict[str, int]
    word_filter: bool
    word_hits: dict[str, int]
    rows_with_lost_characters: int  # among `rows`
    notes: list[str] = []
    occasions: dict[str, dict[str, int]] = {}  # pair counts by split, then label
    sha256: dict[str, str]


class RunRecord(StoredRecord):
    profile: str
    split: HeldOutSplit
    signatures: dict[str, str]
    variants: dict[str, VariantRecord]
    references: dict[str, ScoreRecord]
    data: DataRecord

    @property
    def score_rows(self) -> dict[str, ScoreRecord]:
        rows: dict[str, ScoreRecord] = {}
        for name, variant in self.variants.items():
            rows[name] = variant
            if variant.initial:
                rows[f"{name}'s starting model"] = variant.initial
        return rows | self.references

    @property
    def models(self) -> dict[str, ModelRecord]:
        """Every trained network, by its name in the report."""
        models: dict[str, ModelRecord] = {}
        for name, variant in self.variants.items():
            models[name] = variant
            if variant.teacher:
                role = "pretraining" if variant.plan.budget.pretraining else "teacher"
                models[f"{name}'s {role}"] = variant.teacher
        return models
