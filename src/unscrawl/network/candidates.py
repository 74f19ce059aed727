"""From cells to candidate glyphs, with their boxes and how those lie. It has no weights."""

from typing import NamedTuple

import torch
from torch import Tensor

from unscrawl.network.cells import Cells
from unscrawl.network.config import NetworkConfig
from unscrawl.network.layers import gather_rows, highest


class Candidates(NamedTuple):
    """The g candidates of each picture in a batch, the best first."""

    leader: Tensor
    """(batch, g): the cell that stands for each."""
    present: Tensor
    """(batch, g): false for padding."""
    shares: Tensor
    """(batch, g, n): each cell's share in each candidate."""
    boxes: Tensor
    """(batch, g, 4)"""
    shapes: Tensor
    """(batch, g, 7)"""
    relations: Tensor
    """(batch, g, g, 15): how the column's candidate lies from the row's."""


def candidates(cells: Cells, config: NetworkConfig, most: int, fixed: bool) -> Candidates:
    """Every cell that no better cell surely shares a symbol with. Context weeds out the extras."""
    quality = cells.quality.sigmoid() * cells.present
    same = cells.same.sigmoid()
    covered = (same * (quality[:, None] > quality[..., None])).amax(-1)
    wanted = (covered < config.surely_same) & (quality > config.clutter)
    leader, present = highest(quality * (1 - covered), wanted, most, fixed)

    same = gather_rows(same, leader)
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
    priority = merit * (1 - doubt)

    # Stored weights depend on the order of both tables.
    shapes = {
        "width": width.log(),
        "height": height.log(),
        "depth below the mean": (level / 2).asinh(),
        "cells": (mass + 0.1).log(),
        "chance of being a duplicate": 3 * doubt,
        "quality": merit,
        "nearness to the start": 1 / (1 + rank),
    }
    relations = {
        "middles across": _offset(x, x),
        "middles down": _offset(y, y),
        "left sides": _offset(left, left),
        "right sides": _offset(right, right),
        "tops": _offset(top, top),
        "bottoms": _offset(bottom, bottom),
        "gap to the right": _offset(right, left),
        "gap to the left": _offset(left, right),
        "gap below": _offset(bottom, top),
        "gap above": _offset(top, bottom),
        "places from the left": _offset(rank, rank),
        "tops, in own heights": 3 * _offset(top, top) / height[..., None],
        "bottoms, in own heights": 3 * _offset(bottom, bottom) / height[..., None],
        "priority": 10 * _offset(priority, priority),
        "sameness": 5 * same.gather(2, leader[:, None].expand(-1, leader.shape[1], -1)),
    }
    return Candidates(
        leader,
        present,
        weights / mass[..., None],
        boxes,
        torch.stack(list(shapes.values()), -1),
        torch.stack(list(relations.values()), -1).asinh(),
    )


def _offset(start: Tensor, end: Tensor) -> Tensor:
    """(batch, g, g): from the row's `start` to the column's `end`."""
    return end[:, None] - start[..., None]
