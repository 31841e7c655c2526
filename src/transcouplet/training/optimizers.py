"""The optimizers of a recipe, and its learning rate schedule."""

import torch
from torch.optim import Optimizer

from transcouplet.model.network import Network
from transcouplet.training.muon import Muon
from transcouplet.training.params import OptimizerConfig


def create_optimizers(
    network: Network, recipe: OptimizerConfig, dtype: torch.dtype
) -> list[Optimizer]:
    if recipe.optimizer == "adam":
        return [
            torch.optim.AdamW(
                network.parameters(),
                recipe.learning_rate,
                weight_decay=recipe.weight_decay,
                fused=True,
            )
        ]
    muon_weights = [*network.encoder.parameters(), *network.decoder.parameters()]
    muon_weights += network.neighbours.parameters() if network.neighbours else []
    for projection in network.conditions.forced, network.conditions.keywords:
        muon_weights += projection.parameters() if projection else []
    # Beside a token embedding it is zero-initialized, and must grow no faster than that does.
    muon_weights += (
        [] if network.config.has_token_embedding else network.embedding.fuse.parameters()
    )
    matrices = dict.fromkeys(weight for weight in muon_weights if weight.ndim == 2)
    adam_weights = [weight for weight in network.parameters() if weight not in matrices]
    groups = [
        {"params": [w for w in adam_weights if w.ndim == 2], "weight_decay": recipe.table_decay},
        {"params": [w for w in adam_weights if w.ndim != 2], "weight_decay": 0},
    ]
    return [
        torch.optim.AdamW(groups, recipe.learning_rate, (0.9, 0.98), fused=True),
        Muon(list(matrices), recipe, dtype),
    ]


def update_learning_rates(
    optimizers: list[Optimizer], recipe: OptimizerConfig, step: int, steps: int
) -> None:
    """Linear warmup over the fraction `warmup` of the steps, and linear decay over `decay`."""
    warmup_factor = (step + 1) / max(recipe.warmup * steps, 1)
    decay_factor = (steps - step) / max(recipe.decay * steps, 1)
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["lr"] = optimizer.defaults["lr"] * min(1, warmup_factor, decay_factor)
