"""Storage quantization: linear layers in int8 with per-row scales, and embeddings in float16."""

import torch
from torch import Tensor, nn

StateDict = dict[str, Tensor]
SCALES_SUFFIX = ".scales"


def quantize_rows(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """The int8 matrix and its scales [rows]."""
    scales = matrix.abs().amax(1).clamp_min(1e-12) / 127
    return (matrix / scales[:, None]).round().to(torch.int8), scales


def quantize_state_dict(network: nn.Module, weights: StateDict) -> StateDict:
    """The same rounding as int8 decoding, whose outputs therefore do not change."""
    stored = dict(weights)
    for path, module in network.named_modules():
        name = f"{path}.weight"
        if isinstance(module, nn.Linear):
            stored[name], stored[name + SCALES_SUFFIX] = quantize_rows(weights[name])
        elif isinstance(module, nn.Embedding):
            stored[name] = weights[name].half()
    return stored


def dequantize_state_dict(stored: StateDict) -> StateDict:
    return {
        name: weight * stored[name + SCALES_SUFFIX][:, None]
        if weight.dtype == torch.int8
        else weight
        for name, weight in stored.items()
        if not name.endswith(SCALES_SUFFIX)
    }
