"""The schemas of requests for whole couplets, scrolls and suggestions. They need no model."""

import re
import reprlib
from collections.abc import Callable, Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from transcouplet.errors import InputError
from transcouplet.features.occasions import resolve_occasion
from transcouplet.form.script import ScriptOption
from transcouplet.form.text import normalize_characters, normalize_pair, remove_whitespace
from transcouplet.form.tones import ToneOption
from transcouplet.generation.requests import MAX_LINE_LENGTH
from transcouplet.messages import Message
from transcouplet.pairs import MAX_SEQUENCE_LENGTH
from transcouplet.schema import StrictConfig
from transcouplet.symbols import is_han_character

MAX_COUPLETS = 20
MAX_SCROLLS = 50
MAX_TOPICS, MAX_NAMES, MAX_WORD_LENGTH = 3, 2, 4
MIN_CLAUSE_LENGTH, MAX_CLAUSE_LENGTH = 2, 11

OccasionKey = Annotated[str, AfterValidator(resolve_occasion)]
_SEPARATORS = re.compile(r"[\s,，、;；/]+")


def _normalize_word(text: str, subject: Message, max_length: int = MAX_WORD_LENGTH) -> str:
    word = remove_whitespace(normalize_characters(text))
    if not 0 < len(word) <= max_length or not all(map(is_han_character, word)):
        value = reprlib.repr(text)
        raise InputError("compose.invalid_word", subject=subject, value=value, limit=max_length)
    return word


def _split_words(value: Any, subject: Message) -> list[str]:
    """Accepts a single string, and several words in one item (志远、晓梅)."""
    items = [value] if isinstance(value, str) or not isinstance(value, Iterable) else list(value)
    words = (word for item in items for word in _SEPARATORS.split(str(item)) if word)
    return [_normalize_word(word, subject) for word in words]


def _parse_topics(value: Any) -> tuple[str, ...]:
    topics = tuple(dict.fromkeys(_split_words(value, Message("compose.topic"))))
    if len(topics) > MAX_TOPICS:
        raise InputError("compose.too_many_topics", count=len(topics), limit=MAX_TOPICS)
    return topics


def _parse_names(value: Any) -> tuple[str, ...]:
    names = tuple(_split_words(value, Message("compose.name")))
    if len(names) > MAX_NAMES:
        raise InputError("compose.too_many_names", count=len(names), limit=MAX_NAMES)
    return names


def _parse_heads(value: Any) -> str | None:
    if not (text := _SEPARATORS.sub("", str(value))):
        return None
    heads = _normalize_word(text, Message("compose.heads"), 2 * MAX_WORD_LENGTH)
    if len(heads) % 2:
        raise InputError("compose.odd_heads", heads=heads)
    return heads


def _parse_length(value: Any) -> int | tuple[int, ...]:
    items = _SEPARATORS.split(value.strip()) if isinstance(value, str) else value
    items = items if isinstance(items, list | tuple) else [items]
    lengths = [int(item) if re.fullmatch(r"\d{1,3}", str(item)) else 0 for item in items]
    is_valid = all(MIN_CLAUSE_LENGTH <= length <= MAX_CLAUSE_LENGTH for length in lengths)
    if not (is_valid and 0 < sum(lengths) + len(lengths) - 1 <= MAX_SEQUENCE_LENGTH):
        raise InputError(
            "compose.invalid_length",
            value=reprlib.repr(value),
            minimum=MIN_CLAUSE_LENGTH,
            maximum=MAX_CLAUSE_LENGTH,
            limit=MAX_SEQUENCE_LENGTH,
        )
    return lengths[0] if len(lengths) == 1 else tuple(lengths)


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "topics": _parse_topics,
    "names": _parse_names,
    "heads": _parse_heads,
    "length": _parse_length,
}


class ComposeRequest(StrictConfig):
    """Whole couplets to compose."""

    occasion: OccasionKey | None = Field(None, description="An English key or a Chinese name.")
    topics: tuple[str, ...] = Field((), description="Up to three words that it is about.")
    names: tuple[str, ...] = Field(
        (), description="One name for each line, or one name across both."
    )
    heads: str | None = Field(
        None, description="The lines' first characters: half for the upper, half for the lower."
    )
    length: tuple[int, ...] | int = Field(7, description="The length of each clause.")
    year: int | None = Field(
        None, ge=1900, le=2200, description="By default the coming Spring Festival's, for that."
    )
    age: int | None = Field(None, ge=1, le=120, description="The age of the person.")
    gender: Literal["male", "female"] | None = Field(
        None, description="Of the person, for a birthday or an elegy; by default, neutral."
    )
    n: int = Field(1, ge=1, le=MAX_COUPLETS, description="How many different couplets.")
    seed: int | None = Field(None, ge=0, description="Makes the result repeatable.")
    tones: ToneOption = Field("either", description="The tone system, or none for no tone rules.")
    blocklist: tuple[str, ...] = Field((), description="More words never to write.")
    script: ScriptOption = Field("auto", description="auto follows the topics, names and heads.")

    @property
    def clause_lengths(self) -> tuple[int, ...]:
        return (self.length,) if isinstance(self.length, int) else self.length

    @model_validator(mode="before")
    @classmethod
    def parse_typed_fields(cls, values: Any) -> Any:
        """Not field validators, whose translated errors would start with the English key."""
        if not isinstance(values, dict):
            return values
        keys = (key for key in _PARSERS if values.get(key) is not None)
        return values | {key: _PARSERS[key](values[key]) for key in keys}


class CoupletRequest(StrictConfig):
    """A request about a given couplet."""

    upper: str = Field(description="The upper line, as people type it.")
    lower: str = Field(description="The lower line.")
    script: ScriptOption = Field("auto", description="auto follows the couplet.")

    @model_validator(mode="after")
    def validate_lines(self) -> Self:
        if (length := max(map(len, self.normalize_lines()))) > MAX_LINE_LENGTH:
            raise InputError("compose.couplet_too_long", length=length, limit=MAX_LINE_LENGTH)
        return self

    def normalize_lines(self) -> tuple[str, str]:
        return normalize_pair(self.upper, self.lower)


class ScrollRequest(CoupletRequest):
    """A couplet that needs a horizontal scroll (横批)."""

    n: int = Field(5, ge=1, le=MAX_SCROLLS, description="How many scrolls.")
    occasion: OccasionKey | None = Field(None, description="By default, inferred from the couplet.")


class SuggestRequest(CoupletRequest):
    """A couplet to repair."""

    tones: ToneOption = Field("either", description="The tone system, or none for no tone rules.")
