"""`make diff`, `make compare` and `compare.sh`, under the real Git and DVC on a toy pipeline."""

import os
import shutil
from pathlib import Path

import pytest

from scripts.changes import MetricChange
from tests.imports import ROOT
from tests.pipeline.project import commit_all, replace_text, run_command
from transcouplet.files import write_text

PYTHONPATH = f"{ROOT / 'src'}{os.pathsep}{ROOT}"
FILES = {
    "Makefile": "repro:\n\tdvc repro\n",
    "params.yaml": "profile: toy\nrows: 10\nseed: 0\ndropout: 0.1\nreversed_share: 0.3\n",
    ".gitignore": "/data/corpus\n/data/reports/scores.json\n",
    "data/README": "",
    "dvc.yaml": """
        stages:
          filter:
            cmd: echo ${rows} > data/corpus
            outs: [data/corpus]
          evaluate:
            cmd: python toy_evaluate.py
            params: [profile, seed, dropout, reversed_share]
            deps: [data/corpus, toy_evaluate.py]
            outs: [data/reports/scores.json]
            metrics: [data/reports/metrics.json: {cache: false}]
        """,
}


def commit_change(project, old, new):
    replace_text(project / "params.yaml", old, new)
    run_command(project, "dvc", "repro")
    commit_all(project)


def run_script(project, *arguments, check=True):
    return run_command(project, "python", "-m", *arguments, check=check, PYTHONPATH=PYTHONPATH)


def parse_rows(markdown):
    """Each table row's cells, by its first two."""
    lines = (line for line in markdown.splitlines() if line.startswith("|"))
    rows = ([cell.strip() for cell in line.split("|")[1:-1]] for line in lines)
    return {tuple(row[:2]): row[2:] for row in rows}


@pytest.fixture(scope="module")
def diverged_project(tmp_path_factory):
    """On a branch that changed `dropout`, after which main changed `reversed_share`."""
    project = tmp_path_factory.mktemp("diff") / "project"
    for name, text in FILES.items():
        write_text(project / name, text)
    shutil.copy(Path(__file__).with_name("toy_evaluate.py"), project)
    run_command(project, "git", "init", "--initial-branch", "main")
    shutil.copytree(ROOT / ".dvc", project / ".dvc", ignore=shutil.ignore_patterns("cache", "tmp"))
    commit_change(project, "toy", "toy")
    run_command(project, "git", "branch", "feature")
    commit_change(project, "reversed_share: 0.3", "reversed_share: 0.9")
    run_command(project, "git", "switch", "feature")
    commit_change(project, "dropout: 0.1", "dropout: 0.2")
    return project


@pytest.fixture
def project(diverged_project, tmp_path):
    return shutil.copytree(diverged_project, tmp_path / "project")


@pytest.mark.slow
def test_compare_script_reports_only_branch_changes_with_their_noise_when_main_moved_on(project):
    output_path = project.parent / "diff.md"
    run_command(project, ROOT / "scripts/compare.sh", "main", output_path, PYTHONPATH=PYTHONPATH)
    markdown = output_path.read_text(encoding="utf-8")
    headline, folded = map(parse_rows, markdown.split("<details>"))
    assert list(headline.items())[2:4] == [
        (
            ("aligned", "perplexity"),
            ["103.0", "106.0", "+3.0", "+3.0 to +3.0", "20.0", "worse, within noise"],
        ),
        (
            ("aligned", "bleu"),
            ["2.70", "3.70", "+1.00", "+0.99 to +1.01", "0.01", "better, beyond noise"],
        ),
    ]
    assert headline["dropout", "0.1"] == ["0.2"] and "reversed_share" not in markdown
    assert folded["aligned", "chrf"] == ["3.10", "3.20", "+0.10"]
    assert "Unchanged: constant." in markdown and "same data, the head under the toy" in markdown
    assert run_command(project, "git", "branch", "--show-current").stdout == "feature\n"


@pytest.mark.slow
def test_diff_uses_merge_base_and_omits_noise_that_was_not_measured(project):
    run_command(project, "dvc", "exp", "run", "--temp", "-S", "seed=1", "-S", "dropout=0.5")
    shutil.rmtree(project / ".dvc/cache")
    markdown = run_script(project, "scripts.diff", "main").stdout
    assert parse_rows(markdown)["aligned", "bleu"][2:] == ["+1.00", "", "", "better, noise unknown"]
    assert "An interval is missing" in markdown and "Seed SD is missing" in markdown


@pytest.mark.slow
def test_diff_flags_different_data_and_fails_when_lock_is_stale(project):
    commit_change(project, "rows: 10", "rows: 20")
    replace_text(project / "toy_evaluate.py", "3 +", "4 +")
    result = run_script(project, "scripts.diff", "main", check=False)
    assert "ran on different data" in result.stdout and "An interval is missing" in result.stdout
    assert result.returncode == 1 and "stale for evaluate." in result.stderr


@pytest.mark.slow
def test_compare_lists_each_experiment_and_variant_with_changed_params(project):
    run_command(project, "dvc", "exp", "run", "--name", "reseeded", "-S", "seed=1")
    run_command(project, "dvc", "exp", "run", "--queue", "--name", "waiting", "-S", "seed=2")
    lines = run_script(project, "scripts.compare").stdout.splitlines()[4:]
    assert sorted(map(str.split, lines)) == [
        ["feature", "aligned", "107.0", "4.70"],
        ["feature", "constant", "1.00"],
        ["reseeded", "aligned", "127.0", "4.71", "seed=1"],
        ["reseeded", "constant", "1.00", "seed=1"],
        ["waiting", "(queued)", "seed=2"],
    ]


@pytest.mark.parametrize(
    ("metric", "head", "interval", "seed_deviation", "expected"),
    [
        ("bleu", 10, (0, 0), 1, "same"),
        ("bleu", 13, (2, 4), 1, "better, beyond noise"),
        ("perplexity", 13, (2, 4), 1, "worse, beyond noise"),
        ("perplexity", 7, (-7, 1), 1, "better, within noise"),
        ("bleu", 7.5, (-3, -2), 1, "worse, within noise"),
        ("bleu", 13, (2, 4), None, "better, noise unknown"),
        ("bigram_perplexity", 13, None, 1, "higher, noise unknown"),
    ],
)
def test_verdict_needs_both_noise_estimates(metric, head, interval, seed_deviation, expected):
    assert MetricChange(metric, 10, head, interval, seed_deviation).verdict == expected
