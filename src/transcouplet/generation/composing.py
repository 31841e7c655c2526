"""Composing whole couplets: search for pairs, select distinct ones, and add their scrolls."""

from dataclasses import dataclass
from itertools import chain, islice
from random import Random
from typing import TYPE_CHECKING

from transcouplet.errors import InputError
from transcouplet.form import rules
from transcouplet.form.checker import Verdict, check_normalized
from transcouplet.form.script import convert_script
from transcouplet.form.text import WILDCARD
from transcouplet.generation.composition_requests import ComposeRequest
from transcouplet.generation.composition_task import CompositionTask, create_task
from transcouplet.generation.pair_scoring import Pair
from transcouplet.generation.pair_search import search_pairs
from transcouplet.generation.scrolls import list_candidates, rank_scrolls

if TYPE_CHECKING:
    from transcouplet.generation.writer import Writer

REQUIRED_CONDITIONS = ("hidden_source", "keywords", "occasion")
# The probability of forcing a topic, by round. A later round runs only if results are missing.
_FORCING_PROBABILITIES = (0.5, 1, 1)
_MIN_PLAN_COUNT, _PLANS_PER_COUPLET = 20, 4
_MAX_SHARED_FRACTION = 0.5  # of a line's unrequested characters, with a line of a better result
_SCROLL_CANDIDATE_COUNT = 3


@dataclass(frozen=True)
class ComposedCouplet:
    """`score` ranks the results of one request. `placement` names where names or heads stand.

    `patterns` has, for each line, the `pattern` of `Writer.write` that keeps the names and heads.
    """

    upper: str
    lower: str
    scroll: str
    score: float
    placement: str | None
    patterns: tuple[str, str]
    notes: list[str]
    check: Verdict


def compose_couplets(writer: "Writer", request: ComposeRequest) -> list[ComposedCouplet]:
    """Up to `request.n` couplets, best first. Raises `InputError` if none is found."""
    if missing := [c for c in REQUIRED_CONDITIONS if c not in writer.metadata.network.conditions]:
        raise InputError("compose.unconditioned_model", conditions=", ".join(missing))
    task, generator = create_task(request), Random(request.seed)
    plan_count = max(_MIN_PLAN_COUNT, _PLANS_PER_COUPLET * request.n)
    pairs: list[Pair] = []
    for probability in _FORCING_PROBABILITIES:
        plans = (task.sample_plan(generator, probability) for _ in range(plan_count))
        pairs += search_pairs(writer, task, list(filter(None, plans)), generator)
        selected = _select_pairs(task, pairs)
        if len(selected) == request.n:
            break
    if not selected:
        raise InputError("compose.no_couplet")
    scrolls = _assign_scrolls(writer, task, [pair.lines for pair, _ in selected])
    return [
        ComposedCouplet(
            verdict.upper.text,
            verdict.lower.text,
            scroll,
            pair.score,
            pair.plan.placement.name,
            _restore_patterns(pair, verdict),
            list(task.notes),
            verdict,
        )
        for (pair, verdict), scroll in zip(selected, scrolls, strict=True)
    ]


def _restore_patterns(pair: Pair, verdict: Verdict) -> tuple[str, str]:
    lines = verdict.upper.text, verdict.lower.text
    upper, lower = (
        "".join(
            WILDCARD if symbol == WILDCARD else c for symbol, c in zip(pattern, line, strict=True)
        )
        for pattern, line in zip(pair.plan.placement.patterns, lines, strict=True)
    )
    return upper, lower


def _select_pairs(task: CompositionTask, pairs: list[Pair]) -> list[tuple[Pair, Verdict]]:
    """The best pairs that pass the checker in the user's script and differ in both lines."""
    request = task.request
    requested = set("".join(chain(*task.topics, task.placements[0].patterns)))
    selected: list[tuple[Pair, Verdict]] = []
    used_lines: list[set[str]] = []
    for pair in sorted(pairs, key=lambda pair: -pair.score):
        characters = [rules.get_character_set(line) - requested for line in pair.lines]
        if any(
            line == used or len(line & used) > _MAX_SHARED_FRACTION * len(line)
            for line in characters
            for used in used_lines
        ):
            continue
        upper, lower = map(task.restore_script, pair.lines)
        if (verdict := check_normalized(upper, lower, request.tones)).ok:
            selected.append((pair, verdict))
            used_lines += characters
            if len(selected) == request.n:
                break
    return selected


def _assign_scrolls(
    writer: "Writer", task: CompositionTask, couplets: list[tuple[str, str]]
) -> list[str]:
    """Each couplet's best scroll that no better couplet has.

    To save time, the model ranks only a shortlist, and only against the lower line.
    """
    shortlists, topics = [], " ".join(chain(*task.topics))
    for index, lines in enumerate(couplets):
        candidates = list_candidates(
            "，".join(lines), task.request.occasion, task.propriety, topics
        )
        allowed = (item for item in candidates.items() if not task.blocklist.find_spans(item[0]))
        shortlists.append(dict(islice(allowed, _SCROLL_CANDIDATE_COUNT + index)))
    scrolls: list[str] = []
    for ranking in rank_scrolls(writer, [(lower,) for _, lower in couplets], shortlists):
        scrolls.append(min(ranking, key=scrolls.count, default=""))
    return [convert_script(scroll, task.script) for scroll in scrolls]
