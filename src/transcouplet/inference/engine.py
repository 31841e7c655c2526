"""The protocol between the search and a runtime, and the choice of runtime."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from transcouplet.errors import InputError
from transcouplet.model.bundled import EXPORT_DIRECTORY, GRAPH_FILES
from transcouplet.model.metadata import ModelMetadata

Floats = NDArray[np.float32]
Arrays = dict[str, NDArray[Any]]
EngineOption = Literal["auto", "torch"]


class Engine(Protocol):
    """Stateless, so threads may share one. Ids are int64. The text arguments are for BERT."""

    metadata: ModelMetadata
    max_batch_rows: int  # decoder positions in one call
    worker_count: int  # batches to run concurrently

    def get_worker(self) -> "Engine":
        """The engine for those concurrent batches."""

    def encode_source(self, inputs: Arrays, sources: Sequence[str]) -> Sequence[Floats]:
        """The memory and the positional embedding, each [rows, length, hidden_size].

        `inputs` holds "characters", "is_reversed", and the network's features and conditions.
        """

    def decode_step(
        self, inputs: Arrays, prefixes: Sequence[str], cache: Any
    ) -> tuple[Floats, Any]:
        """The next token's log-probabilities [rows, vocabulary], and the next step's cache.

        `inputs` holds "position" [1], "characters" [rows, 1] (the previous token), "source_ids",
        "target_ids" (the prefix), "parents" (each row's index in the previous step), and the
        "memory" and "positional" of `Network.decode`. `cache` is None at position 0.
        """

    def score_targets(self, inputs: Arrays, targets: Sequence[str]) -> Floats:
        """The log-probabilities [rows, length] of "target_ids".

        `inputs` also holds "source_ids", "memory" and "positional".
        """


def has_graphs(directory: Path) -> bool:
    return all((directory / EXPORT_DIRECTORY / name).is_file() for name in GRAPH_FILES)


def load_engine(directory: Path, metadata: ModelMetadata, option: EngineOption = "auto") -> Engine:
    """ONNX Runtime if `directory` has graphs and `option` is "auto", else torch."""
    if option == "auto" and has_graphs(directory):
        from transcouplet.inference.onnx_engine import ExportedModel, OnnxEngine

        return OnnxEngine(ExportedModel(directory, metadata))
    uses_bert = "bert" in metadata.network.features
    if uses_bert and not (find_spec("torch") and find_spec("transformers")):
        raise InputError("inference.needs_bert", directory=str(directory))
    if not find_spec("torch"):
        code = "inference.needs_graphs" if option == "auto" else "inference.needs_torch"
        raise InputError(code, directory=str(directory))
    from transcouplet.inference.torch_engine import TorchEngine
    from transcouplet.model.serialization import Model

    return TorchEngine(Model.load(directory))
