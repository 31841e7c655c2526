"""Selecting horizontal scrolls (横批) from `assets/scrolls.toml` for a couplet."""

from collections.abc import Sequence
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

from transcouplet.form.script import convert_script, fold_script, resolve_script
from transcouplet.form.text import WILDCARD
from transcouplet.form.tones import OBLIQUE, get_ending_tone
from transcouplet.generation import ages, years
from transcouplet.generation.composition_requests import ScrollRequest
from transcouplet.generation.lexicon import Words, contains_any, read_asset
from transcouplet.generation.propriety import (
    SPRING_FESTIVAL,
    ProprietyRules,
    get_couplet_rules,
    infer_occasion,
)
from transcouplet.inference.prompt import Prompt
from transcouplet.schema import StrictConfig
from transcouplet.symbols import PUNCTUATION

if TYPE_CHECKING:
    from transcouplet.generation.writer import Writer

_GENERAL = "general"
_CUE_BONUS = 3.0  # for each of a theme's cues in the couplet
_TOPIC_BONUS = 3.0  # if one of them is in a requested topic
_REPEAT_PENALTY = 1.5  # for each character that the couplet already has
_RANK_PENALTY = 0.03  # each list starts with its most common scrolls
_CONTEXT_LENGTH = 11


class ScrollLists(StrictConfig):
    occasions: dict[str, Words]
    themes: dict[str, dict[Words, Words]]


@cache
def load_scrolls() -> ScrollLists:
    return ScrollLists.model_validate(read_asset("scrolls.toml"))


def select_scrolls(writer: "Writer", request: ScrollRequest) -> list[str]:
    """Up to `request.n` scrolls that suit the couplet, best first."""
    upper, lower = request.normalize_lines()
    lines = fold_script(upper), fold_script(lower)
    text = "，".join(lines)
    occasion = request.occasion or infer_occasion(text)
    year = years.infer_year(text, occasion == SPRING_FESTIVAL)
    propriety = get_couplet_rules(occasion, year=year, age=ages.infer_age(text), context=text)
    [ranking] = rank_scrolls(writer, [lines], [list_candidates(text, occasion, propriety)])
    script = resolve_script(request.script, upper + lower)
    return [convert_script(scroll, script) for scroll in ranking[: request.n]]


def list_candidates(
    text: str, occasion: str | None, propriety: ProprietyRules, topics: str = ""
) -> dict[str, float]:
    """The scrolls that `text` may take, with their scores before the model's, best first."""
    scrolls = load_scrolls()
    groups = [(scrolls.occasions[occasion or _GENERAL], 0.0)]
    for key, themes in scrolls.themes.items():
        for cues, theme_scrolls in themes.items():
            if occasion in (None, key) and contains_any(text, cues):
                bonus = _CUE_BONUS * sum(cue in text for cue in cues)
                groups.append((theme_scrolls, bonus + _TOPIC_BONUS * contains_any(topics, cues)))
    scores: dict[str, float] = {}
    for group, bonus in groups:
        for rank, scroll in enumerate(group):
            if scroll not in text and not propriety.find_violations(scroll):
                repeat_count = len(set(scroll) & set(text))
                scores[scroll] = bonus - _RANK_PENALTY * rank - _REPEAT_PENALTY * repeat_count
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


def rank_scrolls(
    writer: "Writer", couplets: Sequence[tuple[str, ...]], candidates: list[dict[str, float]]
) -> list[list[str]]:
    """Each couplet's candidates, best first.

    The model's score is how much more probable a scroll becomes as a clause after a line.
    """
    pairs = [
        (line[-_CONTEXT_LENGTH:].strip(PUNCTUATION) + "，", scroll)
        for lines, scrolls in zip(couplets, candidates, strict=True)
        for scroll in scrolls
        for line in lines
    ]
    unique_scrolls = list(dict.fromkeys(scroll for _, scroll in pairs))
    logprobs = iter(_score_continuations(writer, [("", s) for s in unique_scrolls] + pairs))
    baselines = dict(zip(unique_scrolls, logprobs, strict=False))
    rankings = []
    for lines, scrolls in zip(couplets, candidates, strict=True):
        scores = {
            s: prior + sum(islice(logprobs, len(lines))) / len(lines) - baselines[s]
            for s, prior in scrolls.items()
        }
        rankings.append(sorted(scores, key=lambda scroll: -scores[scroll]))
    return rankings


def _score_continuations(writer: "Writer", pairs: list[tuple[str, str]]) -> list[float]:
    """log p(scroll | context) for each pair; zeros if the model cannot score a line on its own."""
    if not pairs or "hidden_source" not in writer.metadata.network.conditions:
        return [0.0] * len(pairs)
    lines = [context + scroll for context, scroll in pairs]
    prompts = [
        Prompt(hide_line(line), upper=get_ending_tone(line, "modern") == OBLIQUE) for line in lines
    ]
    logprobs = writer.decoder.score_characters(prompts, lines)
    return [
        float(row[len(context) :].sum()) for row, (context, _) in zip(logprobs, pairs, strict=True)
    ]


def hide_line(line: str) -> str:
    """The hidden source that has the shape of `line`."""
    return "".join(symbol if symbol in PUNCTUATION else WILDCARD for symbol in line)
