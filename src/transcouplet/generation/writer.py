"""The writer that the command line, the server and Python programs all call."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Literal, TypedDict, Unpack

from transcouplet.errors import InputError
from transcouplet.form.script import ScriptOption
from transcouplet.form.tones import ToneOption
from transcouplet.generation.answering import Answer, answer_requests
from transcouplet.generation.requests import WriteRequest, normalize_options
from transcouplet.inference.decoder import Decoder
from transcouplet.inference.encoding import validate_prompt
from transcouplet.inference.engine import EngineOption, load_engine
from transcouplet.inference.params import load_decode_params
from transcouplet.inference.prompt import Prompt
from transcouplet.model.bundled import BUNDLED_MODEL
from transcouplet.model.metadata import load_metadata

if TYPE_CHECKING:
    from transcouplet.generation.composing import ComposedCouplet
    from transcouplet.generation.suggestions import Suggestion

__all__ = ["Answer", "Options", "Writer"]
_CHUNK_ANSWERS = 2048  # for one pass of `write_batch`: fills its batches, and bounds its memory


class Options(TypedDict, total=False):
    """The options of `Writer.write`; see there."""

    n: int
    pattern: str | None
    upper: bool
    temperature: float
    seed: int | None
    tones: ToneOption
    blocklist: Iterable[str]
    script: ScriptOption
    occasion: str | None
    include: Iterable[str]


class ComposeOptions(TypedDict, total=False):
    """The options of `Writer.compose`; see there."""

    topics: Iterable[str]
    names: Iterable[str]
    heads: str | None
    length: int | Sequence[int]
    year: int | None
    age: int | None
    gender: Literal["male", "female"] | None
    n: int
    seed: int | None
    tones: ToneOption
    blocklist: Iterable[str]
    script: ScriptOption


class Writer:
    """Writes couplets. Threads may share one.

    `model` is a model directory; by default, the bundled model. `engine="torch"` runs it with
    torch, on a GPU if there is one, even if it has exported graphs.
    """

    def __init__(
        self, model: str | PathLike[str] | None = None, engine: EngineOption = "auto"
    ) -> None:
        self.directory = Path(model or BUNDLED_MODEL)
        self.metadata = load_metadata(self.directory)
        self.params = load_decode_params(self.directory)
        self.decoder = Decoder(load_engine(self.directory, self.metadata, engine))

    @property
    def occasions(self) -> tuple[str, ...]:
        """The keys of the occasions that the model was trained with."""
        return self.metadata.occasions if "occasion" in self.metadata.network.conditions else ()

    def write(self, line: str, **options: Unpack[Options]) -> list[Answer]:
        """Answers to a line as people type it, best first. Raises `InputError` on bad input.

        n: how many answers, which differ in two characters or more; fewer if fewer exist.
        pattern: characters to lock, with `_` for a free position, such as "_外____琴".
        upper: the given line is the lower one; write the upper.
        temperature, seed: above 0, sample, in the order drawn; repeatably if a seed is given.
        tones: "modern", "classical", "either" (the default), or "none" for no tone rules.
        blocklist: more words never to write.
        script: "simplified", "traditional", or "auto" (the default) for that of `line`.
        occasion: one of `occasions`, or its Chinese name.
        include: words that each answer must contain, at any position.
        """
        [result] = self.write_batch([line], **options)
        if isinstance(result, InputError):
            raise result
        return result

    def write_batch(
        self, lines: Iterable[str], **options: Unpack[Options]
    ) -> Iterator[list[Answer] | InputError]:
        """`write` for each line, in order and faster. A bad line yields its error.

        A bad option raises `InputError` at the call.
        """
        if isinstance(lines, str):
            raise InputError("inference.batch_is_string")
        shared = normalize_options(WriteRequest.parse({"line": "", **options}))
        validate_prompt(Prompt("", shared.upper, occasion=shared.occasion), self.metadata)
        return self._iterate_answers(iter(lines), shared)

    def _iterate_answers(
        self, lines: Iterator[str], shared: WriteRequest
    ) -> Iterator[list[Answer] | InputError]:
        while chunk := list(islice(lines, _CHUNK_ANSWERS // shared.n)):
            yield from self.answer([shared.model_copy(update={"line": line}) for line in chunk])

    def answer(self, requests: Sequence[WriteRequest]) -> list[list[Answer] | InputError]:
        """One batch in which each line has its own options."""
        return answer_requests(self.decoder, self.params, requests)

    # These three import on first use, which keeps them out of the start-up time of `write`.

    def compose(
        self, occasion: str | None = None, **options: Unpack[ComposeOptions]
    ) -> list["ComposedCouplet"]:
        """Whole couplets with scrolls, best first. Raises `InputError` on bad input.

        occasion: one of `occasions`, or its Chinese name.
        topics: up to three words that each couplet is about.
        names: one name for each line, or one name across both.
        heads: the lines' first characters, such as "清泉".
        length: each clause's length, such as 7 (the default) or (4, 7).
        year, age, gender: facts that the couplet must not contradict.
        n, seed, tones, blocklist, script: as for `write`. With no seed, each call differs.
        """
        from transcouplet.generation.composing import compose_couplets
        from transcouplet.generation.composition_requests import ComposeRequest

        return compose_couplets(self, ComposeRequest.parse({"occasion": occasion, **options}))

    def scroll(
        self,
        upper: str,
        lower: str,
        n: int = 5,
        occasion: str | None = None,
        script: ScriptOption = "auto",
    ) -> list[str]:
        """Up to `n` horizontal scrolls (横批) for a couplet, best first."""
        from transcouplet.generation.composition_requests import ScrollRequest
        from transcouplet.generation.scrolls import select_scrolls

        values = {"upper": upper, "lower": lower, "n": n, "occasion": occasion, "script": script}
        return select_scrolls(self, ScrollRequest.parse(values))

    def suggest(
        self, upper: str, lower: str, tones: ToneOption = "either", script: ScriptOption = "auto"
    ) -> list["Suggestion"]:
        """Up to three repairs of a couplet's errors and warnings, with the fewest changes."""
        from transcouplet.generation.composition_requests import SuggestRequest
        from transcouplet.generation.suggestions import suggest_repairs

        values = {"upper": upper, "lower": lower, "tones": tones, "script": script}
        return suggest_repairs(self, SuggestRequest.parse(values))
