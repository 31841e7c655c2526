"""The three computations of inference. The torch engine runs them, and export traces them."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from transcouplet.model.embedding import Inputs
from transcouplet.model.layers import KVCache
from transcouplet.model.network import Network, create_causal_mask, shift_right
from transcouplet.model.pointer import compute_offsets


def _wrap_linear(weight: Tensor) -> nn.Module:
    linear = nn.Linear(weight.shape[1], weight.shape[0], bias=False, device="meta")
    linear.weight = nn.Parameter(weight, requires_grad=False)
    return linear


class InferenceGraphs(nn.Module):
    """`inputs` are those of `inference.engine.Engine`, plus "bert" if the network reads it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        # Modules, so that export can replace them as it does the network's linear layers.
        self.logits = _wrap_linear(network.output_embedding)
        self.gates = _wrap_linear(network.pointer.gates.T) if network.pointer else None

    def encode_source(self, inputs: Inputs) -> tuple[Tensor, Tensor]:
        positional = self.network.embed_positions(inputs["characters"], inputs["is_reversed"])
        memory = self.network.encode(inputs, positional)
        return memory, positional.expand_as(memory)

    def decode_step(self, inputs: Inputs, caches: Sequence[KVCache]) -> Tensor:
        """Appends to `caches`, whose rows are already those of `inputs`."""
        states = self.network.decode(inputs, inputs["memory"], inputs["positional"], None, caches)
        return self._compute_logprobs(states, inputs, inputs["position"])[:, 0]

    def score_targets(self, inputs: Inputs) -> Tensor:
        target_ids, memory = inputs["target_ids"], inputs["memory"]
        previous = inputs | {"characters": shift_right(target_ids)}
        mask = create_causal_mask(target_ids, memory.dtype)
        states = self.network.decode(previous, memory, inputs["positional"], mask)
        positions = torch.arange(target_ids.shape[1], device=target_ids.device)
        logprobs = self._compute_logprobs(states, inputs, positions)
        return logprobs.gather(2, target_ids[..., None]).squeeze(2)

    def _compute_logprobs(self, states: Tensor, inputs: Inputs, positions: Tensor) -> Tensor:
        """[rows, n, vocabulary]."""
        logits: Tensor = self.logits(states).float()
        if self.gates:
            ids = inputs["source_ids"], inputs["target_ids"]
            logits = logits.scatter_add(2, *compute_offsets(self.gates(states), *ids, positions))
        return logits.log_softmax(2)
