"""Text to ids: the one function that training and decoding share."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain

from transcouplet.features.tagging import list_tags, tag_characters
from transcouplet.features.vocabulary import SPECIAL_TOKENS, Ids, Vocabulary
from transcouplet.form.pinyin import get_syllables
from transcouplet.schema import StrictConfig


class IdParams(StrictConfig):
    pos_hmm: bool


def encode_lines(
    lines: Sequence[str], vocabulary: Vocabulary, kinds: Collection[str], pos_hmm: bool
) -> dict[str, Ids]:
    """The lines' character ids end to end, with pinyin and POS read in context if in `kinds`.

    Context leaks later characters, so only a source line may use those two. The network looks
    up the most frequent ones for the target.
    """
    ids = {"characters": vocabulary.get_ids("".join(lines))}
    if "pinyin" in kinds:
        ids["pinyin"] = vocabulary.get_ids(
            (s for line in lines for s in get_syllables(line)), "pinyin"
        )
    if "pos" in kinds:
        ids["pos"] = vocabulary.get_ids(
            (tag for line in lines for tag in tag_characters(line, pos_hmm)), "pos"
        )
    return ids


def build_vocabulary(train: Iterable[str], held_out: Iterable[str]) -> tuple[Vocabulary, list[int]]:
    """Every character and its training count, most frequent first. Held-out ones count 0."""
    from pypinyin.constants import PHRASES_DICT, PINYIN_DICT  # slow to import

    counts = Counter(chain.from_iterable(train))
    characters = sorted(
        counts.keys() | set(chain.from_iterable(held_out)), key=lambda c: (-counts[c], c)
    )
    readings = {reading for entries in PINYIN_DICT.values() for reading in entries.split(",")}
    readings |= {entries[0] for phrase in PHRASES_DICT.values() for entries in phrase}
    empty = [""] * len(SPECIAL_TOKENS)
    vocabulary = Vocabulary(
        tokens=[*SPECIAL_TOKENS, *characters],
        token_syllables=empty + [get_syllables(character)[0] for character in characters],
        token_tags=empty + [tag_characters(character, hmm=False)[0] for character in characters],
        syllables=["", *sorted(readings)],
        tags=["", *list_tags()],
    )
    return vocabulary, [counts[token] for token in vocabulary.tokens]
