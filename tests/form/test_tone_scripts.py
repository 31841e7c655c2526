import pytest

from scripts.rule_rates import compute_rates
from scripts.tones import MIN_CHARACTER_COUNT, derive_corrections
from transcouplet.corpus.public import read_public_split
from transcouplet.form.tones import EITHER, LEVEL, OBLIQUE


@pytest.mark.slow
def test_derive_corrections_follows_endings_except_for_entering_and_flexible_tones():
    pairs = [("秋水汉", "我辈先"), ("山间石", "日月长"), ("春草长", "故园思"), ("山间望", "万家福")]
    corrections = derive_corrections(pairs * MIN_CHARACTER_COUNT, "汉先石长思望福碟")
    assert corrections["classical_final"] == {"汉": OBLIQUE, "先": LEVEL}
    assert corrections["classical_default"] == {"碟": OBLIQUE}
    assert corrections["modern_final"] == {"长": EITHER}
    assert corrections["final_bigrams"] == {"月长": LEVEL, "草长": OBLIQUE}
    assert derive_corrections(pairs * (MIN_CHARACTER_COUNT - 1), "汉先")["classical_final"] == {}


def test_compute_rates_counts_only_applicable_pairs():
    rates = compute_rates([("窗前竹", "岭上梅"), ("青山长河天边月", "绿树翠鸟岭上云")])
    assert rates["ending"] == {"modern": 0.5, "classical": 1, "either": 1}
    assert rates["alternation"] == {"modern": 0, "classical": 0, "either": 0}


@pytest.mark.corpus
@pytest.mark.slow
def test_compute_rates_matches_expected_rates_on_human_test_pairs(shared):
    rates = compute_rates(read_public_split(shared / "couplet/test"))
    assert rates["ending"]["modern"] > 0.92
    assert rates["ending"]["either"] > 0.975
    for rule, expected in {"three_level": 0.989, "beats": 0.824, "clause_endings": 0.49}.items():
        assert rates[rule]["either"] == pytest.approx(expected, abs=0.02), rule
