from copy import deepcopy

import pytest
from PIL import Image

from stages import evaluate
from tests import tiny
from tests.imports import ROOT
from transcouplet.evaluation import metrics
from transcouplet.evaluation.card import render_card
from transcouplet.evaluation.figure import draw_figure
from transcouplet.evaluation.markdown import format_table
from transcouplet.evaluation.record import EvaluationRecord, RunRecord
from transcouplet.evaluation.report import format_score_table, render_report
from transcouplet.files import read_json, write_json
from transcouplet.pairs import save_pairs

RESULTS = ROOT / "docs/results"


@pytest.fixture
def record():
    """A published record's JSON, with `aligned` as its only variant."""
    values = read_json(RESULTS / "paper/run.json")
    return values | {"variants": {"aligned": values["variants"]["aligned"]}}


@pytest.mark.parametrize("profile", ["quick", "paper", "full"])
def test_run_record_round_trips_published_file(profile, tmp_path):
    path = RESULTS / profile / "run.json"
    RunRecord.load(path).save(tmp_path / "run.json")
    assert read_json(tmp_path / "run.json") == read_json(path)


def test_evaluate_scores_starting_model_and_newly_registered_metric(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(metrics.METRICS, "output_count", None)  # removed again at teardown
    metrics.register_metric("output_count")(lambda inputs: len(inputs.outputs))
    pairs = tiny.SAMPLE[:17]
    for name in "train", "valid", "unfiltered":
        save_pairs(tmp_path / f"data/corpus/{name}.tsv", pairs)
    params = {"run": ["finetuned"], "evaluate": {"splits": ["valid"], "resamples": 5}}
    write_json(tmp_path / "params.yaml", params)
    uppers, lowers = zip(*pairs, strict=True)
    predictions = {"valid": {"outputs": lowers, "initial": {"outputs": uppers}}}
    write_json(tmp_path / "data/reports/predictions/finetuned.json", predictions)

    evaluate.main()
    variant = EvaluationRecord.load(tmp_path / "data/reports/scores.json").variants["finetuned"]
    assert variant.initial.scores["bleu"] < 5 < 99 < variant.scores["bleu"]
    header, _, row = format_score_table({"finetuned": variant}).splitlines()
    assert header.endswith("| output_count |") and row.endswith("| 17 |")


def test_report_has_starting_model_row_and_says_when_its_weights_were_kept(record):
    variant = record["variants"]["aligned"]
    assert "starting" not in render_report(RunRecord(**record))
    variant["initial"] = {"scores": {"perplexity": 12.34}, "intervals": {}}
    variant["training"]["best_step"] = 0
    report = render_report(RunRecord(**record))
    assert "| aligned's starting model | 12.3 |" in report
    assert "aligned keeps its starting weights" in report


def test_report_states_early_stopping_only_when_steps_fall_short(record):
    variant = record["variants"]["aligned"]
    assert "stopped early" not in render_report(RunRecord(**record))
    variant["plan"]["budget"]["steps"] = 2000
    variant["training"] |= {"steps": 900, "best_step": 500}
    assert (
        "aligned stopped early, at step 900 of 2,000: its validation loss had not improved since "
        "step 500."
    ) in render_report(RunRecord(**record))


def test_report_counts_lost_characters_among_rows_read(record):
    record["data"] |= {"rows": 1000, "rows_with_lost_characters": 5}
    assert "5 of these rows (0.50%)" in render_report(RunRecord(**record))


def test_report_lists_training_pairs_by_occasion(record):
    record["data"]["occasions"] = {"train": {"wedding": 1234, "elegy": 5}, "valid": {"wedding": 6}}
    assert "lexicons: wedding (1,234), elegy (5)." in render_report(RunRecord(**record))


@pytest.mark.parametrize(
    ("role", "expected"), [("teacher", "distilled from"), ("pretraining", "continues from")]
)
def test_card_names_earlier_run_with_its_device_and_the_conditions(record, role, expected):
    variant = record["variants"]["aligned"]
    variant["teacher"] = {key: deepcopy(variant[key]) for key in ("plan", "training")}
    variant["teacher"]["training"] |= {"device": "A GPU", "new_fact": "kept"}
    variant["teacher"]["plan"]["variant"]["network"]["width"] = 768
    variant["plan"]["variant"]["network"] |= {"width": 512, "conditions": ["forced", "keywords"]}
    variant["plan"]["budget"][role] = "large"
    card = render_card(RunRecord(**record))
    assert expected in card and "conditions: `forced`, `keywords`." in card
    assert f"| Setting | aligned | aligned's {role} |" in card and "| A GPU |" in card
    assert "| variant.network.width | 512 | 768 |" in card
    assert "| training.new_fact |  | kept |" in card


@pytest.mark.slow
def test_figure_adds_panel_when_curves_have_task_losses(record, tmp_path):
    widths = []
    for tasks in {}, {"valid_loss_forced": 3}:
        curve = [{"step": 0, "valid_loss": 5}, {"step": 9, "valid_loss": 4} | tasks]
        write_json(tmp_path / "aligned.json", curve)
        draw_figure(RunRecord(**record), tmp_path, tmp_path / "figure.png")
        with Image.open(tmp_path / "figure.png") as image:
            widths.append(image.width)
    assert widths[1] / widths[0] == 3 / 2


def test_format_table_escapes_markup_in_cells():
    rows = format_table(["a_b"], [["<b>|*x*\n@me _y_"]]).splitlines()
    assert rows == ["| a_b |", "| --- |", r"| \<b\>\|\*x\* \@me \_y\_ |"]
