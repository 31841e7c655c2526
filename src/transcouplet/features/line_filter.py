"""A Bloom filter of a model's training lines and their recurring phrases.

It tells new lines from memorized ones, and idiomatic phrases from invented ones. It holds no
text, so it can ship with a model whose corpus cannot.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from hashlib import blake2b
from pathlib import Path

import numpy as np

from transcouplet.features.occasions import label_occasions
from transcouplet.files import atomic_write
from transcouplet.symbols import PUNCTUATION

LINE_FILTER_FILE = "training_lines.npy"
_BITS_PER_KEY, _HASH_COUNT = 6, 4  # a false positive rate of 5.6%
_MIN_PHRASE_COUNT = 2  # distinct lines
_PUNCTUATION_PATTERN = re.compile(f"[{re.escape(PUNCTUATION)}]")


def _get_line_key(line: str) -> str:
    return "^" + _PUNCTUATION_PATTERN.sub("", line)  # the prefix separates lines from phrases


def _split_phrases(line: str) -> Iterator[str]:
    """The metrical units of each clause: 春风送暖千山绿 has 千山绿, 春风, 送暖 and 春风送暖."""
    for clause in _PUNCTUATION_PATTERN.split(line):
        if len(clause) % 2:
            yield clause[-3:]
            clause = clause[:-3]
        yield from (clause[start : start + 2] for start in range(0, len(clause), 2))
        if len(clause) >= 4:
            yield clause[:4]


def _hash_keys(keys: Iterable[str]) -> np.ndarray:
    """[keys, _HASH_COUNT]"""
    digests = b"".join(blake2b(key.encode(), digest_size=4 * _HASH_COUNT).digest() for key in keys)
    return np.frombuffer(digests, "<u4").reshape(-1, _HASH_COUNT)


def _list_occasion_keys(lines: list[str]) -> set[str]:
    pairs = list(zip(lines[: len(lines) // 2], lines[len(lines) // 2 :], strict=False))
    return {
        f"{occasion}:{phrase}"
        for pair, occasion in zip(pairs, label_occasions(map(" ".join, pairs)), strict=True)
        if occasion
        for line in pair
        for phrase in _split_phrases(line)
    }


def write_line_filter(
    lines: Iterable[str], model_directory: Path, pretrained_directory: Path | None = None
) -> None:
    """`lines` is every upper line, and then every lower line in the same order.

    The result also matches the keys of the filter in `pretrained_directory`, if it has one.
    """
    ordered_lines = list(lines)
    distinct_lines = set(ordered_lines)
    counts = Counter(phrase for line in distinct_lines for phrase in _split_phrases(line))
    phrases = (phrase for phrase, count in counts.items() if count >= _MIN_PHRASE_COUNT)
    line_keys = map(_get_line_key, distinct_lines)
    hashes = _hash_keys([*line_keys, *phrases, *_list_occasion_keys(ordered_lines)])
    bits = np.zeros(8 * (len(hashes) * _BITS_PER_KEY // 8 + 1), bool)
    if pretrained_directory and (path := pretrained_directory / LINE_FILTER_FILE).exists():
        # Tiling preserves membership, because indices are taken modulo the length.
        pretrained_bits = np.unpackbits(np.load(path), bitorder="little").astype(bool)
        bits = np.tile(pretrained_bits, -(-len(bits) // len(pretrained_bits)))
    bits[hashes % len(bits)] = True
    with atomic_write(model_directory / LINE_FILTER_FILE) as path, path.open("wb") as file:
        np.save(file, np.packbits(bits, bitorder="little"))


def _match_keys(keys: list[str], model_directory: Path) -> np.ndarray:
    path = model_directory / LINE_FILTER_FILE
    if not path.exists():
        return np.zeros(len(keys), bool)
    packed = np.load(path, mmap_mode="r")
    indices = _hash_keys(keys) % (8 * len(packed))
    return (packed[indices // 8] >> (indices % 8) & 1).all(axis=1)


def match_training_lines(lines: list[str], model_directory: Path) -> np.ndarray:
    """Whether each line is probably a training line; all False if the model has no filter."""
    return _match_keys(list(map(_get_line_key, lines)), model_directory)


def find_unattested_phrases(
    lines: list[str], model_directory: Path, occasion: str | None = None
) -> list[list[str]]:
    """Each line's phrases that do not recur in training or, given `occasion`, never occur at it."""
    groups, prefix = (
        [list(_split_phrases(line)) for line in lines],
        f"{occasion}:" if occasion else "",
    )
    keys = [prefix + phrase for phrases in groups for phrase in phrases]
    is_attested = iter(_match_keys(keys, model_directory))
    return [[phrase for phrase in phrases if not next(is_attested)] for phrases in groups]
