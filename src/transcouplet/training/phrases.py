"""The stock phrases of a corpus: its most frequent character bigrams."""

import numpy as np

from transcouplet.features.vocabulary import Ids, Vocabulary
from transcouplet.symbols import is_han_character

_MIN_FREQUENCY = 5e-5  # about 1,200 bigrams of the public corpus exceed it
_MIN_COUNT = 50  # the threshold for a small corpus, whose frequencies are noisy


def find_stock_phrases(lengths: Ids, ids: Ids, vocabulary: Vocabulary) -> dict[str, float]:
    """Each phrase's log ratio of count to threshold. `ids` is [2 sides, characters]."""
    keys = ids[:, :-1].astype(np.uint32) * len(vocabulary) + ids[:, 1:].astype(np.uint32)
    keys = np.delete(keys, np.cumsum(lengths)[:-1] - 1, axis=1)  # those that span two lines
    bigrams, counts = np.unique(keys, return_counts=True)
    excess = np.log(counts / max(_MIN_FREQUENCY * keys.size, _MIN_COUNT))
    phrases = {}
    for key, cost in zip(bigrams[excess > 0].tolist(), excess[excess > 0].tolist(), strict=True):
        phrase = "".join(vocabulary.tokens[i] for i in divmod(key, len(vocabulary)))
        if all(map(is_han_character, phrase)):
            phrases[phrase] = round(cost, 2)
    return phrases
