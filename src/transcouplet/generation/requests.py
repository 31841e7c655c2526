"""The request to answer one line, and its validation. Loads no model."""

from pydantic import Field

from transcouplet.errors import InputError
from transcouplet.features.occasions import resolve_occasion
from transcouplet.form import rules
from transcouplet.form.script import ScriptOption, fold_script
from transcouplet.form.text import (
    normalize_characters,
    normalize_line,
    normalize_pattern,
    remove_whitespace,
)
from transcouplet.form.tones import ToneOption
from transcouplet.inference.patterns import expand_pattern
from transcouplet.schema import StrictConfig
from transcouplet.symbols import is_han_character

MAX_LINE_LENGTH = 200
MAX_ANSWERS = 50
MAX_INCLUDED_WORDS = 4
MAX_PLACEMENTS = 8  # of the included words, each of which is searched
_UNIT_LENGTH = 7


class WriteRequest(StrictConfig):
    """One line to answer."""

    line: str = Field(description="The given line, as people type it.")
    n: int = Field(1, ge=1, le=MAX_ANSWERS, description="How many different answers.")
    pattern: str | None = Field(None, description="Locked characters; _ is free.")
    upper: bool = Field(False, description="The given line is the lower one; write the upper.")
    temperature: float = Field(0, ge=0, le=10, description="Above 0, sample.")
    seed: int | None = Field(None, ge=0, description="Makes sampling repeatable.")
    tones: ToneOption = Field("either", description="The tone system, or none for no tone rules.")
    blocklist: tuple[str, ...] = Field((), description="More words never to write.")
    script: ScriptOption = Field("auto", description="The answers' script; auto follows the line.")
    occasion: str | None = Field(None, description="An occasion's English key or Chinese name.")
    include: tuple[str, ...] = Field(
        (), max_length=MAX_INCLUDED_WORDS, description="Words that each answer must contain."
    )

    def normalize(self) -> "WriteRequest":
        """A copy with every field normalized. Raises `InputError` if one is invalid."""
        request, line = normalize_options(self), normalize_line(self.line)
        if len(line) > MAX_LINE_LENGTH:
            raise InputError("inference.line_too_long", length=len(line), limit=MAX_LINE_LENGTH)
        if request.pattern:
            expand_pattern(request.pattern, line)
        for word in request.include:
            if shared := rules.get_character_set(line + fold_script(line)) & {
                *word,
                *fold_script(word),
            }:
                raise InputError("inference.include_reuse", word=word, character=min(shared))
        return request.model_copy(update={"line": line})


def normalize_options(request: WriteRequest) -> WriteRequest:
    """The part of `WriteRequest.normalize` that does not depend on `line`."""
    if not (request.pattern or request.occasion or request.include):
        return request
    update = {
        "pattern": normalize_pattern(request.pattern) if request.pattern else None,
        "occasion": resolve_occasion(request.occasion) if request.occasion else None,
        "include": tuple(dict.fromkeys(map(_normalize_word, request.include))),
    }
    return request.model_copy(update=update)


def _normalize_word(text: str) -> str:
    word = remove_whitespace(normalize_characters(text))
    if not 0 < len(word) <= MAX_LINE_LENGTH or not all(map(is_han_character, word)):
        raise InputError("inference.invalid_word", word=repr(text[:20]), limit=MAX_LINE_LENGTH)
    return word


def estimate_cost(request: WriteRequest) -> float:
    """The work of a request, in units of one answer to a line of seven characters."""
    length = min(len(request.line), MAX_LINE_LENGTH)
    search_count = max(1 + (request.n - 1) / 4, request.n / 2)
    if request.include:
        search_count += min(length, MAX_PLACEMENTS) / 2
    is_guided = request.pattern or request.occasion or request.include
    return length / _UNIT_LENGTH * search_count * (1.5 if is_guided else 1)
