"""Ranking finished hypotheses by more than their probability."""

from bisect import insort
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from transcouplet.form.text import WILDCARD
from transcouplet.inference.constraints import Constraints
from transcouplet.inference.engine import Engine
from transcouplet.inference.prompt import Prompt
from transcouplet.inference.scoring import Scores, score_lines
from transcouplet.inference.search import Hypothesis


class Candidate(NamedTuple):
    score: float
    logprob: float  # without conditions if guidance ran
    text: str  # simplified: `Constraints.restore_script` gives the user's spelling
    backward: float = 0.0  # log p(source | text), if it was computed
    guided_logprob: float = 0.0  # the forward term of `score`


def rerank_hypotheses(
    engine: Engine, batch: Sequence[Constraints], hypotheses: Sequence[Sequence[Hypothesis]]
) -> list[Iterator[Candidate]]:
    """Each line's candidates, best first. The lines share their params."""
    params, metadata = batch[0].params, engine.metadata
    results = [
        _apply_penalties(constraints, row, metadata.stock_phrases)
        for constraints, row in zip(batch, hypotheses, strict=True)
    ]
    if params.backward and metadata.both_directions:
        lines = [i for i, c in enumerate(batch) if WILDCARD not in c.prompt.source]
        shortlists = {line: list(islice(results[line], params.rerank)) for line in lines}
        logprobs = iter(compute_reverse_logprobs(engine, batch, shortlists).tolist())
        for line, candidates in shortlists.items():
            rescored = [
                c._replace(score=c.score + params.backward * logprob, backward=logprob)
                for c, logprob in zip(candidates, logprobs, strict=False)
            ]
            results[line] = iter(sorted(rescored, reverse=True))
    if params.consensus:
        results = [_add_consensus(list(candidates), params.consensus) for candidates in results]
    return results


def _apply_penalties(
    constraints: Constraints, hypotheses: Sequence[Hypothesis], stock_phrases: Mapping[str, float]
) -> Iterator[Candidate]:
    """Lazily and best first: the tone penalty is slow to compute, and only lowers a score."""
    params, candidates = constraints.params, []
    for text, guided_logprob, logprob in hypotheses:
        cost = sum(stock_phrases.get(bigram, 0) for bigram in _list_bigrams(text))
        score = guided_logprob - params.stock * cost
        candidates.append(Candidate(score, logprob, text, guided_logprob=guided_logprob))
    penalized: list[Candidate] = []
    for candidate in sorted(candidates, reverse=True):
        while penalized and penalized[-1].score >= candidate.score:
            yield penalized.pop()
        penalty = params.beats and params.beats * constraints.tones.count_warnings(candidate.text)
        insort(penalized, candidate._replace(score=candidate.score - penalty))
    yield from reversed(penalized)


def compute_reverse_logprobs(
    engine: Engine, batch: Sequence[Constraints], shortlists: Mapping[int, Sequence[Candidate]]
) -> Scores:
    """log p(source | text) for each candidate, which is low if the text would suit any source."""
    pairs = [(batch[line].prompt, c.text) for line, row in shortlists.items() for c in row]
    prompts = [Prompt(text, not prompt.upper) for prompt, text in pairs]
    return score_lines(engine, prompts, [prompt.source for prompt, _ in pairs])


def _list_bigrams(text: str) -> list[str]:
    return [text[i : i + 2] for i in range(len(text) - 1)]


def _add_consensus(candidates: Sequence[Candidate], weight: float) -> Iterator[Candidate]:
    """Minimum Bayes risk: add each text's expected count of n-grams shared with a candidate."""
    if not candidates:
        return iter(())
    scores = np.array([candidate.score for candidate in candidates])
    probabilities = np.exp(scores - scores.max())
    ngrams = [{*candidate.text, *_list_bigrams(candidate.text)} for candidate in candidates]
    overlaps = np.array([[len(first & second) for second in ngrams] for first in ngrams])
    scores += weight * overlaps @ probabilities / probabilities.sum()
    rescored = (c._replace(score=s) for c, s in zip(candidates, scores.tolist(), strict=True))
    return iter(sorted(rescored, reverse=True))
