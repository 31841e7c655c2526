"""The transformer block, and its key-value cache for incremental decoding."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from transcouplet.model.config import HEAD_DIM, NetworkConfig


@dataclass
class KVCache:
    """One block's keys and values, each [rows, heads, length, HEAD_DIM]."""

    self_attention: tuple[Tensor, Tensor] | None = None
    cross_attention: tuple[Tensor, Tensor] | None = None

    def append(self, key: Tensor, value: Tensor) -> tuple[Tensor, Tensor]:
        if self.self_attention:
            past_key, past_value = self.self_attention
            key, value = torch.cat([past_key, key], 2), torch.cat([past_value, value], 2)
        self.self_attention = key, value
        return key, value

    def select_rows(self, rows: Tensor) -> "KVCache":
        def select(pair: tuple[Tensor, Tensor] | None) -> tuple[Tensor, Tensor] | None:
            return pair and (pair[0].index_select(0, rows), pair[1].index_select(0, rows))

        return KVCache(select(self.self_attention), select(self.cross_attention))


def _split_heads(x: Tensor, parts: int) -> tuple[Tensor, ...]:
    """[batch, n, parts × hidden_size] to `parts` tensors [batch, heads, n, HEAD_DIM]."""
    heads = x.shape[2] // HEAD_DIM
    if x.shape[1] == 1:  # a decoding step, whose exported graph then has no transposition
        return x.view(-1, heads, 1, HEAD_DIM).chunk(parts, 1)
    return x.unflatten(2, (heads, HEAD_DIM)).transpose(1, 2).chunk(parts, 1)


def _merge_heads(x: Tensor) -> Tensor:
    """[batch, heads, n, HEAD_DIM] to [batch, n, hidden_size]."""
    if x.shape[2] == 1:
        return x.reshape(-1, 1, x.shape[1] * HEAD_DIM)
    return x.transpose(1, 2).flatten(2)


def compute_attention(query: Tensor, key: Tensor, value: Tensor, mask: Tensor | None) -> Tensor:
    """Unfused: on sequences this short, the fused kernel trains several times slower on a CPU."""
    scores = query @ key.mT
    scale = HEAD_DIM**-0.5
    scores = scores * scale if mask is None else torch.add(mask, scores, alpha=scale)
    return _merge_heads(scores.softmax(3).to(value.dtype) @ value)


def create_zero_linear(in_features: int, out_features: int) -> nn.Linear:
    """Zero initialization makes each block the identity at first, which trains fastest."""
    linear = nn.Linear(in_features, out_features, bias=False)
    nn.init.zeros_(linear.weight)
    return linear


class SelfAttention(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(hidden_size)
        self.project = nn.Linear(hidden_size, 3 * hidden_size, bias=False)
        self.output = create_zero_linear(hidden_size, hidden_size)

    def forward(self, x: Tensor, mask: Tensor | None, cache: KVCache | None) -> Tensor:
        query, key, value = _split_heads(self.project(self.norm(x)), 3)
        if cache:
            key, value = cache.append(key, value)
        return self.output(compute_attention(query, key, value, mask))


class CrossAttention(nn.Module):
    def __init__(self, hidden_size: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(hidden_size)
        self.query = nn.Linear(hidden_size, hidden_size, bias=False)
        self.project = nn.Linear(hidden_size, 2 * hidden_size, bias=False)
        self.output = create_zero_linear(hidden_size, hidden_size)

    def forward(self, x: Tensor, memory: Tensor, cache: KVCache | None) -> Tensor:
        cache = cache or KVCache()
        if cache.cross_attention is None:
            key, value = _split_heads(self.project(memory), 2)
            cache.cross_attention = key, value
        [query] = _split_heads(self.query(self.norm(x)), 1)
        return self.output(compute_attention(query, *cache.cross_attention, None))


class FeedForward(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.is_squared = config.activation == "squared_relu"
        self.norm = nn.LayerNorm(config.width)
        self.project = nn.Linear(config.width, config.feed_forward, bias=False)
        self.output = create_zero_linear(config.feed_forward, config.width)

    def forward(self, x: Tensor) -> Tensor:
        hidden = torch.relu(self.project(self.norm(x)))
        return self.output(hidden * hidden if self.is_squared else hidden)


class TransformerBlock(nn.Module):
    def __init__(self, config: NetworkConfig, dropout: float, is_decoder: bool) -> None:
        super().__init__()
        self.dropout = dropout
        self.attention = SelfAttention(config.width)
        self.cross = CrossAttention(config.width) if is_decoder and not config.aligned else None
        self.feed_forward = FeedForward(config)

    def _apply_dropout(self, x: Tensor) -> Tensor:
        return dropout(x, self.dropout) if self.training and self.dropout else x

    def forward(
        self,
        x: Tensor,
        memory: Tensor | None = None,
        mask: Tensor | None = None,
        cache: KVCache | None = None,
    ) -> Tensor:
        x = x + self._apply_dropout(self.attention(x, mask, cache))
        if self.cross:
            x = x + self._apply_dropout(self.cross(x, memory, cache))
        return x + self._apply_dropout(self.feed_forward(x))
