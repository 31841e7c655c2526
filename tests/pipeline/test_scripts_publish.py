"""`scripts.publish` and `scripts.rescore` under the real DVC."""

import shutil

import pytest

from scripts import publish, rescore, summary
from tests import tiny
from tests.pipeline.project import VARIANTS, commit_all, hash_artifacts, replace_text, run_command
from transcouplet.errors import InputError
from transcouplet.evaluation.record import RunRecord
from transcouplet.files import compute_sha256, read_json, write_json, write_lines
from transcouplet.pairs import load_pairs

pytestmark = pytest.mark.slow
RESULTS = publish.RESULTS_DIRECTORY / "tiny"
WEIGHTS = "data/models/aligned/weights.safetensors"


def hash_model(directory):
    hashes = hash_artifacts(directory).items()
    return {path: value for path, value in hashes if path.startswith("data/models/aligned/")}


@pytest.fixture
def project(project_copy, monkeypatch):
    monkeypatch.chdir(project_copy)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(project_copy.parent / "site"))
    return project_copy


def test_published_lock_fetches_or_rebuilds_model_after_pipeline_moves_on(
    project, tmp_path, bert_directory
):
    run_command(project, "dvc", "remote", "add", "--default", "store", str(tmp_path / "remote"))
    publish.main()
    run_command(project, "dvc", "push")
    variant = RunRecord.load(RESULTS / "run.json").variants["aligned"]
    # Nothing at the head refers to the published model any more, except the published lock.
    tiny.set_params(project, seed=1)
    (project / "dvc.lock").unlink()
    commit_all(project)

    clone = tmp_path / "clone"
    run_command(project, "git", "clone", ".", str(clone))
    shutil.copytree(clone / RESULTS / variant.lock, clone, dirs_exist_ok=True)
    run_command(clone, "dvc", "pull", "train@aligned", "export@aligned")
    assert hash_model(clone) == hash_model(project)
    assert compute_sha256(clone / WEIGHTS) == variant.sha256["weights"]

    for directory in "data/models", ".dvc/cache":
        shutil.rmtree(clone / directory)
    tiny.set_params(clone, encoder__name=str(bert_directory))  # local paths are not published
    assert "stage 'train@aligned'" in run_command(clone, "dvc", "repro", "train@aligned").stdout
    assert compute_sha256(clone / WEIGHTS) == variant.sha256["weights"]


def test_publish_merges_variants_and_omits_corpus_text_and_local_paths(project, tmp_path):
    record = RunRecord.load(report_path := project / "data/reports/run.json")
    locks = []
    for seed, name in enumerate([*VARIANTS, VARIANTS[0]]):
        tiny.set_params(project, mirror=str(tmp_path), evaluate__resamples=20 + seed)
        record.model_copy(update={"variants": {name: record.variants[name]}}).save(report_path)
        publish.main()
        locks.append(RunRecord.load(RESULTS / "run.json").variants[name].lock)
    assert list(RunRecord.load(RESULTS / "run.json").variants) == VARIANTS
    assert {f"locks/{path.name}" for path in RESULTS.glob("locks/*")} == set(locks[1:])

    paths = (path for path in RESULTS.rglob("*.*") if path.suffix != ".png")
    text = "".join(path.read_text("utf-8") for path in paths)
    assert all(f"| {name} |" in text for name in VARIANTS)
    assert str(tmp_path.parent) not in text
    assert not [
        line
        for pair in load_pairs(project / "data/corpus/test.tsv")
        for line in pair
        if line in text
    ]


@pytest.mark.parametrize(
    ("path", "old", "new", "code"),
    [
        ("data/reports/run.json", '"split": "test"', '"split": "valid"', "test_split_required"),
        ("data/reports/run.json", '"source": "sample"', '"source": "own"', "own_corpus"),
        ("data/reports/predictions/aligned.txt", "\n", "\n\n", "stale_report"),
        ("data/models/aligned/model.json", "{", "{ ", "unlocked_model"),
    ],
)
def test_publish_writes_nothing_when_run_is_unpublishable(project, path, old, new, code):
    replace_text(project / path, old, new)
    with pytest.raises(InputError) as error:
        publish.main()
    assert error.value.code == f"reports.{code}" and not RESULTS.exists()


def test_rescore_recomputes_output_metrics_and_keeps_model_metrics(project):
    publish.main()
    original = read_json(RESULTS / "metrics.json")
    test = load_pairs(project / "data/corpus/test.tsv")
    write_lines(RESULTS / "aligned.txt", (lower for _, lower in test))
    rescore.rescore_profile("tiny")
    rescored = read_json(RESULTS / "metrics.json")
    assert rescored["fusion_decoder"] == original["fusion_decoder"]
    assert rescored["aligned"]["perplexity"] == original["aligned"]["perplexity"]
    assert rescored["aligned"]["bleu"] == pytest.approx(100)
    assert "valid_bleu" not in rescored["aligned"]
    assert "| 100.00 (100.00–100.00) |" in (RESULTS / "README.md").read_text("utf-8")

    record = read_json(RESULTS / "run.json")
    record["data"]["sha256"]["test"] = "other"
    write_json(RESULTS / "run.json", record)
    with pytest.raises(InputError, match="differ from the published run's: test"):
        rescore.rescore_profile("tiny")


def test_summary_prints_headline_table_and_report_path(project, capsys):
    summary.main()
    lines = capsys.readouterr().out.splitlines()
    expected = read_json(project / "data/reports/metrics.json")["aligned"]
    [row] = [line.split() for line in lines if line.startswith("aligned  ")]
    assert row[1:3] == [f"{expected['perplexity']:.1f}", f"{expected['bleu']:.2f}"]
    assert lines[-1] == "Report: data/reports/report.md"
