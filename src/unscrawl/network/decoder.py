"""One decoder for both ways of reading: masked diffusion, and causal (autoregressive)."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from unscrawl.latex.vocabulary import MASK
from unscrawl.network.config import NetworkConfig
from unscrawl.network.layers import (
    FeedForward,
    Memory,
    Rotation,
    SelfAttention,
    attend,
    attention_bias,
    merge_heads,
    split_heads,
)


class Context(NamedTuple):
    """All that depends on the picture alone, worked out once for every step."""

    start: Tensor
    """(batch, length, width): each position's glyph, or just its place if there are no glyphs."""
    keys_values: Tensor
    """(batch, 2 * layers * heads, n, head width)"""
    focus: Tensor
    """(batch, heads, length, n): the bias of cross-attention."""


class _CrossAttention(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, dropout
        self.norm = nn.LayerNorm(width)
        self.query, self.out = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, x: Tensor, key: Tensor, value: Tensor, focus: Tensor) -> Tensor:
        query = split_heads(self.query(self.norm(x)), self.heads)
        dropout = self.dropout if self.training else 0.0
        attended = attend(query, key, value, focus, dropout)
        return x + self.out(merge_heads(attended))


class Decoder(nn.Module):
    def __init__(self, config: NetworkConfig, symbols: int, modifiers: int) -> None:
        super().__init__()
        self.config = config
        width, layers = config.width, range(config.decoder_layers)
        shape = (width, config.heads, config.attention_dropout)
        self.symbol, self.modifier = (nn.Embedding(n + 1, width) for n in (symbols, modifiers))
        for table in (self.symbol, self.modifier):
            nn.init.normal_(table.weight, std=0.4)
        self.previous = nn.Linear(width, width)
        if config.encoder == "vit":
            self.places = nn.Parameter(torch.randn(config.length, width) * 0.4)
        self.keys_values = nn.Linear(width, 2 * width * len(layers))
        self.attention = nn.ModuleList(SelfAttention(*shape) for _ in layers)
        self.cross_attention = nn.ModuleList(_CrossAttention(*shape) for _ in layers)
        self.feed_forward = nn.ModuleList(FeedForward(width, config.feed_forward) for _ in layers)
        self.norm = nn.LayerNorm(width)

    def context(self, memory: Memory, length: int) -> Context:
        heads, device = self.config.heads, memory.features.device
        distance = (memory.position[:, None] - torch.arange(length, device=device)[:, None]).abs()
        if self.config.encoder == "vit":
            start = self.places[:length].expand(distance.shape[0], -1, -1)
            slopes = torch.zeros(heads, device=device)
        else:
            start = ((distance < 0.25) & memory.present[:, None]).float() @ memory.features
            slopes = torch.logspace(0.3, -1, heads, device=device)
        focus = (
            attention_bias(memory.present)[:, None, None]
            - slopes[:, None, None] * distance[:, None]
        )
        keys_values = self.keys_values(memory.features)
        return Context(start, split_heads(keys_values, 2 * heads * len(self.attention)), focus)

    def _embedded(self, tokens: Tensor) -> Tensor:
        symbols, modifiers = (tokens - MASK).unbind(-1)
        return self.symbol(symbols) + self.modifier(modifiers)

    def forward(
        self, context: Context, tokens: Tensor, causal: Tensor, valid: Tensor | None = None
    ) -> Tensor:
        """The features (batch, views, length, width) from which each position is predicted.

        `tokens` is (batch, views, length, 2). In the views that `causal` (views,) marks, a position
        sees only the tokens before it. `valid` (batch, length) is false for the batch's padding.
        """
        batch, views, length, _ = tokens.shape
        causal = causal[:, None, None]
        shifted = torch.cat([torch.full_like(tokens[:, :, :1], MASK), tokens[:, :, :-1]], 2)
        previous = self.previous(self._embedded(shifted))
        if not self.config.shares_previous:
            previous = torch.where(causal, previous, 0.0)
        x = torch.where(causal, 0.0, self._embedded(tokens)) + previous + context.start[:, None]

        steps = torch.arange(length, device=x.device)
        visible = (~causal | (steps <= steps[:, None]))[None]
        if valid is not None:
            visible = visible & valid[:, None, None]
        bias = attention_bias(visible).flatten(0, 1)[:, None]
        rotation = Rotation.at(steps[None, :, None], self.config.width // self.config.heads)
        focus = context.focus.repeat(1, 1, views, 1)
        memory = context.keys_values.split(self.config.heads, 1)
        layers = zip(self.attention, self.cross_attention, self.feed_forward, strict=True)
        for number, (attention, cross_attention, feed_forward) in enumerate(layers):
            x = attention(x.reshape(batch * views, length, self.config.width), bias, rotation)
            x = x.reshape(batch, views * length, self.config.width)
            x = feed_forward(cross_attention(x, *memory[2 * number : 2 * number + 2], focus))
        return self.norm(x).unflatten(1, (views, length))
