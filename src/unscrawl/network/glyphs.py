"""The second half of the glyph encoder: candidate glyphs, which are real, and their order.

Diffusion cannot recover from a miscount, because every later position shifts. So the encoder
settles the count and the reading order, and anchors each position of the answer to one glyph.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from unscrawl.inputs.limits import MAX_GLYPHS
from unscrawl.network.cells import CellEncoder, Cells
from unscrawl.network.config import NetworkConfig
from unscrawl.network.layers import (
    FeedForward,
    Memory,
    SelfAttention,
    hide,
    highest,
    merge_heads,
    rows,
)

_SURELY_SAME = 0.8
_SPURIOUS = 0.7
"""At 0.5, real handwriting loses over three times as many glyphs as it gains false ones."""
_CLUTTER = 0.12
_RELATION_WIDTH = 32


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
        self.longest_gap = config.longest_gap
        self.role = nn.Linear(width, config.longest_gap + 2)
        self.order_ends, self.order_relation = nn.Linear(width, 192), nn.Linear(_RELATION_WIDTH, 48)
        self.order = nn.Linear(48, 1, bias=False)

    def forward(
        self, pixels: Tensor, most: int = MAX_GLYPHS, fixed_cells: int = 0
    ) -> tuple[Memory, Glyphs]:
        """With `fixed_cells`, it takes that many and `most` candidates, whatever the ink."""
        cells = self.cells(pixels, fixed_cells)
        with torch.no_grad(), torch.autocast(pixels.device.type, enabled=False):
            found = _candidates(cells, most, bool(fixed_cells))
        pooled = found.shares @ cells.features
        x = self.embed(torch.cat([pooled, rows(cells.features, found.leader)], -1))
        x = x + self.embed_shape(found.shapes)
        bias, relations = hide(found.present)[:, None, None], self.relations(found.relations)
        for attention, feed_forward in zip(self.attention, self.feed_forward, strict=True):
            x = feed_forward(attention.relate(x, bias, relations))  # type: ignore[operator]
        x = self.norm(x)

        row, column, query, key = self.order_ends(x).chunk(4, -1)
        hidden = (row[:, :, None] + column[:, None] + self.order_relation(relations)).relu()
        follows = (self.order(hidden)[..., 0] + 0.1 * query @ key.mT).float()
        glyphs = Glyphs(cells, found.leader, self.role(x).float(), follows - follows.mT)
        position, length = _positions(glyphs, found.present)
        return Memory(x, found.present, position, length + self.longest_gap, found.boxes), glyphs


class _Candidates(NamedTuple):
    leader: Tensor
    present: Tensor
    shares: Tensor
    """(batch, g, n): each cell's share in each candidate."""
    boxes: Tensor
    shapes: Tensor
    relations: Tensor


def _candidates(cells: Cells, most: int, fixed: bool) -> _Candidates:
    """Every cell that no better cell surely shares a symbol with. Context weeds out the extras."""
    quality = cells.quality.sigmoid() * cells.present
    same = cells.same.sigmoid()
    covered = (same * (quality[:, None] > quality[..., None])).amax(-1)
    wanted = (covered < _SURELY_SAME) & (quality > _CLUTTER)
    leader, present = highest(quality * (1 - covered), wanted, most, fixed)

    same = rows(same, leader)
    weights = same.square() * quality[:, None] + 1e-9
    mass = weights.sum(-1)
    trust = 1 / (1 + cells.offsets.square())  # A cell knows best the sides that are near it.
    boxes = weights @ (trust * (cells.centre + cells.offsets)) / (weights @ trust)

    left, top, right, bottom = boxes.unbind(-1)
    width, height = (right - left).clamp(min=0) + 0.3, (bottom - top).clamp(min=0) + 0.3
    x, y = (left + right) / 2, (top + bottom) / 2
    level = y - (y * present).sum(1, keepdim=True) / (present.sum(1, keepdim=True) + 1e-6)
    rank = ((x[:, None] < x[..., None]) & present[:, None]).sum(-1).float()
    doubt, merit = covered.gather(1, leader), quality.gather(1, leader)
    shapes = [width.log(), height.log(), (level / 2).asinh(), (mass + 0.1).log(), 3 * doubt, merit]

    def offset(start: Tensor, end: Tensor) -> Tensor:
        return end[:, None] - start[..., None]

    sides = [(x, x), (y, y), (left, left), (right, right), (top, top), (bottom, bottom)]
    gaps = [(right, left), (left, right), (bottom, top), (top, bottom), (rank, rank)]
    offsets_between = [offset(*pair) for pair in sides + gaps]
    offsets_between += [3 * offset(side, side) / height[..., None] for side in (top, bottom)]
    offsets_between.append(10 * offset(merit * (1 - doubt), merit * (1 - doubt)))
    offsets_between.append(5 * same.gather(2, leader[:, None].expand(-1, leader.shape[1], -1)))
    return _Candidates(
        leader,
        present,
        weights / mass[..., None],
        boxes,
        torch.stack([*shapes, 1 / (1 + rank)], -1),
        torch.stack(offsets_between, -1).asinh(),
    )


@torch.no_grad()
def _positions(glyphs: Glyphs, present: Tensor) -> tuple[Tensor, Tensor]:
    """Each candidate's position, halfway between two if it is spurious, and the answer's length."""
    real = present & (glyphs.role.softmax(-1)[..., -1] < _SPURIOUS)
    gap = glyphs.role[..., :-1].argmax(-1) * real
    span = gap + real
    votes = ((2 * glyphs.follows).sigmoid() * real[:, None]).sum(-1)
    before = votes[:, None] < votes[..., None]
    position = (before * span[:, None]).sum(-1) + gap
    return position - 0.5 * ~real, span.sum(1)
