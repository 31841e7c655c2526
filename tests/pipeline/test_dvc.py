"""The pipeline under the real DVC, in a copy of the project."""

import json
import shlex

import pytest

from tests import tiny
from tests.pipeline.project import (
    METRICS_FILE,
    VARIANTS,
    append_text,
    commit_all,
    hash_artifacts,
    replace_text,
    reproduce,
    run_command,
)
from tests.readme import read_code_blocks
from transcouplet.files import read_json

pytestmark = pytest.mark.slow


def test_repro_writes_metrics_and_report(built_project):
    metrics = read_json(built_project / METRICS_FILE)
    assert list(metrics) == VARIANTS
    assert {"perplexity", "bleu", "valid_perplexity", "valid_bleu"} < set(metrics["aligned"])
    assert (
        metrics["aligned"]["structural_rules"] == 1 > metrics["fusion_decoder"]["structural_rules"]
    )
    report = (built_project / "data/reports/report.md").read_text(encoding="utf-8")
    assert all(text in report for text in ["tiny profile", "is no result", "commonest partner"])


def test_repro_reruns_only_affected_stages(project_copy):
    source = project_copy / "src/transcouplet"
    for name in "app/cli.py", "errors.py", "messages/runtime.toml":
        append_text(source / name, "# changed")
    assert reproduce(project_copy) == set()

    append_text(source / "evaluation/metrics.py", "# changed")
    tiny.set_params(project_copy, decode__aligned__beam=3)
    assert reproduce(project_copy) == {"export@aligned", "predict@aligned", "evaluate", "report"}

    # Dropping the last variant that reads BERT's states and the font retrains no other.
    tiny.set_params(project_copy, run=["aligned"])
    assert reproduce(project_copy) == {"download", "bert", "overlay", "evaluate", "report"}


def test_plots_overlay_every_variant_with_both_losses(project_copy):
    shown = run_command(project_copy, "dvc", "plots", "show", "--json")
    plots = json.loads(shown.stdout)
    assert not plots.get("errors")
    [overlay] = plots["data"]["data/reports/losses.json"]
    for variant in VARIANTS:
        curve = read_json(project_copy / f"data/reports/curves/{variant}.json")
        points = [p for p in overlay["content"]["data"]["values"] if p["variant"] == variant]
        for field in "step", *overlay["content"]["transform"][0]["fold"]:
            assert [point[field] for point in points] == [point[field] for point in curve]
        assert f"data/reports/curves/{variant}.json" in plots["data"]


def test_resolve_conflicts_regenerates_lock_and_metrics(project_copy):
    def git(*arguments, check=True):
        return run_command(project_copy, "git", *arguments, check=check)

    expected_metrics = read_json(project_copy / METRICS_FILE)
    git("branch", "other")
    for branch, resamples in ("other", 30), ("main", 40):
        git("switch", branch)
        tiny.set_params(project_copy, evaluate__resamples=resamples)
        replace_text(project_copy / "dvc.lock", "resamples: 20", f"resamples: {resamples}")
        replace_text(project_copy / METRICS_FILE, '"bleu"', f'"{branch}"')
        commit_all(project_copy)
    assert git("merge", "other", check=False).stdout.count("CONFLICT") == 3

    rejected = run_command(project_copy, "scripts/resolve_conflicts.sh", check=False)
    assert (rejected.returncode, rejected.stderr.splitlines()[1:]) == (2, ["params.yaml"])

    git("checkout", "other", "params.yaml")
    run_command(project_copy, "scripts/resolve_conflicts.sh")
    git("commit", "--no-edit")
    assert git("status", "--porcelain").stdout == ""
    assert "resamples: 40" not in git("show", "HEAD:dvc.lock").stdout
    assert read_json(project_copy / METRICS_FILE) == expected_metrics


def test_queued_experiment_runs_code_as_of_queueing(project_copy):
    metrics = project_copy / "src/transcouplet/evaluation/metrics.py"
    append_text(metrics, 'register_metric("queued")(lambda inputs: 7.0)')
    run_command(project_copy, "dvc", "exp", "run", "--queue", "--name", "queued")
    replace_text(metrics, "inputs: 7.0", "inputs: 8.0")
    run_command(project_copy, "dvc", "exp", "run", "--run-all")
    diff = json.loads(
        run_command(project_copy, "dvc", "metrics", "diff", "main", "queued", "--json").stdout
    )
    assert diff[METRICS_FILE]["aligned.queued"]["new"] == 7


def test_readme_experiments_compare_variants(project_copy):
    [block] = [
        block for block in read_code_blocks("README.md", "sh") if block.startswith("dvc exp run")
    ]
    *_, shown = [
        run_command(project_copy, *shlex.split(command)).stdout for command in block.splitlines()
    ]
    rows = [row.split() for row in shown.splitlines() if row.strip().startswith(("plain", "fused"))]
    scores = {(experiment, variant): cells[:2] for experiment, variant, *cells in rows}
    assert scores["plain", "fusion_decoder"] == scores["fused", "fusion_decoder"]
    assert scores["plain", "aligned"] != scores["fused", "aligned"]
    assert "variants.aligned.network.features=" in shown


def test_fresh_clone_pulls_every_artifact_and_reruns_nothing(project_copy, tmp_path):
    run_command(
        project_copy, "dvc", "remote", "add", "--default", "store", str(tmp_path / "a store")
    )
    commit_all(project_copy)
    run_command(project_copy, "dvc", "push")
    clone = tmp_path / "克隆 clone"
    run_command(project_copy, "git", "clone", ".", str(clone))
    run_command(clone, "dvc", "pull")
    assert hash_artifacts(clone) == hash_artifacts(project_copy)
    assert reproduce(clone, "--no-run-cache") == set()
