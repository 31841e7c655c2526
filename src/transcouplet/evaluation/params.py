"""The schema of `evaluate` in `params.yaml`."""

from typing import Literal

from pydantic import PositiveInt, field_validator

from transcouplet.messages import Message
from transcouplet.schema import StrictConfig

HeldOutSplit = Literal["valid", "test"]


class EvaluateParams(StrictConfig):
    splits: tuple[HeldOutSplit, ...]
    resamples: PositiveInt

    @field_validator("splits")
    @classmethod
    def _require_valid_split(cls, splits: tuple[str, ...]) -> tuple[str, ...]:
        if "valid" not in splits:
            raise ValueError(Message("reports.valid_split_required"))
        return splits
