import pytest

from transcouplet.errors import InputError
from transcouplet.generation.composition_requests import ComposeRequest
from transcouplet.generation.placements import list_placements
from transcouplet.messages import localize


def get_patterns_by_name(names=(), heads=None, lengths=(7,)):
    placements = list_placements(lengths, names, heads, "either")
    return {placement.name: placement.patterns for placement in placements}


def test_list_placements_puts_two_names_opposite_each_other():
    assert get_patterns_by_name(("志远", "晓梅")) == {
        "鹤顶": ("志远_____", "晓梅_____"),
        "鸢肩": ("__志远___", "__晓梅___"),
        "鹤膝": ("____志远_", "____晓梅_"),
        "雁足": ("_____志远", "_____晓梅"),
    }


def test_list_placements_omits_last_position_when_ending_tones_are_wrong():
    assert "雁足" not in get_patterns_by_name(("晓梅", "志远"))


def test_list_placements_splits_one_name_in_reading_order():
    patterns = get_patterns_by_name(("晓梅",))
    assert patterns["燕颔"] == ("_晓_____", "_梅_____")
    assert patterns["魁斗"] == ("晓______", "______梅")


@pytest.mark.parametrize("name", ["婷婷", "同仁堂"])
def test_list_placements_keeps_name_whole_when_it_has_no_distinct_halves(name):
    for placement in list_placements((7,), (name,), None, "either"):
        assert name in " ".join(placement.patterns)


def test_list_placements_moves_names_apart_when_only_one_has_a_repeat():
    for placement in list_placements((7,), ("志远", "婷婷"), None, "either"):
        upper, lower = placement.patterns
        assert upper[lower.index("婷婷") :].startswith("__")


def test_list_placements_combines_heads_with_names():
    patterns = get_patterns_by_name(("志远", "晓梅"), "清泉", (4, 7))
    assert patterns["鸢肩"] == ("清_志远，_______", "泉_晓梅，_______")
    assert "鹤顶" not in patterns


@pytest.mark.parametrize(
    ("arguments", "expected_code"),
    [
        ({"names": ("晓明", "晓梅")}, "shared_characters"),
        ({"heads": "清清"}, "shared_characters"),
        ({"names": ("王志远", "李晓梅"), "lengths": (2,)}, "no_placement"),
    ],
)
def test_list_placements_rejects_impossible_request(arguments, expected_code):
    with pytest.raises(InputError) as error:
        get_patterns_by_name(**arguments)
    assert error.value.code == f"compose.{expected_code}"


@pytest.mark.parametrize(
    ("values", "field", "expected"),
    [
        ({"occasion": "婚礼"}, "occasion", "wedding"),
        ({"names": "志远、晓梅"}, "names", ("志远", "晓梅")),
        ({"topics": [" 茶 ", "茶", ""]}, "topics", ("茶",)),
        ({"heads": "清 泉"}, "heads", "清泉"),
        ({"length": "４，７"}, "clause_lengths", (4, 7)),
        ({"length": [5]}, "clause_lengths", (5,)),
    ],
)
def test_compose_request_normalizes_typed_values(values, field, expected):
    assert getattr(ComposeRequest.parse(values), field) == expected


@pytest.mark.parametrize(
    "values",
    [
        {"names": ["Tom"]},
        {"names": ["甲", "乙", "丙"]},
        {"topics": ["一二三四五"]},
        {"heads": "清"},
        {"length": 1},
        {"length": True},
        {"length": []},
        {"length": [11, 11, 11]},
        {"occasion": "halloween"},
        {"age": 0},
    ],
)
def test_compose_request_names_invalid_field(values):
    with pytest.raises(InputError, match=next(iter(values)).removesuffix("s")):
        ComposeRequest.parse(values)


def test_compose_request_error_has_no_english_key_when_localized():
    with pytest.raises(InputError) as error:
        ComposeRequest.parse({"names": ["志远", "2027"]})
    assert localize(error.value.message, "zh") == "名字应为 1 至 4 个汉字，现为 '2027'。"
