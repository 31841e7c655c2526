"""From constraints to ranked answers: search, rerank, verify, and repeat if too few remain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from transcouplet.features.grouping import batch_by_length
from transcouplet.inference.answers import AnswerCollector, Solution
from transcouplet.inference.batching import get_batch_rows, map_batches, split_search_batches
from transcouplet.inference.constraints import Constraints
from transcouplet.inference.encoding import validate_prompt
from transcouplet.inference.engine import Engine
from transcouplet.inference.masks import VocabularyMasks
from transcouplet.inference.prompt import Prompt
from transcouplet.inference.reranking import Candidate, rerank_hypotheses
from transcouplet.inference.scoring import Scores, score_characters
from transcouplet.inference.search import beam_search


class Decoder:
    """Keeps no state between calls, so threads may share one. No result depends on its batch.

    Every method raises `InputError` for a condition that the model lacks.
    """

    def __init__(self, engine: Engine) -> None:
        self.engine, self.metadata = engine, engine.metadata
        self._masks = VocabularyMasks(engine.metadata.vocabulary)

    def decode(self, lines: Sequence[Constraints]) -> list[list[Candidate]]:
        """For each line, `n` distinct answers, or fewer if fewer are found."""
        results = self.decode_alternatives([[constraints] for constraints in lines])
        return [[answer.candidate for answer in answers] for answers in results]

    def decode_alternatives(self, lines: Sequence[Sequence[Constraints]]) -> list[list[Solution]]:
        """`decode`, where an answer meets any one of a line's alternative forced characters."""
        pending = collectors = [AnswerCollector(alternatives) for alternatives in lines]
        while pending:
            searches = [collector.list_searches() for collector in pending]
            results = iter(self._generate_candidates(list(chain.from_iterable(searches))))
            for collector, alternatives in zip(pending, searches, strict=True):
                collector.add_candidates(list(islice(results, len(alternatives))))
            pending = [collector for collector in pending if not collector.is_finished]
        return [collector.get_answers() for collector in collectors]

    def search(self, lines: Sequence[Constraints]) -> list[list[Candidate]]:
        """Every valid candidate of one search, best first, with no minimum distance or retry."""
        return [
            [c for c in candidates if not constraints.find_violating_characters(c.text)]
            for constraints, candidates in zip(lines, self._generate_candidates(lines), strict=True)
        ]

    def sample(self, lines: Sequence[Constraints], count: int) -> list[list[Candidate]]:
        """For each line, the distinct valid results of `count` independent draws, best first."""
        draws = []
        for constraints in lines:
            params = constraints.params.model_copy(update={"beam": 1, "backward": 0})
            seeds = range(constraints.seed * count, (constraints.seed + 1) * count)
            draws += [replace(constraints, params=params, seed=seed) for seed in seeds]
        results = self.search(draws)
        return [
            sorted({c for draw in results[i * count : (i + 1) * count] for c in draw}, reverse=True)
            for i in range(len(lines))
        ]

    def score(self, prompts: Sequence[Prompt], targets: Sequence[str]) -> Scores:
        """log p(target | prompt) for each pair of equal length, with no rule or guidance."""
        return np.array([values.sum() for values in self.score_characters(prompts, targets)])

    def score_characters(self, prompts: Sequence[Prompt], targets: Sequence[str]) -> list[Scores]:
        """The terms of `score`, by character."""
        for prompt in prompts:
            validate_prompt(prompt, self.metadata)

        def score_batch(engine: Engine, rows: list[int]) -> list[Scores]:
            return score_characters(engine, [prompts[i] for i in rows], [targets[i] for i in rows])

        batch_rows = get_batch_rows(self.engine, sum(map(len, targets)))
        return map_batches(self.engine, score_batch, list(batch_by_length(targets, batch_rows)))

    def _generate_candidates(self, lines: Sequence[Constraints]) -> list[Iterator[Candidate]]:
        for constraints in lines:
            validate_prompt(constraints.prompt, self.metadata)

        def decode_batch(engine: Engine, indices: list[int]) -> list[Iterator[Candidate]]:
            batch = [lines[index] for index in indices]
            return rerank_hypotheses(engine, batch, beam_search(engine, self._masks, batch))

        return map_batches(self.engine, decode_batch, split_search_batches(self.engine, lines))
