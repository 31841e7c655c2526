"""An unclear row is skipped and named, and the other rows are read."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.corpus.couplets import (
    MIXED,
    SEVENS,
    format_pairs,
    get_failed_rows,
    get_lines,
)
from transcouplet.corpus.reading import read_pairs
from transcouplet.corpus.records import NOT_CHINESE, NOT_TWO_LINES, SCROLL, TITLE, UNCLEAR_PARTNER


def get_reasons(corpus):
    return [(skipped.row, skipped.reason) for skipped in corpus.skipped]


def test_table_keeps_row_numbers_and_pairs_of_unequal_length(read_text):
    corpus = read_text("春联\t选集\n上联\t下联\n\n山高\t水长流\nhill\t水\n\t水长\n風清\t月朗\n")
    assert corpus.pairs == [(4, "山高", "水长流"), (7, "風清", "月朗")]
    assert get_reasons(corpus) == [(1, TITLE), (5, NOT_CHINESE), (6, NOT_TWO_LINES)]
    assert "'h'" in corpus.failures[0].message


@pytest.mark.parametrize(
    "template", ["{}\t{}", "{}；{}", "{}，{}", "{}\n{}\n", "上联：{}\n下联：{}"]
)
def test_pair_of_unequal_length_is_kept_when_layout_is_clear(read_text, template):
    pairs = [*SEVENS, ("山高", "水长流")]
    assert get_lines(read_text(format_pairs(template, pairs))) == pairs


def test_titles_and_scrolls_are_skipped_but_are_no_failures(read_text):
    corpus = read_text("新春对联\n" + format_pairs("上联：{}\n下联：{}\n横批：万象更新", MIXED[:2]))
    assert get_reasons(corpus) == [(1, TITLE), (4, SCROLL), (7, SCROLL)]
    assert corpus.failures == []
    assert corpus.notes == ["Skipped as titles, comments or 横批: rows 1."]


def test_first_couplet_of_unequal_length_is_a_failure_and_no_title(read_text):
    corpus = read_text("小院花开蜂蝶舞\n长堤柳暗燕飞\n" + format_pairs("{}\n{}"))
    assert get_lines(corpus) == MIXED
    assert get_failed_rows(corpus) == [1, 2]


@pytest.mark.parametrize("label", ["上联", "下联"])
@pytest.mark.parametrize("pair_index", range(len(SEVENS) + 1))
def test_labelled_line_without_partner_is_skipped(read_text, label, pair_index):
    rows = format_pairs("上联：{}\n下联：{}", SEVENS).splitlines()
    rows.insert(2 * pair_index, f"{label}：野渡无人舟自横")
    corpus = read_text("\n".join(rows))
    assert get_lines(corpus) == SEVENS
    assert get_failed_rows(corpus) == [2 * pair_index + 1]


@pytest.mark.parametrize("lost_index", range(2 * len(SEVENS)))
def test_lost_alternate_row_shifts_no_other_pair(read_text, lost_index):
    rows = format_pairs("{}\n{}", SEVENS).splitlines()
    del rows[lost_index]
    corpus = read_text("\n".join(rows))
    pair_index = lost_index // 2
    assert get_lines(corpus) == SEVENS[:pair_index] + SEVENS[pair_index + 1 :]
    assert get_failed_rows(corpus) == [2 * pair_index + 1]


def test_two_headings_as_long_as_the_lines_shift_no_pair(read_text):
    text = "".join(
        "新春楹联一百副\n" + format_pairs("{}\n{}", half) for half in (SEVENS[:2], SEVENS[2:])
    )
    corpus = read_text(text)
    assert (get_lines(corpus), get_reasons(corpus)) == (SEVENS, [(1, TITLE), (6, TITLE)])


def test_stanzas_of_three_rows_lose_only_the_extra_rows(read_text):
    stanzas = [MIXED[0], [*SEVENS[0], SEVENS[1][0]], [SEVENS[2][1], *SEVENS[3]], MIXED[3]]
    corpus = read_text("\n\n".join(map("\n".join, stanzas)))
    assert get_lines(corpus) == [MIXED[0], SEVENS[0], SEVENS[3], MIXED[3]]
    assert get_failed_rows(corpus) == [6, 8]


def test_rows_are_skipped_when_endings_do_not_decide_their_partners(read_text):
    rows = [*SEVENS[0], SEVENS[1][0], SEVENS[2][0], SEVENS[3][0], *MIXED[0], *MIXED[3]]
    corpus = read_text("\n".join(rows))
    assert get_lines(corpus) == [SEVENS[0], MIXED[0], MIXED[3]]
    assert get_reasons(corpus) == [(row, UNCLEAR_PARTNER) for row in (3, 4, 5)]


@pytest.mark.parametrize("second_row", ["风,月", '风,月"'])
def test_unbalanced_quote_swallows_no_row(read_text, second_row):
    text = f'"山,水\n{format_pairs("{},{}")}{second_row}\n'
    assert get_lines(read_text(text, "csv")) == [("山", "水"), *MIXED, ("风", "月")]


def test_invalid_json_rows_are_skipped(read_text):
    rows = ['{"in": "山", "out": "水"}', '{"in": "山', '{"in": "山", "out": null}']
    corpus = read_text("\n".join(rows), "jsonl")
    assert corpus.pairs == [(1, "山", "水")]
    assert get_reasons(corpus) == [(2, NOT_TWO_LINES), (3, NOT_TWO_LINES)]


@pytest.mark.slow
@given(
    pairs=st.lists(st.sampled_from([*MIXED, *SEVENS]), min_size=3, max_size=8, unique=True),
    template=st.sampled_from(["{}\t{}", "{}|{}", "{}；{}", "{}，{}", "{}\n{}", "{}\n{}\n"]),
    title=st.sampled_from(["", "楹联\n", "新春楹联选\n", "新春楹联一百副\n", "新春楹联一百副\n\n"]),
    empty_row_index=st.integers(0, 16),
)
def test_title_and_stray_empty_row_change_no_pair(
    tmp_path_factory, pairs, template, title, empty_row_index
):
    rows = (title + format_pairs(template, pairs)).split("\n")
    rows.insert(empty_row_index, "")
    path = tmp_path_factory.getbasetemp() / "property.txt"
    path.write_text("\n".join(rows), "utf-8")
    assert get_lines(read_pairs(path)) == pairs


@pytest.mark.parametrize("template", ["{}\n{}", "上联：{}\n下联：{}"])
@pytest.mark.parametrize("lost_indices", [[0], [501], [-1], [501, 0], [-1, 501]])
def test_lost_rows_do_not_shift_long_file_of_one_length(read_text, template, lost_indices):
    rows = format_pairs(template, SEVENS * 150).splitlines()
    for index in lost_indices:
        del rows[index]
    lines = get_lines(read_text("\n".join(rows)))
    assert (set(lines), len(lines)) == (set(SEVENS), 600 - len(lost_indices))


@pytest.mark.parametrize("template", ["{1}\n{0}", "下联：{1}\n上联：{0}"])
def test_lost_row_does_not_shift_long_file_with_lower_line_first(read_text, template):
    rows = format_pairs(template, SEVENS * 150).splitlines()
    del rows[501]
    lines = get_lines(read_text("\n".join(rows)))
    assert (set(lines), len(lines)) == (set(SEVENS), 599)


def test_first_pair_with_latin_upper_line_is_a_failure_and_no_title(read_text):
    corpus = read_text("upper,lower\nhill,水长\n" + format_pairs("{},{}"), "csv")
    assert get_failed_rows(corpus) == [2]
