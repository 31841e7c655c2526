import json
from functools import cache

import pytest

from tests.tiny import SAMPLE
from transcouplet.app.commands import score
from transcouplet.evaluation import metrics

# paper_bleu and bigram_perplexity, as the paper reports them.
PUBLISHED_SCORES = {
    "anchi_decoder": (0.1030, 485.09),
    "anchi_transformer": (0.1012, 496.25),
    "fusion_decoder": (0.1055, 274.66),
    "fusion_transformer": (0.1031, 282.18),
}


@pytest.fixture
def data(create_file, tmp_path):
    create_file("春 风 送 暖\n青 山 不 老\n", "test/in.txt")
    create_file("细 雨 迎 新\n绿 水 长 流\n", "test/out.txt")
    return tmp_path


@pytest.mark.slow
def test_score_prints_metric_table(run_cli, data, create_file):
    create_file("青 山 不 老\n", "train/in.txt")
    create_file("绿 水 长 流\n", "train/out.txt")
    result = run_cli("score", data / "test/out.txt", "--data", data)
    table = dict(map(str.split, result.rows))
    assert (result.code, table["bleu"], table["copied"]) == (0, "100.0000", "0.5000")


@pytest.mark.slow
def test_score_ignores_labels_closing_punctuation_and_trailing_rows(run_cli, data, create_file):
    create_file("青 山 不 老\n", "train/in.txt")
    create_file("绿 水 长 流\n", "train/out.txt")
    path = create_file("下联：细雨迎新。\r\n绿水长流。\r\n\r\n\r\n")
    [row] = run_cli("score", path, "--data", data, "--json").rows
    scores = json.loads(row)
    assert (scores["bleu"], scores["structural_rules"]) == (pytest.approx(100), 1)


@pytest.mark.slow
def test_score_against_compares_by_paired_bootstrap(run_cli, get_cli_error, create_file, tmp_path):
    uppers, lowers = zip(*SAMPLE[:60], strict=True)
    for split in "train", "test":
        create_file("\n".join(uppers), f"{split}/in.txt")
        create_file("\n".join(lowers), f"{split}/out.txt")
    # The unpaired intervals overlap, but the correct rows of `worse` are a subset of `better`'s.
    better, worse = (create_file("\n".join(lowers[:n] + uppers[n:]), f"{n}.txt") for n in (36, 30))
    options = ["--data", tmp_path, "--against"]
    compared = json.loads(run_cli("score", better, *options, worse, "--json").rows[0])
    assert compared["structural_rules"]["verdict"] == compared["bleu"]["verdict"] == "higher"
    assert compared["structural_rules"]["low"] < 0.1 < compared["structural_rules"]["high"]
    assert ": lower (" in run_cli("score", worse, *options, better).rows[0]
    assert "：更低（" in run_cli("score", worse, *options, better, "--lang", "zh").rows[0]
    rows = run_cli("score", worse, *options, worse).rows
    assert [row.split()[0] for row in rows if "no clear difference" in row] == list(compared)
    assert "1 rows" in get_cli_error("score", better, *options, create_file("细雨迎新"))


def test_score_rejects_row_count_before_reading_training_set(get_cli_error, data, create_file):
    assert "1 rows" in get_cli_error("score", create_file("细雨迎新\n"), "--data", data)
    assert "train" in get_cli_error("score", data / "test/out.txt", "--data", data)


@pytest.mark.slow
@pytest.mark.corpus
def test_score_reproduces_published_scores_of_paper_outputs(run_cli, shared, monkeypatch):
    scorers, create_scorer = [], metrics.Scorer

    def get_cached_scorer(*corpora):  # fitting is the slow part, so the four files share it
        if not scorers:
            scorers.append(create_scorer(*corpora))
        return scorers[0]

    monkeypatch.setattr(metrics, "Scorer", get_cached_scorer)
    monkeypatch.setattr(score, "_read_split", cache(score._read_split))
    for name, (paper_bleu, perplexity) in PUBLISHED_SCORES.items():
        path = shared / f"paper/predictions/{name}.txt"
        [row] = run_cli("score", path, "--data", shared / "couplet", "--json").rows
        scores = json.loads(row)
        assert scores["paper_bleu"] == pytest.approx(paper_bleu, abs=5e-5)
        # The tolerance allows for a mirror whose training set lacks some rare characters.
        assert scores["bigram_perplexity"] == pytest.approx(perplexity, rel=2e-3)
