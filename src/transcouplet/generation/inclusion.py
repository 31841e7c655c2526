"""The patterns that place a request's `include` words in its answer."""

from collections.abc import Sequence

from transcouplet.errors import InputError
from transcouplet.form import rules
from transcouplet.form.text import WILDCARD
from transcouplet.form.tones import get_character_tone
from transcouplet.generation.requests import MAX_PLACEMENTS
from transcouplet.inference.constraints import Constraints
from transcouplet.inference.patterns import expand_pattern
from transcouplet.inference.tone_constraints import ToneConstraints

_MAX_PARTIAL_PLACEMENTS = 32
_MISALIGNED_COST, _INVALID_ENDING_COST = 100, 1000  # against 1 for an unopposed beat


def list_placements(constraints: Constraints, words: Sequence[str]) -> list[str]:
    """Valid patterns that hold every word and keep the forced characters, most suitable first.

    A placement that splits a beat or violates the ending rule is returned only as a last resort.
    """
    source = constraints.original_source
    forced = "".join(constraints.original_forced.get(i, WILDCARD) for i in range(len(source)))
    placements = {forced: 0.0}  # each with its cost
    for word in sorted(words, key=len, reverse=True):
        starts = _list_starts(constraints.tones, word)
        options = [
            (cost + start_cost, pattern, start)
            for pattern, cost in placements.items()
            for start, start_cost in starts
        ]
        placements = {}
        for cost, pattern, start in sorted(options, key=lambda option: option[0]):
            if merged := _insert_word(pattern, word, start, source):
                placements.setdefault(merged, cost)
            if len(placements) == _MAX_PARTIAL_PLACEMENTS:
                break
        if not placements:
            raise InputError("inference.include_no_position", word=word)
    max_cost = min(placements.values()) + _MISALIGNED_COST / 2
    return [pattern for pattern, cost in placements.items() if cost < max_cost][:MAX_PLACEMENTS]


def _insert_word(pattern: str, word: str, start: int, source: str) -> str | None:
    """None if `word` violates a rule at `start`, or it or a forced character would be respelled."""
    try:
        merged = expand_pattern(pattern[:start] + word + pattern[start + len(word) :], source)
    except InputError:
        return None
    keeps_pattern = all(old in (WILDCARD, new) for old, new in zip(pattern, merged, strict=True))
    return merged if keeps_pattern and merged.startswith(word, start) else None


def _list_starts(tones: ToneConstraints, word: str) -> list[tuple[int, float]]:
    """Each index at which `word` fits in a clause, with a cost for its tones and rhythm."""
    starts = []
    for clause in rules.split_clauses(tones.source):
        for start in range(clause.start, clause.stop - len(word) + 1):
            # A word usually starts at an even offset, or else ends its clause.
            is_aligned = (start - clause.start) % 2 == 0 or start + len(word) == clause.stop
            cost = sum(_compute_tone_cost(tones, start + i, c) for i, c in enumerate(word))
            starts.append((start, cost + _MISALIGNED_COST * (len(word) > 1 and not is_aligned)))
    return starts


def _compute_tone_cost(tones: ToneConstraints, index: int, character: str) -> float:
    # A repeated character's constraint is stored at its first occurrence.
    constraint = tones.by_index.get(tones.source.index(tones.source[index]))
    if constraint is None:
        return 0
    actual = [get_character_tone(character, s, constraint.is_final) for s in constraint.systems]
    if not any(tone & constraint.required for tone in actual):
        return _INVALID_ENDING_COST
    pairs = zip(actual, constraint.preferred, strict=False)
    return sum(not tone & preferred for tone, preferred in pairs) / len(actual)
