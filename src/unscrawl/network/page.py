"""The page network: a small U-Net that finds writing, its size, its lines and which way is up."""

from itertools import pairwise
from typing import NamedTuple

import torch.nn.functional as F
from torch import Tensor, nn

from unscrawl.network.cells import convolution, stage
from unscrawl.page_maps import GLYPH_HEIGHT, PageMaps

_CHANNELS = (16, 32, 64, 96, 128)
"""At strides 2 to 32."""
_BLOCKS = (1, 1, 2, 2)
"""At strides 4 to 32."""


class PageLogits(NamedTuple):
    """Each is (batch, rows, columns). `PageMaps` says what they mean."""

    writing: Tensor
    axis: Tensor
    drop: Tensor
    """asinh of it, in units of `GLYPH_HEIGHT`."""
    glyph_height: Tensor
    """The logarithm of it, in the same units."""
    printed: Tensor
    turns: Tensor
    """(batch, 4, rows, columns)"""


class PageNetwork(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.stem = stage(1, _CHANNELS[0], 0, 5)
        self.down = nn.ModuleList(
            stage(*pair, blocks) for pair, blocks in zip(pairwise(_CHANNELS), _BLOCKS, strict=True)
        )
        rising = list(pairwise(_CHANNELS[:0:-1]))
        self.narrow = nn.ModuleList(convolution(coarse, fine, 1) for coarse, fine in rising)
        self.up = nn.ModuleList(convolution(fine, fine) for _, fine in rising)
        self.head = nn.Conv2d(_CHANNELS[1], 9, 1)

    def forward(self, contrast: Tensor) -> PageLogits:
        """`contrast` is (batch, 1, height, width)."""
        x, levels = self.stem(contrast), []
        for down in self.down:
            levels.append(x := down(x))
        for narrow, up, finer in zip(self.narrow, self.up, levels[-2::-1], strict=True):
            x = F.interpolate(narrow(x), scale_factor=2.0) + finer
            x = x + up(x).relu()
        logits = self.head(x).float()
        return PageLogits._make([*logits[:, :5].unbind(1), logits[:, 5:]])


class PageGraph(nn.Module):
    """From one picture's contrast (height, width) to the fields of `PageMaps`."""

    outputs = PageMaps._fields

    def __init__(self, network: PageNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, contrast: Tensor) -> tuple[Tensor, ...]:
        logits = self.network(contrast[None, None])
        writing, axis, drop, height, printed, turns = (part[0] for part in logits)
        sizes = GLYPH_HEIGHT * drop.sinh(), GLYPH_HEIGHT * height.exp()
        return writing.sigmoid(), axis.sigmoid(), *sizes, printed.sigmoid(), turns.log_softmax(0)
