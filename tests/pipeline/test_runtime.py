"""What the stages share: timings, checkpoint directories and live curves."""

import sys

import pytest
from filelock import FileLock, Timeout

from stages.live import open_curve_logger
from stages.resume import open_resume_directory
from stages.runtime import run_stage
from transcouplet.files import read_json, read_lines

CURVE = [
    {"step": 0, "train_loss": None, "valid_loss": 7.0},
    {"step": 5, "train_loss": 6.5, "valid_loss": 6.0},
    {"step": 10, "train_loss": 5.5, "valid_loss": 5.0},
]


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """DVC_ROOT, as seen from an experiment that runs in a temporary directory."""
    for name in "workspace", "temporary":
        (tmp_path / name).mkdir()
    monkeypatch.chdir(tmp_path / "temporary")
    monkeypatch.setenv("DVC_ROOT", str(tmp_path / "workspace"))
    monkeypatch.setenv("DVC_EXP_NAME", "wide")
    return tmp_path / "workspace"


def test_run_stage_writes_timings_for_stages_only(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for script in "stages/train.py", "scripts/publish.py":
        monkeypatch.setattr(sys, "argv", [script, "aligned"])
        run_stage(lambda variant: None)
    [path] = tmp_path.glob("data/timings/*")
    assert path.name == "train@aligned.json"
    assert list(read_json(path)) == ["seconds", "processor_seconds", "peak_memory_gb"]


def test_resume_directory_is_in_workspace_locked_and_deleted_on_success(workspace):
    with open_resume_directory("train", []) as directory:
        assert directory.is_dir() and directory.parent == workspace / ".resume"
        with pytest.raises(Timeout):
            FileLock(directory.with_suffix(".lock")).acquire(blocking=False)
    assert not directory.exists()


@pytest.mark.slow
def test_curve_logger_logs_each_point_once_while_running(workspace, tmp_path):
    with open_curve_logger("aligned", tmp_path / "curve.json") as log_curve:
        log_curve(CURVE[:2])  # as after resuming
        log_curve(CURVE)
        directory = workspace / "dvclive/wide/aligned"
        rows = list(read_lines(directory / "plots/metrics/valid_loss.tsv"))
        assert rows == ["step\tvalid_loss", "0\t7.0", "5\t6.0", "10\t5.0"]
        assert "train_loss" in (directory / "report.html").read_text(encoding="utf-8")
        assert read_json(tmp_path / "curve.json") == CURVE


def test_curve_logger_writes_only_curve_without_dvclive(workspace, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "dvclive", None)
    with open_curve_logger("aligned", tmp_path / "curve.json") as log_curve:
        log_curve(CURVE)
    assert read_json(tmp_path / "curve.json") == CURVE
    assert not list(workspace.iterdir())
