import pytest

from tests.corpus.couplets import MIXED, SEVENS, format_pairs, get_lines, get_note_codes
from transcouplet.errors import InputError

REVERSED = [pair[::-1] for pair in SEVENS]


@pytest.mark.parametrize("header", ["id,part_b,part_a\n", "序号,左联,右联\n", "no,in,out\n", ""])
def test_columns_are_swapped_with_note_when_endings_put_lower_first(read_text, header):
    corpus = read_text(header + format_pairs("{n},{},{}", REVERSED), "csv")
    assert get_lines(corpus) == SEVENS
    assert (get_note_codes(corpus), corpus.skipped) == (["corpus.lower_first"], [])


@pytest.mark.parametrize("template", ["{}；{}", "{}\n{}", "{}\n{}\n"])
def test_text_layouts_are_swapped_with_note_when_endings_put_lower_first(read_text, template):
    corpus = read_text(format_pairs(template, REVERSED))
    assert (get_lines(corpus), get_note_codes(corpus)) == (SEVENS, ["corpus.lower_first"])


def test_unknown_header_gives_note_when_endings_put_upper_first(read_text):
    corpus = read_text("a,b\n" + format_pairs("{},{}"), "csv")
    assert (get_lines(corpus), get_note_codes(corpus)) == (MIXED, ["corpus.upper_first"])


def test_unknown_header_needs_named_layout_when_endings_disagree(read_text):
    pairs = SEVENS[:2] + REVERSED[2:]
    text = "a,b\n" + format_pairs("{},{}", pairs)
    with pytest.raises(InputError, match=r"first in 2 pairs and second in 2.*table-reversed"):
        read_text(text, "csv")
    assert get_lines(read_text(text, "csv", layout="table")) == pairs
    assert get_lines(read_text(text, "csv", layout="table-reversed")) == REVERSED[:2] + SEVENS[2:]


@pytest.mark.parametrize("template", ["{}\t{}", "{}；{}", "{}\n{}"])
def test_swapped_couplets_stay_swapped_among_correct_ones(read_text, template):
    pairs = [SEVENS[0], *REVERSED[1:3], SEVENS[3]]
    assert get_lines(read_text(format_pairs(template, pairs))) == pairs


def test_single_swapped_couplet_stays_swapped_without_header(read_text):
    assert get_lines(read_text(format_pairs("{}\t{}", REVERSED[:1]))) == REVERSED[:1]


@pytest.mark.parametrize(
    ("header", "template"), [("上联\t下联\n", "{}\t{}"), ("", "上联：{} 下联：{}")]
)
def test_named_sides_are_kept_with_note_when_endings_disagree(read_text, header, template):
    corpus = read_text(header + format_pairs(template, REVERSED * 3))
    assert get_lines(corpus) == REVERSED * 3
    assert get_note_codes(corpus) == ["corpus.irregular_endings"]
