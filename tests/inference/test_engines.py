import shutil

import numpy as np
import pytest

from tests import tiny
from tests.imports import ROOT
from transcouplet import InputError, Writer
from transcouplet.files import read_json, write_json
from transcouplet.inference import engine as engine_module
from transcouplet.inference.decoder import Decoder
from transcouplet.inference.onnx_engine import ExportedModel, OnnxEngine
from transcouplet.inference.prompt import Prompt
from transcouplet.inference.torch_engine import TorchEngine
from transcouplet.model.bundled import BUNDLED_MODEL, GRAPH_FILES
from transcouplet.model.export import export_model
from transcouplet.model.metadata import load_metadata
from transcouplet.model.serialization import Model

FORMAT_1, FORMAT_2 = ROOT / "tests/model/format_1", ROOT / "tests/model/format_2/conditioned"
CASES = [
    (Prompt("山"), "天"),
    (Prompt("云云，开秀", upper=True), "山山，水月"),
    (Prompt("云开秀", forced="_水_"), "山水天"),
    (Prompt("云开秀", keywords=("山水", "天")), "山水天"),
    (Prompt("云开秀", occasion="elegy"), "山水天"),
    (Prompt("__，_", forced="山___", keywords=("花",), occasion="wedding"), "山水，天"),
]


def assert_engines_agree(directory, cases, tolerance):
    actual, expected = Writer(directory).decoder, Writer(directory, engine="torch").decoder
    assert isinstance(actual.engine, OnnxEngine) and isinstance(expected.engine, TorchEngine)
    for prompt, target in cases:
        steps = (tiny.decode_incrementally(d.engine, prompt, target) for d in (actual, expected))
        np.testing.assert_allclose(*steps, atol=tolerance)
        scores = (d.score_characters([prompt], [target])[0] for d in (actual, expected))
        np.testing.assert_allclose(*scores, atol=tolerance)


@pytest.mark.slow
def test_float_graphs_match_torch_with_and_without_conditions(tmp_path):
    directory = shutil.copytree(FORMAT_2, tmp_path / "model")
    write_json(directory / "export/decode.json", {"int8": False})
    export_model(directory)
    assert_engines_agree(directory, CASES, 1e-4)


def test_int8_graphs_match_torch_with_and_without_conditions():
    assert_engines_agree(FORMAT_2, CASES, 0.1)


@pytest.mark.slow
def test_export_adds_graphs_to_format_1_directory_with_cross_attention(tmp_path):
    directory = shutil.copytree(FORMAT_1 / "crossed", tmp_path / "model")
    export_model(directory)
    source, target, _ = read_json(FORMAT_1 / "scores.json")["crossed"]
    assert_engines_agree(directory, [(Prompt(source), target)], 0.1)
    for name in "model.json", "weights.safetensors":
        assert (directory / name).read_bytes() == (FORMAT_1 / "crossed" / name).read_bytes()


@pytest.mark.slow
def test_bundled_graphs_match_torch():
    uppers, lowers = zip(*tiny.SAMPLE[::20], strict=True)
    actual, expected = (
        Writer(engine=engine).decoder.score(list(map(Prompt, uppers)), lowers)
        for engine in ("auto", "torch")
    )
    assert actual == pytest.approx(expected, abs=0.75)
    assert actual.sum() == pytest.approx(expected.sum(), rel=0.003)


def test_bundled_graphs_hold_no_weights_or_source_paths():
    for name in GRAPH_FILES:
        content = (BUNDLED_MODEL / "export" / name).read_bytes()
        assert len(content) < 200_000 and b".py" not in content


def test_onnx_scores_are_bitwise_independent_of_batch_and_threads():
    model = ExportedModel(BUNDLED_MODEL, load_metadata(BUNDLED_MODEL))
    serial, parallel = (Decoder(OnnxEngine(model, count)) for count in (1, 2))
    prompts, targets = zip(*((Prompt(u), lower) for u, lower in tiny.SAMPLE[::25]), strict=True)
    expected = [serial.score([p], [t])[0] for p, t in zip(prompts, targets, strict=True)]
    assert parallel.score(prompts, targets).tolist() == expected
    assert parallel.score(prompts[:1], targets[:1]).tolist() == expected[:1]


def test_workers_start_after_model_directory_is_deleted(tmp_path):
    directory = shutil.copytree(FORMAT_2, tmp_path / "model")
    decoder = Decoder(OnnxEngine(ExportedModel(directory, load_metadata(directory)), 2))
    shutil.rmtree(directory)
    prompts, targets = zip(*CASES, strict=True)
    expected = Writer(FORMAT_2).decoder.score(prompts, targets)
    assert decoder.score(prompts, targets).tolist() == expected.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("module", ["inference.onnx_engine", "model.export.tracing"])
def test_telemetry_is_disabled_before_onnxruntime_is_imported(module):
    program = f"""
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)

class ExitAtImport:
    def find_spec(self, name, *_):
        if name == "onnxruntime":
            sys.exit(0 if os.environ.get("ORT_DISABLE_TELEMETRY") == "1" else "enabled")

sys.meta_path.insert(0, ExitAtImport())
import transcouplet.{module}
sys.exit("not imported")
"""
    result = tiny.run_python(ROOT / "src", "-c", program)
    assert result.returncode == 0, result.stderr


def test_torch_engine_leaves_callers_network_unchanged():
    import torch

    model = tiny.create_aligned_model("山水")
    TorchEngine(model, torch.bfloat16)
    assert {(w.dtype, w.requires_grad) for w in model.network.parameters()} == {
        (torch.float32, True)
    }


def test_writer_loads_model_whose_files_are_symbolic_links(tmp_path):
    for path in FORMAT_2.iterdir():
        (tmp_path / path.name).symlink_to(path)
    assert Writer(tmp_path).write("云秀") == Writer(FORMAT_2).write("云秀")


def test_writer_names_torch_extra_and_export_when_both_are_missing(monkeypatch):
    monkeypatch.setattr(engine_module, "find_spec", lambda name: None)
    with pytest.raises(InputError, match=r"transcouplet\[torch\].*transcouplet export"):
        Writer(FORMAT_1 / "aligned")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("step.onnx", b"truncated", r"Failed to load .*step\.onnx.*transcouplet export"),
        ("decode.json", b"{", r"decode\.json: it is not a JSON object"),
        ("decode.json", b'{"beam": 0}', r"decode\.json.*beam"),
    ],
)
def test_writer_names_corrupt_export_file(tmp_path, name, content, message):
    directory = shutil.copytree(FORMAT_2, tmp_path / "model")
    (directory / "export" / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        Writer(directory)


def test_writer_rejects_graphs_of_other_weights(tmp_path):
    shutil.copytree(FORMAT_2, tmp_path, dirs_exist_ok=True)
    tiny.perturb_weights(Model.load(FORMAT_2)).save(tmp_path, int8=True)
    assert isinstance(Writer(tmp_path).decoder.engine, TorchEngine)  # saving removed the graphs
    shutil.copytree(FORMAT_2 / "export", tmp_path / "export", dirs_exist_ok=True)
    with pytest.raises(InputError, match="exported from other weights"):
        Writer(tmp_path)


def test_export_rejects_model_that_runs_bert(features, tmp_path):
    tiny.create_untrained_model(features, "fusion_decoder").save(tmp_path)
    with pytest.raises(InputError, match="runs BERT"):
        export_model(tmp_path)
