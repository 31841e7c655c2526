from collections import Counter
from itertools import pairwise

import pytest

from tests.tiny import SAMPLE
from transcouplet.corpus.filtering import WordFinder, filter_and_split
from transcouplet.corpus.public import read_public_split
from transcouplet.corpus.words import BUNDLED_WORDS, read_words
from transcouplet.errors import InputError


def collect_lines(pairs):
    return {line for pair in pairs for line in pair}


def test_filter_records_reason_for_each_invalid_pair():
    test = [("赌博", "山□")]
    invalid_pairs = {
        ("远离赌博", "亲近诗书"): "sensitive word",
        ("春风", "秋月夜"): "unequal length",
        ("春风，吹", "秋，月照"): "misplaced punctuation",
        ("春□", "秋月"): "missing or foreign character",
        ("山" * 33, "水" * 33): "longer than 32",
        SAMPLE[0]: "duplicate",
    }
    result = filter_and_split([*SAMPLE[:50], *invalid_pairs], test, ["赌博", "博亲"], 0.2)
    assert result.dropped == list(enumerate(invalid_pairs.values(), 50))
    assert result.word_hits == {"赌博": 1}  # no word is found across the line boundary
    assert result.splits["test"] == test


def test_splits_share_no_line_when_pairs_overlap():
    test = SAMPLE[:20]
    crossed = [(a[1], b[0]) for a, b in pairwise(SAMPLE[:200])]
    result = filter_and_split(SAMPLE + crossed, test, [], 0.1)
    train, valid = collect_lines(result.splits["train"]), collect_lines(result.splits["valid"])
    assert not (train & collect_lines(test) or train & valid or valid & collect_lines(test))
    assert Counter(reason for _, reason in result.dropped)["shares a line with the valid set"] > 0


def test_filter_drops_test_line_with_different_punctuation():
    test, repunctuated = [("云开岭秀", "雨过江清")], ("云开，岭秀", "日落，风轻")
    assert filter_and_split([repunctuated, *SAMPLE], test, [], 0.1).dropped == [
        (0, "shares a line with the test set")
    ]


def test_pair_keeps_its_split_when_corpus_grows():
    small, large = (filter_and_split(p, None, [], 0.1).splits for p in (SAMPLE[:400], SAMPLE[::-1]))
    for split, pairs in small.items():
        assert set(pairs) == set(large[split]) & set(SAMPLE[:400])


def test_filter_raises_when_a_split_is_empty():
    with pytest.raises(InputError, match="0 of 1 pairs passed"):
        filter_and_split([("赌博", "诗书")], None, ["赌博"], 0.1)


@pytest.mark.corpus
def test_word_finder_reproduces_published_clean_test_set_size(shared):
    find_words = WordFinder(read_words(BUNDLED_WORDS))
    assert sum(not find_words(pair) for pair in read_public_split(shared / "couplet/test")) == 3834
