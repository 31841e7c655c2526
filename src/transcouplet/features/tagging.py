"""Part-of-speech tags and dictionary words, from jieba."""

import warnings
from collections.abc import Iterable
from functools import cache
from typing import Any

import numpy as np

from transcouplet.features.vocabulary import Ids, Mask


@cache
def _load_tagger() -> Any:
    """Built in memory, because jieba's default tagger logs and writes a cache to /tmp."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its import warns of pkg_resources and bad escapes
        import jieba
        import jieba.posseg

    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return jieba.posseg.POSTokenizer(tokenizer)


def tag_characters(line: str, hmm: bool) -> list[str]:
    """Each character takes its word's tag."""
    return [word.flag for word in _load_tagger().cut(line, HMM=hmm) for _ in word.word]


def find_word_starts(lines: Iterable[str]) -> Mask:
    """For the lines end to end, whether a two-character dictionary word starts at each position."""
    words = [word for word, count in _load_tagger().tokenizer.FREQ.items() if count]
    word_codes = _encode_code_points("".join(word for word in words if len(word) == 2))
    codes = _encode_code_points("\n".join([*lines, ""]))
    is_start = np.isin(codes[:-1] << 32 | codes[1:], word_codes[::2] << 32 | word_codes[1::2])
    return is_start[codes[:-1] != ord("\n")]


def _encode_code_points(text: str) -> Ids:
    return np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.int64)


def list_tags() -> list[str]:
    dictionary_tags = set(_load_tagger().word_tag_tab.values())
    from jieba.posseg import start_P

    return sorted(dictionary_tags | {tag for _, tag in start_P} | {"x", "eng"})
