"""The characters of a model, with the syllables and tags of its features."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from transcouplet.symbols import PUNCTUATION

Ids = NDArray[np.integer]
Mask = NDArray[np.bool_]
SPECIAL_TOKENS = ("<unk>", "<s>")
UNKNOWN_ID, START_ID = 0, 1  # an unknown syllable or tag is 0 too


def build_index(names: Iterable[str]) -> dict[str, int]:
    return {name: i for i, name in enumerate(names)}


@dataclass(frozen=True)
class Vocabulary:
    tokens: list[str]  # SPECIAL, then the characters
    token_syllables: list[str]  # each token's most frequent reading
    token_tags: list[str]  # and its most frequent part of speech
    syllables: list[str]
    tags: list[str]

    def __len__(self) -> int:
        return len(self.tokens)

    @cached_property
    def index(self) -> dict[str, dict[str, int]]:
        """The name-to-id mapping of each id kind."""
        names = {"characters": self.tokens, "pinyin": self.syllables, "pos": self.tags}
        return {kind: build_index(values) for kind, values in names.items()}

    @cached_property
    def is_punctuation(self) -> Mask:
        return np.array([token in PUNCTUATION for token in self.tokens])

    def get_ids(self, names: Iterable[str], kind: str = "characters") -> Ids:
        return np.fromiter(map(self.index[kind].get, names, repeat(UNKNOWN_ID)), dtype=np.int64)

    def select_tokens(self, ids: Sequence[int], prefix: "Vocabulary | None" = None) -> "Vocabulary":
        """The tokens `ids`, appended to `prefix` if given, whose ids are preserved."""
        base = prefix or Vocabulary([], [], [], self.syllables, self.tags)
        added_ids = [i for i in ids if self.tokens[i] not in base.index["characters"]]
        return Vocabulary(
            base.tokens + [self.tokens[i] for i in added_ids],
            base.token_syllables + [self.token_syllables[i] for i in added_ids],
            base.token_tags + [self.token_tags[i] for i in added_ids],
            base.syllables,
            base.tags,
        )
