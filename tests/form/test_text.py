import pytest
from hypothesis import given
from hypothesis import strategies as st

from transcouplet.errors import InputError
from transcouplet.form.text import normalize_characters, normalize_line, normalize_pattern
from transcouplet.symbols import is_han_character


@pytest.mark.parametrize(
    "text",
    [
        "云开远岫，雁过长天",
        "云 开 远 岫 ， 雁 过 长 天 ",
        "云 开 远 岫  雁 过 长 天",
        "云开远岫,雁过长天",
        "云开远岫, 雁过长天.",
        "云开远岫 雁过长天",
        "云开远岫\u3000雁过长天；",
        "上联 云开远岫 雁过长天",
        "【上联】云开远岫，雁过长天",
        "上 联 ： 云 开 远 岫 ， 雁 过 长 天",
        "上联：云开远岫，雁过长天。",
        "\ufeff上聯: “云开远岫，雁过长天。”\r\n",
        "「云开远岫，雁过长天」。",
    ],
)
def test_normalize_line_accepts_common_input_variants(text):
    assert normalize_line(text) == "云开远岫，雁过长天"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (" ，。", "empty"),
        ("春风abc", "Latin letter 'a'"),
        ("春风Ａ", "Latin letter"),
        ("2027春", "digit '2'"),
        ("春风🙂", "symbol"),
        ("春风\n秋月", "several rows"),
    ],
)
def test_normalize_line_names_cause_for_invalid_input(text, cause):
    with pytest.raises(InputError, match=cause):
        normalize_line(text)


def test_normalize_line_keeps_label_word_without_separator():
    assert normalize_line("上 联 难 对 ") == normalize_line("上联难对") == "上联难对"


@given(
    st.text("上联春风〇 \t,，。：？“-", max_size=6), st.text("上联春风〇 \t,，。：？“-", max_size=6)
)
def test_normalize_line_is_idempotent(prefix, suffix):
    line = normalize_line(f"{prefix}山{suffix}")
    assert normalize_line(line) == line


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("明\u2f49\u2f00轮", "明月一轮"),
        ("\u2ed3\u2edb\u2ec4\u2ed8\u2fad\u2ee9\u2ef0", "长风西青青黄龙"),
        ("千家\u2f3e", "千家户"),
        ("千門\u2f3e", "千門戶"),
        ("葛\U000e0100山\ufe00春\u00ad风", "葛山春风"),
        ("\u202a上联：\u2066春风\u2069\u200e\u061c\u3164\u202c", "春风"),
        ("\uf9f4泉", "林泉"),
        ("\ufe41春风\ufe10秋月\ufe51山\ufe12\ufe42", "春风，秋月、山"),
    ],
)
def test_normalize_line_replaces_pasted_code_points(text, expected):
    assert normalize_line(text) == expected


def test_normalize_characters_maps_every_kangxi_radical_to_han_character():
    normalized = normalize_characters("".join(map(chr, range(0x2F00, 0x2FD6))))
    assert list(map(is_han_character, normalized)) == [True] * 214


def test_normalize_characters_keeps_delimiters_and_ascii():
    text = '1,"春风，秋月…"\t山\u3000水\r\n'
    assert normalize_characters(text) == text


def test_normalize_pattern_accepts_only_characters_and_wildcards():
    assert normalize_pattern("＿\u2fac_,__") == "_雨_，__"
    with pytest.raises(InputError, match=r"pattern must .* got '\*雨'"):
        normalize_pattern("*雨")
