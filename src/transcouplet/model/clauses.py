"""Positions within a clause, which determine the rhythm of its words and tones."""

import torch
from torch import Tensor, nn

from transcouplet.features.vocabulary import Vocabulary
from transcouplet.model.embedding import create_embedding
from transcouplet.pairs import MAX_SEQUENCE_LENGTH


class ClausePositionEmbedding(nn.Module):
    is_punctuation: Tensor

    def __init__(self, vocabulary: Vocabulary, hidden_size: int, std: float) -> None:
        super().__init__()
        self.from_start, self.from_end = (
            create_embedding(MAX_SEQUENCE_LENGTH + 1, hidden_size, std) for _ in range(2)
        )
        is_punctuation = torch.tensor(vocabulary.is_punctuation)
        self.register_buffer("is_punctuation", is_punctuation, persistent=False)

    def forward(self, source_ids: Tensor) -> Tensor:
        """[batch, length] to [batch, length, hidden_size]."""
        is_punctuation = self.is_punctuation[source_ids]
        forward = _compute_clause_positions(is_punctuation)
        backward = _compute_clause_positions(is_punctuation.flip(1)).flip(1)
        return self.from_start(forward) + self.from_end(backward)


def _compute_clause_positions(is_punctuation: Tensor) -> Tensor:
    """0 at punctuation, and counting from 1 within each clause."""
    positions = torch.arange(1, is_punctuation.shape[1] + 1, device=is_punctuation.device)
    # A masked maximum, since ONNX has no cummax.
    is_preceding = positions <= positions[:, None]
    return positions - ((positions * is_punctuation)[:, None] * is_preceding).amax(2)
