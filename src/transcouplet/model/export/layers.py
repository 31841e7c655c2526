"""Replacements for the network's layers that read the weights as they are stored.

ONNX Runtime folds the transposition and quantization of weights once, when it loads a graph.
"""

import torch
from torch import Tensor, nn
from torch.onnx.ops import symbolic

from transcouplet.model.graphs import InferenceGraphs
from transcouplet.model.quantization import SCALES_SUFFIX, StateDict, quantize_rows

OPSET_VERSION = 21


class Embedding(nn.Module):
    def __init__(self, stored_weight: Tensor, int8: bool) -> None:
        super().__init__()
        # Rounded as in storage, so that saving a model in int8 changes no output.
        self.stored_weight = stored_weight.half() if int8 else stored_weight

    @property
    def weight(self) -> Tensor:
        return self.stored_weight.float()

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.stored_weight).float()


class LayerNorm(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.weight, self.bias = weight.float(), bias.float()

    def forward(self, x: Tensor) -> Tensor:
        return nn.functional.layer_norm(x, self.weight.shape, self.weight, self.bias)


class Linear(nn.Module):
    def __init__(
        self, weight: Tensor, scales: Tensor | None, int8: bool, has_signed_input: bool = True
    ) -> None:
        super().__init__()
        self.weight, self.scales = weight, scales
        self.int8, self.has_signed_input = int8, has_signed_input

    def forward(self, x: Tensor) -> Tensor:
        """[batch, n, in] to [batch, n, out]."""
        weight, scales = self.weight, self.scales
        if scales is None:
            weight = weight.float()  # format 1 may store float16
        if not self.int8:
            return x @ (weight if scales is None else weight * scales[:, None]).T
        if scales is None:
            weight, scales = quantize_rows(weight)
        quantized, input_scales, zero_point = _quantize_activations(x, self.has_signed_input)
        return symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (
                quantized,
                weight.T,
                input_scales,
                scales,
                torch.tensor(zero_point, dtype=torch.uint8),
            ),
            dtype=torch.float32,
            shape=(*x.shape[:2], weight.shape[0]),
            version=1,
        )


def _quantize_activations(x: Tensor, is_signed: bool) -> tuple[Tensor, Tensor, int]:
    """The uint8 values, their scales [batch, n, 1], and the zero point.

    Each row has its own scale, and integer sums are exact, so no row depends on its batch.
    """
    zero_point = 128 if is_signed else 0
    scales = (x.abs() if is_signed else x).amax(2, keepdim=True) * (1 / (255 - zero_point))
    zero_points = [torch.full(scales.shape, zero_point, dtype=torch.uint8)] if is_signed else []
    quantized = symbolic(
        "QuantizeLinear",
        (x, scales, *zero_points),
        {"axis": 2, "block_size": x.shape[2]},
        dtype=torch.uint8,
        shape=x.shape,
        version=OPSET_VERSION,
    )
    return quantized, scales, zero_point


def bind_weights(graphs: InferenceGraphs, stored: StateDict, int8: bool) -> None:
    """Make `graphs` compute with `stored`, the tensors of a weights file."""
    network = graphs.network
    for path, module in list(network.named_modules()):
        name = f"{path}.weight"
        if isinstance(module, nn.Linear):
            follows_relu = path.endswith("feed_forward.output")
            linear = Linear(stored[name], stored.get(name + SCALES_SUFFIX), int8, not follows_relu)
            network.set_submodule(path, linear)
        elif isinstance(module, nn.Embedding):
            network.set_submodule(path, Embedding(stored[name], int8))
        elif isinstance(module, nn.LayerNorm):
            network.set_submodule(path, LayerNorm(stored[name], stored[f"{path}.bias"]))
    graphs.logits = Linear(network.output_embedding, None, int8)
    if graphs.gates:
        graphs.gates = Linear(stored["pointer.gates"].T, None, int8)
