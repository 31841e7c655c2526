import pickle
import shutil
from pathlib import Path

import pytest
import torch

from tests import tiny
from transcouplet import InputError, Writer
from transcouplet.files import read_json, write_json
from transcouplet.inference.prompt import Prompt
from transcouplet.model.serialization import Model

FORMAT_1, FORMAT_2 = (Path(__file__).parent / name for name in ("format_1", "format_2"))


@pytest.mark.parametrize("name", ["aligned", "crossed", "rounded"])
def test_format_1_directory_loads_with_unchanged_scores(name):
    """Never regenerate these directories: they stand for those that users have stored."""
    source, target, expected = read_json(FORMAT_1 / "scores.json")[name]
    decoder = tiny.create_decoder(Model.load(FORMAT_1 / name))
    assert decoder.score([Prompt(source)], [target]) == pytest.approx([expected], abs=1e-3)


@pytest.mark.parametrize(("engine", "tolerance"), [("torch", 1e-3), ("auto", 0.1)])
def test_format_2_directory_loads_with_unchanged_scores(engine, tolerance):
    decoder = Writer(FORMAT_2 / "conditioned", engine).decoder
    for fields, target, expected in read_json(FORMAT_2 / "scores.json"):
        prompt = Prompt(**fields | {"keywords": tuple(fields["keywords"])})
        assert decoder.score([prompt], [target]) == pytest.approx([expected], abs=tolerance)


@pytest.mark.parametrize("variant", ["fusion_transformer", "fused"])
def test_model_round_trips_through_save_and_load(features, tmp_path, variant):
    model = tiny.create_untrained_model(features, variant)
    model.save(tmp_path)
    state = torch.random.get_rng_state()
    loaded = Model.load(tmp_path)
    assert torch.equal(state, torch.random.get_rng_state())
    assert loaded.metadata.model_copy(update={"weights_sha256": None}) == model.metadata
    torch.testing.assert_close(loaded.network.state_dict(), model.network.state_dict())


@pytest.mark.parametrize("name", ["model.json", "weights.safetensors"])
def test_load_names_truncated_or_missing_file(tmp_path, name):
    directory = shutil.copytree(FORMAT_1 / "aligned", tmp_path / "model")
    (directory / name).write_bytes((directory / name).read_bytes()[:-20])
    with pytest.raises(InputError, match=f"Failed to load .*{name}"):
        Model.load(directory)
    (directory / name).unlink()
    with pytest.raises(InputError, match=f"has no {name}"):
        Model.load(directory)


def test_load_rejects_pickled_weights_without_unpickling(tmp_path):
    class PickleSentinel:
        def __reduce__(self):
            return Path.touch, (tmp_path / "unpickled",)

    directory = shutil.copytree(FORMAT_1 / "aligned", tmp_path / "model")
    (directory / "weights.safetensors").write_bytes(pickle.dumps(PickleSentinel()))
    with pytest.raises(InputError, match="corrupt"):
        Model.load(directory)
    assert not (tmp_path / "unpickled").exists()


def test_load_requests_upgrade_for_newer_format(tmp_path):
    directory = shutil.copytree(FORMAT_1 / "aligned", tmp_path / "model")
    write_json(directory / "model.json", {"format": 99})
    with pytest.raises(InputError, match=r"format 99.*upgrade"):
        Model.load(directory)


def test_load_reports_checksum_when_weights_are_half_zeroed(tmp_path):
    tiny.create_aligned_model("山水").save(tmp_path)
    content = (tmp_path / "weights.safetensors").read_bytes()
    half = len(content) // 2
    (tmp_path / "weights.safetensors").write_bytes(content[:-half] + bytes(half))
    with pytest.raises(InputError, match=r"SHA-256 is \w{64}, expected \w{64}"):
        Model.load(tmp_path)


def test_load_names_unknown_feature(tmp_path):
    directory = shutil.copytree(FORMAT_1 / "aligned", tmp_path / "model")
    metadata = read_json(directory / "model.json")
    metadata["network"]["features"].append("radical")
    write_json(directory / "model.json", metadata)
    with pytest.raises(InputError, match=r"network\.features.*radical.*upgrade"):
        Model.load(directory)
