"""Transformer parts that the encoders and the decoder share."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel

HIDDEN = -1e4
"""Added to the attention logit of what may not be seen. Finite, so that padding makes no NaN."""


class Rotation(NamedTuple):
    """Rotary positions: attention then depends on offsets alone, at any size of input."""

    cos: Tensor
    sin: Tensor

    @classmethod
    def at(cls, positions: Tensor, head_width: int) -> Rotation:
        """`positions` is (batch, n, axes)."""
        count = head_width // (2 * positions.shape[-1])
        frequencies = torch.logspace(0.1, -2, count, device=positions.device)
        angles = (positions[:, None, :, :, None] * frequencies).flatten(3)
        cos, sin = angles.cos(), angles.sin()
        return cls(torch.cat([cos, cos], -1), torch.cat([-sin, sin], -1))

    def __call__(self, x: Tensor) -> Tensor:
        """`x` is (batch, heads, n, head width)."""
        first, second = x.chunk(2, -1)
        return x * self.cos.to(x.dtype) + torch.cat([second, first], -1) * self.sin.to(x.dtype)


def attention_bias(visible: Tensor) -> Tensor:
    return torch.where(visible, 0.0, HIDDEN)


def split_heads(x: Tensor, heads: int) -> Tensor:
    """(batch, n, width) to (batch, heads, n, width / heads)."""
    return x.unflatten(-1, (heads, -1)).transpose(1, 2)


def merge_heads(x: Tensor) -> Tensor:
    return x.transpose(1, 2).flatten(2)


def attend(
    query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, dropout: float
) -> Tensor:
    if query.is_cuda:
        # Not cuDNN's, which plans anew for each shape, and every batch has another.
        with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
            return F.scaled_dot_product_attention(query, key, value, bias, dropout)
    # On a CPU the fused kernel's backward pass is several times slower than this.
    logits = (query * query.shape[-1] ** -0.5) @ key.mT
    weights = (logits if bias is None else logits + bias.to(logits.dtype)).softmax(-1)
    return (F.dropout(weights, dropout) if dropout else weights) @ value


def gather_rows(x: Tensor, chosen: Tensor) -> Tensor:
    """From (batch, n, width), the rows that `chosen` (batch, k) lists."""
    return x.gather(1, chosen[..., None].expand(-1, -1, x.shape[-1]))


def highest(priority: Tensor, wanted: Tensor, most: int, fixed: bool) -> tuple[Tensor, Tensor]:
    """The indices of what is `wanted` (batch, n), padded to one length, and which are real.

    If that length is `fixed`, it does not depend on what is wanted.
    """
    count = min(most, priority.shape[1]) if fixed else wanted.sum(1).max().clamp(1, most).item()
    torch._check(count >= 1)
    torch._check(count <= priority.shape[1])
    chosen = torch.where(wanted, priority, priority - 2).topk(count, 1).indices  # type: ignore[arg-type]
    return chosen, wanted.gather(1, chosen)


class FeedForward(nn.Module):
    def __init__(self, width: int, hidden: int, activation: type[nn.Module] = nn.ReLU) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, hidden), nn.Linear(hidden, width)
        self.activation = activation()

    def forward(self, x: Tensor) -> Tensor:
        return x + self.down(self.activation(self.up(self.norm(x))))


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.heads, self.dropout = heads, dropout
        self.norm = nn.LayerNorm(width)
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)

    def project(self, x: Tensor) -> tuple[Tensor, ...]:
        return split_heads(self.qkv(self.norm(x)), 3 * self.heads).chunk(3, 1)

    def forward(
        self, x: Tensor, bias: Tensor | None = None, rotation: Rotation | None = None
    ) -> Tensor:
        query, key, value = self.project(x)
        if rotation:
            query, key = rotation(query), rotation(key)
        dropout = self.dropout if self.training else 0.0
        attended = attend(query, key, value, bias, dropout)
        return x + self.out(merge_heads(attended))


class TokenHeads(nn.Module):
    """The logits of a symbol and of a modifier."""

    def __init__(self, width: int, symbols: int, modifiers: int) -> None:
        super().__init__()
        self.symbol, self.modifier = nn.Linear(width, symbols), nn.Linear(width, modifiers)

    def forward(self, x: Tensor) -> tuple[Tensor, Tensor]:
        return self.symbol(x).float(), self.modifier(x).float()


class Memory(NamedTuple):
    """What an encoder tells the decoder about a batch of pictures."""

    features: Tensor
    """(batch, n, width)"""
    present: Tensor
    """(batch, n): false for padding."""
    position: Tensor
    """(batch, n): the position in the answer. A whole number only for a glyph that is anchored."""
    length: Tensor
    """(batch,): how many positions the decoder should have."""
    boxes: Tensor
    """(batch, n, 4): left, top, right and bottom, in cells."""
