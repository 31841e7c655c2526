"""A frozen BERT's hidden states, for source and target lines."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers import BertModel, DynamicCache
from transformers.utils import logging

from transcouplet.features.encoder import PinnedEncoder
from transcouplet.features.grouping import batch_by_length
from transcouplet.features.vocabulary import build_index
from transcouplet.pairs import Couplet

_BATCH_CHARACTERS = 2048
# All but cuDNN's, which builds a plan for each shape, and lines come in hundreds of shapes.
_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Bert:
    def __init__(self, encoder: PinnedEncoder, device: torch.device, dtype: torch.dtype) -> None:
        directory = encoder.locate()
        logging.set_verbosity_error()  # silences the warning about the unused prediction head
        logging.disable_progress_bar()
        # By default, transformers may download kernels from the hub and run them.
        model = BertModel.from_pretrained(
            directory, add_pooling_layer=False, dtype=dtype, use_kernels=False
        )
        self.model = model.to(device).eval().requires_grad_(False)
        self._device = device
        # split, not splitlines: one of its tokens is a Unicode line separator.
        self._index = build_index((directory / "vocab.txt").read_text(encoding="utf-8").split("\n"))
        self.hidden_size: int = model.config.hidden_size

    def _tokenize(self, rows: Sequence[Sequence[str]]) -> Tensor:
        """One id a character, so that positions never shift."""
        unknown = self._index["[UNK]"]
        ids = [[self._index.get(token, unknown) for token in row] for row in rows]
        return torch.tensor(ids, device=self._device)

    def _compute_states(self, ids: Tensor, mask: Tensor | None = None, **state: object) -> Tensor:
        mask = None if mask is None else mask.to(self.model.dtype)
        with sdpa_kernel(_KERNELS):
            states: Tensor = self.model(ids, attention_mask=mask, **state).last_hidden_state
        return states.half()  # as they are stored, so that decoding matches training

    def encode_source(self, lines: Sequence[str]) -> Tensor:
        """[batch, length, hidden_size] for lines of one length, with bidirectional attention."""
        return self._compute_states(self._tokenize([["[CLS]", *line, "[SEP]"] for line in lines]))[
            :, 1:-1
        ]

    def encode_target(self, lines: Sequence[str]) -> Tensor:
        """[batch, length, hidden_size]: state i has seen only the characters before i."""
        ids = self._tokenize([["[CLS]", *line[:-1]] for line in lines])
        size = ids.shape[1]
        return self._compute_states(
            ids, torch.full((1, 1, size, size), -torch.inf, device=ids.device).triu(1)
        )

    def new_cache(self) -> DynamicCache:
        return DynamicCache()

    def extend(
        self, previous: Sequence[Sequence[str]], position: int, mask: Tensor, cache: DynamicCache
    ) -> Tensor:
        """`encode_target` for one position: [batch, beams, hidden_size]."""
        ids = self._tokenize(previous if position else [["[CLS]"] * len(row) for row in previous])
        position_ids = torch.full_like(ids, position)
        return self._compute_states(
            ids, mask, position_ids=position_ids, cache=cache, use_cache=True
        )

    def encode_pairs(self, pairs: Sequence[Couplet]) -> dict[str, NDArray[np.float16]]:
        """For each side, the states of these pairs end to end: [characters, hidden_size]."""
        offsets = np.cumsum([0, *(len(upper) for upper, _ in pairs)])
        upper, lower = np.empty((2, offsets[-1], self.hidden_size), dtype=np.float16)
        for rows in batch_by_length([pair[0] for pair in pairs], _BATCH_CHARACTERS):
            indices = offsets[rows, None] + np.arange(len(pairs[rows[0]][0]))
            upper[indices] = self.encode_source([pairs[row][0] for row in rows]).cpu().numpy()
            lower[indices] = self.encode_target([pairs[row][1] for row in rows]).cpu().numpy()
        return {"upper": upper, "lower": lower}

    def extract_embedding(self, tokens: Sequence[str]) -> NDArray[np.float16]:
        """The input embedding on its principal axes, so that leading columns can be truncated.

        A character that BERT lacks gets zeros.
        """
        is_known = torch.tensor([token in self._index for token in tokens])
        weights = self.model.embeddings.word_embeddings.weight
        vectors = weights[self._tokenize([tokens])[0]].float().cpu()
        vectors = (vectors - vectors[is_known].mean(0)) * is_known[:, None]
        axes = torch.linalg.svd(vectors, full_matrices=False).Vh
        return (vectors @ axes.T).half().numpy()
