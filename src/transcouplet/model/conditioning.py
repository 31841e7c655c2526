"""The embedding of the optional conditions: forced characters, keywords and an occasion."""

import torch
from torch import Tensor, nn

from transcouplet.model.config import ABSENT_ID, KEYWORD_LENGTH, NetworkConfig
from transcouplet.model.embedding import Inputs
from transcouplet.model.layers import create_zero_linear


class ConditionEmbedding(nn.Module):
    """Zero-initialized, and exactly zero for a condition that is missing or `ABSENT_ID`."""

    def __init__(self, config: NetworkConfig, occasion_count: int) -> None:
        super().__init__()
        size, conditions = config.width, config.conditions
        self.forced = create_zero_linear(size, size) if "forced" in conditions else None
        self.keywords = (
            create_zero_linear(KEYWORD_LENGTH * size, size) if "keywords" in conditions else None
        )
        self.occasion = (
            nn.Embedding.from_pretrained(torch.zeros(occasion_count, size), freeze=False)
            if "occasion" in conditions
            else None
        )

    def forward(self, x: Tensor, source: Inputs, token_embedding: nn.Embedding) -> Tensor:
        """Add the conditions in `source` to the encoder's input [batch, length, hidden_size]."""

        def embed_tokens(ids: Tensor) -> Tensor:
            # Normalized, because token embeddings are small beside the normalized `x`.
            return nn.functional.layer_norm(_look_up(token_embedding, ids), x.shape[-1:])

        if self.forced and "forced" in source:  # [batch, length]
            x = x + self.forced(embed_tokens(source["forced"]))
        if self.keywords and "keywords" in source:  # [batch, MAX_KEYWORDS, KEYWORD_LENGTH]
            x = x + self.keywords(embed_tokens(source["keywords"]).flatten(2).sum(1, keepdim=True))
        if self.occasion and "occasion" in source:  # [batch]
            x = x + _look_up(self.occasion, source["occasion"][:, None])
        return x


def _look_up(embedding: nn.Embedding, ids: Tensor) -> Tensor:
    return embedding(ids.clamp_min(0)) * (ids != ABSENT_ID).unsqueeze(-1)
