"""The engine for GPUs, for variants that run BERT, and for models with no exported graphs."""

import copy
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor

from transcouplet.hardware import select_device, select_dtype
from transcouplet.inference.engine import Arrays, Floats
from transcouplet.model.embedding import Inputs
from transcouplet.model.graphs import InferenceGraphs
from transcouplet.model.layers import KVCache
from transcouplet.model.serialization import Model

if TYPE_CHECKING:
    from transcouplet.features.bert import Bert


class TorchEngine:
    max_batch_rows = 1024
    worker_count = 1  # torch has its own thread pool

    def __init__(self, model: Model, dtype: torch.dtype | None = None) -> None:
        """Runs a copy of the network, by default in float32.

        Lower precision would make a row's rounding depend on its batch. A network that reads
        BERT's states uses it nevertheless, where the hardware has it, as its training did.
        """
        self.metadata, self._device = model.metadata, select_device()
        encoder = self.metadata.encoder
        self._dtype = dtype or (select_dtype(self._device) if encoder else torch.float32)
        network = copy.deepcopy(model.network).to(self._device, self._dtype)
        self._graphs = InferenceGraphs(network.requires_grad_(False)).eval()
        self.bert: Bert | None = None
        if encoder:
            from transcouplet.features import bert

            self.bert = bert.Bert(encoder, self._device, self._dtype)

    def get_worker(self) -> "TorchEngine":
        return self

    def _to_tensors(self, inputs: Arrays) -> Inputs:
        return {
            name: torch.tensor(
                array, device=self._device, dtype=self._dtype if array.dtype.kind == "f" else None
            )
            for name, array in inputs.items()
        }

    @torch.inference_mode()
    def encode_source(self, inputs: Arrays, sources: Sequence[str]) -> list[Floats]:
        tensors = self._to_tensors(inputs)
        if self.bert:
            tensors["bert"] = self.bert.encode_source(sources).to(self._dtype)
        return [_to_array(output) for output in self._graphs.encode_source(tensors)]

    @torch.inference_mode()
    def decode_step(
        self, inputs: Arrays, prefixes: Sequence[str], cache: Any
    ) -> tuple[Floats, Any]:
        tensors = self._to_tensors(inputs)
        if cache is None:
            caches = [KVCache() for _ in self._graphs.network.decoder]
            bert_cache = self.bert.new_cache() if self.bert else None
        else:
            caches, bert_cache = cache
            caches = [block_cache.select_rows(tensors["parents"]) for block_cache in caches]
            if bert_cache is not None:
                bert_cache.reorder_cache(tensors["parents"])
        if self.bert and bert_cache is not None:
            position = len(prefixes[0])
            mask = torch.zeros(1, 1, 1, position + 1, device=self._device)
            previous = [[prefix[-1:]] for prefix in prefixes]
            tensors["bert"] = self.bert.extend(previous, position, mask, bert_cache).to(self._dtype)
        return _to_array(self._graphs.decode_step(tensors, caches)), (caches, bert_cache)

    @torch.inference_mode()
    def score_targets(self, inputs: Arrays, targets: Sequence[str]) -> Floats:
        tensors = self._to_tensors(inputs)
        if self.bert:
            tensors["bert"] = self.bert.encode_target(targets).to(self._dtype)
        return _to_array(self._graphs.score_targets(tensors))


def _to_array(tensor: Tensor) -> Floats:
    return tensor.float().cpu().numpy()
