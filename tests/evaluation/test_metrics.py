import math

import numpy as np
import pytest
import sacrebleu

from tests.tiny import SAMPLE
from transcouplet.evaluation import metrics
from transcouplet.evaluation.baseline import predict_most_frequent_partners
from transcouplet.evaluation.bigrams import BigramModel
from transcouplet.evaluation.bootstrap import (
    build_mean_metric,
    compute_difference_interval,
    compute_percentile_interval,
    compute_replicates,
)
from transcouplet.evaluation.endings import select_forced_endings
from transcouplet.evaluation.likelihood import compute_losses
from transcouplet.evaluation.metrics import Scorer
from transcouplet.evaluation.scoring import score_human_lines


@pytest.fixture(scope="module")
def scorer():
    return Scorer(SAMPLE, SAMPLE[:5])


def test_bleu_equals_sacrebleu_when_output_lengths_vary(scorer):
    pairs = SAMPLE[::10]
    outputs = [lower[: i % 6] + upper[i % 6 + i % 2 :] for i, (upper, lower) in enumerate(pairs)]
    expected = sacrebleu.corpus_bleu(outputs, [[lower for _, lower in pairs]], tokenize="char")
    assert 0 < expected.score < 100
    assert scorer.compute_metrics(pairs, outputs).values["bleu"] == pytest.approx(expected.score)


def test_metrics_match_worked_example_for_output_that_reuses_a_character(scorer):
    values = scorer.compute_metrics([("云开岭秀", "雨过江清")], ["雨过云清"]).values
    assert values["paper_bleu"] == pytest.approx((3 / 4 * 2 / 4 * 1 / 3 * 1 / 2) ** 0.25)
    assert (values["structural_rules"], values["ending_rule"], values["copied"]) == (0, 1, 0)


def test_metrics_are_finite_when_one_output_is_empty_and_one_is_copied(scorer):
    values = scorer.compute_metrics(SAMPLE[:2], ["", SAMPLE[1][1]]).values
    assert values["structural_rules"] == values["copied"] == 0.5
    assert all(map(math.isfinite, values.values()))


def test_bigram_perplexity_matches_worked_example():
    # Five symbols: 山, 水, start, end and unknown.
    probabilities = [(2 + 1) / (2 + 5), (1 + 1) / (2 + 5), (1 + 1) / (1 + 5)]
    [actual] = BigramModel(["山水", "山"]).compute_perplexities(["山水"])
    assert actual == pytest.approx(math.prod(probabilities) ** (-1 / 3))


def test_perplexity_adds_penalty_for_character_outside_vocabulary(scorer):
    losses = compute_losses([[-1.5, -0.5]], ["山水"], "山")
    values = scorer.compute_metrics([("天地", "山水")], ["山水"], losses).values
    assert values["perplexity"] == pytest.approx(math.e * 100)


def test_rare_perplexity_covers_positions_where_either_line_is_rare(monkeypatch):
    monkeypatch.setattr(metrics, "FREQUENT_CHARACTER_COUNT", 2)
    scorer = Scorer(SAMPLE, [("山山山岚", "水水水霭")])
    values = scorer.compute_metrics([("山岚山", "水水龘")], ["水水水"], [[6, 1, 2]]).values
    assert math.log(values["perplexity"]) == pytest.approx(3)
    assert math.log(values["rare_perplexity"]) == pytest.approx(1.5)


def test_distinct_2_skips_bigrams_that_contain_punctuation(scorer):
    values = scorer.compute_metrics(SAMPLE[:2], ["山水，山水", "花月"]).values
    assert values["distinct_2"] == 2 / 3


def test_score_human_lines_omits_metrics_that_need_references_or_losses(scorer):
    row = score_human_lines(scorer, SAMPLE[:10], resamples=10)
    assert row.scores["copied"] == 0.5
    assert not {"bleu", "paper_bleu", "chrf", "perplexity"} & {*row.scores, *row.intervals}


def test_baseline_predicts_most_frequent_partner_and_copies_unseen_character():
    train = [("山山天", "水水地"), ("山", "海")]
    assert predict_most_frequent_partners(train, ["天山月"]) == ["地水月"]


def test_bootstrap_interval_of_proportion_matches_binomial_interval():
    replicates = compute_replicates(build_mean_metric(np.arange(400) % 2), 2000)
    expected = (0.5 - 0.049, 0.5 + 0.049)
    assert compute_percentile_interval(replicates) == pytest.approx(expected, abs=0.005)


def test_difference_interval_has_zero_width_when_every_line_shifts_equally():
    values = np.arange(50.0)
    first, second = build_mean_metric(values + 1), build_mean_metric(values)
    assert compute_difference_interval(first, second, 100) == pytest.approx((1, 1))


ENDING_PAIRS = [
    ("一二三四五六七", "甲乙丙丁戊己庚"),
    ("一一三四五六七", "甲甲丙丁戊己庚"),
    ("一二三，五六七", "甲乙丙，戊己庚"),
    ("八九十百千万亿", "子丑寅卯辰巳午"),
    ("一二三四五", "甲乙丙丁戊"),
    ("金木水火土日月", "东南西北中上下"),
]


def test_select_forced_endings_takes_next_selected_lower_line_cyclically():
    assert select_forced_endings(ENDING_PAIRS) == [
        ("一二三四五六七", "午"),
        ("八九十百千万亿", "下"),
        ("金木水火土日月", "庚"),
    ]


@pytest.mark.parametrize(
    ("first_output", "expected"),
    [
        ("春夏秋冬日当午", 1 / 3),  # ends a clause inside a training line
        ("春夏秋冬禾日午", 0),  # occurs in training, but ends no clause
        ("春夏秋冬戊己庚", 0),  # attested, but not the forced character
    ],
)
def test_attested_endings_counts_only_forced_clause_endings(first_output, expected):
    scorer = Scorer(SAMPLE, [("锄禾日当午，禾日午时", "甲乙戊己庚，丙丁壬癸")])
    outputs = [lower for _, lower in ENDING_PAIRS]
    results = scorer.compute_metrics(ENDING_PAIRS, outputs, forced_outputs=[first_output, "", ""])
    assert results.values["attested_endings"] == pytest.approx(expected)


def test_score_human_lines_measures_attested_endings_of_selected_lower_lines():
    row = score_human_lines(Scorer(SAMPLE, [("天地人", "戊己庚")]), ENDING_PAIRS, resamples=10)
    assert row.scores["attested_endings"] == pytest.approx(1 / 3)
