"""The add-one character bigram model behind the paper's perplexity."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_START, _END = "\x02", "\x03"
_CODE_POINT_BITS = 21
# Add-one smoothing depends on the vocabulary size. Some copies of the public corpus replace its
# rarest characters with □, which would lower every perplexity, so they use the original's size.
_PUBLIC_VOCABULARY_SIZE = 9130


def _encode_bigrams(lines: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The first code point and the packed key of each bigram of the padded, concatenated lines."""
    padded = "".join(f"{_START}{line}{_END}" for line in lines)
    code_points = np.frombuffer(padded.encode("utf-32-le"), dtype="<u4").astype(np.int64)
    is_within_line = code_points[:-1] != ord(_END)
    contexts = code_points[:-1][is_within_line]
    return contexts, contexts << _CODE_POINT_BITS | code_points[1:][is_within_line]


class BigramModel:
    def __init__(self, lines: Sequence[str]) -> None:
        contexts, keys = _encode_bigrams(lines)
        self._keys, self._counts = np.unique(keys, return_counts=True)
        self._context_counts = np.bincount(contexts, minlength=1 << _CODE_POINT_BITS)
        # The end symbol and the unknown symbol are never contexts.
        self._vocabulary_size = int(np.count_nonzero(self._context_counts)) + 2
        if self._context_counts[ord("□")]:
            self._vocabulary_size = max(self._vocabulary_size, _PUBLIC_VOCABULARY_SIZE)

    def compute_perplexities(self, lines: Sequence[str]) -> NDArray[np.float64]:
        contexts, keys = _encode_bigrams(lines)
        indices = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        counts = np.where(self._keys[indices] == keys, self._counts[indices], 0)
        losses = -np.log((counts + 1) / (self._context_counts[contexts] + self._vocabulary_size))
        lengths = np.array([len(line) + 1 for line in lines])
        means: NDArray[np.float64] = np.add.reduceat(losses, np.cumsum(lengths) - lengths) / lengths
        return np.exp(means)
