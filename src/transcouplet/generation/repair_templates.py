"""Which characters a repair must change. This search asks only the checker, and needs no model.

A position to rewrite holds a placeholder: a rare character with the tone that the position needs.
"""

from collections.abc import Iterator
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from transcouplet.form import rules
from transcouplet.form.checker import Finding, check_normalized
from transcouplet.form.script import convert_script
from transcouplet.form.tones import LEVEL, OBLIQUE, ToneOption, get_character_tone, invert_tone
from transcouplet.generation.placements import LOWER, UPPER
from transcouplet.generation.requests import MAX_LINE_LENGTH

Lines = tuple[str, str]
MAX_LENGTH_DIFFERENCE = 4  # in one clause
MAX_CHANGE_COUNT = 40
_MAX_ALIGNMENTS = 64
_BEAM_CHARACTERS = 200  # the beam size is this over the line's length
_MIN_BEAM_SIZE = 3
_RARE_CHARACTERS = range(0x3400, 0x4DC0)  # CJK extension A
_SIDES = {"upper": [UPPER], "lower": [LOWER], "both": [LOWER, UPPER]}


class Template(NamedTuple):
    change_count: int
    lines: Lines


@cache
def _list_placeholders(tone: int) -> str:
    """One for each position of each line, with `tone` in both systems and both scripts."""
    characters = (
        character
        for character in map(chr, _RARE_CHARACTERS)
        if get_character_tone(character, "modern") == tone
        and get_character_tone(character, "classical") == tone
        and convert_script(character, "simplified") == character
    )
    return "".join(islice(characters, 2 * MAX_LINE_LENGTH))


def get_placeholder_tone(character: str) -> int | None:
    return next((tone for tone in (LEVEL, OBLIQUE) if character in _list_placeholders(tone)), None)


def find_faults(lines: Lines, tones: ToneOption) -> list[Finding]:
    """The errors and warnings."""
    return [item for item in check_normalized(*lines, tones).findings if item.level != "note"]


def search_templates(lines: Lines, tones: ToneOption) -> list[Template]:
    """Beam search for the faultless templates with the fewest changes, fewest first."""
    beam_size = max(_BEAM_CHARACTERS // max(map(len, lines)), _MIN_BEAM_SIZE)
    frontier = list(islice(_align_lines(lines), _MAX_ALIGNMENTS))
    visited = {template.lines for template in frontier}
    finished: list[Template] = []
    limit = MAX_CHANGE_COUNT
    while frontier:
        faults = {template: find_faults(template.lines, tones) for template in frontier}
        finished += [template for template in frontier if not faults[template]]
        limit = min([limit, *(template.change_count for template in finished)])
        unfinished = sorted(
            (template for template in frontier if faults[template]),
            key=lambda t: t.change_count + sum(len(fault.positions) for fault in faults[t]),
        )
        frontier = []
        for template in unfinished[:beam_size]:
            for successor in _expand_template(template, faults[template][0]):
                if successor.change_count <= limit and successor.lines not in visited:
                    visited.add(successor.lines)
                    frontier.append(successor)
    return sorted(finished, key=lambda template: template.change_count)


def get_required_tones(lines: Lines, side: int, tones: ToneOption) -> dict[int, int]:
    """The tone of each placeholder on `side` whose opposite would cause a fault."""
    required = {}
    for index, character in enumerate(lines[side]):
        if tone := get_placeholder_tone(character):
            occurrences = _find_occurrences(lines[side], character)
            if find_faults(_replace_characters(lines, side, occurrences, invert_tone(tone)), tones):
                required[index] = tone
    return required


def hide_shared_characters(lines: Lines, side: int) -> str:
    """The line `side`, with a placeholder for each character that the other line has too."""
    for character in rules.get_character_set(lines[side]) & set(lines[1 - side]):
        tone = LEVEL if get_character_tone(character, "modern") == LEVEL else OBLIQUE
        lines = _replace_characters(lines, side, _find_occurrences(lines[side], character), tone)
    return lines[side]


def _find_occurrences(line: str, character: str) -> tuple[int, ...]:
    return tuple(index for index, other in enumerate(line) if other == character)


def _replace_characters(lines: Lines, side: int, indices: tuple[int, ...], tone: int) -> Lines:
    placeholder = _list_placeholders(tone)[2 * indices[0] + side]
    line = "".join(placeholder if i in indices else c for i, c in enumerate(lines[side]))
    return (line, lines[LOWER]) if side == UPPER else (lines[UPPER], line)


def _expand_template(template: Template, fault: Finding) -> Iterator[Template]:
    """Every single edit that may remove the first occurrence of `fault`."""
    lines, first = template.lines, fault.positions[0]
    [clause] = (clause for clause in rules.split_clauses(lines[UPPER]) if first in clause)
    is_local = fault.rule in ("repeats", "reuse", "beats")
    indices = [first] if is_local else [index for index in fault.positions if index in clause]
    edits = []
    for side, index in product(_SIDES[fault.line], indices):
        occurrences = _find_occurrences(lines[side], lines[side][index])
        edits += [(side, (index,)), (side, occurrences)]
        if fault.rule == "repeats":
            edits.append((side, occurrences[:1]))
    if fault.rule == "reuse" and (reused := _find_occurrences(lines[UPPER], lines[LOWER][first])):
        edits.append((UPPER, reused))
    for (side, positions), tone in product(dict.fromkeys(edits), (LEVEL, OBLIQUE)):
        cost = sum(not get_placeholder_tone(lines[side][index]) for index in positions)
        yield Template(
            template.change_count + cost, _replace_characters(lines, side, positions, tone)
        )


def _align_lines(lines: Lines) -> Iterator[Template]:
    """Ways to give one line the other's clauses, by inserting or deleting adjacent characters."""
    if not rules.find_length_violations(*lines):
        yield Template(0, lines)
        return
    for side in LOWER, UPPER:
        reference = lines[1 - side]
        spans = rules.split_clauses(reference)
        clauses = [lines[side][span.start : span.stop] for span in rules.split_clauses(lines[side])]
        lengths = [len(span) for span in spans]
        if len(clauses) != len(spans) or sum(map(len, clauses)) == sum(lengths):
            clauses, lengths = ["".join(clauses)], [sum(lengths)]
        differences = [abs(len(c) - length) for c, length in zip(clauses, lengths, strict=True)]
        if max(differences) > MAX_LENGTH_DIFFERENCE:
            continue
        variants = product(*map(_resize_clause, clauses, lengths))
        for variant in islice(variants, _MAX_ALIGNMENTS // 2):
            characters = dict(
                zip((i for span in spans for i in span), "".join(variant), strict=True)
            )
            line = "".join(
                _list_placeholders(LEVEL)[2 * index + side]
                if characters.get(index) == " "
                else characters.get(index, punctuation)
                for index, punctuation in enumerate(reference)
            )
            yield Template(
                sum(differences), (reference, line) if side == LOWER else (line, reference)
            )


def _resize_clause(clause: str, length: int) -> list[str]:
    """An inserted character is a space."""
    padding, deleted = " " * (length - len(clause)), max(len(clause) - length, 0)
    starts = range(len(clause) - deleted + 1)
    return list(dict.fromkeys(clause[:i] + padding + clause[i + deleted :] for i in starts))
