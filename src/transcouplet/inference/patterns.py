"""Patterns of forced characters (嵌字), validated against the source line."""

from transcouplet.errors import InputError
from transcouplet.form import rules
from transcouplet.form.script import fold_script, to_comparison_key
from transcouplet.form.text import WILDCARD
from transcouplet.symbols import PUNCTUATION


def get_first_occurrences(source: str) -> list[int]:
    """`rules.get_repetition_pattern`, in which a hidden character repeats nothing."""
    pattern = rules.get_repetition_pattern(to_comparison_key(source))
    return [i if source[i] == WILDCARD else first for i, first in enumerate(pattern)]


def expand_pattern(pattern: str, source: str) -> str:
    """A normalized pattern at the source's length, with repeats filled in and no punctuation.

    Raises `InputError` if its characters violate a structural rule.
    """
    if len(pattern.rstrip(PUNCTUATION)) != len(source.rstrip(PUNCTUATION)):
        raise InputError("inference.pattern_length", length=len(pattern), expected=len(source))
    first_occurrences, keys = get_first_occurrences(source), fold_script(pattern)  # 風 is 风
    source_characters = rules.get_character_set(source + fold_script(source))
    forced_indices: dict[int, int] = {}  # by the opposite character's first occurrence
    for i, (symbol, first) in enumerate(zip(pattern, first_occurrences, strict=False)):
        faces_punctuation = first == rules.PUNCTUATION_INDEX
        if symbol == WILDCARD or (symbol in PUNCTUATION and faces_punctuation):
            continue
        if symbol in PUNCTUATION or faces_punctuation:
            raise InputError(
                "inference.pattern_punctuation", symbol=symbol, position=i + 1, opposite=source[i]
            )
        if source_characters & {symbol, keys[i]}:
            raise InputError("inference.pattern_reuse", character=symbol, position=i + 1)
        for j in forced_indices.values():
            is_mirrored = (keys[j] == keys[i]) == (first_occurrences[j] == first)
            if not is_mirrored and WILDCARD not in (source[i], source[j]):
                raise InputError(
                    "inference.pattern_repeats",
                    first=pattern[j],
                    second=symbol,
                    first_position=j + 1,
                    second_position=i + 1,
                    first_opposite=source[j],
                    second_opposite=source[i],
                )
        forced_indices.setdefault(first, i)
    return "".join(
        pattern[forced_indices[first]] if first in forced_indices else WILDCARD
        for first in first_occurrences
    )
