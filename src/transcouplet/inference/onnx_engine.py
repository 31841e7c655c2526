"""The engine for exported models, on ONNX Runtime's CPU provider."""

import os
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from transcouplet.errors import InputError
from transcouplet.inference.engine import Arrays, Floats
from transcouplet.model.bundled import EXPORT_DIRECTORY, GRAPH_FILES, STEP_FILE, WEIGHTS_FILE
from transcouplet.model.config import HEAD_DIM
from transcouplet.model.metadata import ModelMetadata, compute_graph_key
from transcouplet.model.sessions import create_session

_MAX_INTRA_OP_THREADS = 4  # one line's matrix products are too small for more
_MAX_WORKERS = 8  # about a tenth of a batch's work holds the GIL
_STEP_SPIN_MICROSECONDS = 500  # covers the search's work between two steps
_ALLOCATION_FAILURES = ("bad_alloc", "bad allocation", "Failed to allocate memory")


def get_thread_count() -> int:
    """`OMP_NUM_THREADS`, which torch also obeys, or else the CPUs available to the process."""
    limit = os.environ.get("OMP_NUM_THREADS", "")
    cpu_count: int = getattr(os, "process_cpu_count", os.cpu_count)() or 1  # new in Python 3.13
    return min(int(limit), cpu_count) if limit.isdecimal() and int(limit) else cpu_count


class _Graph:
    def __init__(self, session: Any) -> None:
        self._session = session
        self._input_names = [value.name for value in session.get_inputs()]

    def run(self, inputs: Arrays) -> list[Floats]:
        try:
            outputs: list[Floats] = self._session.run(
                None, {name: inputs[name] for name in self._input_names}
            )
        except Exception as error:
            _raise_if_out_of_memory(error)
            raise
        return outputs


def _raise_if_out_of_memory(error: Exception) -> None:
    if isinstance(error, MemoryError) or any(text in str(error) for text in _ALLOCATION_FAILURES):
        raise MemoryError(str(error)) from error


class ExportedModel:
    """A directory's files, read once: sessions use `_weights` in place, and some start later."""

    def __init__(self, directory: Path, metadata: ModelMetadata) -> None:
        self.metadata, self._directory = metadata, directory
        self._key = compute_graph_key(directory, metadata)
        self._weights = (directory / WEIGHTS_FILE).read_bytes()
        self._graphs = {n: (directory / EXPORT_DIRECTORY / n).read_bytes() for n in GRAPH_FILES}

    def load_graph(self, name: str, thread_count: int) -> _Graph:
        """Valid for as long as this object lives."""
        path, directory = str(self._directory / EXPORT_DIRECTORY / name), str(self._directory)
        spin_microseconds = _STEP_SPIN_MICROSECONDS if name == STEP_FILE else 0
        try:
            session = create_session(
                self._graphs[name], self._weights, thread_count, spin_microseconds
            )
        except Exception as error:  # ONNX Runtime's exceptions have no common base class
            _raise_if_out_of_memory(error)
            cause = " ".join(str(error).split())[:200]
            raise InputError(
                "inference.invalid_graph", path=path, cause=cause, directory=directory
            ) from error
        if session.get_modelmeta().custom_metadata_map.get("key") != self._key:
            raise InputError("inference.stale_graph", path=path, directory=directory)
        return _Graph(session)


class OnnxEngine:
    max_batch_rows = 128  # larger batches are barely faster, and each worker holds a cache

    def __init__(self, model: ExportedModel, thread_count: int | None = None) -> None:
        self.metadata, self._model = model.metadata, model
        self.worker_count = min(thread_count or get_thread_count(), _MAX_WORKERS)
        self._worker: OnnxEngine | None = None
        self._lock = threading.Lock()
        intra_op_threads = min(self.worker_count, _MAX_INTRA_OP_THREADS)
        self._encoder, self._step, self._scorer = (
            model.load_graph(name, intra_op_threads) for name in GRAPH_FILES
        )
        config = self.metadata.network
        self._cache_names = [f"cache_{index}" for index in range(2 * config.decoder_layers)]
        self._empty_cache = np.zeros((1, config.width // HEAD_DIM, 0, HEAD_DIM), np.float32)

    def get_worker(self) -> "OnnxEngine":
        """Independent batches on one thread each scale better than threads within a batch."""
        with self._lock:
            self._worker = self._worker or OnnxEngine(self._model, 1)
        return self._worker

    def encode_source(self, inputs: Arrays, sources: Sequence[str]) -> list[Floats]:
        return self._encoder.run(inputs)

    def decode_step(
        self, inputs: Arrays, prefixes: Sequence[str], cache: Any
    ) -> tuple[Floats, Any]:
        if cache is None:
            cache = dict.fromkeys(self._cache_names, self._empty_cache)
            cache["parents"] = np.zeros(len(prefixes), np.int64)
        logprobs, *entries = self._step.run(inputs | cache)
        return logprobs, dict(zip(self._cache_names, entries, strict=True))

    def score_targets(self, inputs: Arrays, targets: Sequence[str]) -> Floats:
        return self._scorer.run(inputs)[0]
