"""Sampling a first line for each plan, and answering it."""

from contextlib import suppress
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from transcouplet.errors import InputError
from transcouplet.features.line_filter import match_training_lines
from transcouplet.form import rules
from transcouplet.form.text import WILDCARD
from transcouplet.form.tones import LEVEL, OBLIQUE, get_character_tone, invert_tone
from transcouplet.generation.composition_task import CompositionTask, Plan
from transcouplet.generation.pair_scoring import (
    MEMORIZED_PENALTIES,
    WARNING_PENALTY,
    Pair,
    add_fluency,
    adjust_scores,
    compute_phrase_penalties,
    select_shortlist,
)
from transcouplet.generation.placements import LOWER, UPPER
from transcouplet.inference.constraints import build_constraints
from transcouplet.inference.prompt import Prompt

if TYPE_CHECKING:
    from transcouplet.generation.writer import Writer

_SAMPLES_PER_PLAN, _TEMPERATURE = 3, 0.6
_GUIDANCE = 0.5
# These replace the model's own settings, which are tuned for `write`.
_ANSWER_SETTINGS = {
    "beam": 4,
    "margin": 5,
    "rerank": 2,
    "guidance": _GUIDANCE,
    "beats": WARNING_PENALTY,
    "backward": 1,
    "consensus": 0,
}
_REWRITTEN_FRACTION = 0.3  # of the plans
_MAX_ALTERNATING_LENGTH = 7  # a longer clause has a caesura, at which its beats need not alternate


class _Source(NamedTuple):
    text: str
    side: int
    plan: Plan


def search_pairs(
    writer: "Writer", task: CompositionTask, plans: list[Plan], generator: Random
) -> list[Pair]:
    """Relevant pairs that obey the rules, in simplified characters."""
    pairs = _answer_sources(writer, task, _sample_first_lines(writer, task, plans, generator))
    # A sampled line is rougher than a searched one, so the best answers are answered in turn.
    answers: dict[str, _Source] = {}
    for _, lines, plan in sorted(pairs, key=lambda pair: -pair.score):
        side = 1 - plan.first_side
        answers.setdefault(lines[plan.first_side], _Source(lines[side], side, plan))
    count = round(_REWRITTEN_FRACTION * len(plans))
    pairs += _answer_sources(writer, task, list(answers.values())[:count])
    return add_fluency(writer, task, select_shortlist(pairs, len(plans)))


def sample_beat_tones(plan: Plan, generator: Random) -> dict[int, int]:
    """Alternating tones for the first line's beats, which agree with most forced characters."""
    upper, lower = plan.patterns
    tones: dict[int, int] = {}
    for count, clause in enumerate(reversed(rules.split_clauses(upper))):
        beats = clause[1::2] if len(clause) <= _MAX_ALTERNATING_LENGTH else ()
        ending = {clause[-1]: rules.CLAUSE_ENDINGS[count % len(rules.CLAUSE_ENDINGS)]}
        options = [
            {index: cycle[n % 2] for n, index in enumerate(beats)}
            for cycle in ((LEVEL, OBLIQUE), (OBLIQUE, LEVEL))
        ]
        options = [option | ending for option in options if ending | option == option | ending]
        generator.shuffle(options)
        tones |= max(options, key=lambda option: _count_agreements(option, upper, lower))
    if plan.first_side == LOWER:
        tones = {index: invert_tone(tone) for index, tone in tones.items()}
    pattern = plan.patterns[plan.first_side]
    return {index: tone for index, tone in tones.items() if pattern[index] == WILDCARD}


def _count_agreements(upper_tones: dict[int, int], upper: str, lower: str) -> int:
    return sum(
        bool(get_character_tone(character, "modern") & tone)
        for index, upper_tone in upper_tones.items()
        for character, tone in ((upper[index], upper_tone), (lower[index], invert_tone(upper_tone)))
        if character != WILDCARD
    )


def _sample_first_lines(
    writer: "Writer", task: CompositionTask, plans: list[Plan], generator: Random
) -> list[_Source]:
    """The best new sample of each plan."""
    params, constraints = writer.params.model_copy(update={"guidance": _GUIDANCE}), []
    for plan in plans:
        pattern, other = (plan.patterns[s] for s in (plan.first_side, 1 - plan.first_side))
        # As in training, the source shows only the characters that are opposite forced ones.
        source = "".join(
            WILDCARD if a == WILDCARD else b for a, b in zip(pattern, other, strict=True)
        )
        prompt = Prompt(
            source, plan.first_side == UPPER, pattern, plan.keywords, task.request.occasion
        )
        constraints.append(
            build_constraints(
                prompt,
                params,
                blocklist=task.blocklist,
                tones=task.request.tones,
                required_tones=sample_beat_tones(plan, generator),
                temperature=_TEMPERATURE,
                seed=generator.getrandbits(32),
                validator=task.propriety.find_violations,
            )
        )
    samples = writer.decoder.sample(constraints, _SAMPLES_PER_PLAN)
    rows = [(c.text, plan) for plan, group in zip(plans, samples, strict=True) for c in group]
    penalties = compute_phrase_penalties(writer, task, rows)
    penalties += MEMORIZED_PENALTIES[1] * match_training_lines(
        [text for text, _ in rows], writer.directory
    )
    penalty_by_row = dict(zip(rows, penalties, strict=True))
    first_lines: dict[str, _Source] = {}
    for plan, candidates in zip(plans, samples, strict=True):
        reserved = rules.get_character_set(plan.patterns[1 - plan.first_side])
        options = [
            c for c in candidates if c.text not in first_lines and reserved.isdisjoint(c.text)
        ]
        if options:
            best = max(options, key=lambda c: c.guided_logprob - penalty_by_row[c.text, plan])
            first_lines[best.text] = _Source(best.text, plan.first_side, plan)
    return list(first_lines.values())


def _answer_sources(writer: "Writer", task: CompositionTask, sources: list[_Source]) -> list[Pair]:
    params, answered, constraints = writer.params.model_copy(update=_ANSWER_SETTINGS), [], []
    for source in sources:
        text, side, plan = source
        missing = tuple(word for word in plan.keywords if set(word).isdisjoint(text))
        prompt = Prompt(
            text, side == LOWER, plan.patterns[1 - side], missing, task.request.occasion
        )
        with suppress(InputError):  # a repeat in the source can be opposite forced characters
            constraints.append(
                build_constraints(
                    prompt,
                    params,
                    blocklist=task.blocklist,
                    tones=task.request.tones,
                    validator=task.propriety.find_violations,
                )
            )
            answered.append(source)
    pairs = []
    for source, candidates in zip(answered, writer.decoder.search(constraints), strict=True):
        for candidate in candidates:
            lines = (source.text, candidate.text)
            lines = lines if source.side == UPPER else (candidate.text, source.text)
            if task.is_relevant(lines):
                # Neither term has conditions, so different plans and placements are comparable.
                pairs.append(Pair(candidate.logprob + candidate.backward, lines, source.plan))
    return adjust_scores(writer, task, pairs)
