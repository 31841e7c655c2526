"""The decoding settings: an entry of `decode` in `params.yaml`, stored with each model."""

from pathlib import Path
from typing import Literal, get_args

from pydantic import Field

from transcouplet.errors import InputError
from transcouplet.model.bundled import DECODE_FILE, EXPORT_DIRECTORY
from transcouplet.model.metadata import read_decode_settings
from transcouplet.schema import StrictConfig

Rule = Literal["length", "repeats", "reuse", "ending", "words"]


class DecodeParams(StrictConfig):
    """The defaults apply to a model that stores no settings."""

    beam: int = Field(16, gt=0)
    margin: float | None = Field(1.5, gt=0)  # prune hypotheses this many nats below the best
    rules: tuple[Rule, ...] = get_args(Rule)
    beats: float = Field(0.5, ge=0)
    backward: float = Field(1.2, ge=0)
    rerank: int | None = Field(8, gt=0)  # only this many hypotheses get the reverse pass
    stock: float = Field(0.3, ge=0)
    consensus: float = Field(0, ge=0)
    guidance: float = Field(1.5, ge=0)
    int8: bool = True


def load_decode_params(directory: Path) -> DecodeParams:
    settings = read_decode_settings(directory)
    try:
        return DecodeParams.parse(settings)
    except InputError as error:
        path = directory / EXPORT_DIRECTORY / DECODE_FILE
        raise InputError("model.unsupported", path=str(path), cause=error.message) from error
