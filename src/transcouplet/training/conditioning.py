"""Sampling the conditions of a batch from its own targets."""

import numpy as np
from numpy.typing import NDArray

from transcouplet.features.vocabulary import SPECIAL_TOKENS, Ids, Mask, Vocabulary
from transcouplet.model.config import ABSENT_ID, MAX_KEYWORDS, Condition
from transcouplet.training.params import ConditionProbabilities

_SECOND_SPAN_PROBABILITY = 0.3
_KEYWORD_COUNT_PROBABILITIES = (0.4, 0.5, 0.1)  # of 1 to MAX_KEYWORDS keywords


def get_task_probabilities(task: Condition) -> ConditionProbabilities:
    """The validation task that applies one condition to every row, and no other."""
    none = {"hidden_source": 0, "forced": (0, 0), "keywords": (0, 0), "occasion": (0, 0)}
    always = 1 if task == "hidden_source" else (1, 1)
    return ConditionProbabilities.parse(none | {task: always})


def sample_conditions(
    ids: Ids,
    is_word_start: Mask,
    occasions: Ids,
    vocabulary: Vocabulary,
    probabilities: ConditionProbabilities,
    generator: np.random.Generator,
) -> dict[Condition, NDArray[np.generic]]:
    """The network's inputs, and under "hidden_source" the mask of the source positions to hide.

    `ids` and `is_word_start` are [batch, 2 (source, target), length], and `occasions` is [batch].
    """
    batch_size, is_punctuation = len(ids), vocabulary.is_punctuation[ids]
    is_hidden = generator.random(batch_size) < probabilities.hidden_source

    def sample_rows(visible_and_hidden: tuple[float, float]) -> Mask:
        return generator.random(batch_size) < np.take(visible_and_hidden, is_hidden.astype(int))

    is_character = ~is_punctuation & (ids >= len(SPECIAL_TOKENS))
    is_forced = _sample_forced_positions(ids[:, 1].shape, probabilities.scattered, generator)
    is_forced &= sample_rows(probabilities.forced)[:, None] & is_character[:, 1]

    # Keywords describe the target, or the whole couplet if the source is hidden.
    is_character[:, 0] &= is_hidden[:, None]
    is_word = is_word_start & is_character & np.roll(is_character, -1, 2)
    weights = np.stack([is_word, is_character * probabilities.single_character_weight], 3)
    keywords = _sample_keywords(ids, weights, sample_rows(probabilities.keywords), generator)

    # Revealing the source opposite a forced name lets a first line leave room for the other name.
    is_revealed = is_forced & (generator.random((batch_size, 1)) < probabilities.revealed)
    return {
        "forced": np.where(is_forced, ids[:, 1], ABSENT_ID),
        "keywords": keywords,
        "occasion": np.where(sample_rows(probabilities.occasion), occasions, ABSENT_ID),
        "hidden_source": is_hidden[:, None] & ~is_revealed,
    }


def _sample_forced_positions(
    shape: tuple[int, ...], scattered_probability: float, generator: np.random.Generator
) -> Mask:
    """[batch, length]: one or two spans of one or two positions, or 10-90% of all positions."""
    batch_size, length = shape
    offsets = np.arange(length) - generator.integers(length, size=(2, batch_size, 1))
    in_span = (offsets >= 0) & (offsets < generator.integers(1, 3, (2, batch_size, 1)))
    in_span[1] &= generator.random((batch_size, 1)) < _SECOND_SPAN_PROBABILITY
    scattered = generator.random(shape) < generator.uniform(0.1, 0.9, (batch_size, 1))
    is_scattered = generator.random((batch_size, 1)) < scattered_probability
    return np.where(is_scattered, scattered, in_span.any(0))


def _sample_keywords(
    ids: Ids, weights: NDArray[np.floating], has_keywords: Mask, generator: np.random.Generator
) -> Ids:
    """[batch, MAX_KEYWORDS, 2], without replacement.

    `weights` is [batch, 2, length, 2]: of the word and of the single character at each position.
    """
    keywords = np.full((len(ids), MAX_KEYWORDS, 2), ABSENT_ID)
    [rows] = has_keywords.nonzero()
    candidates = np.full((len(rows), *weights.shape[1:], 2), ABSENT_ID)
    candidates[..., 0] = ids[rows, ..., None]
    candidates[..., 0, 1] = np.roll(ids[rows], -1, 2)
    shape = len(rows), np.prod(weights.shape[1:])
    keys = weights[rows].reshape(shape) / generator.standard_exponential(shape)
    top = np.arange(len(rows))[:, None], np.argsort(-keys, 1)[:, :MAX_KEYWORDS]
    counts = 1 + generator.choice(MAX_KEYWORDS, (len(rows), 1), p=_KEYWORD_COUNT_PROBABILITIES)
    is_kept = (keys[top] > 0) & (np.arange(MAX_KEYWORDS) < counts)
    keywords[rows] = np.where(is_kept[..., None], candidates.reshape(*shape, 2)[top], ABSENT_ID)
    return keywords
