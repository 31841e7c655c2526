"""The fusion embedding, which the source and the target share."""

import math

import torch
from torch import Tensor, nn

from transcouplet.features.vocabulary import Vocabulary
from transcouplet.model.config import NetworkConfig

# "characters", "pinyin" and "pos" are [batch, length], and "bert" is [batch, length, bert_width].
# A source may also hold the inputs of `ConditionEmbedding`.
Inputs = dict[str, Tensor]
GLYPH_DIM, PINYIN_DIM, POS_DIM = 24 * 24, 30, 5


def create_embedding(count: int, dim: int, std: float) -> nn.Embedding:
    weight = torch.empty(count, dim).uniform_(-math.sqrt(3) * std, math.sqrt(3) * std)
    return nn.Embedding.from_pretrained(weight, freeze=False)


class FusionEmbedding(nn.Module):
    """A linear projection of the concatenated features, plus the token embedding."""

    most_frequent_pinyin: Tensor
    most_frequent_pos: Tensor

    def __init__(self, config: NetworkConfig, vocabulary: Vocabulary, bert_width: int) -> None:
        super().__init__()
        sizes = {
            "glyph": (len(vocabulary), GLYPH_DIM),
            "pinyin": (len(vocabulary.syllables), PINYIN_DIM),
            "pos": (len(vocabulary.tags), POS_DIM),
        }
        sizes = {name: size for name, size in sizes.items() if name in config.features}
        self.tables = nn.ModuleDict(
            {n: create_embedding(*size, size[1] ** -0.5) for n, size in sizes.items()}
        )
        self.characters = (
            create_embedding(len(vocabulary), config.width, 0.04)
            if config.has_token_embedding
            else None
        )
        self.uses_bert = "bert" in config.features
        fused_dim = sum(dim for _, dim in sizes.values()) + bert_width * self.uses_bert
        is_identity = not fused_dim or (not sizes and fused_dim == config.width)
        self.fuse = nn.Identity() if is_identity else nn.Linear(fused_dim, config.width, bias=False)
        if isinstance(self.fuse, nn.Linear) and config.has_token_embedding:
            # Zero, so that it does not dominate the token embedding (std 0.04) early in training.
            nn.init.zeros_(self.fuse.weight)
        for kind, names in ("pinyin", vocabulary.token_syllables), ("pos", vocabulary.token_tags):
            ids = torch.from_numpy(vocabulary.get_ids(names, kind))
            self.register_buffer(f"most_frequent_{kind}", ids, persistent=False)

    def _get_feature_ids(self, inputs: Inputs, feature: str) -> Tensor:
        if feature == "glyph":
            return inputs["characters"]
        if feature in inputs:
            return inputs[feature]
        return self.get_buffer(f"most_frequent_{feature}")[inputs["characters"]]

    def forward(self, inputs: Inputs) -> Tensor:
        """[batch, length, hidden_size]. Missing pinyin or POS ids default to the most frequent."""
        parts = [
            embedding(self._get_feature_ids(inputs, feature))
            for feature, embedding in self.tables.items()
        ]
        parts += [inputs["bert"]] if self.uses_bert else []
        vectors = [self.fuse(torch.cat(parts, -1))] if parts else []
        vectors += [self.characters(inputs["characters"])] if self.characters else []
        return sum(vectors[1:], vectors[0])
