import pytest

from transcouplet import InputError, Writer
from transcouplet.generation.inclusion import list_placements
from transcouplet.inference.constraints import build_constraints
from transcouplet.inference.params import DecodeParams
from transcouplet.inference.prompt import Prompt

LINE = "晚风吹过桥边柳"


@pytest.fixture(scope="module")
def writer():
    return Writer()


@pytest.mark.parametrize(
    ("line", "options"),
    [
        (LINE, {"include": ["明月"]}),
        (LINE, {"include": ["梅", "明月"], "pattern": "夜______"}),
        (LINE, {"include": ["黃鶴樓"], "script": "traditional"}),
        ("岁岁平安，合家欢乐", {"include": ["年年", "杏花"]}),
    ],
)
def test_every_answer_contains_included_words_and_passes_check(writer, line, options):
    answers = writer.write(line, n=3, **options)
    assert len(answers) == 3
    for answer in answers:
        assert all(word in answer.text for word in options["include"])
        assert answer.check.ok and not answer.notes
        assert answer.text.startswith(options.get("pattern", "").rstrip("_"))


@pytest.mark.parametrize(
    ("include", "message"),
    [
        (["春風"], "风 is in the given line"),
        (["年年"], "no position"),
        (["一二三四", "五六七八"], "no position"),
        (["moon"], "Chinese characters, got 'moon'"),
        ([""], "Chinese characters"),
        ("明月", "^include"),
    ],
)
def test_write_explains_word_that_cannot_be_included(writer, include, message):
    with pytest.raises(InputError, match=message):
        writer.write(LINE, include=include)


def test_included_word_never_respells_forced_character(writer):
    with pytest.raises(InputError, match="Cannot include 升平"):
        writer.write("盛世景", pattern="昇__", include=["升平"])


@pytest.mark.parametrize(
    ("forced", "word", "expected_starts"),
    [
        ("", "梅花", {0, 2, 4, 5}),
        ("", "明月", {0, 2, 4}),  # 月 cannot end a lower line
        ("一二三__四五", "梅花", {3}),
        ("一二三四五__", "明月", {5}),
    ],
)
def test_list_placements_avoids_split_beat_and_wrong_ending(forced, word, expected_starts):
    constraints = build_constraints(Prompt(LINE, forced=forced), DecodeParams())
    assert {p.index(word) for p in list_placements(constraints, [word])} == expected_starts
