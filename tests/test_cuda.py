"""The same work on a GPU and on the CPU. The other tests hide the GPU, so these start processes."""

import json
import os
import shutil
import sys

import numpy as np
import pytest
import torch

from tests import tiny
from tests.imports import ROOT
from transcouplet.files import read_json
from transcouplet.inference.prompt import Prompt
from transcouplet.model.bundled import BUNDLED_MODEL
from transcouplet.model.serialization import Model

pytestmark = pytest.mark.slow


def run_on_gpu(*arguments, directory=ROOT):
    path = os.pathsep.join([str(ROOT), *sys.path])
    result = tiny.run_python(directory, *arguments, CUDA_VISIBLE_DEVICES="0", PYTHONPATH=path)
    assert not result.returncode, result.stderr
    return result.stdout


@pytest.fixture(scope="module", autouse=True)
def require_gpu():
    script = "import torch; print(torch.cuda.device_count())"
    if not torch.version.cuda or not int(run_on_gpu("-c", script)):
        pytest.skip("needs a GPU")


def read_training_summary(directory, variant):
    return read_json(directory / f"data/models/{variant}/model.json")["training"]


@pytest.mark.parametrize("variant", ["fusion_transformer", "fused"])
def test_stages_on_gpu_match_cpu(features, tmp_path, variant):
    gpu, cpu = (shutil.copytree(features, tmp_path / name) for name in ("gpu", "cpu"))
    stages = f"bert plan train@{variant} predict@{variant}"
    for stage in stages.split():
        run_on_gpu("-m", *f"stages.{stage}".split("@"), directory=gpu)
    tiny.run_stages(cpu, stages)

    actual, reference = read_training_summary(gpu, variant), read_training_summary(cpu, variant)
    assert "CPU" not in actual["device"]
    assert actual["valid_loss"] == pytest.approx(reference["valid_loss"], rel=0.02)

    gpu_results = read_json(gpu / f"data/reports/predictions/{variant}.json")["test"]
    tiny.run_stages(gpu, f"predict@{variant}")
    cpu_results = read_json(gpu / f"data/reports/predictions/{variant}.json")["test"]
    assert [*map(len, gpu_results["outputs"])] == [*map(len, cpu_results["outputs"])]
    losses = (np.concatenate(results["losses"]) for results in (gpu_results, cpu_results))
    np.testing.assert_allclose(*losses, atol=0.25)


def test_distillation_under_torchrun_matches_cpu(features, tmp_path):
    directory = shutil.copytree(features, tmp_path / "project")
    tiny.set_params(
        directory,
        profiles__tiny__train__large=tiny.BUDGET | {"scale": 0.3},
        profiles__tiny__train__aligned__teacher="large",
    )
    tiny.run_stages(directory, "plan teach@aligned train@aligned")
    expected = read_training_summary(directory, "aligned")["valid_loss"]
    launcher = ["-m", "torch.distributed.run", "--standalone", "--nproc-per-node", "1"]
    run_on_gpu(*launcher, "-m", "stages.train", "aligned", directory=directory)
    assert "CPU" not in read_training_summary(directory, "aligned")["device"]
    assert read_training_summary(directory, "aligned")["valid_loss"] == pytest.approx(
        expected, rel=0.02
    )


_WRITE = """
import json, sys
from transcouplet import Writer
writer = Writer(engine="torch")
found = [writer.write(line, n=3, **options) for line, options in json.loads(sys.argv[1])]
print(json.dumps([[(a.text, a.logprob, a.check.ok) for a in answers] for answers in found]))
"""


def test_writer_on_gpu_obeys_rules_and_matches_cpu_scores():
    line = "晚风吹过桥边柳"
    requests = [
        (line, {}),
        (line, {"pattern": "明月_____"}),
        (line, {"temperature": 1, "seed": 0}),
        ("一湖春水照人归", {"upper": True}),
        ("小院茶香，闲听檐前点点雨", {}),
    ]
    decoder = tiny.create_decoder(Model.load(BUNDLED_MODEL))
    found = json.loads(run_on_gpu("-c", _WRITE, json.dumps(requests)))
    for (given, options), answers in zip(requests, found, strict=True):
        texts, logprobs, is_valid = zip(*answers, strict=True)
        assert is_valid == (True,) * 3
        expected = decoder.score([Prompt(given, options.get("upper", False))] * 3, texts)
        assert logprobs == pytest.approx(expected, abs=0.01)
    assert all(text.startswith("明月") for text, *_ in found[1])
