"""Collecting one line's distinct answers over repeated searches."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from transcouplet.inference.constraints import Constraints
from transcouplet.inference.reranking import Candidate

MAX_STABLE_ANSWERS = 5  # up to this `n`, the first answer is the one for `n=1`
BEAMS_PER_ANSWER = 3
_BEAM_MULTIPLIERS = (1, 4, 16)  # by the number of searches that found nothing new
_MAX_BEAM = 256


class Solution(NamedTuple):
    candidate: Candidate
    constraints: Constraints  # the alternative that it meets


def _get_score(solution: Solution) -> float:
    return solution.candidate.score


class AnswerCollector:
    """Each search excludes the answers so far, and the characters that failed verification."""

    def __init__(self, alternatives: Sequence[Constraints]) -> None:
        """The `alternatives` differ only in their forced characters."""
        self._alternatives, first = alternatives, alternatives[0]
        self._n, self._temperature, self._seed = first.n, first.temperature, first.seed
        self._answers: list[Solution] = []
        self._violating: set[str] = set()
        self._failure_count = 0

    @property
    def is_finished(self) -> bool:
        return len(self._answers) == self._n or self._failure_count == len(_BEAM_MULTIPLIERS)

    def list_searches(self) -> Sequence[Constraints]:
        """One for each alternative. Their params are the same for every small `n`."""
        params, needs_many = self._alternatives[0].params, self._n > MAX_STABLE_ANSWERS
        if needs_many or self._failure_count:
            missing_count = self._n - len(self._answers) if needs_many else 0
            beam = max(params.beam, BEAMS_PER_ANSWER * missing_count // len(self._alternatives))
            beam = max(beam, min(beam * _BEAM_MULTIPLIERS[self._failure_count], _MAX_BEAM))
            params = params.model_copy(update={"beam": beam, "margin": None, "rerank": None})
        elif not self._answers:
            return self._alternatives
        previous_answers = tuple(answer.candidate.text for answer in self._answers)
        return [
            replace(
                c,
                params=params,
                banned=c.banned | self._violating,
                previous_answers=previous_answers,
            )
            for c in self._alternatives
        ]

    def add_candidates(self, results: Sequence[Iterable[Candidate]]) -> None:
        """Accept the best valid candidates of `list_searches`, or a sample of them."""
        previous_count = len(self._answers)
        for candidate, constraints in self._order_solutions(results):
            previous_answers = [answer.candidate.text for answer in self._answers]
            if not constraints.can_differ(candidate.text, previous_answers):
                continue
            if violating := constraints.find_violating_characters(candidate.text):
                self._violating |= violating
                continue
            self._answers.append(Solution(candidate, constraints))
            if len(self._answers) == self._n:
                break
        self._failure_count += len(self._answers) == previous_count

    def _order_solutions(self, results: Sequence[Iterable[Candidate]]) -> Iterable[Solution]:
        solutions: Iterable[Solution] = (
            Solution(candidate, constraints)
            for constraints, candidates in zip(self._alternatives, results, strict=True)
            for candidate in candidates
        )
        if len(results) > 1:  # only unconditioned probabilities compare across alternatives
            rescored = (
                Solution(c._replace(score=c.score - c.guided_logprob + c.logprob), constraints)
                for c, constraints in solutions
            )
            solutions = sorted(rescored, key=_get_score, reverse=True)
        if self._temperature:
            solutions = list(solutions)
            generator = np.random.default_rng([self._seed, len(self._answers)])
            keys = generator.gumbel(list(map(_get_score, solutions)), self._temperature)
            return [solutions[index] for index in np.argsort(-keys)]
        if self._answers and self._n <= MAX_STABLE_ANSWERS:
            max_score = _get_score(self._answers[0])  # the first answer is final
            return (solution for solution in solutions if _get_score(solution) <= max_score)
        return solutions

    def get_answers(self) -> list[Solution]:
        """Best first, or in the order drawn if sampled."""
        if self._temperature:
            return self._answers
        return sorted(self._answers, key=_get_score, reverse=True)
