"""The rules of the form, stated once for the decoder, the checker and the metrics.

Each `find_*_violations` function returns the indices that violate its rule.
"""

from collections.abc import Sequence
from functools import cache, lru_cache

from transcouplet.form.tones import LEVEL, OBLIQUE, ToneSystem, get_line_tones, invert_tone
from transcouplet.form.tones import get_ending_index as get_ending_index
from transcouplet.symbols import PUNCTUATION

PUNCTUATION_INDEX = -1
UPPER_ENDING = OBLIQUE
LOWER_ENDING = invert_tone(UPPER_ENDING)
_PUNCTUATION_SET = frozenset(PUNCTUATION)
_FUNCTION_WORDS = "之乎者也而于於以与與其矣焉哉兮的"
CLAUSE_ENDINGS = (OBLIQUE, LEVEL, LEVEL, OBLIQUE)  # of the upper line, read backwards
VERSE_LENGTHS = (5, 7)
_ISOLATED_LEVEL_ENDING = (OBLIQUE, LEVEL, OBLIQUE, OBLIQUE, LEVEL)
# The tones that a clause of each length may have, by offset. The third pattern is 锦鲤翻波.
_ALTERNATION_PATTERNS = {
    5: (
        {1: LEVEL, 3: OBLIQUE},
        {1: OBLIQUE, 3: LEVEL},
        {1: LEVEL, 2: OBLIQUE, 3: LEVEL, 4: OBLIQUE},
    ),
    7: (
        {1: OBLIQUE, 3: LEVEL, 5: OBLIQUE},
        {1: LEVEL, 3: OBLIQUE, 5: LEVEL},
        {1: OBLIQUE, 3: LEVEL, 4: OBLIQUE, 5: LEVEL, 6: OBLIQUE},
    ),
}


def get_repetition_pattern(line: str) -> list[int]:
    """The index of each character's first occurrence, or `PUNCTUATION_INDEX`."""
    return [
        PUNCTUATION_INDEX if symbol in _PUNCTUATION_SET else line.index(symbol) for symbol in line
    ]


def get_character_set(line: str) -> set[str]:
    """The characters that the other line may not use."""
    return set(line) - _PUNCTUATION_SET


@lru_cache(maxsize=4096)  # called once per candidate answer
def split_clauses(line: str) -> tuple[range, ...]:
    boundaries = [i for i, symbol in enumerate(line) if symbol in _PUNCTUATION_SET]
    spans = zip([-1, *boundaries], [*boundaries, len(line)], strict=True)
    return tuple(range(before + 1, after) for before, after in spans if after > before + 1)


@lru_cache(maxsize=4096)
def get_beat_indices(line: str) -> tuple[int, ...]:
    """Each clause's second, fourth... characters, and its last."""
    return tuple(i for clause in split_clauses(line) for i in sorted({*clause[1::2], clause[-1]}))


def find_length_violations(upper: str, lower: str) -> list[int]:
    pairs = enumerate(zip(upper, lower, strict=False))
    mismatches = [i for i, (u, v) in pairs if (u in _PUNCTUATION_SET) != (v in _PUNCTUATION_SET)]
    return mismatches + list(range(*sorted((len(upper), len(lower)))))


def find_repeat_violations(upper: str, lower: str) -> list[int]:
    pairs = enumerate(
        zip(get_repetition_pattern(upper), get_repetition_pattern(lower), strict=False)
    )
    return [i for i, (u, v) in pairs if u != v and PUNCTUATION_INDEX not in (u, v)]


def find_function_word_indices(upper: str, lower: str) -> list[int]:
    """Where both lines have the same function word, which the checker exempts from its rules."""
    pairs = enumerate(zip(upper, lower, strict=False))
    return [i for i, (u, v) in pairs if u == v and u in _FUNCTION_WORDS]


def find_reuse_violations(upper: str, lower: str, *, lenient: bool = False) -> list[int]:
    """Indices in `lower`. `lenient` allows function words at the same index, and swaps."""
    upper_characters = get_character_set(upper)
    violations = [i for i, symbol in enumerate(lower) if symbol in upper_characters]
    if not (lenient and violations):
        return violations
    pairs = list(zip(upper, lower, strict=False))
    swapped_pairs = {(v, u) for u, v in pairs if u != v}
    allowed = {i for i, pair in enumerate(pairs) if pair in swapped_pairs}
    allowed.update(find_function_word_indices(upper, lower))
    return [i for i in violations if i not in allowed]


def obeys_structure(upper: str, lower: str) -> bool:
    return get_repetition_pattern(upper) == get_repetition_pattern(
        lower
    ) and not find_reuse_violations(upper, lower)


def find_ending_violations(line: str, tones: Sequence[int], expected_tone: int) -> list[int]:
    return [
        clause[-1] for clause in split_clauses(line)[-1:] if not tones[clause[-1]] & expected_tone
    ]


def _find_uniform_ending(line: str, tones: Sequence[int], tone: int) -> list[int]:
    tail = [i for clause in split_clauses(line)[-1:] for i in clause[-3:]]
    return tail if [tones[i] for i in tail] == [tone] * 3 else []


def find_three_level_violations(lower: str, tones: Sequence[int]) -> list[int]:
    return _find_uniform_ending(lower, tones, LEVEL)


def find_three_oblique_violations(upper: str, tones: Sequence[int]) -> list[int]:
    return _find_uniform_ending(upper, tones, OBLIQUE)


@cache
def _has_alternating_beats(tones: tuple[int, ...]) -> bool:
    patterns = _ALTERNATION_PATTERNS[len(tones)]
    return any(all(tones[i] & tone for i, tone in pattern.items()) for pattern in patterns)


def find_alternation_violations(line: str, tones: Sequence[int]) -> list[int]:
    """The even positions of each clause of five or seven characters where they do not alternate."""
    return [
        i
        for clause in split_clauses(line)
        if len(clause) in VERSE_LENGTHS
        and not _has_alternating_beats(tuple(tones[clause.start : clause.stop]))
        for i in clause[1::2]
    ]


def find_isolated_level_violations(line: str, tones: Sequence[int]) -> list[int]:
    """The isolated level tone of each clause of five or seven characters that ends 仄平仄仄平."""
    return [
        clause[-4]
        for clause in split_clauses(line)
        if len(clause) in VERSE_LENGTHS
        and tuple(tones[clause.stop - 5 : clause.stop]) == _ISOLATED_LEVEL_ENDING
    ]


def find_beat_violations(
    upper: str, upper_tones: Sequence[int], lower_tones: Sequence[int]
) -> list[int]:
    indices = (i for i in get_beat_indices(upper) if i < len(lower_tones))
    return [i for i in indices if not invert_tone(upper_tones[i]) & lower_tones[i]]


def find_clause_ending_violations(upper: str, tones: Sequence[int]) -> list[int]:
    endings = [clause[-1] for clause in reversed(split_clauses(upper))]
    if len(endings) < 3:
        return []
    return sorted(i for n, i in enumerate(endings) if not tones[i] & CLAUSE_ENDINGS[n % 4])


def obeys_ending(upper: str, lower: str, system: ToneSystem) -> bool:
    lines = ((upper, UPPER_ENDING), (lower, LOWER_ENDING))
    return all(
        split_clauses(line)
        and not find_ending_violations(line, get_line_tones(line, system), expected_tone)
        for line, expected_tone in lines
    )


def obeys_beats(upper: str, lower: str, system: ToneSystem) -> bool:
    return len(upper) == len(lower) and not find_beat_violations(
        upper, get_line_tones(upper, system), get_line_tones(lower, system)
    )
