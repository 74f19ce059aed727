"""The second half of the glyph encoder: candidate glyphs, which are real, and their order.

Diffusion cannot recover from a miscount, because every later position shifts. So the encoder
settles the count and the reading order, and anchors each position of the answer to one glyph.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from unscrawl.inputs.limits import MAX_GLYPHS
from unscrawl.network.candidates import Candidates, candidates
from unscrawl.network.cells import CellEncoder, Cells
from unscrawl.network.config import NetworkConfig
from unscrawl.network.layers import (
    FeedForward,
    Memory,
    SelfAttention,
    attention_bias,
    gather_rows,
    merge_heads,
)

_RELATION_WIDTH = 32


class Found(NamedTuple):
    cells: Cells
    candidates: Candidates


class Glyphs(NamedTuple):
    """What the encoder predicts about g candidate glyphs a picture, for training to correct."""

    cells: Cells
    leader: Tensor
    """(batch, g): the cell that stands for each candidate, best first."""
    role: Tensor
    """(batch, g, longest gap + 2): logits of each count of tokens before it, then of spurious."""
    follows: Tensor
    """(batch, g, g): the logit that the row's glyph is read after the column's."""


class _RelationalAttention(SelfAttention):
    """Attention that is steered by how two boxes lie to each other, and also reports it."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__(width, heads)
        self.steer = nn.Linear(_RELATION_WIDTH, heads)
        self.report = nn.Linear(heads * _RELATION_WIDTH, width, bias=False)

    def relate(self, x: Tensor, bias: Tensor, relations: Tensor) -> Tensor:
        query, key, value = self.project(x)
        logits = query @ key.mT * query.shape[-1] ** -0.5
        weights = (logits + 3 * self.steer(relations).permute(0, 3, 1, 2) + bias).softmax(-1)
        seen = (weights.transpose(1, 2) @ relations).flatten(2)
        return x + self.out(merge_heads(weights @ value)) + self.report(seen)


class GlyphEncoder(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width, layers = config.width, range(config.glyph_layers)
        self.cells = CellEncoder(config)
        self.embed, self.embed_shape = nn.Linear(2 * width, width), nn.Linear(7, width)
        self.relations = nn.Sequential(nn.Linear(15, 48), nn.ReLU(), nn.Linear(48, _RELATION_WIDTH))
        self.attention = nn.ModuleList(_RelationalAttention(width, config.heads) for _ in layers)
        self.feed_forward = nn.ModuleList(FeedForward(width, config.feed_forward) for _ in layers)
        self.norm = nn.LayerNorm(width)
        self.config = config
        self.role = nn.Linear(width, config.longest_gap + 2)
        self.order_ends, self.order_relation = nn.Linear(width, 192), nn.Linear(_RELATION_WIDTH, 48)
        self.order = nn.Linear(48, 1, bias=False)

    def forward(
        self, pixels: Tensor, most: int = MAX_GLYPHS, fixed_cells: int = 0
    ) -> tuple[Memory, Glyphs]:
        """With `fixed_cells`, it takes that many and `most` candidates, whatever the ink."""
        return self.related(self.found(pixels, most, fixed_cells))

    def found(self, pixels: Tensor, most: int = MAX_GLYPHS, fixed_cells: int = 0) -> Found:
        cells = self.cells(pixels, fixed_cells)
        with torch.no_grad(), torch.autocast(pixels.device.type, enabled=False):
            return Found(cells, candidates(cells, self.config, most, bool(fixed_cells)))

    def related(self, seen: Found) -> tuple[Memory, Glyphs]:
        cells, found = seen
        pooled = found.shares @ cells.features
        x = self.embed(torch.cat([pooled, gather_rows(cells.features, found.leader)], -1))
        x = x + self.embed_shape(found.shapes)
        bias, relations = (
            attention_bias(found.present)[:, None, None],
            self.relations(found.relations),
        )
        for attention, feed_forward in zip(self.attention, self.feed_forward, strict=True):
            x = feed_forward(attention.relate(x, bias, relations))  # type: ignore[operator]
        x = self.norm(x)

        row, column, query, key = self.order_ends(x).chunk(4, -1)
        hidden = (row[:, :, None] + column[:, None] + self.order_relation(relations)).relu()
        follows = (self.order(hidden)[..., 0] + 0.1 * query @ key.mT).float()
        glyphs = Glyphs(cells, found.leader, self.role(x).float(), follows - follows.mT)
        position, length = _likeliest_positions(glyphs, found.present, self.config)
        return Memory(x, found.present, position, length, found.boxes), glyphs


@torch.no_grad()
def _likeliest_positions(
    glyphs: Glyphs, present: Tensor, config: NetworkConfig
) -> tuple[Tensor, Tensor]:
    real = present & (glyphs.role.softmax(-1)[..., -1] < config.spurious)
    votes = ((2 * glyphs.follows).sigmoid() * real[:, None]).sum(-1)
    return positions(real, glyphs.role[..., :-1].argmax(-1), votes, config.longest_gap)


def positions(real: Tensor, gap: Tensor, votes: Tensor, longest_gap: int) -> tuple[Tensor, Tensor]:
    """Each candidate's position, halfway between two if it is spurious, and the answer's room.

    The candidates are on the last axis, and are read from the fewest `votes` to the most.
    """
    gap = gap * real
    span = gap + real
    before = votes[..., None, :] < votes[..., None]
    position = (before * span[..., None, :]).sum(-1) + gap
    return position - 0.5 * ~real, span.sum(-1) + longest_gap
