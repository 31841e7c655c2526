"""Tracing `InferenceGraphs` into ONNX files that refer to the bytes of the weights file."""

import copy
import json
import logging
import warnings
from collections.abc import Callable, Sequence
from itertools import batched
from pathlib import Path

import onnx_ir as ir
import torch
from safetensors.torch import load
from torch import Tensor, nn
from torch.export import Dim

from transcouplet.features.vocabulary import START_ID
from transcouplet.files import atomic_write
from transcouplet.model.bundled import (
    ENCODER_FILE,
    EXPORT_DIRECTORY,
    SCORER_FILE,
    STEP_FILE,
    WEIGHTS_FILE,
)
from transcouplet.model.config import HEAD_DIM, KEYWORD_LENGTH, MAX_KEYWORDS, NetworkConfig
from transcouplet.model.embedding import Inputs
from transcouplet.model.export.layers import OPSET_VERSION, bind_weights
from transcouplet.model.graphs import InferenceGraphs
from transcouplet.model.layers import KVCache
from transcouplet.model.metadata import compute_graph_key
from transcouplet.model.quantization import StateDict
from transcouplet.model.serialization import Model
from transcouplet.model.sessions import create_session

Shapes = dict[str, tuple[int | str, ...]]  # a string names a dynamic dimension
GraphFunction = Callable[[InferenceGraphs, Inputs], Sequence[Tensor]]
_EXAMPLE_SIZES = {"rows": 2, "previous_rows": 3, "length": 7, "target_length": 5, "past_length": 4}
_FLOAT_INPUTS = ("memory", "positional", "cache")


class _Traceable(nn.Module):
    """Takes the weights as inputs, so that the exporter neither copies nor folds them."""

    def __init__(self, function: Callable[[Inputs, StateDict], Sequence[Tensor]]) -> None:
        super().__init__()
        self.function = function

    def forward(self, inputs: Inputs, stored: StateDict) -> Sequence[Tensor]:
        return self.function(inputs, stored)


def _run_step(graphs: InferenceGraphs, inputs: Inputs) -> list[Tensor]:
    past = [tensor for name, tensor in inputs.items() if name.startswith("cache")]
    caches = [KVCache((k, v)).select_rows(inputs["parents"]) for k, v in batched(past, 2)]
    logprobs = graphs.decode_step(inputs, caches)
    return [logprobs, *(tensor for cache in caches for tensor in cache.self_attention or ())]


def _list_graphs(config: NetworkConfig) -> dict[str, tuple[GraphFunction, Shapes]]:
    """Each file's function and inputs. Inputs that a graph does not use are dropped later."""
    line, states = ("rows", "length"), ("rows", "length", config.width)
    optional: Shapes = {"pinyin": line, "pos": line, "forced": line, "occasion": ("rows",)}
    optional["keywords"] = "rows", MAX_KEYWORDS, KEYWORD_LENGTH
    encoder: Shapes = {"characters": line, "is_reversed": ("rows",)}
    encoder |= {n: s for n, s in optional.items() if n in (*config.features, *config.conditions)}
    step: Shapes = {
        "characters": ("rows", 1),
        "memory": ("rows", 1, config.width) if config.aligned else states,
        "positional": ("rows", 1, config.width),
        "source_ids": line,
        "target_ids": ("rows", "target_length"),
        "position": (1,),
        "parents": ("rows",),
    }
    cache = "previous_rows", config.width // HEAD_DIM, "past_length", HEAD_DIM
    step |= {f"cache_{index}": cache for index in range(2 * config.decoder_layers)}
    scorer: Shapes = {"memory": states, "positional": states}
    scorer |= {"source_ids": line, "target_ids": line}
    return {
        ENCODER_FILE: (InferenceGraphs.encode_source, encoder),
        STEP_FILE: (_run_step, step),
        SCORER_FILE: (lambda graphs, inputs: [graphs.score_targets(inputs)], scorer),
    }


def write_graphs(directory: Path, int8: bool) -> None:
    """Writes nothing unless ONNX Runtime loads every graph."""
    model, weights_path = Model.load(directory), directory / WEIGHTS_FILE
    weights, key = weights_path.read_bytes(), compute_graph_key(directory, model.metadata)
    stored, contents = dict(sorted(load(weights).items())), {}
    for name, (function, shapes) in _list_graphs(model.metadata.network).items():
        graphs = InferenceGraphs(copy.deepcopy(model.network))
        traced = _trace_graph(graphs, function, shapes, stored, int8)
        _link_weights(traced.graph, weights_path, len(shapes))
        traced.metadata_props["key"] = key
        contents[name] = ir.to_proto(traced).SerializeToString(deterministic=True)
        create_session(contents[name], weights, thread_count=1)
    for name, content in contents.items():
        with atomic_write(directory / EXPORT_DIRECTORY / name) as temporary_path:
            temporary_path.write_bytes(content)


def _trace_graph(
    graphs: InferenceGraphs, function: GraphFunction, shapes: Shapes, stored: StateDict, int8: bool
) -> ir.Model:
    def run_graph(inputs: Inputs, weights: StateDict) -> Sequence[Tensor]:
        bind_weights(graphs, weights, int8)
        return function(graphs, inputs)

    examples = {
        name: torch.full(
            [_EXAMPLE_SIZES[size] if isinstance(size, str) else size for size in shape],
            START_ID,
            dtype=torch.float32 if name.startswith(_FLOAT_INPUTS) else torch.int64,
        )
        for name, shape in shapes.items()
    }
    dimensions = {name: Dim(name) for name in _EXAMPLE_SIZES}
    dynamic_shapes = {
        name: {axis: dimensions[size] for axis, size in enumerate(shape) if isinstance(size, str)}
        for name, shape in shapes.items()
    }
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)  # it lists torchvision's operators
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _Traceable(run_graph).eval(),
            (examples, stored, {}),  # a final dict is taken for keyword arguments
            input_names=[*shapes, *stored],
            dynamic_shapes=(dynamic_shapes, dict.fromkeys(stored)),
            opset_version=OPSET_VERSION,
            verbose=False,
        )
    assert program is not None
    ir.passes.common.ClearMetadataAndDocStringPass()(program.model)  # stack traces hold paths
    return program.model


def _link_weights(graph: ir.Graph, weights_path: Path, input_count: int) -> None:
    """Drop unused inputs, and turn those after `input_count` into external initializers."""
    with weights_path.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
        data_offset = file.tell()
    for index, value in enumerate(list(graph.inputs)):
        if index >= input_count or not value.uses():
            graph.inputs.remove(value)
        if index >= input_count and value.uses():
            assert value.name and value.dtype and value.shape
            start, end = header[value.name]["data_offsets"]
            value.const_value = ir.ExternalTensor(
                WEIGHTS_FILE,
                data_offset + start,
                end - start,
                value.dtype,
                shape=value.shape.copy(),
                name=value.name,
            )
            graph.register_initializer(value)
