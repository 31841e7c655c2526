"""Kills, a full disk, too little memory and an unreachable hub."""

import os
import shutil
import signal
import socket
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest
import torch

from stages.runtime import exit_on_user_error
from tests import tiny
from tests.imports import ROOT
from tests.pipeline.project import (
    STAGES,
    VARIANTS,
    copy_project,
    hash_artifacts,
    install_hook,
    run_command,
)
from transcouplet import files

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's devices and signals"),
]

# Kills DVC and the stage together, in the middle of the stage's first write. A stage that keeps
# state outside its outputs is killed again when it has finished, before DVC records it.
STATEFUL_STAGES = ["stages.download", "stages.bert", "stages.train"]
KILL_HOOK = (
    f"STATEFUL_STAGES = {STATEFUL_STAGES}"
    + """
import atexit, os, signal, sys
from pathlib import Path

def kill(moment, partial=None):
    marker = Path(__file__).with_name(f"{sys.orig_argv[2]}.{moment}")
    if not marker.exists():
        marker.touch()
        if partial:
            os.truncate(partial, os.path.getsize(partial) // 2)
        os.killpg(0, signal.SIGKILL)

def audit(event, arguments):
    if event == "os.rename" and str(arguments[0]).endswith(".partial"):
        kill("writing", arguments[0])

if sys.orig_argv[1:2] == ["-m"] and sys.orig_argv[2].startswith("stages."):
    sys.addaudithook(audit)
    if sys.orig_argv[2] in STATEFUL_STAGES:
        atexit.register(kill, "done")
"""
)

# Kills `train` as it saves its second checkpoint.
CHECKPOINT_KILL_HOOK = """
import os, signal, sys

def audit(event, arguments):
    if event == "os.rename" and "checkpoint" in str(arguments[0]) and os.path.exists(arguments[1]):
        os.kill(os.getpid(), signal.SIGKILL)

sys.addaudithook(audit)
"""


def test_pipeline_killed_in_every_stage_matches_uninterrupted_run(
    built_project, bert_directory, tmp_path
):
    project = copy_project(tmp_path / "project", bert_directory)
    hook = install_hook(tmp_path / "hook", KILL_HOOK)
    for _ in range(len(STAGES) + len(STATEFUL_STAGES)):
        killed = run_command(project, "dvc", "repro", check=False, **hook)
        assert killed.returncode == -signal.SIGKILL, killed.stderr
    markers = tmp_path.glob("hook/stages.*.writing")
    assert {marker.name.split(".")[1] for marker in markers} == set(STAGES)
    run_command(project, "dvc", "repro")
    assert hash_artifacts(project) == hash_artifacts(built_project)  # so runs are deterministic too
    assert not list(project.glob(".resume/*/"))


def test_temp_experiment_in_fresh_clone_resumes_after_kill(project_copy, tmp_path):
    clone = tmp_path / "clone"
    run_command(project_copy, "git", "clone", ".", str(clone))
    command = ["dvc", "exp", "run", "--temp", "train", "-S", "run=[aligned]"]
    command += ["-S", "profiles.tiny.data.rows=250"]  # so that no output matches the lock's
    hook = install_hook(tmp_path / "hook", CHECKPOINT_KILL_HOOK)
    assert run_command(clone, *command, check=False, **hook).returncode != 0

    # The features now come from the run cache, which lacks the committed lock's directories.
    resumed = run_command(clone, *command)
    assert "Stage 'bert' is cached" in resumed.stdout
    assert "resumed at step 2" in resumed.stderr
    assert list(clone.glob("dvclive/*/aligned/plots/metrics/valid_loss.tsv"))


def test_stage_reports_full_disk_at_any_write_and_recovers(tmp_path, bert_directory, monkeypatch):
    expected_project, project = (
        tiny.write_project(tmp_path / name, bert_directory) for name in "ab"
    )
    stages = " ".join(
        f"{name}@{VARIANTS[0]}" if "foreach" in stage else name for name, stage in STAGES.items()
    )
    for directory in expected_project, project:
        tiny.set_params(directory, run=VARIANTS[:1])
    tiny.run_stages(expected_project, stages)

    get_temporary_path = files._get_temporary_path

    def fail_at_write(write):
        writes = count()

        def partial(path):
            if next(writes) == write:
                get_temporary_path(path).symlink_to("/dev/full")
            return get_temporary_path(path)

        return partial

    for stage in stages.split():
        for write in count():
            monkeypatch.setattr(files, "_get_temporary_path", fail_at_write(write))
            try:
                with exit_on_user_error():
                    tiny.run_stages(project, stage)
                break
            except SystemExit as stop:
                assert "the disk is full" in stop.code
        assert write > 0
    assert hash_artifacts(project) == hash_artifacts(expected_project)


def test_ids_workers_exit_when_stage_is_killed(features, tmp_path):
    directory = shutil.copytree(features, tmp_path / "project")
    kill = "lambda _, tables: (next(tables), os.kill(os.getpid(), 9))"  # once a worker has worked
    program = f"import os, stages.ids as s; s.write_ids = {kill}; s.main()"
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    # The pipes close only when the last worker has ended.
    killed = subprocess.run(
        [sys.executable, "-c", program],
        cwd=directory,
        env=environment,
        capture_output=True,
        timeout=60,
    )
    assert killed.returncode == -signal.SIGKILL


@pytest.mark.parametrize(
    ("stage", "failing_function", "param"),
    [
        ("train@aligned", "stages.train.initialize_model", "scale"),
        ("train@aligned", "stages.train.run_training", "recipes.tiny.batch"),
        ("predict@aligned", "stages.predict.ensure_exported", "beam"),
        ("bert", "stages.bert.load_pairs", "encoder.name"),
    ],
)
def test_stage_names_param_when_out_of_memory(
    features, tmp_path, monkeypatch, stage, failing_function, param
):
    monkeypatch.setattr(failing_function, lambda *_: torch.empty(1 << 58))
    with pytest.raises(SystemExit, match=f"not enough memory.*{param}"), exit_on_user_error():
        tiny.run_stages(shutil.copytree(features, tmp_path / "project"), stage)


def test_inputs_names_alternatives_when_hub_is_unreachable(tmp_path, bert_directory):
    project = tiny.write_project(tmp_path, bert_directory)
    tiny.set_params(project, encoder__name="someone/bert")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "NO_PROXY": "*"}
        result = tiny.run_python(
            project, "-m", "stages.inputs", HF_HUB_CACHE=str(tmp_path / "hub"), **hub
        )
    assert result.returncode == 1 and "Traceback" not in result.stderr
    assert all(way in result.stderr.splitlines()[-1] for way in ("HF_ENDPOINT", "encoder.name"))


def test_filter_exits_with_one_line_when_no_pair_passes(tmp_path, bert_directory):
    project = tiny.write_project(tmp_path, bert_directory)
    Path(project, "uneven.tsv").write_text("春风送暖\t细雨\n" * 5, encoding="utf-8")
    tiny.set_params(project, corpus="uneven.tsv")
    tiny.run_stages(project, "inputs download")
    result = tiny.run_python(project, "-m", "stages.filter")
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "0 of 5 pairs passed the filter" in result.stderr
