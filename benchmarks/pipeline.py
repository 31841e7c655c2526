"""Preparing the corpus, and the utilisation of BERT and of training."""

from itertools import islice
from pathlib import Path

import torch
from torch import nn

from benchmarks.project import UP_TO_TRAINING, make_project, run_stages
from benchmarks.timing import measure_seconds
from stages.paths import CORPUS, FEATURES, INPUTS, PLANS
from stages.runtime import read_params
from transcouplet.features.bert import Bert
from transcouplet.features.encoder import PinnedEncoder
from transcouplet.features.parquet import SHARD_PAIRS, write_vectors
from transcouplet.files import read_json
from transcouplet.hardware import select_device, select_dtype
from transcouplet.pairs import load_pairs
from transcouplet.training.data import Dataset
from transcouplet.training.initialization import initialize_model
from transcouplet.training.params import TrainingPlan
from transcouplet.training.trainer import Trainer

_PAPER_PAIRS = SHARD_PAIRS
_TIMED_STEPS = 32  # about one epoch of _PAPER_PAIRS


def _synchronize(_queued: object) -> None:
    """Wait for work that CUDA has only queued."""
    if torch.cuda.is_available():
        torch.cuda.synchronize()


def measure_peak_flops() -> float:
    """The machine's best large matrix product, in the type that the models use."""
    device, rates = select_device(), []
    for size in (1024, 2048, 4096):
        a = torch.randn(size, size, device=device).to(select_dtype(device))
        for b in (a, a.T):
            best = min(measure_seconds(lambda a=a, b=b: _synchronize(a @ b)) for _ in range(8))
            rates.append(2 * size**3 / best)
    return max(rates)


def _count_matrix_weights(*modules: nn.Module) -> int:
    layers = (layer for module in modules for layer in module.modules())
    return sum(layer.weight.numel() for layer in layers if isinstance(layer, nn.Linear))


def _measure_training_flops(directory: Path, variant: str, steps: int) -> float:
    """Useful FLOPs per second: 6 per character for each weight of a matrix product."""
    plan = TrainingPlan.parse(read_json(directory / PLANS / f"{variant}.train.json"))
    plan = plan.model_copy(update={"budget": plan.budget.model_copy(update={"pretraining": None})})
    model = initialize_model(plan, directory / FEATURES, Path())
    trainer, network = Trainer(model, plan, directory / FEATURES, select_device()), model.network
    weights = _count_matrix_weights(network, network.embedding.fuse)
    weights += network.output_embedding.numel()
    if keywords := network.conditions.keywords:  # applied once per line, not per character
        weights -= keywords.weight.numel()
    batches = trainer.train_set.iterate_epochs(plan.recipe.batch, plan.recipe.batch_unit, plan.seed)

    def run_steps(count: int) -> int:
        rows = list(islice(batches, count))
        _synchronize([trainer.train_step(step, batch) for step, batch in enumerate(rows)])
        return int(sum(trainer.train_set.lengths[batch].sum() for batch in rows))

    run_steps(20 if plan.budget.compile else 5)  # warm-up: compilation and optimizer state
    # A new dataset has no cached shards, so reading them is timed.
    trainer.train_set = Dataset(directory / FEATURES, "train", model.metadata, select_device())
    characters: list[int] = []
    elapsed = measure_seconds(lambda: characters.append(run_steps(steps)))
    return 6 * weights * characters[0] / elapsed


def _measure_bert_flops(directory: Path) -> float:
    """One shard as the stage makes it. [CLS] and [SEP] of the source line count as padding."""
    encoder = PinnedEncoder.parse(read_json(directory / INPUTS / "bert.json"))
    bert = Bert(encoder, select_device(), select_dtype(select_device()))
    pairs = load_pairs(directory / CORPUS / "train.tsv")[:SHARD_PAIRS]
    elapsed = measure_seconds(
        lambda: write_vectors(directory / "shard.parquet", **bert.encode_pairs(pairs))
    )
    return 2 * _count_matrix_weights(bert.model) * sum(len(u + v) for u, v in pairs) / elapsed


def measure(mirror: Path, scratch: Path) -> dict[str, float]:
    full = make_project(scratch / "full", mirror, profile="full", run=["aligned"])
    costs = run_stages(full, UP_TO_TRAINING)
    profiles = read_params()["profiles"]
    profiles["paper"]["data"]["train_pairs"] = _PAPER_PAIRS
    profiles["paper"]["train"]["paper"] = profiles["full"]["train"]["paper"]  # the authors' recipe
    paper = make_project(
        scratch / "paper", mirror, profile="paper", profiles=profiles, run=["fusion_decoder"]
    )
    run_stages(paper, UP_TO_TRAINING)
    peak = measure_peak_flops()
    rates = {
        "train_aligned_utilisation": _measure_training_flops(full, "aligned", _TIMED_STEPS),
        "train_paper_utilisation": _measure_training_flops(paper, "fusion_decoder", _TIMED_STEPS),
        "bert_utilisation": _measure_bert_flops(paper),
    }
    peak = max(peak, measure_peak_flops())
    return {
        "peak_gflops": peak / 1e9,
        **{name: rate / peak for name, rate in rates.items()},
        "filter_and_ids_seconds": costs["filter"][0] + costs["ids"][0],
        "filter_and_ids_gb": max(costs["filter"][1], costs["ids"][1]),
    }
