"""The occasions, and their model-written lexicons in `assets/occasions.json`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from transcouplet.errors import InputError
from transcouplet.files import read_json
from transcouplet.schema import StrictConfig

if TYPE_CHECKING:
    from ahocorasick_rs import AhoCorasick

OCCASIONS_PATH = Path(__file__).parents[1] / "assets" / "occasions.json"


class Occasion(StrictConfig):
    name: str  # in Chinese
    aliases: tuple[str, ...]
    words: str  # space-separated


@cache
def load_occasions() -> dict[str, Occasion]:
    """By English key."""
    occasions = read_json(OCCASIONS_PATH)["occasions"]
    return {key: Occasion.parse(occasion) for key, occasion in occasions.items()}


def resolve_occasion(value: str) -> str:
    """The key of the occasion with this key, Chinese name or alias."""
    name = "_".join(value.lower().replace("-", " ").split())
    for key, occasion in load_occasions().items():
        if name in (key, occasion.name, *occasion.aliases):
            return key
    choices = ", ".join(f"{key} ({occasion.name})" for key, occasion in load_occasions().items())
    raise InputError("model.unknown_occasion", value=value, choices=choices)


@cache
def _build_matcher() -> tuple["AhoCorasick", dict[str, str]]:
    """The automaton of all lexicons, and each word's occasion."""
    from ahocorasick_rs import AhoCorasick, MatchKind

    keys = {word: key for key, entry in load_occasions().items() for word in entry.words.split()}
    # An excluded phrase consumes the word inside it: 心中秋 is not 中秋.
    excluded = read_json(OCCASIONS_PATH)["excluded_phrases"].split()
    return AhoCorasick([*keys, *excluded], matchkind=MatchKind.LeftmostLongest), keys


def label_occasions(texts: Iterable[str]) -> Iterator[str | None]:
    """For each simplified text, the occasion with strictly the most lexicon matches, if any."""
    automaton, keys = _build_matcher()
    for text in texts:
        matches = [keys[word] for word in automaton.find_matches_as_strings(text) if word in keys]
        ranking = Counter(matches).most_common(2) if matches else []
        is_tie = len(ranking) == 2 and ranking[0][1] == ranking[1][1]
        yield ranking[0][0] if ranking and not is_tie else None
