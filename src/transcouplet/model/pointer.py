"""Learned logit offsets for the characters that are already in the couplet.

A target avoids them, except to mirror a repeat or punctuation. A low-rank output embedding cannot
isolate thirty tokens among thousands, and without the offsets loses 5% of its probability mass.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from transcouplet.features.vocabulary import START_ID


class PointerOffsets(NamedTuple):
    """The arguments of `scatter_add` on the logits. Both are [batch, n, couplet characters]."""

    token_ids: Tensor
    offsets: Tensor


class Pointer(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.gates = nn.Parameter(torch.zeros(hidden_size, 4))


def compute_offsets(
    gates: Tensor, source_ids: Tensor, target_ids: Tensor, positions: Tensor
) -> PointerOffsets:
    """`gates` [batch, n, 4] is the decoder's states at `positions` [n] times `Pointer.gates`.

    `source_ids` is [batch, length], padded with `START_ID`. `target_ids` is [batch, at most
    length], and ignored from each position on.
    """
    in_source, opposite, in_target, mirrored = gates.float().split(1, 2)
    indices = torch.arange(source_ids.shape[1], device=positions.device)
    target_indices = torch.arange(target_ids.shape[1], device=positions.device)
    opposite_ids = source_ids.index_select(1, positions)[:, :, None]
    is_repeat = opposite_ids == source_ids.index_select(1, target_indices)[:, None]
    is_opposite = indices == positions[:, None]
    offsets = [
        (in_source + opposite * is_opposite) * (source_ids != START_ID)[:, None],
        (in_target + mirrored * is_repeat) * (target_indices < positions[:, None]),
    ]
    ids = torch.cat([source_ids, target_ids], 1)[:, None].expand(-1, gates.shape[1], -1)
    return PointerOffsets(ids, torch.cat(offsets, 2))
