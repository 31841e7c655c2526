"""Derive the tone corrections, `assets/tones.json`, from the training split.

An upper line ends oblique and a lower line level, and opposite beats take opposite tones. So the
corpus shows how each character is read, at the end of a line and inside it.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from pypinyin.constants import PHRASES_DICT
from ToJyutping import get_jyutping_list

from stages.paths import CORPUS
from transcouplet.files import write_json
from transcouplet.form.rules import LOWER_ENDING, UPPER_ENDING, get_beat_indices
from transcouplet.form.script import simplify_traditional_only, traditionalize
from transcouplet.form.tones import (
    CORRECTIONS_PATH,
    EITHER,
    LEVEL,
    OBLIQUE,
    SANDHI_CHARACTERS,
    TONE_NAMES,
    get_pinyin_tone,
    get_syllable_tone,
    invert_tone,
    load_rhyme_table,
)
from transcouplet.pairs import Couplet, load_pairs

MIN_CHARACTER_COUNT = 20
MIN_BIGRAM_COUNT = 8
# The fraction of occurrences that decides a tone. Inner beats are noisier than endings.
FINAL_THRESHOLD = 0.95
INNER_THRESHOLD = 0.85
DEFAULT_READING_THRESHOLD = 0.75  # for the pinyin shown where both tones are valid
MIN_PHRASE_FRACTION = 0.1  # of a character's dictionary phrases, for a reading to be common
# Verse reads these in either tone with one meaning, however rarely it uses one of them.
FLEXIBLE_CHARACTERS = "看听望过思醒忘"

ToneCounts = dict[str, Counter[int]]
Corrections = dict[str, dict[str, int]]


@dataclass
class Evidence:
    """How often each character or bigram is used in each tone."""

    final: ToneCounts = field(default_factory=lambda: defaultdict(Counter))
    inner: ToneCounts = field(default_factory=lambda: defaultdict(Counter))
    bigrams: ToneCounts = field(default_factory=lambda: defaultdict(Counter))


@cache
def count_phrase_tones() -> ToneCounts:
    """The tones of each character in pypinyin's phrases, which omit its obsolete readings."""
    counts: ToneCounts = defaultdict(Counter)
    for phrase, syllables in PHRASES_DICT.items():
        for character, readings in zip(phrase, syllables, strict=True):
            if tone := get_syllable_tone(readings[0]):
                counts[character][tone] += 1
    return counts


def is_polyphone(character: str) -> bool:
    return len(count_phrase_tones()[character]) == 2


@cache
def has_entering_tone(character: str) -> bool:
    """Cantonese keeps the final -p, -t or -k of an entering tone."""
    readings = get_jyutping_list(f"{character} {traditionalize(character)}")
    return any(reading and reading[-2] in "ptk" for _, reading in readings)


@cache
def get_reference_tone(character: str) -> int:
    """The tone on which the rhyme table and every current reading agree, or 0."""
    tone = get_pinyin_tone(character)
    return tone if tone == load_rhyme_table().get(character) and not is_polyphone(character) else 0


def collect_evidence(pairs: Iterable[Couplet]) -> Evidence:
    evidence = Evidence()
    for upper, lower in pairs:
        *beats, ending = get_beat_indices(upper)
        for line, tone in ((upper, UPPER_ENDING), (lower, LOWER_ENDING)):
            evidence.final[line[ending]][tone] += 1
            if ending:
                evidence.bigrams[line[ending - 1 : ending + 1]][tone] += 1
        tones = [(get_reference_tone(upper[i]), get_reference_tone(lower[i])) for i in beats]
        if any(upper_tone & lower_tone for upper_tone, lower_tone in tones):
            continue  # its author does not oppose the beats
        for index, (upper_tone, lower_tone) in zip(beats, tones, strict=True):
            for line, opposite_tone in ((upper, lower_tone), (lower, upper_tone)):
                if opposite_tone:
                    evidence.inner[line[index]][invert_tone(opposite_tone)] += 1
    return evidence


def infer_tone(counts: Counter[int], threshold: float, min_count: int = MIN_CHARACTER_COUNT) -> int:
    """The tone of at least `threshold` of the occurrences, else `EITHER`; 0 if they are too few."""
    if counts.total() < min_count:
        return 0
    [(tone, count)] = counts.most_common(1)
    return tone if count >= threshold * counts.total() else EITHER


def correct_classical(character: str, evidence: Evidence) -> dict[str, int]:
    """The tone in each section of the asset where it differs from the base tone."""
    table_tone = load_rhyme_table().get(character)
    base = table_tone or get_pinyin_tone(character)
    if has_entering_tone(character) and table_tone != EITHER:
        # Couplets in modern tones use these as level, so the corpus is no evidence.
        return {"classical_default": OBLIQUE} if not table_tone and base == LEVEL else {}
    if character in FLEXIBLE_CHARACTERS:
        return {}
    final = infer_tone(evidence.final[character], FINAL_THRESHOLD)
    inner = infer_tone(evidence.inner[character], INNER_THRESHOLD)
    corrections = {"classical_final": final} if final in (LEVEL, OBLIQUE) else {}
    # Inside a line, a polyphone keeps its rarer tone too: 中 is level, except in 中举.
    if inner in (LEVEL, OBLIQUE) and inner == get_pinyin_tone(character):
        corrections["classical_inner"] = inner | (base if is_polyphone(character) else 0)
    return {section: tone for section, tone in corrections.items() if tone != base}


def correct_modern(character: str, evidence: Evidence) -> dict[str, int]:
    """As `correct_classical`. A correction only selects among a polyphone's current readings."""
    if not is_polyphone(character):
        return {}
    base = get_pinyin_tone(character)
    if has_entering_tone(character):
        # Couplets in classical tones use these as oblique, so the corpus is no evidence.
        tone = infer_tone(count_phrase_tones()[character], 1 - MIN_PHRASE_FRACTION)
        return {"modern_inner": tone, "modern_final": tone} if tone == EITHER else {}
    majority = infer_tone(evidence.inner[character], DEFAULT_READING_THRESHOLD)
    default = majority if majority in (LEVEL, OBLIQUE) else base
    corrections = {
        "modern_inner": infer_tone(evidence.inner[character], INNER_THRESHOLD),
        "modern_final": infer_tone(evidence.final[character], FINAL_THRESHOLD),
    }
    corrections = {name: tone for name, tone in corrections.items() if tone not in (0, default)}
    return corrections | ({"modern_default": default} if default != base else {})


def select_bigrams(evidence: Evidence) -> dict[str, int]:
    """The final bigrams that decide a polyphone's tone, where nothing else gives that tone."""
    selected = {}
    for bigram, counts in evidence.bigrams.items():
        tone, character = infer_tone(counts, FINAL_THRESHOLD, MIN_BIGRAM_COUNT), bigram[1]
        if tone not in (LEVEL, OBLIQUE) or character in FLEXIBLE_CHARACTERS:
            continue
        if is_polyphone(character) and not has_entering_tone(character):
            other_tones = {infer_tone(evidence.final[character], FINAL_THRESHOLD)}
            if bigram in PHRASES_DICT:
                other_tones.add(get_syllable_tone(PHRASES_DICT[bigram][1][0]))
            if other_tones != {tone}:
                selected[bigram] = tone
    return selected


def derive_corrections(pairs: Iterable[Couplet], characters: Iterable[str]) -> Corrections:
    evidence = collect_evidence(pairs)
    corrections: Corrections = {
        f"{system}_{position}": {}
        for system in ("modern", "classical")
        for position in ("default", "inner", "final")
    }
    for character in characters:
        if character not in SANDHI_CHARACTERS and simplify_traditional_only(character) == character:
            tones = correct_modern(character, evidence) | correct_classical(character, evidence)
            for section, tone in tones.items():
                corrections[section][character] = tone
    return corrections | {"final_bigrams": select_bigrams(evidence)}


def group_by_tone(tones: dict[str, int]) -> dict[str, str]:
    return {
        name: " ".join(sorted(key for key in tones if tones[key] == tone))
        for tone, name in TONE_NAMES.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpus", type=Path, default=CORPUS, help="directory of train.tsv")
    parser.add_argument("--output", type=Path, default=CORRECTIONS_PATH)
    arguments = parser.parse_args()
    if not (path := arguments.corpus / "train.tsv").is_file():
        parser.error(f"{path} does not exist; run the filter stage on the public corpus first")
    unified_ideographs = map(chr, range(0x4E00, 0xA000))
    corrections = derive_corrections(load_pairs(path), unified_ideographs)
    write_json(arguments.output, {name: group_by_tone(t) for name, t in corrections.items()})
    print(", ".join(f"{name}: {len(tones)}" for name, tones in corrections.items()))


if __name__ == "__main__":
    main()
