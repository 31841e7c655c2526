"""`scripts.sweep` and `scripts.tabulate` under the real DVC."""

import pytest

from scripts.studies import RUNS_PATH, read_runs
from tests.pipeline.project import METRICS_FILE, run_command
from transcouplet.files import read_json

STUDIES = """
studies:
  beam:
    title: The <beam>
    plot: true
    set: {run: [aligned], profiles.tiny.train.aligned.patience: 5}
    rows:
      greedy: {set: {decode.aligned.beam: 1}}
      default: {seeds: 2}
"""


@pytest.mark.slow
def test_sweep_records_each_row_once_and_restores_params(project_copy):
    (project_copy / "experiments.yaml").write_text(STUDIES)
    expected_metrics = read_json(project_copy / METRICS_FILE)["aligned"]
    expected_params = (project_copy / "params.yaml").read_bytes()
    run_command(project_copy, "python", "-m", "scripts.sweep", "beam")
    assert run_command(project_copy, "python", "-m", "scripts.sweep", "beam").stdout == ""
    assert (project_copy / "params.yaml").read_bytes() == expected_params

    greedy, default, reseeded = read_runs(project_copy / RUNS_PATH)
    assert default.metrics.items() < expected_metrics.items()
    assert greedy.metrics["valid_perplexity"] == default.metrics["valid_perplexity"]
    assert greedy.metrics != default.metrics != reseeded.metrics
    assert "train" not in default.processor_seconds  # it shares the first row's model
    assert reseeded.processor_seconds.keys() == {"train", "predict"}

    run_command(project_copy, "python", "-m", "scripts.tabulate")
    page = (project_copy / RUNS_PATH).with_name("README.md").read_text(encoding="utf-8")
    assert r"The \<beam\>" in page and "| default | 2 |" in page and "±" in page
    assert "Measured at commit" not in page
    assert (project_copy / RUNS_PATH).with_name("beam.png").is_file()
