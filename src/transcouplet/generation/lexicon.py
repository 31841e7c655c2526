"""The model-written word lists of composing. Their assets document each of them."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from transcouplet.schema import StrictConfig

Words = Annotated[tuple[str, ...], BeforeValidator(str.split)]
AgeRange = tuple[int, int]


class Mood(StrictConfig):
    ill_omen: Words
    negative: Words
    after_name: Words
    cheer: Words


class OccasionWords(StrictConfig):
    words: Words
    cues: Words
    keywords: Words


class Zodiac(StrictConfig):
    animals: tuple[Words, ...]
    epithets: Words


class Lexicon(StrictConfig):
    mood: Mood
    irrelevant: dict[str, Words]
    subjects: dict[str, Words]
    occasions: dict[str, OccasionWords]
    additions: dict[str, Words]
    exceptions: dict[str, Words]
    genders: dict[str, Words]
    roles: dict[str, Words]
    ages: dict[Words, AgeRange]
    life_stages: dict[Words, AgeRange]
    zodiac: Zodiac
    topics: dict[Words, Words]


def read_asset(name: str) -> dict[str, Any]:
    with (Path(__file__).parents[1] / "assets" / name).open("rb") as file:
        return tomllib.load(file)


@cache
def load_lexicon() -> Lexicon:
    return Lexicon.model_validate(read_asset("propriety.toml"))


@cache
def load_endings() -> dict[str, list[list[str]]]:
    """By occasion, the [upper, lower] pairs of `assets/endings.toml`."""
    asset = read_asset("endings.toml")
    return {key: [pair.split("/") for pair in pairs.split()] for key, pairs in asset.items()}


def contains_any(text: str, words: tuple[str, ...]) -> bool:
    return any(word in text for word in words)
