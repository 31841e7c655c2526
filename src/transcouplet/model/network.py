"""The network class behind every variant."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from transcouplet.features.vocabulary import START_ID, Vocabulary
from transcouplet.model.clauses import ClausePositionEmbedding
from transcouplet.model.conditioning import ConditionEmbedding
from transcouplet.model.config import NetworkConfig
from transcouplet.model.embedding import FusionEmbedding, Inputs, create_embedding
from transcouplet.model.layers import KVCache, TransformerBlock, create_zero_linear
from transcouplet.model.pointer import Pointer, PointerOffsets, compute_offsets
from transcouplet.pairs import MAX_SEQUENCE_LENGTH


def shift_right(ids: Tensor) -> Tensor:
    """The decoder's input [batch, length]: `START_ID`, then all but the last of `ids`."""
    return nn.functional.pad(ids[:, :-1], (1, 0), value=START_ID)


def create_causal_mask(x: Tensor, dtype: torch.dtype) -> Tensor:
    """[length, length] for `x` [batch, length, ...]."""
    return x.new_full((x.shape[1], x.shape[1]), -torch.inf, dtype=dtype).triu(1)


class Network(nn.Module):
    """Encodes a source line and decodes a target line of the same length.

    The paper's variants cross-attend to the source. An aligned network adds the encoder's state at
    position i to the decoder's input at i, embeds positions from both ends, decodes in either
    direction, and ties its output embedding to its input embedding.

    Submodule names are the keys of stored weights, and must not change.
    """

    def __init__(
        self,
        config: NetworkConfig,
        vocabulary: Vocabulary,
        bert_width: int,
        dropout: float = 0,
        occasion_count: int = 0,
    ) -> None:
        super().__init__()
        self.config, hidden_size = config, config.width
        self.embedding = FusionEmbedding(config, vocabulary, bert_width)
        # BERT's states have 20 times the norm of token embeddings, so positions are scaled up.
        std = 0.3 if "bert" in config.features else 0.02
        self.from_start = create_embedding(MAX_SEQUENCE_LENGTH, hidden_size, std)
        if config.aligned:
            self.from_end = create_embedding(MAX_SEQUENCE_LENGTH, hidden_size, std)
            self.direction = create_embedding(2, hidden_size, std)
        else:
            self.output = create_embedding(len(vocabulary), hidden_size, 0.02)
        self.input_norm = nn.LayerNorm(hidden_size)
        self.dropout = nn.Dropout(dropout)
        self.encoder, self.decoder = (
            nn.ModuleList(TransformerBlock(config, dropout, is_decoder) for _ in range(count))
            for is_decoder, count in ((False, config.encoder_layers), (True, config.decoder_layers))
        )
        self.encoder_norm = nn.LayerNorm(hidden_size) if config.encoder_layers else nn.Identity()
        self.decoder_norm = nn.LayerNorm(hidden_size)
        self.clauses = (
            ClausePositionEmbedding(vocabulary, hidden_size, std) if config.clause_places else None
        )
        self.neighbours = (
            create_zero_linear(2 * hidden_size, hidden_size) if config.neighbours else None
        )
        self.pointer = Pointer(hidden_size) if config.pointer else None
        self.conditions = ConditionEmbedding(config, occasion_count)

    @property
    def output_embedding(self) -> Tensor:
        """[vocabulary, hidden_size]: logits are the decoder's states times its transpose."""
        embedding = self.embedding.characters if self.config.aligned else self.output
        assert embedding is not None
        return embedding.weight

    def embed_positions(self, source_ids: Tensor, is_reversed: Tensor) -> Tensor:
        """[batch or 1, length, hidden_size]. `is_reversed` is 1 for an upper target."""
        length = source_ids.shape[1]
        positional = self.from_start.weight[None, :length]
        if self.clauses:
            positional = positional + self.clauses(source_ids)
        if self.config.aligned:
            positional = positional + self.from_end.weight[:length].flip(0)
            positional = positional + self.direction(is_reversed)[:, None]
        return positional

    def _embed_inputs(self, inputs: Inputs, positional: Tensor) -> Tensor:
        x: Tensor = self.input_norm(self.embedding(inputs) + positional)
        return self.dropout(x) if self.training else x

    def encode(self, source: Inputs, positional: Tensor) -> Tensor:
        """The memory [batch, length, hidden_size]."""
        x = self._embed_inputs(source, positional)
        x = self.conditions(x, source, self.embedding.characters)
        if self.neighbours:
            padded = nn.functional.pad(x, (0, 0, 1, 1))
            x = x + self.neighbours(torch.cat([padded[:, :-2], padded[:, 2:]], 2))
        for block in self.encoder:
            x = block(x)
        return self.encoder_norm(x)

    def decode(
        self,
        previous: Inputs,
        memory: Tensor,
        positional: Tensor,
        mask: Tensor | None,
        caches: Sequence[KVCache] | None = None,
    ) -> Tensor:
        """States [batch, n, hidden_size]. `mask` is added to the attention scores.

        `positional`, and an aligned network's `memory`, hold only those n positions.
        """
        x = self._embed_inputs(previous, positional)
        if self.config.aligned:
            x = x + memory
        for index, block in enumerate(self.decoder):
            x = block(x, memory, mask, caches[index] if caches else None)
        return self.decoder_norm(x)

    def compute_pointer_offsets(
        self, states: Tensor, source_ids: Tensor, target_ids: Tensor
    ) -> PointerOffsets:
        """The logit offsets for whole lines."""
        if not self.pointer:
            return PointerOffsets(states[..., :0].long(), states[..., :0].float())
        positions = torch.arange(source_ids.shape[1], device=source_ids.device)
        return compute_offsets(states @ self.pointer.gates, source_ids, target_ids, positions)

    def forward(self, source: Inputs, previous: Inputs, is_reversed: Tensor) -> Tensor:
        positional = self.embed_positions(source["characters"], is_reversed)
        memory = self.encode(source, positional)
        # bfloat16 leaves the dtype of bfloat16 and float32 scores unchanged.
        return self.decode(previous, memory, positional, create_causal_mask(memory, torch.bfloat16))
