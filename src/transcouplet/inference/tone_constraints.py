"""The tones that a target line must have, and those that it should have."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from transcouplet.form import rules
from transcouplet.form.checker import count_tone_warnings
from transcouplet.form.tones import (
    EITHER,
    TONE_SYSTEMS,
    ToneOption,
    ToneSystem,
    get_ending_tone,
    get_line_tones,
    invert_tone,
)


class ToneConstraint(NamedTuple):
    """One position's tones. Hashable, since few distinct values occur."""

    systems: tuple[ToneSystem, ...] = ()
    preferred: tuple[int, ...] = ()  # under each system
    required: int = EITHER  # under at least one system
    is_final: bool = False


@dataclass(frozen=True)
class ToneConstraints:
    source: str
    upper: bool
    systems: tuple[ToneSystem, ...]  # those under which the source ends validly, or else all
    has_valid_source: bool
    ending_index: int
    ending_tone: int
    by_index: Mapping[int, ToneConstraint]

    def has_valid_ending(self, target: str) -> bool:
        tones = (get_ending_tone(target, system) for system in self.systems)
        return not self.systems or any(tone & self.ending_tone for tone in tones)

    def count_warnings(self, target: str) -> int:
        if self.upper:
            return count_tone_warnings(target, self.source, self.systems, "upper")
        return count_tone_warnings(self.source, target, self.systems, "lower")


def build_tone_constraints(
    source: str,
    upper: bool,
    option: ToneOption,
    copies: Mapping[int, int],
    required_tones: Mapping[int, int],
    enforce_ending: bool,
) -> ToneConstraints:
    """A source with the other line's ending is answered as if the lines were swapped."""
    source_ending = rules.LOWER_ENDING if upper else rules.UPPER_ENDING
    allowed = TONE_SYSTEMS[option]
    valid = tuple(system for system in allowed if get_ending_tone(source, system) & source_ending)
    systems = valid or allowed
    ending_index = rules.get_ending_index(source)
    ending_tone = invert_tone(source_ending) if valid else source_ending

    # A repeated character is chosen at its first occurrence, so its constraints apply there.
    source_tones = [get_line_tones(source, system) for system in systems]
    preferred = {
        copies.get(i, i): tuple(invert_tone(tones[i]) for tones in source_tones)
        for i in rules.get_beat_indices(source)
    }
    required = {copies.get(i, i): tone for i, tone in required_tones.items()}
    final_index = copies.get(ending_index, ending_index)
    if enforce_ending:
        required[final_index] = required.get(final_index, EITHER) & ending_tone
    by_index = {
        i: ToneConstraint(systems, preferred.get(i, ()), required.get(i, EITHER), i == final_index)
        for i in (preferred | required if systems else ())
    }
    has_valid_source = bool(valid or not allowed)
    return ToneConstraints(
        source, upper, systems, has_valid_source, ending_index, ending_tone, by_index
    )
