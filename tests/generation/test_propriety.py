from datetime import date

import pytest

from transcouplet.features.occasions import load_occasions
from transcouplet.generation.ages import infer_age
from transcouplet.generation.lexicon import load_lexicon
from transcouplet.generation.propriety import get_answer_rules, get_couplet_rules
from transcouplet.generation.years import CYCLE_NAMES, Year, get_festival_year, infer_year

GOAT_YEAR = Year.from_number(2027)


def find_violating_text(rules, line):
    return "".join(line[index] for index in rules.find_violations(line))


def test_lexicon_covers_every_occasion():
    assert load_lexicon().occasions.keys() == load_occasions().keys()


@pytest.mark.parametrize(("number", "expected"), [(1984, "甲子"), (2016, "丙申"), (2027, "丁未")])
def test_year_from_number_gives_stem_and_branch(number, expected):
    assert CYCLE_NAMES[Year.from_number(number).cycle_index] == expected


@pytest.mark.parametrize(
    ("today", "expected"),
    [(date(2026, 12, 31), 2027), (date(2027, 1, 9), 2027), (date(2027, 3, 1), 2028)],
)
def test_get_festival_year_gives_coming_festival(today, expected):
    assert get_festival_year(today) == expected


@pytest.mark.parametrize(
    ("line", "expected_animal"),
    [
        ("丁未迎春", "羊"),
        ("羊年送福迎春到", "羊"),
        ("金猴献瑞", "猴"),
        ("骏马辞旧岁", None),
        ("金马辞旧岁", "羊"),
        ("玉犬辞岁金猪到", "猪"),
        ("辞旧岁金龙焕彩", "蛇"),
        ("金猴迎春开骏业", "猴"),
        ("春风得意马蹄疾", None),
        ("甲午风云", None),
    ],
)
def test_infer_year_reads_only_explicit_statements(line, expected_animal):
    year = infer_year(line, is_festival=False)
    assert (year and year.list_words()[0]) == expected_animal


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("八秩高龄松柏健", 80),
        ("八十八岁童心在", 88),
        ("七旬晋五逢佳日", 75),
        ("年届古稀身尚健", 70),
        ("二十四桥明月夜", None),
        ("三五良宵", None),
    ],
)
def test_infer_age_reads_numerals_and_names(line, expected):
    assert infer_age(line) == expected


@pytest.mark.parametrize(
    ("source", "answer", "expected"),
    [
        ("八秩高龄松柏健", "九旬大寿桂兰香", "九旬"),
        ("八秩高龄松柏健", "古稀大寿桂兰香", "古稀"),
        ("八秩高龄松柏健", "八旬大寿桂兰香", ""),
        ("丁未迎春", "丙申报喜", "丙申"),
        ("丁未迎春", "金羊报喜", ""),
        ("丁未迎春", "丑女出嫁", "丑嫁"),
        ("丁未迎春", "骏马辞岁", ""),
        ("丁未迎春", "花不争艳", "不"),
        ("丁未迎春", "乙已报捷", "乙已"),
        ("羊年送福迎春到", "猴岁呈祥贺喜来", "猴"),
        ("羊年送福迎春到", "马岁呈祥贺喜来", "马"),
        ("爆竹声中辞旧岁", "金猴棒下庆丰年", "金猴"),
        ("洞房花烛迎淑女", "庭院残梅伴玉郎", "残"),
        ("音容宛在", "气势犹雄", "雄"),
    ],
)
def test_get_answer_rules_rejects_answer_that_contradicts_source(source, answer, expected):
    assert find_violating_text(get_answer_rules(source), answer) == expected


@pytest.mark.parametrize("source", ["春风得意马蹄疾", "大漠孤烟直", "孤灯难结同心结", "十载寒窗"])
def test_get_answer_rules_gives_none_when_source_states_nothing(source):
    assert get_answer_rules(source) is None


@pytest.mark.parametrize(
    ("source", "occasion", "answer", "expected"),
    [
        ("明月照高楼", "wedding", "残梅伴党旗", "残党旗"),
        ("红梅迎盛世", "spring_festival", "骏马踏新程", "骏马"),
        ("马年辞旧去", "spring_festival", "羊岁送春来", ""),
        ("松柏千秋茂", "birthday", "萱花八秩香", "萱八秩"),
        ("椿树千秋茂", "birthday", "萱花四季香", "萱"),
        ("慈母恩情重", "elegy", "萱堂懿德长", ""),
    ],
)
def test_get_answer_rules_adds_no_fact_when_occasion_is_stated(source, occasion, answer, expected):
    assert find_violating_text(get_answer_rules(source, occasion), answer) == expected


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("金羊献瑞", ""),
        ("骏马辞岁", ""),
        ("喜送金马", ""),
        ("马送吉祥", "马"),
        ("马跃春归", "马"),
        ("马年辞新", "马"),
        ("辞旧送寅", "寅"),
        ("金羊辞岁", "羊"),
        ("龙腾虎跃", "龙虎"),
        ("乙未迎春", "乙未"),
        ("丁未迎春", ""),
    ],
)
def test_get_couplet_rules_allows_outgoing_animal_only_when_seen_off(line, expected):
    rules = get_couplet_rules("spring_festival", year=GOAT_YEAR)
    assert find_violating_text(rules, line) == expected


@pytest.mark.parametrize(
    ("occasion", "facts", "line", "expected"),
    [
        ("birthday", {}, "七旬寿诞", "七旬"),
        ("birthday", {"age": 79}, "八旬寿诞", ""),
        ("birthday", {"age": 80}, "八十八岁", "八十八"),
        ("birthday", {"age": 30}, "鹤发生辉", "鹤发"),
        ("birthday", {}, "萱草长春", "萱"),
        ("birthday", {"gender": "male"}, "宝婺星辉", "婺"),
        ("birthday", {"gender": "female"}, "宝婺星辉", ""),
        ("birthday", {"topics": ("母亲",)}, "萱草长春", ""),
        ("elegy", {"gender": "female"}, "痛失慈母", "母"),
        ("elegy", {}, "桃李同悲", "桃李"),
        ("elegy", {"topics": ("老师",)}, "桃李同悲", ""),
        ("elegy", {"age": 90}, "英年早逝", "英年早逝"),
        ("wedding", {}, "同心奔小康", "小康"),
        ("wedding", {}, "猴年结良缘", "猴年"),
        ("wedding", {}, "龙凤呈祥", ""),
        ("wedding", {"names": ("寒松",)}, "寒松并蒂", ""),
        ("wedding", {"names": ("张强", "李娜")}, "张强淑女", "淑女"),
        ("wedding", {"names": ("俊杰",)}, "俊杰双飞", "俊杰双飞"),
        ("housewarming", {}, "生意兴隆", "生意"),
        ("business", {}, "誉满三晋", "晋"),
        (None, {"topics": ("黄山",)}, "黄山孤月", ""),
        (None, {"names": ("志远",)}, "志远孤愁", "孤愁"),
    ],
)
def test_get_couplet_rules_excludes_what_facts_do_not_support(occasion, facts, line, expected):
    assert find_violating_text(get_couplet_rules(occasion, **facts), line) == expected


@pytest.mark.parametrize(("source", "expected"), [("丁未迎春", ("金羊",)), ("羊年迎春", ())])
def test_get_answer_rules_steers_to_animal_when_source_names_year(source, expected):
    assert get_answer_rules(source).keywords == expected
