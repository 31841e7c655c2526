"""One step of the search: mask the next token's log-probabilities, and keep the best extensions."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from transcouplet.features.vocabulary import UNKNOWN_ID, Ids
from transcouplet.inference.beams import Beams
from transcouplet.inference.constraints import Constraints
from transcouplet.inference.engine import Floats
from transcouplet.inference.masks import VocabularyMasks
from transcouplet.inference.selection import NOISE_VECTOR_COUNT, get_gumbel_noise, select_top_k
from transcouplet.model.metadata import ModelMetadata

_SPARE_CANDIDATES = 4  # replace those that `is_valid_prefix` rejects


class _Group(NamedTuple):
    """One line's rows at one step."""

    line: int
    rows: slice
    forced: list[str] | None  # each row's next character, or None at a free position


class BeamExtender:
    """For a batch of lines that share their params."""

    def __init__(
        self, metadata: ModelMetadata, masks: VocabularyMasks, batch: Sequence[Constraints]
    ) -> None:
        self._vocabulary, self._stock_phrases = metadata.vocabulary, metadata.stock_phrases
        self._masks, self._batch, self._params = masks, batch, batch[0].params
        self._line_bias = masks.build_line_bias(batch)
        self._candidate_count = self._params.beam * 3 // 2 + _SPARE_CANDIDATES
        # Seeded by the request alone, so that a sample does not depend on its batch.
        self._generators = {
            line: np.random.default_rng(
                [c.seed, len(c.previous_answers), *c.prompt.source.encode()]
            )
            for line, c in enumerate(batch)
            if c.temperature
        }

    def extend_beams(self, beams: Beams, logprobs: Floats, unconditioned: Floats | None) -> Beams:
        """`logprobs` [rows, vocabulary] is overwritten with each token's gain in score."""
        groups, gains = self._group_rows(beams), logprobs
        bias = self._apply_masks(beams, groups, gains, unconditioned)
        keys, spans = self._add_noise(groups, gains), [group.rows for group in groups]
        candidates = select_top_k(keys, beams.scores, spans, self._candidate_count)
        parents, tokens, texts = self._filter_candidates(beams, groups, candidates)

        lines, score_gains = beams.lines[parents], gains[parents, tokens]
        guided_gains = score_gains - bias[lines, tokens]
        plain_gains = guided_gains if unconditioned is None else unconditioned[parents, tokens]
        if self._params.stock:  # charged once written, so it takes effect at the next step
            costs = [self._stock_phrases.get(text[-2:], 0) for text in texts]
            score_gains = score_gains - self._params.stock * np.array(costs, np.float32)
        return Beams(
            lines,
            parents,
            np.concatenate([beams.token_ids[parents], tokens[:, None]], 1),
            beams.scores[parents] + score_gains,
            beams.guided_logprobs[parents] + guided_gains,
            beams.logprobs[parents] + plain_gains,
            texts,
        )

    def _group_rows(self, beams: Beams) -> list[_Group]:
        groups, start, position = [], 0, beams.token_ids.shape[1]
        for line, row_count in Counter(beams.lines.tolist()).items():
            constraints, rows, forced = self._batch[line], slice(start, start + row_count), None
            if position in constraints.fixed:
                forced = [constraints.fixed[position]] * row_count
            elif position in constraints.copies:
                forced = [text[constraints.copies[position]] for text in beams.texts[rows]]
            groups.append(_Group(line, rows, forced))
            start = rows.stop
        return groups

    def _apply_masks(
        self, beams: Beams, groups: Sequence[_Group], gains: Floats, unconditioned: Floats | None
    ) -> Floats:
        """Mask `gains` in place. Returns the bias [lines, vocabulary] that was added to it."""
        bias, position = np.empty_like(self._line_bias), beams.token_ids.shape[1]
        forced_rows: list[int] = []
        forced_characters: list[str] = []
        for line, rows, forced in groups:
            if forced:
                bias[line] = 0
                forced_rows += range(rows.start, rows.stop)
                forced_characters += forced
            else:
                tone_bias = self._masks.get_tone_bias(self._batch[line], position)
                gains[rows] += np.add(self._line_bias[line], tone_bias, out=bias[line])
        if forced_rows:
            forced_ids = self._vocabulary.get_ids(forced_characters)
            forced_gains = gains[forced_rows, forced_ids]
            if unconditioned is not None:
                # The conditioned model is certain of a forced token after any prefix. Guidance
                # weights p(condition | prefix) by 1 + guidance, and here that is known exactly.
                forced_gains = (1 + self._params.guidance) * unconditioned[forced_rows, forced_ids]
        if position and "repeats" in self._params.rules:
            used = beams.token_ids
            if "length" not in self._params.rules:
                used = np.where(self._vocabulary.is_punctuation[used], UNKNOWN_ID, used)
            gains[np.arange(len(gains))[:, None], used] = -np.inf
        if forced_rows:
            gains[forced_rows] = -np.inf
            gains[forced_rows, forced_ids] = forced_gains
        return bias

    def _add_noise(self, groups: Sequence[_Group], gains: Floats) -> Floats:
        keys = gains.copy() if self._generators else gains
        for line, rows, forced in groups:
            if not forced and (generator := self._generators.get(line)):
                indices = generator.integers(NOISE_VECTOR_COUNT, size=rows.stop - rows.start)
                keys[rows] += (
                    self._batch[line].temperature * get_gumbel_noise(keys.shape[1])[indices]
                )
        return keys

    def _filter_candidates(
        self,
        beams: Beams,
        groups: Sequence[_Group],
        candidates: Sequence[Sequence[tuple[int, int, float]]],
    ) -> tuple[Ids, Ids, list[str]]:
        """Each line's best valid candidates within the margin: their parents, tokens and texts."""
        parents, tokens, names = [], [], self._vocabulary.tokens
        texts: list[str] = []
        for (line, rows, forced), line_candidates in zip(groups, candidates, strict=True):
            constraints, limit, min_score = (
                self._batch[line],
                len(texts) + self._params.beam,
                -math.inf,
            )
            margin = math.inf if constraints.temperature else self._params.margin or math.inf
            for parent, token, score in line_candidates:
                if score < min_score or len(texts) == limit:
                    break
                text = beams.texts[parent] + (
                    forced[parent - rows.start] if forced else names[token]
                )
                if constraints.is_valid_prefix(text):
                    parents.append(parent)
                    tokens.append(token)
                    texts.append(text)
                    min_score = max(min_score, score - margin)
        return np.array(parents, np.int64), np.array(tokens, np.int64), texts
