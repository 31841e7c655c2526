"""The architecture of a network. Each variant in `params.yaml` is one value of it."""

import math
from typing import Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from transcouplet.schema import StrictConfig

Feature = Literal["bert", "glyph", "pinyin", "pos", "table", "bert_table"]
Condition = Literal["forced", "keywords", "occasion", "hidden_source"]
HEAD_DIM = 64
MAX_KEYWORDS, KEYWORD_LENGTH = 3, 2
ABSENT_ID = -1  # pads the ids of a condition


class NetworkConfig(StrictConfig):
    features: tuple[Feature, ...] = Field(min_length=1)
    aligned: bool
    width: int = Field(gt=0, multiple_of=HEAD_DIM)
    feed_forward: PositiveInt
    encoder_layers: NonNegativeInt
    decoder_layers: PositiveInt
    activation: Literal["relu", "squared_relu"]
    pointer: bool = False
    clause_places: bool = False
    neighbours: bool = False
    conditions: tuple[Condition, ...] = ()

    @model_validator(mode="after")
    def _validate_features(self) -> Self:
        if self.aligned and "bert" in self.features:
            raise ValueError("features has bert, which aligned: true never runs; use bert_table")
        if self.aligned and not self.has_token_embedding:
            raise ValueError(f"aligned: true needs table or bert_table in features {self.features}")
        if self.pointer and not self.aligned:
            raise ValueError("pointer: true needs aligned: true")
        if self.conditions and not self.aligned:
            raise ValueError(f"conditions {self.conditions} need aligned: true")
        return self

    @property
    def has_token_embedding(self) -> bool:
        return "table" in self.features or "bert_table" in self.features

    def scale_sizes(self, scale: float) -> Self:
        """Multiply the hidden sizes and layer counts by `scale`, rounding up."""

        def multiply(size: int, multiple: int = 1) -> int:
            return multiple * math.ceil(round(size * scale / multiple, 6))

        sizes = {
            "width": multiply(self.width, HEAD_DIM),
            "feed_forward": multiply(self.feed_forward),
            "encoder_layers": multiply(self.encoder_layers),
            "decoder_layers": multiply(self.decoder_layers),
        }
        return self.model_copy(update=sizes)
