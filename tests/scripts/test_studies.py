"""Run keys and the selection of tabulated runs, without training."""

import shutil

import pytest

from scripts.run_keys import compute_code_fingerprint, compute_run_key, resolve_params
from scripts.studies import Study, SweepRun, read_studies
from scripts.tabulate import select_results
from tests import tiny
from tests.imports import ROOT
from transcouplet.errors import InputError
from transcouplet.files import write_text

OVERRIDES = {"run": ["aligned"], "profile": "quick"}
STUDY = Study(title="", set=OVERRIDES, rows={"a": {}, "b": {"set": {"decode.aligned.beam": 1}}})
TRAINING = {"device": "", "parameters": 1, "steps": 1, "passes": 1, "best_step": 1, "valid_loss": 1}


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    shutil.copy(ROOT / "params.yaml", tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def create_run(row, revision):
    """A run of `STUDY`, whose code fingerprint is its `revision`."""
    [overrides] = STUDY.list_overrides(row)
    key = compute_run_key(overrides, revision)
    return SweepRun(
        key=key,
        revision=revision,
        set=overrides,
        metrics={},
        training=TRAINING,
        processor_seconds={},
    )


@pytest.mark.parametrize(
    ("change", "is_used"),
    [
        ({"recipes__fast__muon_rate": 0.123}, True),
        ({"decode__aligned__beam": 63}, True),
        ({"profiles__quick__data__rows": 23_456}, True),
        ({"recipes__paper__learning_rate": 0.123}, False),
        ({"variants__fusion_decoder__min_count": 7}, False),
        ({"profile": "full"}, False),
    ],
)
def test_run_key_changes_only_with_params_that_the_run_uses(project, change, is_used):
    overrides = OVERRIDES | {"profiles.quick.train.aligned.recipe": "fast"}
    original_key = compute_run_key(overrides, "code")
    tiny.set_params(project, **change)
    assert (compute_run_key(overrides, "code") != original_key) == is_used


def test_run_key_changes_with_weights_of_initial_model(project):
    overrides, keys = {"run": ["finetuned"], "init_from": "model"}, set()
    for contents in "old", "new":
        write_text(project / "model/weights.safetensors", contents)
        keys.add(compute_run_key(overrides, "code"))
    assert len(keys) == 2


@pytest.mark.parametrize(
    ("overrides", "code"),
    [
        ({"run": ["aligned", "finetuned"]}, "one_variant_required"),
        ({"seed.x": 1}, "invalid_override"),
    ],
)
def test_resolve_params_rejects_invalid_row(overrides, code):
    with pytest.raises(InputError) as error:
        resolve_params(overrides)
    assert error.value.code == f"reports.{code}"


@pytest.mark.slow
def test_code_fingerprint_changes_only_with_stage_dependencies(project):
    from dvc.repo import Repo

    Repo.init(no_scm=True).close()
    write_text(project / "dvc.yaml", "stages: {train: {cmd: x, deps: [used, data/plans]}}")
    fingerprints = []
    for path in "used/a.py", "unused/a.py", "data/plans/a.json", "used/b.py":
        write_text(project / path, "")
        fingerprints.append(compute_code_fingerprint())
    assert fingerprints[0] == fingerprints[1] == fingerprints[2] != fingerprints[3]


def test_select_results_keeps_earlier_revision_until_rerun_is_complete():
    runs = [create_run("a", "old"), create_run("b", "old"), create_run("a", "new")]
    assert select_results(STUDY, runs, "new") == ({"a": [runs[0]], "b": [runs[1]]}, "old")
    runs.append(create_run("b", "new"))
    assert select_results(STUDY, runs, "new") == ({"a": [runs[2]], "b": [runs[3]]}, None)
    assert select_results(STUDY, runs, "newer") == ({"a": [runs[2]], "b": [runs[3]]}, "new")


@pytest.mark.slow
def test_every_published_study_resolves_to_valid_params(project):
    shutil.copy(ROOT / "experiments.yaml", project)
    for study in read_studies().values():
        for row in study.rows:
            assert resolve_params(study.list_overrides(row)[0]).evaluate.splits == ("valid",)
