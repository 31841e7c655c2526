"""Cross-entropy fused with the output projection, which is a third of a small model's FLOPs."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from transcouplet.model.network import Network
from transcouplet.training.data import Batch

# On a CPU, a chunk's logits fit in the cache. A GPU needs few, large kernels.
_CHUNK_ROWS = {"cpu": 1024, "cuda": 32768}
_GPU_ALIGNMENT = 64  # tensor cores are several times slower on an odd vocabulary size


class FactoredLogits(NamedTuple):
    """A batch's logits before the output projection, with one row per character."""

    states: Tensor  # [rows, hidden_size]
    embedding: Tensor  # [vocabulary, hidden_size]
    pointer_ids: Tensor  # [rows, couplet characters]
    pointer_offsets: Tensor

    def pad_embedding(self) -> Tensor:
        padding = -len(self.embedding) % _GPU_ALIGNMENT if self.embedding.is_cuda else 0
        return nn.functional.pad(self.embedding, (0, 0, 0, padding)) if padding else self.embedding

    def compute_probabilities(self, rows: slice) -> Tensor:
        """[rows, padded vocabulary]"""
        logits = self.states[rows] @ self.pad_embedding().T
        logits[:, len(self.embedding) :] = -torch.inf
        return logits.scatter_add_(1, self.pointer_ids[rows], self.pointer_offsets[rows]).softmax(1)


class ChunkedCrossEntropy(torch.autograd.Function):
    """Computes each chunk's gradient in the forward pass, so the logits are never all stored.

    The value is the loss on the targets. The gradient is that of the loss on a mixture of the
    targets and the teacher's probabilities, which have the weight `imitation`.
    """

    @staticmethod
    def forward(
        ctx: Any,
        targets: Tensor,
        teacher: FactoredLogits | None,
        imitation: float,
        *factors: Tensor,
    ) -> Tensor:
        states, _, pointer_ids, offsets = logits = FactoredLogits(*factors)
        embedding = logits.pad_embedding()
        loss = torch.zeros((), device=states.device)
        embedding_gradient = torch.zeros(embedding.shape, device=states.device)
        state_gradient, offset_gradient = torch.empty_like(states), torch.empty_like(offsets)
        # The floor is the smallest probability that the dtype can distinguish from zero.
        floor = 2.0**-24 if states.dtype == torch.float16 else 1e-30
        chunk_rows = _CHUNK_ROWS[states.device.type]
        for start in range(0, len(states), chunk_rows):
            rows = slice(start, start + chunk_rows)
            logit_gradient = logits.compute_probabilities(rows)
            target_probabilities = logit_gradient.gather(1, targets[rows, None])
            loss -= target_probabilities.float().clamp_min(floor).log().sum()
            logit_gradient.scatter_(1, targets[rows, None], target_probabilities - (1 - imitation))
            if teacher:
                logit_gradient.sub_(teacher.compute_probabilities(rows), alpha=imitation)
            torch.mm(logit_gradient, embedding, out=state_gradient[rows])
            embedding_gradient += logit_gradient.T @ states[rows]
            offset_gradient[rows] = logit_gradient.gather(1, pointer_ids[rows])
        embedding_gradient = embedding_gradient[: len(logits.embedding)]
        ctx.save_for_backward(state_gradient, embedding_gradient, offset_gradient)
        return loss

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        states, embedding, offsets = (saved * gradients[0] for saved in ctx.saved_tensors)
        return None, None, None, states, embedding, None, offsets


class Objective(nn.Module):
    """A batch's summed loss, in nats. Weights stay float32, and matrix products run in `dtype`."""

    def __init__(self, network: Network, dtype: torch.dtype) -> None:
        super().__init__()
        self.network, self.dtype = network, dtype

    def compute_logits(self, batch: Batch) -> FactoredLogits:
        with torch.autocast(batch.targets.device.type, self.dtype, self.dtype != torch.float32):
            states = self.network(batch.source, batch.previous, batch.is_reversed)
        pointer_ids, offsets = self.network.compute_pointer_offsets(
            states, batch.source["characters"], batch.targets
        )
        states, offsets = (factor.flatten(0, 1).to(self.dtype) for factor in (states, offsets))
        embedding = self.network.output_embedding.to(self.dtype)
        return FactoredLogits(states, embedding, pointer_ids.flatten(0, 1), offsets)

    def forward(
        self, batch: Batch, teacher: FactoredLogits | None = None, imitation: float = 0
    ) -> Tensor:
        factors, targets = self.compute_logits(batch), batch.targets.flatten()
        if self.training:
            return ChunkedCrossEntropy.apply(
                targets, teacher, imitation if teacher else 0, *factors
            )
        logits = (factors.states @ factors.embedding.T).float()
        logits.scatter_add_(1, factors.pointer_ids, factors.pointer_offsets.float())
        return nn.functional.cross_entropy(logits, targets, reduction="sum")
