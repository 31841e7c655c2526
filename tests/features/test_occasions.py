import pytest

from transcouplet.errors import InputError
from transcouplet.features.occasions import label_occasions, load_occasions, resolve_occasion
from transcouplet.features.tagging import find_word_starts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("洞房花烛迎新春", "wedding"),
        ("洞房逢除夕", None),
        ("心中秋意浓", None),
        ("月到中秋", "mid_autumn"),
        ("青山不语", None),
    ],
)
def test_label_is_occasion_with_strictly_most_matches(text, expected):
    assert list(label_occasions([text])) == [expected]


def test_lexicons_share_no_word():
    words = [word for occasion in load_occasions().values() for word in occasion.words.split()]
    assert len(words) == len(set(words))


@pytest.mark.parametrize("name", ["spring_festival", "Spring Festival", "春节", "春節"])
def test_resolve_occasion_accepts_key_and_name_in_both_scripts(name):
    assert resolve_occasion(name) == "spring_festival"


def test_resolve_occasion_lists_choices_for_unknown_name():
    with pytest.raises(InputError, match=r"wedding \(婚礼\).*'picnic'"):
        resolve_occasion("picnic")


def test_word_starts_do_not_cross_line_boundary():
    assert find_word_starts(["梅花，春", "风"]).tolist() == [True, False, False, False, False]
