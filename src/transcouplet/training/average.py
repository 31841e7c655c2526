"""An exponential moving average of the weights, which is validated and saved in their place."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import torch
from torch import Tensor


class WeightAverage(torch.optim.Optimizer):
    """Subclasses `Optimizer` for its per-parameter state and its checkpoint format."""

    def __init__(self, weights: Iterable[Tensor], span: float) -> None:
        super().__init__(weights, {"lr": 0})
        self._rate = 1 / max(span, 1)  # `span` is the averaging window, in steps

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for weight in self.param_groups[0]["params"]:
            state = self.state[weight]
            state["step"] = state.get("step", 0) + 1
            mean = state["mean"] if "mean" in state else torch.zeros_like(weight)
            state["mean"] = mean.lerp_(weight, max(self._rate, 1 / state["step"]))

    @contextmanager
    def swap_weights(self) -> Iterator[None]:
        """Replace the weights with their averages within the block."""
        self._swap()
        yield
        self._swap()

    def _swap(self) -> None:
        for weight, state in self.state.items():
            weight.data, state["mean"] = state["mean"], weight.data
