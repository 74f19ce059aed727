"""Bending and fading the ink of a batch on its device, so that no use of an example is the same."""

import torch
import torch.nn.functional as F
from torch import Tensor

from unscrawl.inputs.writing import CELL, INKED
from unscrawl.training.batches import Batch

_SMOOTHNESS = 7.0
"""In pixels."""
_UNTOUCHED = 0.25
_LEAST_QUALITY = 0.3


def warped(batch: Batch, most: float) -> Batch:
    """Ink typically moves by up to `most` pixels: too few to change a symbol's box."""
    count, _, height, width = batch.pixels.shape
    device = batch.pixels.device
    down, across = _bumps(height, device), _bumps(width, device)
    noise = torch.randn(3, count, down.shape[1], across.shape[1], device=device)
    strength = (torch.rand(count, 1, 1, device=device) - _UNTOUCHED).relu() / (1 - _UNTOUCHED)
    right, lower, fading = down @ (noise * strength) @ across.T
    x = most * right + torch.arange(0.5, width, device=device)
    y = most * lower + torch.arange(0.5, height, device=device)[:, None]
    grid = torch.stack([x * (2 / width) - 1, y * (2 / height) - 1], -1)
    pixels = F.grid_sample(batch.pixels, grid, align_corners=False)
    boldness = (0.3 * strength * torch.randn_like(strength)).exp()
    pixels = (pixels[:, 0] ** boldness * (1 - 0.25 * fading.clamp(0, 2)))[:, None]

    # A cell that was blank takes after the one that its darkest pixel came from.
    before, after = (F.avg_pool2d(p, CELL).flatten(1) for p in (batch.pixels, pixels))
    darkest = F.max_pool2d(pixels, CELL, return_indices=True)[1].flatten(1)
    column, row = (
        (place.flatten(1).gather(1, darkest).clamp(0, side - 1) // CELL).long()
        for place, side in ((x, width), (y, height))
    )
    own = torch.arange(before.shape[1], device=device)
    source = torch.where(before > INKED, own, row * (width // CELL) + column)
    kept = (after / before.gather(1, source).clamp(min=1e-6)).sqrt()
    quality = _LEAST_QUALITY + (batch.quality.gather(1, source) - _LEAST_QUALITY) * kept
    owner = batch.owner.gather(1, source)
    return batch._replace(pixels=pixels, owner=owner, quality=quality.clamp(0, 1) * (owner >= 0))


def _bumps(side: int, device: torch.device) -> Tensor:
    """(side, n): it turns n independent values into a smooth curve of the same variance."""
    middles = torch.arange(-CELL, side + 2 * CELL, CELL, device=device)
    distance = (torch.arange(side, device=device)[:, None] - middles) / _SMOOTHNESS
    return F.normalize((-distance.square() / 2).exp(), dim=1)
