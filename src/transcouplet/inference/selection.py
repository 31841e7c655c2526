"""Selecting the best extensions of a batch's hypotheses, and the noise that makes it sampling."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from transcouplet.inference.engine import Floats

NOISE_VECTOR_COUNT = 1 << 18
_FREQUENT_TOKEN_COUNT = 256
_TOLERANCE = 1e-3  # covers the rounding of a threshold
_MIN_SCORE = np.float32(-1e30)  # finite, to exclude masked tokens


@cache
def get_gumbel_noise(vocabulary_size: int) -> Floats:
    """[NOISE_VECTOR_COUNT, vocabulary]: overlapping views of one sequence of Gumbel variates.

    The largest keys under this noise are a sample without replacement. Selecting a random view
    is over ten times as fast as drawing a new vector.
    """
    size = NOISE_VECTOR_COUNT + vocabulary_size - 1
    variates = np.random.default_rng(0).gumbel(size=size).astype(np.float32)
    return sliding_window_view(variates, vocabulary_size)


def select_top_k(
    keys: Floats, offsets: Floats, spans: Sequence[slice], k: int
) -> list[list[tuple[int, int, float]]]:
    """For each span of rows, the `k` largest finite values of `keys + offsets`, descending.

    `keys` is [rows, vocabulary], and `spans` partition its rows. Returns (row, token, value).
    """
    # A subset's k-th largest value is a lower bound on the whole span's. The vocabulary is sorted
    # by frequency, so its first tokens give a tight bound, which leaves few values to sort.
    subset = keys[:, :_FREQUENT_TOKEN_COUNT] + offsets[:, None]
    bounds = np.full(len(keys), _MIN_SCORE)
    span_indices = np.empty(len(keys), np.int64)
    for index, rows in enumerate(spans):
        span_indices[rows] = index
        if len(sample := subset[rows].ravel()) >= k:
            sample.partition(-k)
            bounds[rows] = max(sample[-k] - _TOLERANCE, _MIN_SCORE)
    indices = np.flatnonzero(keys >= (bounds - offsets)[:, None])
    parents, tokens = np.divmod(indices, keys.shape[1])
    values, span_indices = keys[parents, tokens] + offsets[parents], span_indices[parents]
    order = np.lexsort((-values, span_indices))
    candidates = parents[order].tolist(), tokens[order].tolist(), values[order].tolist()
    selected, start = [], 0
    for count in np.bincount(span_indices, minlength=len(spans)).tolist():
        columns = (column[start : start + min(count, k)] for column in candidates)
        selected.append(list(zip(*columns, strict=True)))
        start += count
    return selected
