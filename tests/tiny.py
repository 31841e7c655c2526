"""Tiny models, and a profile that takes seconds."""

import importlib
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from unittest.mock import patch

from ruamel.yaml import YAML

from tests.imports import ROOT
from transcouplet.pairs import load_pairs

SAMPLE = load_pairs(ROOT / "data/sample/couplets.tsv")
PAPER_VARIANTS = ["anchi_decoder", "anchi_transformer", "fusion_decoder", "fusion_transformer"]
CONDITIONS = ("forced", "keywords", "occasion", "hidden_source")
OCCASIONS = ("wedding", "elegy")
BUDGET = {"scale": 0.08, "recipe": "tiny", "steps": 20, "dropout": 0.1, "validations": 2}


def read_default_params():
    return YAML(typ="safe").load(ROOT / "params.yaml")


def write_bert(directory):
    """A random BERT that lacks a tenth of the sample's characters, as the real one lacks some."""
    import torch
    from transformers import BertConfig, BertModel

    characters = sorted({character for pair in SAMPLE for character in "".join(pair)})
    del characters[::10]
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "\u2028", *characters]
    (directory / "vocab.txt").write_text("\n".join(tokens) + "\n", encoding="utf-8")
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(tokens), num_hidden_layers=2, initializer_range=0.2, **sizes)
    BertModel(config).save_pretrained(directory)
    return directory


def write_project(directory, bert_directory):
    """The sample, and params whose profile is the tests' own."""
    shutil.copytree(ROOT / "data/sample", directory / "data/sample", dirs_exist_ok=True)
    params = read_default_params()
    params |= {"profile": "tiny", "mirror": None, "corpus": None, "init_from": None}
    params["encoder"] = {"name": str(bert_directory), "revision": None}
    params["recipes"]["tiny"] = params["recipes"]["fast"] | {"batch": 256}
    families = {family: dict(BUDGET) for family in params["decode"]}
    params["profiles"]["tiny"] = {"data": {"source": "sample", "rows": 300}, "train": families}
    params["variants"]["aligned"]["network"]["features"] = ["table"]
    params["variants"]["fused"] = read_default_params()["variants"]["aligned"]
    params["variants"]["fused"]["network"]["features"] = ["bert_table", "glyph", "pinyin", "pos"]
    params["run"] = [*PAPER_VARIANTS, "aligned", "fused"]
    params["evaluate"]["resamples"] = 20
    YAML().dump(params, directory / "params.yaml")
    return directory


def set_params(directory, **changes):
    """Keys are paths, with two underscores for a dot."""
    params = YAML().load(directory / "params.yaml")
    for path, value in changes.items():
        *parents, key = path.split("__")
        section = params
        for parent in parents:
            section = section[parent]
        section[key] = value
    YAML().dump(params, directory / "params.yaml")


def run_stages(directory, stages):
    """In this process, in float32 and without DVC. `train@aligned` passes the variant."""
    with chdir(directory), patch("torch.cpu.get_capabilities", return_value={}):
        for stage in stages.split():
            name, *variant = stage.split("@")
            importlib.import_module(f"stages.{name}").main(*variant)


def run_python(directory, *arguments, **variables):
    """Python in a process of its own, with these variables added."""
    command = [sys.executable, *arguments]
    environment = os.environ | {"PYTHONPATH": str(ROOT), **variables}
    return subprocess.run(command, cwd=directory, env=environment, capture_output=True, text=True)


def read_plan(directory, variant):
    from transcouplet.files import read_json
    from transcouplet.training.params import TrainingPlan

    return TrainingPlan.parse(read_json(directory / f"data/plans/{variant}.train.json"))


def perturb_weights(model, seed=0):
    """Blocks are initialized to the identity, which would hide any leak, so add noise."""
    import torch

    generator = torch.Generator().manual_seed(seed)
    for weight in model.network.parameters():
        weight.data += 0.1 * torch.randn(weight.shape, generator=generator)
    return model


def create_untrained_model(directory, variant):
    from transcouplet.training.initialization import initialize_model

    return perturb_weights(
        initialize_model(read_plan(directory, variant), directory / "data/features", None)
    )


def create_aligned_model(characters, conditions=()):
    """A random aligned model with these characters, and with OCCASIONS if it has conditions."""
    import torch

    from transcouplet.features.vocabulary import SPECIAL_TOKENS, Vocabulary
    from transcouplet.model.config import NetworkConfig
    from transcouplet.model.metadata import ModelMetadata
    from transcouplet.model.serialization import Model, build_network

    network = read_default_params()["variants"]["aligned"]["network"]
    config = NetworkConfig.parse(network | {"conditions": conditions}).scale_sizes(0.1)
    tokens = [*SPECIAL_TOKENS, *characters]
    vocabulary = Vocabulary(tokens, [""] * len(tokens), [""] * len(tokens), [""], [""])
    metadata = ModelMetadata(
        network=config,
        both_directions=True,
        occasions=OCCASIONS if conditions else (),
        vocabulary=vocabulary,
    )
    torch.manual_seed(0)
    return perturb_weights(Model(metadata, build_network(metadata)))


def create_decoder(model):
    """A decoder on the torch engine, in float32."""
    import torch

    from transcouplet.inference.decoder import Decoder
    from transcouplet.inference.torch_engine import TorchEngine

    return Decoder(TorchEngine(model, torch.float32))


def decode_incrementally(engine, prompt, target):
    """[length, vocabulary]: the target alternates between two rows, beside a decoy."""
    import numpy as np

    from transcouplet.inference.steps import DecodingState

    state, logprobs = DecodingState(engine, [prompt]), []
    for position in range(len(target)):
        row, parent = position % 2, (position - 1) % 2
        prefixes = [target[: max(position - 1, 0)] + "山"[:position]] * 2
        prefixes[row] = target[:position]
        ids = np.array([engine.metadata.vocabulary.get_ids(prefix) for prefix in prefixes])
        logprobs.append(state.decode_step(np.zeros(2, int), np.full(2, parent), ids, prefixes)[row])
    return np.array(logprobs)
