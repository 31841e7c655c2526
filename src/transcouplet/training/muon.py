"""Muon: momentum, with each matrix's update made nearly orthogonal."""

from collections.abc import Iterable

import torch
from torch import Tensor

from transcouplet.features.grouping import group_indices
from transcouplet.training.params import OptimizerConfig

# For each Newton–Schulz iteration, the a, b and c of ax + bx³ + cx⁵.
_POLYNOMIALS = {
    5: [(3.4445, -4.7750, 2.0315)] * 5,
    # Each is the minimax fit to 1 over the previous one's range, from 0.004, with a 2% margin.
    3: [(8.181, -23.191, 16.515), (3.911, -2.804, 0.513), (3.305, -2.388, 0.469)],
}


def orthogonalize_updates(updates: Tensor, iterations: int) -> Tensor:
    """Move every singular value towards 1: [matrices, m, n]."""
    is_tall = updates.shape[1] > updates.shape[2]
    x = updates / updates.norm(dim=(1, 2), keepdim=True).clamp_min(1e-7)
    for a, b, c in _POLYNOMIALS[iterations]:
        gram = x.mT @ x if is_tall else x @ x.mT  # the smaller, and with no transposed copy of x
        polynomial = torch.baddbmm(gram, gram, gram, beta=b, alpha=c)
        x = torch.baddbmm(x, *((x, polynomial) if is_tall else (polynomial, x)), beta=a)
    return x


class Muon(torch.optim.Optimizer):
    """As `torch.optim.Muon`, but not always in bfloat16, which is very slow where emulated.

    Matrices of one shape are batched, or kernel launches would dominate on a GPU.
    """

    def __init__(
        self, matrices: Iterable[Tensor], recipe: OptimizerConfig, dtype: torch.dtype
    ) -> None:
        matrices = list(matrices)
        by_shape = group_indices(matrix.shape for matrix in matrices).values()
        groups = [{"params": [matrices[i] for i in indices]} for indices in by_shape]
        super().__init__(groups, {"lr": recipe.muon_rate, "weight_decay": recipe.weight_decay})
        # float16 would overflow in the norm of an update.
        self._recipe, self._dtype = recipe, torch.float32 if dtype == torch.float16 else dtype

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        beta, iterations = self._recipe.muon_momentum, self._recipe.muon_iterations
        for group in self.param_groups:
            matrices, state = group["params"], self.state[group["params"][0]]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            momentum = state["momentum"].lerp_(gradients, 1 - beta)
            updates = orthogonalize_updates(
                gradients.lerp_(momentum, beta).to(self._dtype), iterations
            )
            rate = group["lr"] * max(1, updates.shape[1] / updates.shape[2]) ** 0.5
            torch._foreach_mul_(matrices, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_sub_(matrices, gradients.copy_(updates).unbind(), alpha=rate)
