"""Drop invalid pairs, and split the rest so that no line leaks between the splits."""

import hashlib
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

from ahocorasick_rs import AhoCorasick
from pydantic import Field, PositiveInt

from transcouplet.errors import InputError
from transcouplet.pairs import MAX_SEQUENCE_LENGTH, Couplet, Split
from transcouplet.schema import StrictConfig
from transcouplet.symbols import HAN, PUNCTUATION

_WELL_FORMED = re.compile(f"[{HAN}][{HAN}{re.escape(PUNCTUATION)}]*")
_NON_HAN = re.compile(f"[^{HAN}]")


class FilterParams(StrictConfig):
    words: bool
    held_out: float = Field(gt=0, lt=0.5)


class DataParams(StrictConfig):
    source: Literal["sample", "public"]
    rows: PositiveInt | None = None
    train_pairs: PositiveInt | None = None
    valid_share: float | None = Field(None, gt=0, lt=1)


@dataclass
class FilterResult:
    splits: dict[Split, list[Couplet]] = field(default_factory=dict)
    dropped: list[tuple[int, str]] = field(default_factory=list)  # a pair's index, and the reason
    word_hits: Counter[str] = field(default_factory=Counter)


class WordFinder:
    def __init__(self, words: Iterable[str]) -> None:
        self._automaton = AhoCorasick(list(words))

    def __call__(self, pair: Couplet) -> list[str]:
        return self._automaton.find_matches_as_strings("\n".join(pair), overlapping=True)


def hash_to_unit_interval(pair: Couplet) -> float:
    """A number in [0, 1) from the upper line, so a pair keeps its split as the corpus grows."""
    return int.from_bytes(hashlib.blake2b(pair[0].encode(), digest_size=6).digest()) / 2**48


def find_malformation(upper: str, lower: str) -> str | None:
    if len(upper) != len(lower):
        return "unequal length"
    if not (_WELL_FORMED.fullmatch(upper) and _WELL_FORMED.fullmatch(lower)):
        return "missing or foreign character"
    if _find_punctuation_positions(upper) != _find_punctuation_positions(lower):
        return "misplaced punctuation"
    return f"longer than {MAX_SEQUENCE_LENGTH}" if len(upper) > MAX_SEQUENCE_LENGTH else None


def strip_punctuation(line: str) -> str:
    """The deduplication key: one line often occurs with different punctuation."""
    return _NON_HAN.sub("", line)


def _find_punctuation_positions(line: str) -> list[int]:
    return [match.start() for match in _NON_HAN.finditer(line)]


def _select_valid_indices(
    pairs: Sequence[Couplet], words: Iterable[str], result: FilterResult
) -> Iterator[int]:
    """Yield the indices of valid pairs, and record the others in `result.dropped`."""
    find_words = WordFinder(words)
    seen: set[Couplet] = set()
    for index, pair in enumerate(pairs):
        if hits := find_words(pair):
            result.word_hits.update(dict.fromkeys(hits, 1))
        reason = "sensitive word" if hits else find_malformation(*pair)
        if reason or pair in seen:
            result.dropped.append((index, reason or "duplicate"))
        else:
            seen.add(pair)
            yield index


def filter_and_split(
    pairs: Sequence[Couplet],
    test: list[Couplet] | None,
    words: Iterable[str],
    held_out_fraction: float,
    train_pairs: int | None = None,
) -> FilterResult:
    """Hold out `held_out_fraction` for validation, and again for testing if `test` is None."""
    result = FilterResult({"test": list(test or []), "valid": [], "train": []})
    split_indices = {split: array("q") for split in result.splits}  # indices into `pairs`
    for index in _select_valid_indices(pairs, words, result):
        hash_value = hash_to_unit_interval(pairs[index])
        is_test = test is None and hash_value >= 1 - held_out_fraction
        split_indices[
            "valid" if hash_value < held_out_fraction else "test" if is_test else "train"
        ].append(index)

    held_out_lines: dict[str, Split] = {}  # line -> split
    for split, kept in result.splits.items():
        for index in split_indices[split]:
            pair = pairs[index]
            if other_split := held_out_lines.get(strip_punctuation(pair[0])) or held_out_lines.get(
                strip_punctuation(pair[1])
            ):
                result.dropped.append((index, f"shares a line with the {other_split} set"))
            elif split == "train" and len(kept) == train_pairs:
                result.dropped.append((index, "past the profile's limit"))
            else:
                kept.append(pair)
        if not kept:
            raise InputError(
                "corpus.empty_split",
                split=split,
                passed_count=sum(map(len, split_indices.values())),
                pair_count=len(pairs),
                held_out=held_out_fraction,
            )
        if split != "train":
            held_out_lines.update(
                (strip_punctuation(line), split) for pair in kept for line in pair
            )
    return result
