"""Repairs for a couplet with errors or warnings, with the fewest characters changed."""

from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from transcouplet.errors import InputError
from transcouplet.form.script import Script, convert_script, fold_script, resolve_script
from transcouplet.form.text import WILDCARD
from transcouplet.form.tones import TONE_SYSTEMS, ToneOption
from transcouplet.generation.blocklists import get_blocklist
from transcouplet.generation.composition_requests import SuggestRequest
from transcouplet.generation.placements import LOWER, UPPER
from transcouplet.generation.propriety import get_answer_rules, infer_occasion
from transcouplet.generation.repair_templates import (
    Lines,
    find_faults,
    get_placeholder_tone,
    get_required_tones,
    hide_shared_characters,
    search_templates,
)
from transcouplet.inference.constraints import build_constraints
from transcouplet.inference.prompt import Prompt

if TYPE_CHECKING:
    from transcouplet.generation.writer import Writer

MAX_SUGGESTIONS = 3
# Divided by the line's length, these give the numbers of templates and of their completions.
_TEMPLATE_CHARACTERS, _COMPLETION_CHARACTERS = 80, 320
_MIN_TEMPLATE_COUNT, _MIN_COMPLETION_COUNT = 2, 6
_MAX_BEAM_SIZE = 8


@dataclass(frozen=True)
class Suggestion:
    """A couplet with no error or warning."""

    upper: str
    lower: str


class _Draft(NamedTuple):
    change_count: int
    lines: Lines
    tones: ToneOption


def suggest_repairs(writer: "Writer", request: SuggestRequest) -> list[Suggestion]:
    """Up to three repairs, best first. None if the couplet needs none, or none is found."""
    lines = request.normalize_lines()
    script = resolve_script(request.script, "".join(lines))
    if request.script != "auto":
        lines = convert_script(lines[UPPER], script), convert_script(lines[LOWER], script)
    if not find_faults(lines, request.tones):
        return []
    drafts = _select_templates(lines, request.tones)
    for side in UPPER, LOWER:
        drafts = _fill_placeholders(writer, drafts, side, lines, script)
    # Context can change a tone (长, 行), so the finished couplets are checked again.
    drafts = [draft for draft in drafts if not find_faults(draft.lines, request.tones)]
    repairs = dict.fromkeys(draft.lines for draft in _rank_drafts(writer, drafts))
    return [Suggestion(*repair) for repair in repairs][:MAX_SUGGESTIONS]


def _select_templates(lines: Lines, tones: ToneOption) -> list[_Draft]:
    systems: tuple[ToneOption, ...] = TONE_SYSTEMS[tones] or ("none",)
    drafts: dict[Lines, _Draft] = {}
    for system in systems:
        for change_count, template in search_templates(lines, system):
            patterns = _mask_placeholders(template[UPPER]), _mask_placeholders(template[LOWER])
            drafts.setdefault(patterns, _Draft(change_count, template, system))
    count = max(_TEMPLATE_CHARACTERS // len(lines[UPPER]), _MIN_TEMPLATE_COUNT)
    return sorted(drafts.values(), key=lambda draft: draft.change_count)[:count]


def _mask_placeholders(line: str) -> str:
    return "".join(WILDCARD if get_placeholder_tone(c) else c for c in line)


def _fill_placeholders(
    writer: "Writer", drafts: list[_Draft], side: int, original: Lines, script: Script
) -> list[_Draft]:
    """Replace each draft that has placeholders on `side` with its best completions."""
    # The template's tones decide the ending, since the source's may be a placeholder.
    enforced_rules = tuple(rule for rule in writer.params.rules if rule != "ending")
    completion_count = max(_COMPLETION_CHARACTERS // len(original[UPPER]), _MIN_COMPLETION_COUNT)
    beam_size = min(max(completion_count // max(len(drafts), 1), 2), _MAX_BEAM_SIZE)
    update = {"beam": beam_size, "rules": enforced_rules, "backward": 0, "margin": None}
    params = writer.params.model_copy(update=update)
    text = "，".join(map(fold_script, original))
    propriety = get_answer_rules(text, infer_occasion(text))
    blocklist = get_blocklist(propriety.excluded_words if propriety else ())
    complete, pending, constraints = [], [], []
    for draft in drafts:
        pattern = _mask_placeholders(draft.lines[side])
        if WILDCARD not in pattern:
            complete.append(draft)
            continue
        # The decoder would reject the function words and swaps that the checker allows.
        source = hide_shared_characters(draft.lines, 1 - side)
        with suppress(InputError):  # folding the script can merge two characters (發, 髮)
            constraints.append(
                build_constraints(
                    Prompt(fold_script(source), upper=side == UPPER, forced=fold_script(pattern)),
                    params,
                    blocklist=blocklist,
                    tones=draft.tones,
                    required_tones=get_required_tones(draft.lines, side, draft.tones),
                )
            )
            pending.append(draft)
    for draft, candidates in zip(pending, writer.decoder.search(constraints), strict=True):
        template = draft.lines[side]
        for candidate in candidates:
            converted = convert_script(candidate.text, script)
            line = "".join(
                converted[template.index(c)] if get_placeholder_tone(c) else c for c in template
            )
            lines = (line, draft.lines[LOWER]) if side == UPPER else (draft.lines[UPPER], line)
            complete.append(draft._replace(lines=lines))
    return complete


def _rank_drafts(writer: "Writer", drafts: list[_Draft]) -> list[_Draft]:
    """By the number of changes, then by the log-probability per character in both directions."""
    if not drafts:
        return []
    uppers, lowers = (
        [fold_script(draft.lines[side]) for draft in drafts] for side in (UPPER, LOWER)
    )
    logprobs = writer.decoder.score([Prompt(upper) for upper in uppers], lowers)
    if writer.metadata.both_directions:
        logprobs += writer.decoder.score([Prompt(lower, upper=True) for lower in lowers], uppers)
    keys = [
        (draft.change_count, -logprob / len(draft.lines[UPPER]))
        for draft, logprob in zip(drafts, logprobs, strict=True)
    ]
    return [drafts[index] for index in sorted(range(len(drafts)), key=keys.__getitem__)]
