"""A split's features, collated into batches of one length."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from transcouplet.features.grouping import split_evenly
from transcouplet.features.parquet import (
    ID_KINDS,
    SHARD_PAIRS,
    SIDES,
    get_shard_path,
    read_conditions,
    read_ids,
    read_vectors,
    read_vocabulary,
)
from transcouplet.features.vocabulary import UNKNOWN_ID, Ids, build_index
from transcouplet.model.config import ABSENT_ID
from transcouplet.model.embedding import Inputs
from transcouplet.model.metadata import ModelMetadata
from transcouplet.model.network import shift_right
from transcouplet.training.conditioning import sample_conditions
from transcouplet.training.params import ConditionProbabilities

_MAX_CACHED_SHARDS = 6  # about 0.7 GB of BERT states, however large the corpus


@dataclass
class Batch:
    source: Inputs
    previous: Inputs  # the decoder's inputs
    is_reversed: Tensor  # [batch]: 1 where the target is the upper line
    targets: Tensor  # [batch, length]

    def select_rows(self, rows: slice) -> "Batch":
        source, previous = (
            {name: values[rows] for name, values in inputs.items()}
            for inputs in (self.source, self.previous)
        )
        return Batch(source, previous, self.is_reversed[rows], self.targets[rows])


class Dataset:
    def __init__(
        self, features_directory: Path, split: str, metadata: ModelMetadata, device: torch.device
    ) -> None:
        self._directory, self._split, self._device = features_directory, split, device
        self._metadata, vocabulary = metadata, metadata.vocabulary
        stored_vocabulary, _ = read_vocabulary(features_directory / "vocabulary.parquet")
        self._ids: dict[str, Ids] = {}  # [2 sides, characters], in the model's vocabulary
        for kind in filter({"characters", *metadata.network.features}.__contains__, ID_KINDS):
            self.lengths, ids = read_ids(features_directory / "ids" / f"{split}.parquet", kind)
            id_mapping = vocabulary.get_ids(stored_vocabulary.index[kind], kind)
            self._ids[kind] = id_mapping.astype(np.int32)[ids]
        if metadata.network.conditions:
            path = features_directory / "conditions" / f"{split}.parquet"
            labels, self._is_word_start = read_conditions(path)
            index = build_index(metadata.occasions)
            self._occasions = np.array([index.get(label, ABSENT_ID) for label in labels])
        self._is_punctuation = torch.tensor(vocabulary.is_punctuation, device=device)
        self._offsets = np.concatenate([[0], np.cumsum(self.lengths)])
        self._rows = np.arange(len(self.lengths))
        self._shards: dict[int, list[NDArray[np.float16]]] = {}

    def oversample_occasions(self, repeats: int) -> None:
        """Put each pair that has an occasion label `repeats` times in an epoch."""
        if "occasion" in self._metadata.network.conditions:
            counts = np.where(self._occasions == ABSENT_ID, 1, repeats)
            self._rows = np.repeat(np.arange(len(self.lengths)), counts)

    def _iterate_shuffle_windows(self, generator: np.random.Generator) -> Iterator[Ids]:
        """The rows to shuffle together: all of them, unless BERT states are streamed."""
        rows = self._rows
        if not self._metadata.bert_width:
            yield rows
            return
        shards = generator.permutation(rows[-1] // SHARD_PAIRS + 1)
        for window in split_evenly(shards.tolist(), _MAX_CACHED_SHARDS):
            yield rows[np.isin(rows // SHARD_PAIRS, window)]

    def iterate_epoch(self, size: int, unit: str, generator: np.random.Generator) -> Iterator[Ids]:
        """The rows of each batch, covering the split once."""
        for window in self._iterate_shuffle_windows(generator):
            rows = generator.permutation(window)
            lengths, batches = self.lengths[rows], list[list[int]]()
            for length in np.unique(lengths):
                max_rows = size if unit == "pairs" else size // int(length)
                batches += split_evenly(rows[lengths == length].tolist(), max_rows)
            yield from (np.array(batches[i]) for i in generator.permutation(len(batches)))

    def iterate_epochs(self, size: int, unit: str, seed: int) -> Iterator[Ids]:
        for epoch in count():
            yield from self.iterate_epoch(size, unit, np.random.default_rng([seed, epoch]))

    def collate_batch(
        self,
        rows: Ids,
        is_reversed: Ids,
        probabilities: ConditionProbabilities | None = None,
        generator: np.random.Generator | None = None,
    ) -> Batch:
        """`rows` have one length. With `probabilities`, the model's conditions are sampled."""
        indices = self._offsets[rows, None] + np.arange(self.lengths[rows[0]])
        sides = np.stack([is_reversed, 1 - is_reversed], 1)[..., None]
        selection = sides, indices[:, None]  # [batch, 2 (source, target), length]
        ids = {kind: values[selection] for kind, values in self._ids.items()}
        source = {kind: self._to_device(values[:, 0]).long() for kind, values in ids.items()}
        targets = self._to_device(ids["characters"][:, 1]).long()
        previous = {"characters": shift_right(targets)}
        if self._metadata.bert_width:
            states = self._to_device(self._gather_states(rows, indices)).float()
            source["bert"], previous["bert"] = states
        if probabilities and (conditions := self._metadata.network.conditions):
            if "hidden_source" not in conditions:
                probabilities = probabilities.model_copy(update={"hidden_source": 0})
            sampled = sample_conditions(
                ids["characters"],
                self._is_word_start[selection],
                self._occasions[rows],
                self._metadata.vocabulary,
                probabilities,
                generator or np.random.default_rng(),
            )
            source |= {name: self._to_device(sampled[name]).long() for name in conditions}
            if "hidden_source" in source:
                self._mask_tokens(source, source.pop("hidden_source").bool())
        return Batch(source, previous, self._to_device(is_reversed), targets)

    def apply_token_dropout(self, batch: Batch, probability: float) -> None:
        for inputs in batch.source, batch.previous:
            ids = inputs["characters"]
            self._mask_tokens(inputs, torch.rand(ids.shape, device=ids.device) < probability)

    def _mask_tokens(self, inputs: Inputs, mask: Tensor) -> None:
        """Replace every feature under `mask` [batch, length], except those of punctuation."""
        mask = mask & ~self._is_punctuation[inputs["characters"]]
        for kind in inputs.keys() & ID_KINDS:
            inputs[kind] = inputs[kind].masked_fill(mask, UNKNOWN_ID)
        if "bert" in inputs:
            inputs["bert"] = inputs["bert"].masked_fill(mask[..., None], 0)

    def _gather_states(self, rows: Ids, indices: Ids) -> NDArray[np.float16]:
        """[2 sides, batch, length, bert_width]"""
        shards = rows // SHARD_PAIRS
        states = np.empty((2, *indices.shape, self._metadata.bert_width), np.float16)
        for shard in np.unique(shards).tolist():
            local_indices = indices[shards == shard] - self._offsets[shard * SHARD_PAIRS]
            for side, stored in zip(states, self._load_shard(shard), strict=True):
                side[shards == shard] = stored[local_indices]
        return states

    def _load_shard(self, shard: int) -> list[NDArray[np.float16]]:
        """Through an LRU cache, which evicts before it reads, to bound the peak memory."""
        if shard not in self._shards and len(self._shards) == _MAX_CACHED_SHARDS:
            del self._shards[next(iter(self._shards))]
        path = get_shard_path(self._directory / "bert", self._split, shard)
        states = self._shards.pop(shard, None) or [read_vectors(path, side) for side in SIDES]
        self._shards[shard] = states
        return states

    def _to_device(self, array: NDArray[np.generic]) -> Tensor:
        """A copy from pinned memory is asynchronous, so collation overlaps the previous step."""
        tensor = torch.from_numpy(np.ascontiguousarray(array))
        if self._device.type == "cuda":
            return tensor.pin_memory().to(self._device, non_blocking=True)
        return tensor
