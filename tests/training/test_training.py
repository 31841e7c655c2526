import gc
import os
import shutil
import subprocess
import sys
import time
from collections import Counter
from itertools import islice

import numpy as np
import pytest
import torch
from torch.nn.parallel import DistributedDataParallel

from tests import tiny
from tests.imports import ROOT
from transcouplet.errors import InputError
from transcouplet.features import parquet
from transcouplet.features.ids import build_vocabulary
from transcouplet.files import read_json
from transcouplet.model.serialization import Model
from transcouplet.training import data
from transcouplet.training.average import WeightAverage
from transcouplet.training.initialization import initialize_model
from transcouplet.training.loop import run_training
from transcouplet.training.muon import Muon
from transcouplet.training.params import OptimizerConfig
from transcouplet.training.phrases import find_stock_phrases
from transcouplet.training.trainer import Trainer

CPU = torch.device("cpu")
MUON = OptimizerConfig(
    optimizer="muon", learning_rate=1, muon_rate=0.1, weight_decay=0.05, batch=1, batch_unit="pairs"
)


def create_trainer(directory, variant, recipe=(), **budget):
    plan = tiny.read_plan(directory, variant)
    changes = {
        "budget": plan.budget.model_copy(update=budget),
        "recipe": plan.recipe.model_copy(update=dict(recipe)),
    }
    model = tiny.create_untrained_model(directory, variant)
    return Trainer(model, plan.model_copy(update=changes), directory / "data/features", CPU)


@pytest.mark.slow
def test_dataset_reads_each_shard_once_per_epoch_when_streaming(features, tmp_path, monkeypatch):
    original = create_trainer(features, "anchi_decoder").train_set
    directory = shutil.copytree(features, tmp_path / "sharded")
    monkeypatch.setattr("stages.bert.SHARD_PAIRS", 16)
    tiny.run_stages(directory, "bert")
    expected = [
        original.collate_batch(np.array([r]), np.array([0])) for r, n in enumerate(original.lengths)
    ]

    reads = []
    monkeypatch.setattr(data, "SHARD_PAIRS", 16)
    monkeypatch.setattr(
        data, "read_vectors", lambda *a: reads.append(a) or parquet.read_vectors(*a)
    )
    sharded, seen = create_trainer(directory, "anchi_decoder").train_set, []
    for rows in sharded.iterate_epoch(8, "pairs", np.random.default_rng(0)):
        assert len(set(sharded.lengths[rows])) == 1
        batch = sharded.collate_batch(rows, np.zeros_like(rows))
        for side in "source", "previous":
            states = torch.cat([getattr(expected[row], side)["bert"] for row in rows])
            torch.testing.assert_close(getattr(batch, side)["bert"], states, atol=5e-3, rtol=0)
        assert len(sharded._shards) <= 6
        seen += rows.tolist()
    assert sorted(seen) == list(range(len(original.lengths)))
    assert len(reads) == len(set(reads)) > 24


@pytest.mark.parametrize(
    ("variant", "recipe"), [("aligned", {}), ("aligned", {"average": 0.3}), ("fusion_decoder", {})]
)
@pytest.mark.slow
def test_training_gives_identical_weights_after_resuming(
    features, tmp_path, capsys, variant, recipe
):
    uninterrupted = create_trainer(features, variant, recipe)
    curve = run_training(uninterrupted, tmp_path / "uninterrupted.pt").curve

    killed = create_trainer(features, variant, recipe)
    batches = killed.train_set.iterate_epochs

    def raise_after_13_batches(*arguments):
        yield from islice(batches(*arguments), 13)
        raise KeyboardInterrupt

    killed.train_set.iterate_epochs = raise_after_13_batches
    with pytest.raises(KeyboardInterrupt):
        run_training(killed, tmp_path / "killed.pt")
    resumed = create_trainer(features, variant, recipe)
    assert run_training(resumed, tmp_path / "killed.pt").curve == curve
    assert "resumed at step 12" in capsys.readouterr().err
    weights = (trainer.network.state_dict() for trainer in (resumed, uninterrupted))
    torch.testing.assert_close(*weights, atol=0, rtol=0)


@pytest.mark.slow
def test_train_stage_resumes_from_checkpoint_after_kill(features, tmp_path):
    directory = shutil.copytree(features, tmp_path / "project")
    tiny.set_params(directory, profiles__tiny__train__aligned__steps=200)
    tiny.run_stages(directory, "plan")
    command = [sys.executable, "-m", "stages.train", "aligned"]
    options = {"cwd": directory, "env": os.environ | {"PYTHONPATH": str(ROOT)}}
    weights = directory / "data/models/aligned/weights.safetensors"

    with subprocess.Popen(command, **options) as process:
        while process.poll() is None and not list(directory.glob(".resume/*/checkpoint.pt")):
            time.sleep(0.01)
        process.kill()
    assert not weights.exists()
    assert b"resumed at step " in subprocess.run(command, capture_output=True, **options).stderr
    resumed = weights.read_bytes()

    assert not list(directory.glob(".resume/*/"))
    subprocess.run(command, check=True, **options)
    assert weights.read_bytes() == resumed


@pytest.mark.slow
def test_training_restores_best_weights_after_early_stopping(features, tmp_path):
    trainer = create_trainer(features, "aligned", steps=2000, validations=100, patience=2)
    state = run_training(trainer, tmp_path / "checkpoint.pt")
    assert state.step < 2000
    assert state.best_point == state.curve[-3]
    assert (
        trainer.validate()["valid_loss"]
        == state.best_point["valid_loss"]
        < state.curve[0]["valid_loss"]
    )


@pytest.mark.slow
def test_training_raises_and_keeps_checkpoint_on_nan_loss(features, tmp_path):
    trainer = create_trainer(features, "aligned")
    step = trainer.train_step

    def inject_nan(number, rows):
        if number == 5:
            trainer.network.input_norm.weight.data[0] = torch.nan
        return step(number, rows)

    trainer.train_step = inject_nan
    with pytest.raises(InputError, match="Non-finite loss"):
        run_training(trainer, tmp_path / "checkpoint.pt")
    assert torch.load(tmp_path / "checkpoint.pt")["state"]["step"] == 4


@pytest.mark.slow
def test_training_curve_is_unchanged_with_two_processes(features, tmp_path):
    directory = shutil.copytree(features, tmp_path / "project")
    budget = tiny.BUDGET | {"dropout": 0, "recipe": "gentle", "validations": 20}
    # Batches this small leave one process with no pair now and then.
    tiny.set_params(directory, profiles__tiny__train__aligned=budget, recipes__gentle__batch=24)
    tiny.run_stages(directory, "plan train@aligned")
    alone = read_json(directory / "data/reports/curves/aligned.json")

    launch = "-m torch.distributed.run --standalone --local-addr 127.0.0.1 --nproc-per-node 2"
    command = [sys.executable, *launch.split(), "-m", "stages.train", "aligned"]
    subprocess.run(command, cwd=directory, env=os.environ | {"PYTHONPATH": str(ROOT)}, check=True)
    assert Model.load(directory / "data/models/aligned").metadata.training["processes"] == 2
    parallel_curve = read_json(directory / "data/reports/curves/aligned.json")
    assert parallel_curve == [pytest.approx(point, abs=0.01) for point in alone]


@pytest.mark.slow
def test_trainer_is_freed_before_process_group_is_destroyed(features, tmp_path, monkeypatch):
    """The other way round, one exit in a few hundred deadlocks."""
    directory = shutil.copytree(features, tmp_path / "project")
    launch = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": "0", "RANK": "0", "WORLD_SIZE": "1"}
    for name, value in (launch | {"TORCHELASTIC_RUN_ID": "test"}).items():
        monkeypatch.setenv(name, value)
    destroy, live_counts = torch.distributed.destroy_process_group, []

    def count_and_destroy():
        live_counts.append(
            sum(type(instance) is DistributedDataParallel for instance in gc.get_objects())
        )
        destroy()

    monkeypatch.setattr(torch.distributed, "destroy_process_group", count_and_destroy)
    tiny.run_stages(directory, "train@aligned")
    assert live_counts == [0]


def test_weight_average_is_uniform_within_span_and_then_exponential():
    weight = torch.zeros(1)
    average, means = WeightAverage([weight], span=2), []
    for value in 2, 4, 11:
        weight.fill_(value)
        average.step()
        with average.swap_weights():
            means.append(float(weight))
        assert weight == value
    assert means == [2, 3, 7]


def test_stock_phrases_exclude_bigrams_across_lines_or_punctuation():
    lines = [["春风，雨"] * 100 + ["山水，雨"] * 50, ["秋月，云"] * 150]
    vocabulary, _ = build_vocabulary(lines[0] + lines[1], [])
    ids = np.stack([vocabulary.get_ids("".join(side)) for side in lines])
    assert find_stock_phrases(np.full(150, 4), ids, vocabulary) == {"春风": 0.69, "秋月": 1.1}


def test_vocabulary_keeps_most_frequent_tokens_under_max_characters(features):
    plan = tiny.read_plan(features, "aligned")
    capped = plan.model_copy(
        update={"variant": plan.variant.model_copy(update={"max_characters": 3})}
    )
    model = initialize_model(capped, features / "data/features", None)
    counts = Counter((features / "data/corpus/train.tsv").read_text(encoding="utf-8"))
    del counts["\t"], counts["\n"]
    kept = [counts[token] for token in model.metadata.vocabulary.tokens]
    assert kept == [0, 0, *sorted(counts.values(), reverse=True)[:3]]


@pytest.mark.slow
def test_finetuning_preserves_pretrained_tokens_and_appends_new_ones(features, tmp_path):
    source = tiny.create_aligned_model("龘山水靐，")
    source.save(tmp_path / "source")
    directory = shutil.copytree(features, tmp_path / "project")
    tiny.set_params(directory, run=["finetuned"], init_from=str(tmp_path / "source"))
    tiny.run_stages(directory, "inputs plan train@finetuned")

    plan = tiny.read_plan(directory, "finetuned")
    start = initialize_model(plan, directory / "data/features", tmp_path / "source")
    assert torch.equal(start.network.output_embedding[:7], source.network.output_embedding)
    tokens = Model.load(directory / "data/models/finetuned").metadata.vocabulary.tokens
    trained = set((directory / "data/corpus/train.tsv").read_text(encoding="utf-8")) - set("\t\n")
    assert tokens[:7] == source.metadata.vocabulary.tokens
    assert sorted(tokens[7:]) == sorted(trained - set(tokens[:7]))


def test_muon_matches_torch_muon_in_bfloat16():
    torch.manual_seed(0)
    start = [torch.randn(shape) for shape in [(8, 24), (24, 8), (8, 24)]]
    actual, reference = ([matrix.clone().requires_grad_() for matrix in start] for _ in range(2))
    optimizers = [Muon(actual, MUON, torch.bfloat16), torch.optim.Muon(reference, 0.1, 0.05)]
    for _ in range(3):
        for current, other in zip(actual, reference, strict=True):
            current.grad = torch.randn_like(current)
            other.grad = current.grad.clone()
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(actual, reference)


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("spectrum", [torch.logspace(0, -2, 16), torch.eye(16)[0] + 0.01])
def test_muon_equalizes_singular_values_with_three_iterations(spectrum, dtype):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(16, 48), full_matrices=False)
    matrix = torch.zeros(16, 48, requires_grad=True)
    matrix.grad = left * spectrum @ right
    Muon([matrix], MUON.model_copy(update={"muon_iterations": 3}), dtype).step()
    along = (left.T @ matrix.detach() @ right.T).diagonal() / -MUON.muon_rate
    assert 0.35 < along.min() < along.max() < 1.65


@pytest.mark.slow
def test_float16_training_with_loss_scaling_matches_float32(features, tmp_path, monkeypatch):
    losses = []
    for dtype in torch.float32, torch.float16:
        target = "transcouplet.training.trainer.select_training_dtype"
        monkeypatch.setattr(target, lambda _, dtype=dtype: dtype)
        trainer = create_trainer(features, "aligned")
        assert trainer.scaler.is_enabled() == (dtype == torch.float16)
        losses.append(run_training(trainer, tmp_path / f"{dtype}.pt").best_point["valid_loss"])
    assert losses[1] == pytest.approx(losses[0], rel=0.01)


@pytest.mark.slow
def test_finetuning_keeps_initial_weights_when_training_makes_them_worse(
    features, tmp_path, capsys
):
    directory = shutil.copytree(features, tmp_path / "project")
    tiny.run_stages(directory, "train@aligned")
    pretrained_directory = directory / "data/models/aligned"
    tiny.set_params(
        directory,
        run=["finetuned"],
        init_from=str(pretrained_directory),
        recipes__tiny__learning_rate=5,
        profiles__tiny__train__finetuned__patience=1,
    )
    tiny.run_stages(directory, "inputs plan train@finetuned")
    assert "Stopped early at step 10 of 20" in capsys.readouterr().err
    finetuned = Model.load(directory / "data/models/finetuned")
    assert finetuned.metadata.training["best_step"] == 0
    expected = Model.load(pretrained_directory).network.decoder.state_dict()
    torch.testing.assert_close(finetuned.network.decoder.state_dict(), expected)
