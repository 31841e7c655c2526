"""Checking a couplet against every rule."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Literal, NamedTuple

from transcouplet.errors import InputError
from transcouplet.form import rules
from transcouplet.form.script import to_comparison_key, to_comparison_keys
from transcouplet.form.text import LineSide, describe_line, normalize_pair
from transcouplet.form.tones import (
    EITHER,
    TONE_NAMES,
    TONE_SYSTEMS,
    ToneOption,
    ToneSystem,
    get_line_syllables,
    get_line_tones,
    is_tone_unknown,
)
from transcouplet.messages import Message
from transcouplet.symbols import PUNCTUATION

MAX_CHECK_LENGTH = 2000
# In longer lines these rules are warnings: the best-known long couplets violate them.
MAX_STRICT_LENGTH = 32
_RELAXED_RULES = ("repeats", "reuse")
Level = Literal["error", "warning", "note"]
Side = Literal["upper", "lower", "both"]

# Each rule's Chinese name, level and message code.
_RULES: dict[str, tuple[str, Level, str]] = {
    "length": ("字句对等", "error", "form.length"),
    "repeats": ("规则重字", "error", "form.repeats"),
    "reuse": ("不规则重字", "error", "form.reuse"),
    "ending": ("仄起平收", "error", "form.ending"),
    "three_level": ("三平尾", "warning", "form.three_level"),
    "beats": ("平仄对立", "warning", "form.beats"),
    "alternation": ("失替", "warning", "form.alternation"),
    "isolated_level": ("孤平", "warning", "form.isolated_level"),
    "three_oblique": ("三仄尾", "note", "form.three_oblique"),
    "clause_endings": ("马蹄韵", "note", "form.clause_endings"),
    "unknown_tone": ("声调未知", "note", "form.unknown_tone"),
}
_get_message = cache(Message)


@dataclass(frozen=True)
class Finding:
    """A violated rule, with its Chinese name and its positions in `line`, counted from 0."""

    rule: str
    name: str
    level: Level
    message: str
    line: Side
    positions: list[int]
    characters: str


@dataclass(frozen=True)
class AnnotatedLine:
    """A line with its pinyin and tones: 平, 仄, 中 for either, and empty for punctuation."""

    text: str
    pinyin: list[str]
    tones: list[str]


@dataclass(frozen=True)
class Verdict:
    """`ok` means no error. `system` is the tone system with the fewest violations."""

    ok: bool
    system: ToneSystem | None
    upper: AnnotatedLine
    lower: AnnotatedLine
    findings: list[Finding]
    scope: str = field(default_factory=lambda: _get_message("form.scope"))


class _Violation(NamedTuple):
    rule: str
    side: Side
    indices: list[int]


def check(upper: str, lower: str, tones: ToneOption = "either") -> Verdict:
    """Normalize a couplet and check it against the rules of the form.

    `tones` is "modern", "classical", "either", or "none" for no tone rules.
    Raises `InputError` if a line is empty, too long or not Chinese.
    """
    if not isinstance(tones, str) or tones not in TONE_SYSTEMS:
        raise InputError("form.invalid_tones", value=repr(tones), choices=", ".join(TONE_SYSTEMS))
    upper, lower = normalize_pair(upper, lower)
    if (length := max(len(upper), len(lower))) > MAX_CHECK_LENGTH:
        side: LineSide = "upper" if len(upper) > MAX_CHECK_LENGTH else "lower"
        raise InputError(
            "form.line_too_long", length=length, limit=MAX_CHECK_LENGTH, **describe_line(side)
        )
    return check_normalized(upper, lower, tones)


def check_normalized(upper: str, lower: str, tones: ToneOption) -> Verdict:
    """`check`, for lines that are already normalized."""
    structural_findings = _create_findings(upper, lower, _find_structural_violations(upper, lower))
    tone_findings: dict[ToneSystem, list[Finding]] = {}
    for candidate in TONE_SYSTEMS[tones]:
        violations = _find_tone_violations(upper, lower, candidate)
        violations += _find_unknown_tones(upper, lower, candidate)
        tone_findings[candidate] = _create_findings(upper, lower, violations)
        if not tone_findings[candidate]:
            break  # no later system can rank higher
    system = min(tone_findings, key=lambda name: _rank_findings(tone_findings[name]), default=None)
    findings = structural_findings + (tone_findings[system] if system else [])
    return Verdict(
        ok=all(finding.level != "error" for finding in findings),
        system=system,
        upper=_annotate_line(upper, system or "modern", rules.UPPER_ENDING),
        lower=_annotate_line(lower, system or "modern", rules.LOWER_ENDING),
        findings=findings,
    )


def count_tone_warnings(
    upper: str, lower: str, systems: Sequence[ToneSystem], side: LineSide
) -> int:
    """The writer's penalty: each unopposed beat, and each other warning about the line `side`.

    Returns the minimum over `systems`.
    """
    counts = (
        sum(
            len(indices) if rule == "beats" else violation_side == side
            for rule, violation_side, indices in _find_tone_violations(upper, lower, system)
            if _RULES[rule][1] == "warning"
        )
        for system in systems
    )
    return min(counts, default=0)


def _select_violations(*results: tuple[str, Side, list[int]]) -> list[_Violation]:
    return [_Violation(*result) for result in results if result[2]]


def _find_structural_violations(upper: str, lower: str) -> list[_Violation]:
    # Repeats are compared within a line, so the other line's script must not merge 發 and 髮.
    repeats = rules.find_repeat_violations(to_comparison_key(upper), to_comparison_key(lower))
    reuse = rules.find_reuse_violations(*to_comparison_keys(upper, lower), lenient=True)
    return _select_violations(
        ("length", "both", rules.find_length_violations(upper, lower)),
        ("repeats", "both", repeats),
        ("reuse", "lower", reuse),
    )


def _find_tone_violations(upper: str, lower: str, system: ToneSystem) -> list[_Violation]:
    upper_tones, lower_tones = (list(get_line_tones(line, system)) for line in (upper, lower))
    for index in rules.find_function_word_indices(*to_comparison_keys(upper, lower)):
        upper_tones[index] = lower_tones[index] = EITHER
    is_aligned = rules.split_clauses(upper) == rules.split_clauses(lower)
    beats = rules.find_beat_violations(upper, upper_tones, lower_tones) if is_aligned else []
    return _select_violations(
        ("ending", "upper", rules.find_ending_violations(upper, upper_tones, rules.UPPER_ENDING)),
        ("ending", "lower", rules.find_ending_violations(lower, lower_tones, rules.LOWER_ENDING)),
        ("three_level", "lower", rules.find_three_level_violations(lower, lower_tones)),
        ("beats", "both", beats),
        ("alternation", "upper", rules.find_alternation_violations(upper, upper_tones)),
        ("alternation", "lower", rules.find_alternation_violations(lower, lower_tones)),
        ("isolated_level", "upper", rules.find_isolated_level_violations(upper, upper_tones)),
        ("isolated_level", "lower", rules.find_isolated_level_violations(lower, lower_tones)),
        ("three_oblique", "upper", rules.find_three_oblique_violations(upper, upper_tones)),
        ("clause_endings", "upper", rules.find_clause_ending_violations(upper, upper_tones)),
    )


def _find_unknown_tones(upper: str, lower: str, system: ToneSystem) -> list[_Violation]:
    return _select_violations(
        ("unknown_tone", "upper", [i for i, c in enumerate(upper) if is_tone_unknown(c, system)]),
        ("unknown_tone", "lower", [i for i, c in enumerate(lower) if is_tone_unknown(c, system)]),
    )


def _create_findings(upper: str, lower: str, violations: list[_Violation]) -> list[Finding]:
    texts = {"upper": [upper], "lower": [lower], "both": [upper, lower]}
    findings = []
    for rule, side, indices in violations:
        name, level, code = _RULES[rule]
        if rule in _RELAXED_RULES and min(len(upper), len(lower)) > MAX_STRICT_LENGTH:
            level = "warning"
        characters = "".join(text[i : i + 1] for i in indices for text in texts[side])
        findings.append(Finding(rule, name, level, _get_message(code), side, indices, characters))
    return findings


def _rank_findings(findings: list[Finding]) -> list[int]:
    """A sort key: fewer errors first, then fewer warnings, notes and positions."""
    levels = [finding.level for finding in findings]
    position_count = sum(len(finding.positions) for finding in findings)
    return [levels.count("error"), levels.count("warning"), levels.count("note"), position_count]


def _annotate_line(line: str, system: ToneSystem, expected_ending: int) -> AnnotatedLine:
    tone_names = [
        "" if symbol in PUNCTUATION else TONE_NAMES[tone]
        for symbol, tone in zip(line, get_line_tones(line, system), strict=True)
    ]
    return AnnotatedLine(line, get_line_syllables(line, expected_ending), tone_names)
