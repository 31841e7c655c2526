"""What the rules of the form require of one target line, position by position."""

import secrets
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from transcouplet.form import rules
from transcouplet.form.script import (
    Script,
    convert_script,
    fold_script,
    to_comparison_key,
    to_comparison_keys,
)
from transcouplet.form.text import WILDCARD
from transcouplet.form.tones import ToneOption
from transcouplet.inference.blocklist import Blocklist
from transcouplet.inference.params import DecodeParams
from transcouplet.inference.patterns import expand_pattern, get_first_occurrences
from transcouplet.inference.prompt import Prompt
from transcouplet.inference.tone_constraints import ToneConstraints, build_tone_constraints

Validator = Callable[[str], list[int]]  # a finished, simplified target's violating indices
_MIN_DISTANCE = 2  # between two answers, in free positions
_EMPTY_BLOCKLIST = Blocklist()


@dataclass(frozen=True, eq=False)
class Constraints:
    """The search works in simplified characters. `restore_script` gives the user's spelling."""

    prompt: Prompt
    params: DecodeParams
    n: int
    temperature: float
    seed: int
    script: Script
    original_source: str  # in the user's spelling
    original_forced: Mapping[int, str]  # the same
    fixed: Mapping[int, str]  # forced characters and punctuation, by index
    copies: Mapping[int, int]  # for each repeat, the index of its first occurrence
    free_indices: tuple[int, ...]
    banned: frozenset[str]  # at the free indices
    blocklist: Blocklist
    tones: ToneConstraints
    validator: Validator | None
    previous_answers: tuple[str, ...] = ()

    def is_valid_prefix(self, text: str) -> bool:
        """Whether the last character completes no blocked word, and a new answer is possible."""
        if text.endswith(self.blocklist.by_last_character.get(text[-1], ())):
            start = len(text) - max(map(len, self.blocklist.find_suffixes(text)))
            if not all(i in self.original_forced for i in range(start, len(text))):
                return False
        return not self.previous_answers or self.can_differ(text, self.previous_answers)

    def can_differ(self, text: str, answers: Iterable[str]) -> bool:
        """Whether a target that starts with `text` can be distinct from each of `answers`."""
        free, length = self.free_indices, len(text)
        min_distance = max(min(len(free), _MIN_DISTANCE), 1)
        return all(
            sum(i >= length or text[i] != answer[i] for i in free) >= min_distance
            for answer in answers
        )

    def restore_script(self, text: str) -> str:
        """`text` in `script`, with forced characters as typed and repeats still equal."""
        is_simplified = self.script == "simplified"
        characters = list(text if is_simplified else convert_script(text, self.script))
        for i, first in self.copies.items():
            characters[i] = characters[first]
        for i, character in self.original_forced.items():
            characters[i] = character
        return "".join(characters)

    def find_violating_characters(self, text: str) -> set[str]:
        """The free characters of a finished target that its spelling or context invalidates."""
        source, target, enforced = (
            self.original_source,
            self.restore_script(text),
            self.params.rules,
        )
        indices = self.validator(text) if self.validator else []
        if "reuse" in enforced:
            indices = indices + rules.find_reuse_violations(*to_comparison_keys(source, target))
        if "repeats" in enforced and WILDCARD not in source:
            keys = to_comparison_key(source), to_comparison_key(target)
            indices = indices + rules.find_repeat_violations(*keys)
        if "ending" in enforced and not self.tones.has_valid_ending(target):
            indices = [*indices, self.tones.ending_index]
        if target != text:
            indices = indices + [i for span in self.blocklist.find_spans(target) for i in span]
        return {text[i] for i in indices if i not in self.original_forced}


def build_constraints(
    prompt: Prompt,
    params: DecodeParams,
    *,
    blocklist: Blocklist = _EMPTY_BLOCKLIST,
    tones: ToneOption = "either",
    required_tones: Mapping[int, int] | None = None,
    n: int = 1,
    temperature: float = 0,
    seed: int | None = None,
    script: Script = "simplified",
    validator: Validator | None = None,
) -> Constraints:
    """`prompt.source` and `prompt.forced` are normalized, in either script.

    Raises `InputError` if the forced characters violate a structural rule.
    """
    original_source, enforced = prompt.source, params.rules
    source = fold_script(original_source)
    pattern = expand_pattern(prompt.forced, original_source) if prompt.forced else ""
    folded_pattern = fold_script(pattern)
    original_forced = {i: symbol for i, symbol in enumerate(pattern) if symbol != WILDCARD}
    fixed = {i: folded_pattern[i] for i in original_forced}
    banned = set(fixed.values()) if "repeats" in enforced else set()
    if "reuse" in enforced:
        banned |= rules.get_character_set(source + original_source)
    copies = {}
    for i, first in enumerate(get_first_occurrences(original_source)):
        if first == rules.PUNCTUATION_INDEX:
            fixed |= {i: source[i]} if "length" in enforced else {}
        elif first != i and "repeats" in enforced:
            copies[i] = first
    return Constraints(
        prompt=prompt._replace(source=source, forced=folded_pattern),
        params=params,
        n=n,
        temperature=temperature,
        seed=secrets.randbits(64) if seed is None and temperature else seed or 0,
        script=script,
        original_source=original_source,
        original_forced=original_forced,
        fixed=fixed,
        copies=copies,
        free_indices=tuple(i for i in range(len(source)) if i not in fixed and i not in copies),
        banned=frozenset(banned),
        blocklist=blocklist,
        tones=build_tone_constraints(
            original_source, prompt.upper, tones, copies, required_tones or {}, "ending" in enforced
        ),
        validator=validator,
    )
