"""params.yaml, and its validation in the `inputs` stage."""

import math
import shutil
from importlib.metadata import version

import pytest

from stages.params import Params
from tests import tiny
from tests.imports import ROOT
from transcouplet.errors import InputError
from transcouplet.files import read_json, read_lines
from transcouplet.inference.params import load_decode_params
from transcouplet.model.bundled import BUNDLED_MODEL


@pytest.mark.parametrize("profile", ["sample", "quick", "paper", "full"])
def test_every_profile_is_valid_for_every_variant(profile):
    params = tiny.read_default_params()
    parsed = Params.parse(params | {"profile": profile, "run": list(params["variants"])})
    assert parsed.list_features() == {"bert", "bert_table", "glyph", "pinyin", "pos"}


def test_aligned_decode_params_equal_those_of_bundled_model():
    """So that the pipeline scores what users get."""
    params = Params.parse(tiny.read_default_params())
    assert params.decode["aligned"] == load_decode_params(BUNDLED_MODEL)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sead": 1}, "sead"),
        ({"recipes__fast__lr": 1}, "recipes.fast.lr"),
        ({"recipes__fast__batch": 0}, "recipes.fast.batch.*0"),
        ({"profile": "huge"}, "profile: huge is not in profiles"),
        ({"run": ["alined"]}, "run: alined is not in variants"),
        ({"variants__aligned__network__features": ["bert"]}, "never runs; use bert_table"),
        ({"evaluate__splits": ["train"]}, "evaluate.splits.0"),
        ({"profile": "quick", "mirror": "nowhere"}, "mirror: there is no file"),
        ({"corpus": "nowhere.csv"}, "nowhere.csv"),
        ({"run": ["finetuned"], "init_from": "nowhere"}, "init_from: there is no file"),
    ],
)
def test_inputs_rejects_invalid_param_by_name(empty_project, change, message):
    tiny.set_params(empty_project, **change)
    with pytest.raises(InputError, match=message):
        tiny.run_stages(empty_project, "inputs")


def test_sample_runs_cannot_stop_early_before_decay_begins():
    params = Params.parse(tiny.read_default_params())
    for config in params.profiles["sample"].train.values():
        earliest_stop = config.patience * math.ceil(config.steps / config.validations)
        assert earliest_stop >= (1 - params.recipes[config.recipe].decay) * config.steps


def test_dvc_override_changes_only_its_own_line(tmp_path):
    from dvc.utils.hydra import apply_overrides  # what `dvc exp run -S` calls

    path = shutil.copy(ROOT / "params.yaml", tmp_path / "params.yaml")
    apply_overrides(path, ["seed=17", "mirror=/mirror", "profiles.quick.train.aligned.steps=17"])
    lines = zip(read_lines(ROOT / "params.yaml"), read_lines(path), strict=True)
    changed = [new.strip() for old, new in lines if old != new]
    assert changed == ["seed: 17", "mirror: /mirror", "steps: 17"]


@pytest.mark.parametrize(("variant", "expected"), [("aligned", False), ("fused", True)])
def test_inputs_requests_font_only_for_glyph_feature(empty_project, variant, expected):
    tiny.set_params(empty_project, run=[variant])
    tiny.run_stages(empty_project, "inputs")
    assert read_json(empty_project / "data/inputs/font.json") is expected


def test_library_upgrade_changes_only_its_consumers_files(empty_project, monkeypatch):
    def record_versions():
        tiny.run_stages(empty_project, "inputs")
        return {path.stem: read_json(path) for path in empty_project.glob("data/inputs/versions/*")}

    before = record_versions()
    upgraded = {"jieba": "99.0", "torch": before["train"]["torch"] + "+cu999"}
    monkeypatch.setattr("stages.versions.version", lambda name: upgraded.get(name) or version(name))
    changed = {name for name, versions in record_versions().items() if versions != before[name]}
    assert changed == {"ids", "predict", "evaluate"}
