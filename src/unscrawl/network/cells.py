"""The first half of the glyph encoder: which inked cells belong to one symbol, and its box."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unscrawl.inputs.limits import MAX_CELLS
from unscrawl.inputs.writing import CELL
from unscrawl.network.config import NetworkConfig
from unscrawl.network.layers import (
    FeedForward,
    Rotation,
    SelfAttention,
    attention_bias,
    gather_rows,
    highest,
)

_SAMENESS_WIDTH = 48


class Cells(NamedTuple):
    """The n inked cells of each picture in a batch."""

    features: Tensor
    """(batch, n, width)"""
    present: Tensor
    """(batch, n): false for padding."""
    place: Tensor
    """(batch, n): the cell's index in the flattened grid."""
    centre: Tensor
    """(batch, n, 4): x, y, x, y."""
    reach: Tensor
    """(batch, n, 4): asinh of the offsets from `centre` to the sides of its symbol's box."""
    offsets: Tensor
    """(batch, n, 4): those offsets themselves, with no gradient."""
    quality: Tensor
    """(batch, n): the logit of how well the cell stands for its symbol. Low for clutter."""
    same: Tensor
    """(batch, n, n): the logit that two cells show the same symbol."""


def convolution(inputs: int, outputs: int, size: int = 3, stride: int = 1) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs, momentum=0.02))


class _Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first, self.second = convolution(channels, channels), convolution(channels, channels)
        nn.init.constant_(self.second.get_parameter("1.weight"), 0.2)

    def forward(self, x: Tensor) -> Tensor:
        return (self.second(self.first(x).relu_()) + x).relu_()


def stage(inputs: int, outputs: int, blocks: int, size: int = 3) -> nn.Sequential:
    residuals = (_Residual(outputs) for _ in range(blocks))
    return nn.Sequential(convolution(inputs, outputs, size, 2), nn.ReLU(inplace=True), *residuals)


class CellEncoder(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        by2, by4, by8, by16 = config.channels
        width, self.inked = config.width, config.inked
        at2, at4, at8, at16 = config.blocks
        self.fine = nn.Sequential(stage(1, by2, at2, 5), stage(by2, by4, at4), stage(by4, by8, at8))
        self.coarse = stage(by8, by16, at16)
        self.merge = nn.Linear(by8 + by16, width)
        layers = range(config.cell_layers)
        self.attention = nn.ModuleList(SelfAttention(width, config.cell_heads) for _ in layers)
        self.feed_forward = nn.ModuleList(FeedForward(width, 2 * width) for _ in layers)
        self.head_width = width // config.cell_heads
        self.norm = nn.LayerNorm(width)
        self.geometry = nn.Linear(width, 5)
        self.sameness = nn.Linear(width, 2 * _SAMENESS_WIDTH)

    def forward(self, pixels: Tensor, cells: int = 0) -> Cells:
        """`pixels` is (batch, 1, height, width), with ink at 1 and paper at 0.

        It takes that many `cells` of each picture or, by default, as many as any has inked.
        """
        fine = self.fine(pixels)
        coarse = self.coarse(fine)
        ink = F.avg_pool2d(pixels, CELL).flatten(1)
        place, present = highest(ink, ink > self.inked, cells or MAX_CELLS, bool(cells))
        y = place // fine.shape[3]
        x = place - y * fine.shape[3]
        coarse_place = y // 2 * coarse.shape[3] + x // 2
        features = self.merge(torch.cat([_at(fine, place), _at(coarse, coarse_place)], -1))

        centre = torch.stack([x, y], -1) + 0.5
        bias, rotation = (
            attention_bias(present)[:, None, None],
            Rotation.at(centre, self.head_width),
        )
        for attention, feed_forward in zip(self.attention, self.feed_forward, strict=True):
            features = feed_forward(attention(features, bias, rotation))
        features = self.norm(features)

        geometry = self.geometry(features).float()
        reach, quality = geometry[..., :4], geometry[..., 4]
        # Cells of one symbol agree on where its middle is, which rules out most pairs at once.
        offsets = reach.detach().clamp(-6, 6).sinh()
        middle_x, middle_y = (centre + (offsets[..., :2] + offsets[..., 2:]) / 2).unbind(-1)
        apart = (middle_x[:, None] - middle_x[..., None]).square()
        apart = apart + (middle_y[:, None] - middle_y[..., None]).square()
        both = self.sameness(features)
        swapped = torch.cat(both.chunk(2, -1)[::-1], -1)
        same = (both @ swapped.mT * 0.1).float() + (3 - 2.5 * (1 + apart).log())
        return Cells(
            features, present, place, centre.repeat(1, 1, 2), reach, offsets, quality, same
        )


def _at(grid: Tensor, place: Tensor) -> Tensor:
    return gather_rows(grid.permute(0, 2, 3, 1).flatten(1, 2), place)
