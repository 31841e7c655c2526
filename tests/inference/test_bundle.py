import shutil

import pytest

from scripts import bundle
from tests import tiny
from transcouplet import InputError, Writer
from transcouplet.evaluation.record import RunRecord
from transcouplet.files import read_json
from transcouplet.inference.onnx_engine import OnnxEngine
from transcouplet.pairs import load_pairs

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def project(features, tmp_path_factory):
    """`export` is left for `predict` to run."""
    directory = shutil.copytree(features, tmp_path_factory.mktemp("bundle") / "project")
    tiny.set_params(directory, run=["aligned"], decode__aligned__beam=3)
    tiny.run_stages(directory, "plan train@aligned predict@aligned evaluate report")
    return directory


def test_predict_gives_the_answers_of_write_under_decode_params(project):
    writer = Writer(project / "data/models/aligned")
    assert isinstance(writer.decoder.engine, OnnxEngine) and writer.params.beam == 3
    results = read_json(project / "data/reports/predictions/aligned.json")["test"]
    uppers = [upper for upper, _ in load_pairs(project / "data/corpus/test.tsv")]
    assert results["outputs"] == [writer.write(upper)[0].text for upper in uppers]
    assert {len(output) for output in results["forced_outputs"]} - {0} == {7}


def test_bundle_quantizes_without_changing_answers(project, tmp_path, monkeypatch):
    monkeypatch.chdir(project)
    bundle.bundle(RunRecord.load(project / "data/reports/run.json"), tmp_path)
    directories = tmp_path, project / "data/models/aligned"
    stored_size, trained_size = ((d / "weights.safetensors").stat().st_size for d in directories)
    assert stored_size < 0.5 * trained_size
    stored, trained = (Writer(directory).write("春风吹绿柳", n=3) for directory in directories)
    assert stored == trained


@pytest.mark.parametrize(
    ("limit", "message"), [("MAX_BYTES", "would take"), ("MAX_PERPLEXITY_INCREASE", "raises the")]
)
def test_bundle_writes_nothing_over_limit(project, tmp_path, monkeypatch, limit, message):
    monkeypatch.chdir(project)
    monkeypatch.setattr(bundle, limit, -1)
    monkeypatch.setattr(bundle, "export_model", lambda directory: None)
    with pytest.raises(InputError, match=message):
        bundle.bundle(RunRecord.load(project / "data/reports/run.json"), tmp_path / "bundled")
    assert not (tmp_path / "bundled").exists()
