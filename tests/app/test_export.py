import shutil

import pytest

from tests.imports import ROOT
from transcouplet import Writer
from transcouplet.inference.onnx_engine import OnnxEngine


@pytest.mark.slow
def test_export_makes_format_1_model_run_on_onnx_runtime(run_cli, tmp_path):
    directory = shutil.copytree(ROOT / "tests/model/format_1/aligned", tmp_path / "model")
    assert not isinstance(Writer(directory).decoder.engine, OnnxEngine)
    result = run_cli("export", directory)
    assert result.code == 0 and str(directory) in result.err
    assert isinstance(Writer(directory).decoder.engine, OnnxEngine)


@pytest.mark.slow
def test_export_rejects_directory_without_model(get_cli_error, tmp_path):
    assert str(tmp_path) in get_cli_error("export", tmp_path)
