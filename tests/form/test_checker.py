import subprocess
import sys

import pytest

from tests.tiny import SAMPLE
from transcouplet import InputError, check
from transcouplet.form import rules
from transcouplet.form.checker import count_tone_warnings
from transcouplet.messages import localize

# 孙髯 on 大观楼 and 窦垿 on 岳阳楼, both of the Qing dynasty.
LONG_COUPLETS = [
    (
        "五百里滇池，奔来眼底，披襟岸帻，喜茫茫空阔无边。看东骧神骏，西翥灵仪，北走蜿蜒，南翔缟素。"
        "高人韵士，何妨选胜登临。趁蟹屿螺洲，梳裹就风鬟雾鬓；更苹天苇地，点缀些翠羽丹霞。"
        "莫辜负四围香稻，万顷晴沙，九夏芙蓉，三春杨柳。",
        "数千年往事，注到心头，把酒凌虚，叹滚滚英雄谁在？想汉习楼船，唐标铁柱，宋挥玉斧，元跨革囊。"
        "伟烈丰功，费尽移山心力。尽珠帘画栋，卷不及暮雨朝云；便断碣残碑，都付与苍烟落照。"
        "只赢得几杵疏钟，半江渔火，两行秋雁，一枕清霜。",
    ),
    (
        "一楼何奇？杜少陵五言绝唱，范希文两字关情，滕子京百废俱兴，吕纯阳三过必醉。"
        "诗耶？儒耶？吏耶？仙耶？前不见古人，使我怆然涕下！",
        "诸君试看：洞庭湖南极潇湘，扬子江北通巫峡，巴陵山西来爽气，岳州城东道岩疆。"
        "潴者，流者，峙者，镇者，此中有真意，问谁领会得来？",
    ),
]


def find_violations(*couplet, **options):
    return {(f.rule, f.line): f.positions for f in check(*couplet, **options).findings}


def test_check_reports_no_findings_for_valid_couplet():
    verdict = check("云开千岭秀", "雨过一江清")
    assert verdict.ok
    assert verdict.findings == []
    assert "".join(verdict.upper.tones) == "平平平仄仄"
    assert verdict.lower.pinyin[-1] == "qīng"


@pytest.mark.parametrize(
    ("upper", "lower", "rule", "positions"),
    [
        ("云开千岭秀", "雨过江清", ("length", "both"), [4]),
        ("云开，千岭秀", "雨过一，江清", ("length", "both"), [2, 3]),
        ("云云千岭秀", "雨过一江清", ("repeats", "both"), [1]),
        ("云开千岭秀", "雨过千江清", ("reuse", "lower"), [2]),
        ("云开千岭秀", "雨过一江绿", ("ending", "lower"), [4]),
        ("云开千岭秀", "雨过春江清", ("three_level", "lower"), [2, 3, 4]),
        ("云开千岭秀", "雨停一水清", ("beats", "both"), [1, 3]),
        ("青山长河天边月", "绿树翠鸟岭上云", ("alternation", "upper"), [1, 3, 5]),
        ("云开千岭秀", "雨落江水清", ("alternation", "lower"), [1, 3]),
        ("春来，日照千山绿", "夏至，雨停万水清", ("isolated_level", "lower"), [4]),
        ("云开万岭秀", "雨过一江清", ("three_oblique", "upper"), [2, 3, 4]),
        ("云散，雨散去，千岭秀", "花开，风开来，一江清", ("clause_endings", "upper"), [1, 5]),
    ],
)
def test_check_reports_positions_of_each_violation(upper, lower, rule, positions):
    assert find_violations(upper, lower)[rule] == positions


def test_check_allows_function_words_and_swaps_unlike_obeys_structure():
    for couplet in ("山之静", "水之清"), ("一人千古", "千古一人"):
        assert ("reuse", "lower") not in find_violations(*couplet)
        assert not rules.obeys_structure(*couplet)
    assert ("reuse", "lower") in find_violations("山之静", "之水清")


def test_check_applies_one_tone_system_to_both_lines():
    assert check("窗前竹", "岭上梅").system == "classical"
    assert check("窗前柳", "岭上竹").system == "modern"
    assert not check("窗前竹", "岭上梅", tones="modern").ok
    assert not check("窗前竹", "岭上菊").ok
    assert check("窗前竹", "岭上菊", tones="none").ok


def test_check_ignores_final_punctuation_on_one_line():
    assert check("云开千岭秀？", "雨过一江清。").ok


def test_check_compares_characters_across_scripts():
    assert find_violations("雲開千嶺秀", "雨过一云清")["reuse", "lower"] == [3]
    assert check("白髮秀", "發花清").ok


def test_check_rejects_line_over_max_length():
    assert check("山" * 1999 + "秀", "水" * 1999 + "清").ok
    with pytest.raises(InputError, match=r"2001.*at most 2000"):
        check("山" * 2001, "水" * 2001)


def test_obeys_structure_accepts_every_sample_pair():
    assert len(SAMPLE) > 950
    assert all(rules.obeys_structure(*pair) for pair in SAMPLE)


@pytest.mark.parametrize(
    ("upper", "lower", "tones"),
    [
        ("袖里乾坤大", "壶中日月长", "modern"),
        ("袖裏乾坤大", "壺中日月長", "modern"),
        ("千帆竞发潮头立", "百业同兴我辈先", "classical"),
        ("清风盈玉碟", "明月满金杯", "either"),
        ("小院的花开正好", "长街的雨落初停", "either"),
        ("山高矣", "水远矣", "either"),  # a function word is exempt from the ending rule
        ("江南清風與明月", "塞北碧草与青山", "none"),
    ],
)
def test_check_accepts_couplet_that_needs_correction_or_exemption(upper, lower, tones):
    assert find_violations(upper, lower, tones=tones) == {}


@pytest.mark.parametrize(
    ("upper", "lower", "side"),
    [
        ("春风吹柳绿", "明月照河汉", "lower"),
        ("千里有姻缘", "万家无喜声", "upper"),
        ("壶中日月长", "袖里乾坤宽", "upper"),
        ("春风绿柳", "秋月白髮", "lower"),
    ],
)
def test_check_rejects_wrong_ending_under_both_systems(upper, lower, side):
    assert not check(upper, lower).ok
    assert ("ending", side) in find_violations(upper, lower)


@pytest.mark.parametrize("upper", ["天开万山秀", "远岸天开万山秀", "云开千岭秀", "山高天明"])
def test_check_reports_no_alternation_for_accepted_pattern(upper):
    assert ("alternation", "upper") not in find_violations(upper, "水" * len(upper), tones="modern")


@pytest.mark.parametrize(("upper", "lower"), LONG_COUPLETS)
def test_check_reports_reuse_in_long_couplet_as_warning(upper, lower):
    verdict = check(upper, lower)
    assert verdict.ok
    assert {f.level for f in verdict.findings if f.rule in ("reuse", "repeats")} == {"warning"}


def test_check_relaxes_reuse_only_above_32_characters():
    assert not check("山" * 31 + "秀", "山" * 31 + "清").ok
    assert check("山" * 32 + "秀", "山" * 32 + "清").ok


def test_check_compares_repeats_within_each_line():
    assert find_violations("白髮春花發", "青丝细雨飞", tones="none") == {}


def test_check_states_scope_and_findings_in_both_languages():
    verdict = check("云开千岭秀", "雨过千江清")
    assert "not the meaning" in verdict.scope
    assert "文意" in localize(verdict.scope, "zh")
    assert localize(verdict.findings[0].message, "zh") == "下联重复使用了上联的字。"


@pytest.mark.parametrize("invalid_line", ["", "abc", "山\n水", "山" * 2001, None, float("nan")])
def test_check_names_invalid_line(invalid_line):
    for side, name in ("upper", "上联"), ("lower", "下联"):
        with pytest.raises(InputError, match=f"^The {side} line") as raised:
            check(**{"upper": "山", "lower": "水", side: invalid_line})
        assert raised.value.message.parameters["side"] == side
        assert localize(raised.value.message, "zh").startswith(name)


@pytest.mark.parametrize(
    ("upper", "lower", "side", "expected"),
    [
        ("云开千岭秀", "雨过一江清", "lower", 0),
        ("云开千岭秀", "雨过春江清", "lower", 1),  # 三平尾
        ("云开千岭秀", "雨过春江清", "upper", 0),
        ("日照千山绿", "雨停万水清", "lower", 1),  # 孤平
        ("云开万岭秀", "雨过一江清", "upper", 0),  # 三仄尾 is a note
        ("云开千岭秀", "雨落江水清", "lower", 2),  # one beat, and 失替
    ],
)
def test_count_tone_warnings_counts_written_side(upper, lower, side, expected):
    assert count_tone_warnings(upper, lower, ("modern", "classical"), side) == expected
    assert count_tone_warnings(upper, lower, (), side) == 0


@pytest.mark.slow
def test_check_prints_nothing_and_imports_dependencies_lazily():
    program = (
        "import sys; from transcouplet import check;"
        "assert not {'pypinyin', 'opencc'} & sys.modules.keys();"
        "check('山', '水'); assert 'torch' not in sys.modules"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
