"""Constraints as arrays over the vocabulary, for a batch of lines."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from transcouplet.features.vocabulary import SPECIAL_TOKENS, Mask, Vocabulary
from transcouplet.form.script import simplify_traditional_only
from transcouplet.form.tones import ToneSystem, get_character_tone
from transcouplet.inference.blocklist import Blocklist
from transcouplet.inference.constraints import Constraints
from transcouplet.inference.engine import Floats
from transcouplet.inference.tone_constraints import ToneConstraint

_NO_TONE_CONSTRAINT = ToneConstraint()


class VocabularyMasks:
    """Cached vectors [vocabulary] to add to log-probabilities. Callers must not modify them."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self._get_tones = lru_cache(4)(self._compute_tones)
        self._get_tone_bias = lru_cache(256)(self._compute_tone_bias)
        self._get_base_bias = lru_cache(32)(self._compute_base_bias)
        # The blocklist and the reuse rule match simplified text, which these tokens would evade.
        self._is_traditional = np.array(
            [simplify_traditional_only(t) != t for t in vocabulary.tokens]
        )

    def _compute_tones(self, system: ToneSystem, is_final: bool) -> NDArray[np.int_]:
        return np.array(
            [get_character_tone(t[0], system, is_final) for t in self.vocabulary.tokens]
        )

    def _compute_tone_bias(self, constraint: ToneConstraint, beat_penalty: float) -> Floats:
        bias = np.zeros(len(self.vocabulary), np.float32)
        is_allowed: Mask = np.full(len(bias), not constraint.systems)
        for index, system in enumerate(constraint.systems):
            tones = self._get_tones(system, constraint.is_final)
            is_allowed |= tones & constraint.required != 0
            if constraint.preferred:
                bias[tones & constraint.preferred[index] == 0] -= beat_penalty / len(
                    constraint.systems
                )
        bias[~is_allowed] = -np.inf
        return bias

    def _compute_base_bias(self, blocklist: Blocklist, enforced: tuple[str, ...]) -> Floats:
        bias = np.zeros(len(self.vocabulary), np.float32)
        bias[: len(SPECIAL_TOKENS)] = -np.inf
        bias[self.vocabulary.get_ids(blocklist.characters)] = -np.inf
        if "length" in enforced:
            bias[self.vocabulary.is_punctuation] = -np.inf
        if "words" in enforced or blocklist.by_last_character:
            bias[self._is_traditional] = -np.inf
        return bias

    def build_line_bias(self, batch: Sequence[Constraints]) -> Floats:
        """[lines, vocabulary]: minus infinity at the tokens banned from every free position."""
        bias = np.array([self._get_base_bias(c.blocklist, c.params.rules) for c in batch])
        lines = [line for line, constraints in enumerate(batch) for _ in constraints.banned]
        bias[lines, self.vocabulary.get_ids(token for c in batch for token in c.banned)] = -np.inf
        return bias

    def get_tone_bias(self, constraints: Constraints, position: int) -> Floats:
        """Minus infinity where the tone is excluded, and the penalty where it misses a beat."""
        constraint = constraints.tones.by_index.get(position, _NO_TONE_CONSTRAINT)
        return self._get_tone_bias(constraint, constraints.params.beats)
