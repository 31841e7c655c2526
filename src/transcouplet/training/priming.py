"""Weight initialization that saves a network its first epochs of training."""

import torch
from torch import Tensor

from transcouplet.model.layers import CrossAttention
from transcouplet.model.network import Network


@torch.no_grad()
def initialize_embedding(embedding: Tensor, vectors: Tensor) -> None:
    """Copy BERT's leading principal components, rescaled. Tokens that BERT lacks stay random."""
    vectors = vectors[:, : embedding.shape[1]].float()
    is_known = vectors.any(1)
    known_vectors = vectors[is_known]
    embedding[is_known, : vectors.shape[1]] = known_vectors * embedding.std() / known_vectors.std()


@torch.no_grad()
def prime_network(network: Network, vectors: Tensor, counts: Tensor) -> None:
    """Only initial values change: the architecture is the same, and every weight is trained."""
    initialize_output_layer(network, vectors, counts)
    initialize_diagonal_cross_attention(network)


def initialize_output_layer(network: Network, vectors: Tensor, counts: Tensor) -> None:
    """Logits start at the log frequencies, correlated as BERT's embeddings are."""
    embedding, norm = network.output_embedding, network.decoder_norm
    embedding *= 0.8 / network.config.width**0.5 / embedding.std()  # logit std 0.8 at any size
    initialize_embedding(embedding, vectors)
    # The output layer has no bias, so dimension 0 of the states is made constant to act as one.
    norm.weight[0], norm.bias[0] = 0, 2
    log_counts = counts.clamp_min(1).log()
    embedding[:, 0] = (log_counts - log_counts.mean()) / norm.bias[0]


def initialize_diagonal_cross_attention(network: Network) -> None:
    """With equal query and key projections, target position i attends to source position i."""
    position_embedding = network.from_start.weight
    position_embedding *= 0.7 / position_embedding.std()  # about the std of BERT's states
    for module in network.decoder.modules():
        if isinstance(module, CrossAttention):
            module.query.weight *= 2
            module.project.weight[: network.config.width] = module.query.weight
