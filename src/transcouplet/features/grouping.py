"""Batches whose lines have one length, and so need no padding."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence


def group_indices[Key: Hashable](keys: Iterable[Key]) -> dict[Key, list[int]]:
    """The indices at which each key occurs."""
    groups = defaultdict(list)
    for index, key in enumerate(keys):
        groups[key].append(index)
    return groups


def split_evenly(rows: list[int], max_size: int) -> Iterator[list[int]]:
    part_count = math.ceil(len(rows) / max(max_size, 1))
    for part in range(part_count):
        yield rows[len(rows) * part // part_count : len(rows) * (part + 1) // part_count]


def batch_by_length(lines: Sequence[str], max_characters: int) -> Iterator[list[int]]:
    for length, rows in group_indices(map(len, lines)).items():
        yield from split_evenly(rows, max_characters // length)
