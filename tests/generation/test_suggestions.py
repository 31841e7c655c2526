from operator import ne

import pytest

from transcouplet import Writer, check
from transcouplet.form.script import has_simplified
from transcouplet.generation.repair_templates import search_templates


@pytest.fixture(scope="module")
def bundled_writer():
    return Writer()


def count_changes(upper, lower, suggestion):
    return sum(map(ne, upper + lower, suggestion.upper + suggestion.lower))


def list_faults(suggestion, tones="either"):
    findings = check(suggestion.upper, suggestion.lower, tones).findings
    return [finding.rule for finding in findings if finding.level != "note"]


@pytest.mark.parametrize(
    ("upper", "lower", "expected_change_count"),
    [
        ("春风送暖千山绿", "旭日生辉千里红", 1),  # reuse
        ("春风送暖千山绿", "旭日生辉万里赤", 1),  # ending
        ("春风送暖千山绿", "旭日生辉处处红", 1),  # repeats
        ("春风送暖千山绿", "朝阳生辉万里红", 1),  # beats
        ("春风送暖千山绿", "春日生辉万里赤", 2),
        ("年年岁岁花相似", "暮暮朝朝花不同", 1),
        ("天之道也宜常守", "地之情兮自永传", 0),  # the checker allows a function word
        ("天之道也宜常守", "地之情兮自永在", 1),
    ],
)
def test_suggest_changes_fewest_characters(bundled_writer, upper, lower, expected_change_count):
    suggestions = bundled_writer.suggest(upper, lower)
    assert len(set(suggestions)) == (3 if expected_change_count else 0)
    for suggestion in suggestions:
        assert list_faults(suggestion) == []
        assert count_changes(upper, lower, suggestion) == expected_change_count


@pytest.mark.parametrize(
    ("upper", "lower"),
    [
        ("春风送暖千山绿", "旭日生辉万里"),
        ("春风送暖千山绿", "旭日生辉照万里红"),
        ("海纳百川，有容乃大", "壁立千仞无欲则刚"),
    ],
)
def test_suggest_aligns_lines_when_lengths_or_clauses_differ(bundled_writer, upper, lower):
    suggestions = bundled_writer.suggest(upper, lower)
    assert suggestions
    assert [list_faults(suggestion) for suggestion in suggestions] == [[]] * len(suggestions)


def test_suggest_keeps_traditional_script(bundled_writer):
    upper, lower = "春風送暖千山綠", "旭日生輝千里紅"
    suggestions = bundled_writer.suggest(upper, lower)
    assert [count_changes(upper, lower, suggestion) for suggestion in suggestions] == [1, 1, 1]
    assert not any(has_simplified(item.upper + item.lower) for item in suggestions)


def test_suggest_follows_requested_tone_system(bundled_writer):
    upper, lower = "窗前几竿竹", "岭上一枝梅"  # 竹 is oblique only in the classical system
    suggestions = bundled_writer.suggest(upper, lower, tones="modern")
    assert [list_faults(suggestion, "modern") for suggestion in suggestions] == [[], [], []]


def test_search_templates_finds_none_when_lengths_differ_greatly():
    assert search_templates(("春风送暖千山绿", "红"), "modern") == []
