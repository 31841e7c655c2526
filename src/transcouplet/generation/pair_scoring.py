"""Scoring composed pairs, beyond the log-probabilities that the search gives."""

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from transcouplet.features.line_filter import find_unattested_phrases, match_training_lines
from transcouplet.form import rules
from transcouplet.form.checker import count_tone_warnings
from transcouplet.form.text import WILDCARD
from transcouplet.form.tones import TONE_SYSTEMS
from transcouplet.generation.composition_task import CompositionTask, Plan
from transcouplet.generation.lexicon import contains_any, load_lexicon
from transcouplet.generation.placements import LEADING, UPPER
from transcouplet.generation.scrolls import hide_line
from transcouplet.inference.prompt import Prompt

if TYPE_CHECKING:
    from transcouplet.generation.writer import Writer

_MAX_PAIRS_PER_PLAN, _FLUENCY_WEIGHT = 2, 0.3
# In nats.
WARNING_PENALTY = 5.0
_UNATTESTED_PENALTY = 0.6  # per character of a phrase new to the corpus; again if to the occasion
_ENDING_BONUS = 4.0  # for a conventional ending, which the model rates below its own
MEMORIZED_PENALTIES = (0.0, 2.0, 10.0)  # by the number of training lines in the couplet
_OCCASION_BONUS = 3.0  # for a word that belongs to the occasion alone
_LEADING_BONUS = 3.0  # per character of a line's name in 鹤顶, where it need not fit the syntax


class Pair(NamedTuple):
    score: float
    lines: tuple[str, str]
    plan: Plan


def compute_phrase_penalties(
    writer: "Writer", task: CompositionTask, rows: list[tuple[str, Plan]]
) -> np.ndarray:
    """Each text's penalty for its unattested phrases, apart from those that its plan forces."""
    texts, counts = [text for text, _ in rows], np.zeros(len(rows))
    for occasion in {None, task.request.occasion}:
        groups = find_unattested_phrases(texts, writer.directory, occasion)
        counts += [
            sum(len(phrase) for phrase in phrases if phrase not in " ".join(plan.patterns))
            for (_, plan), phrases in zip(rows, groups, strict=True)
        ]
    return _UNATTESTED_PENALTY * counts


def adjust_scores(writer: "Writer", task: CompositionTask, pairs: list[Pair]) -> list[Pair]:
    request, lines = task.request, [line for pair in pairs for line in pair.lines]
    memorized_counts = match_training_lines(lines, writer.directory).reshape(-1, 2).sum(axis=1)
    penalties = compute_phrase_penalties(
        writer, task, [("，".join(p.lines), p.plan) for p in pairs]
    )
    occasion_words = load_lexicon().occasions[request.occasion].words if request.occasion else ()
    adjusted = []
    for pair, memorized, penalty in zip(pairs, memorized_counts, penalties, strict=True):
        warning_count = count_tone_warnings(*pair.lines, TONE_SYSTEMS[request.tones], "lower")
        score = pair.score - WARNING_PENALTY * warning_count
        score -= MEMORIZED_PENALTIES[memorized] + penalty
        score += _OCCASION_BONUS * contains_any(" ".join(pair.lines), occasion_words)
        score += _ENDING_BONUS * pair.plan.has_ending
        if pair.plan.placement.name == LEADING:
            score += _LEADING_BONUS * len(
                rules.get_character_set(pair.plan.placement.patterns[UPPER]) - {WILDCARD}
            )
        adjusted.append(pair._replace(score=float(score)))
    return adjusted


def select_shortlist(pairs: list[Pair], size: int) -> list[Pair]:
    """The best distinct pairs, with few from one plan, whose pairs differ little."""
    plan_counts: Counter[Plan] = Counter()
    shortlist: dict[tuple[str, str], Pair] = {}
    for pair in sorted(pairs, key=lambda pair: -pair.score):
        if pair.lines not in shortlist and plan_counts[pair.plan] < _MAX_PAIRS_PER_PLAN:
            plan_counts[pair.plan] += 1
            shortlist[pair.lines] = pair
    return list(shortlist.values())[:size]


def add_fluency(writer: "Writer", task: CompositionTask, pairs: list[Pair]) -> list[Pair]:
    """Add each line's log-probability on its own: two odd lines can predict each other well."""
    lines = [line for pair in pairs for line in pair.lines]
    prompts = [
        Prompt(hide_line(line), side == UPPER, occasion=task.request.occasion)
        for pair in pairs
        for side, line in enumerate(pair.lines)
    ]
    logprobs = writer.decoder.score(prompts, lines).reshape(-1, 2).sum(axis=1)
    return [
        pair._replace(score=pair.score + _FLUENCY_WEIGHT * float(logprob))
        for pair, logprob in zip(pairs, logprobs, strict=True)
    ]
