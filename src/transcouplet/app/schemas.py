"""The HTTP API's own request and response bodies."""

from dataclasses import dataclass, field

from pydantic import Field

from transcouplet.form.checker import Verdict
from transcouplet.form.script import ScriptOption
from transcouplet.form.tones import ToneOption
from transcouplet.generation.composing import ComposedCouplet
from transcouplet.generation.suggestions import Suggestion
from transcouplet.schema import StrictConfig


class CheckRequest(StrictConfig):
    """Two lines to check."""

    upper: str = Field(description="The upper line (上联), as people type it.")
    lower: str = Field(description="The lower line (下联).")
    tones: ToneOption = Field("either", description="The tone system, or none for no tone rules.")
    suggest: bool = Field(False, description="Add up to three repairs, as `suggestions`.")
    script: ScriptOption = Field("auto", description="The repairs' script; auto follows the lines.")


@dataclass(frozen=True)
class CheckResponse(Verdict):
    """A verdict with the repairs that were requested."""

    suggestions: list[Suggestion] = field(kw_only=True)


@dataclass(frozen=True)
class ComposeResponse:
    couplets: list[ComposedCouplet]


@dataclass(frozen=True)
class ScrollResponse:
    scrolls: list[str]


@dataclass(frozen=True)
class OccasionEntry:
    """An occasion's English key and Chinese name. Requests accept either."""

    key: str
    name: str


@dataclass(frozen=True)
class OccasionsResponse:
    occasions: list[OccasionEntry]
