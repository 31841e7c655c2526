from datetime import date
from random import Random

import pytest

from transcouplet import InputError, Writer, check
from transcouplet.features.line_filter import write_line_filter
from transcouplet.form.script import has_simplified
from transcouplet.form.tones import LEVEL, OBLIQUE
from transcouplet.generation.composition_requests import ComposeRequest
from transcouplet.generation.composition_task import create_task
from transcouplet.generation.lexicon import load_endings
from transcouplet.generation.pair_search import sample_beat_tones
from transcouplet.generation.propriety import get_couplet_rules
from transcouplet.generation.scrolls import load_scrolls
from transcouplet.generation.years import Year, get_festival_year


@pytest.fixture(scope="module")
def bundled_writer():
    return Writer()


def join_lines(couplet):
    return f"{couplet.upper} {couplet.lower}"


@pytest.mark.slow
@pytest.mark.parametrize("occasion", sorted(load_scrolls().occasions.keys() - {"general"}))
def test_compose_gives_distinct_valid_couplets_for_occasion(bundled_writer, occasion):
    couplets = bundled_writer.compose(occasion, n=3, seed=0, year=2027)
    propriety = get_couplet_rules(occasion, year=Year.from_number(2027))
    assert len({line for couplet in couplets for line in (couplet.upper, couplet.lower)}) == 6
    assert len({couplet.scroll for couplet in couplets}) == 3
    for couplet in couplets:
        assert len(couplet.upper) == 7
        assert check(couplet.upper, couplet.lower).ok
        for text in couplet.upper, couplet.lower, couplet.scroll:
            assert propriety.find_violations(text) == []


@pytest.mark.slow
def test_compose_places_names_and_reports_position(bundled_writer):
    starts = {"鹤顶": 0, "鸢肩": 2, "鹤膝": 4, "雁足": 5}
    couplets = bundled_writer.compose("婚礼", names=["志远", "晓梅"], n=2, seed=0)
    assert len(couplets) == 2
    for couplet in couplets:
        expected_start = starts[couplet.placement]
        assert couplet.upper.index("志远") == couplet.lower.index("晓梅") == expected_start
        assert [pattern.strip("_") for pattern in couplet.patterns] == ["志远", "晓梅"]


@pytest.mark.slow
def test_compose_holds_heads_topics_and_clause_lengths(bundled_writer):
    [couplet] = bundled_writer.compose(topics=["黄山", "茶"], heads="清泉", length=(4, 7), seed=0)
    assert couplet.upper[0] + couplet.lower[0] == "清泉"
    assert [len(clause) for clause in couplet.lower.split("，")] == [4, 7]
    assert "黄山" in join_lines(couplet)
    assert "茶" in join_lines(couplet)


@pytest.mark.slow
def test_compose_expresses_everyday_topic_in_literary_words(bundled_writer):
    [couplet] = bundled_writer.compose("business", topics=["茶馆"], seed=0)
    assert {"茶", "茗"} & set(join_lines(couplet))


@pytest.mark.slow
def test_compose_mirrors_repeat_when_name_has_one(bundled_writer):
    [couplet] = bundled_writer.compose(names=["婷婷"], seed=0)
    assert "婷婷" in join_lines(couplet)
    assert couplet.check.ok


@pytest.mark.slow
def test_compose_follows_script_of_name(bundled_writer):
    [couplet] = bundled_writer.compose("wedding", names=["于飛", "曉梅"], seed=0)
    assert "于飛" in couplet.upper
    assert not has_simplified(join_lines(couplet) + couplet.scroll)


@pytest.mark.slow
def test_compose_repeats_result_when_seed_is_equal_and_obeys_blocklist(bundled_writer):
    [first], [second] = (bundled_writer.compose("study", seed=1) for _ in range(2))
    assert first == second
    blocked = first.upper[0] + first.lower[0] + first.scroll[0]
    [other] = bundled_writer.compose("study", seed=1, blocklist=list(blocked))
    assert set(blocked).isdisjoint(join_lines(other) + other.scroll)


@pytest.mark.slow
def test_compose_avoids_training_lines(bundled_writer, tmp_path, monkeypatch):
    monkeypatch.setattr(bundled_writer, "directory", tmp_path)
    couplets = bundled_writer.compose("business", n=2, seed=0)
    filler = [chr(0x4E00 + index) for index in range(1000)]
    write_line_filter([couplets[0].upper, couplets[0].lower, *filler], tmp_path)
    best, _ = bundled_writer.compose("business", n=2, seed=0)
    assert (best.upper, best.lower) != (couplets[0].upper, couplets[0].lower)


def test_compose_rejects_request_when_topics_do_not_fit(bundled_writer):
    with pytest.raises(InputError, match="Increase the length"):
        bundled_writer.compose(topics=["万里长城"], length=3)


@pytest.mark.parametrize("occasion", load_endings())
def test_load_endings_gives_pairs_that_obey_rules(occasion):
    propriety = get_couplet_rules(occasion, gender="female")
    for upper, lower in load_endings()[occasion]:
        findings = check(upper, lower).findings
        assert [finding.rule for finding in findings if finding.level != "note"] == [], upper
        assert propriety.find_violations(f"{upper} {lower}") == [], upper


def test_create_task_defaults_to_coming_year_only_for_spring_festival():
    expected_year = Year.from_number(get_festival_year(date.today()))
    assert create_task(ComposeRequest(occasion="春节")).year == expected_year
    assert create_task(ComposeRequest(occasion="wedding")).year is None


def test_sample_beat_tones_alternates_around_forced_characters():
    task, generator = create_task(ComposeRequest(heads="志远晓梅")), Random(0)
    plan = task.sample_plan(generator, 0)._replace(first_side=0)
    assert sample_beat_tones(plan, generator) == {3: LEVEL, 5: OBLIQUE, 6: OBLIQUE}
