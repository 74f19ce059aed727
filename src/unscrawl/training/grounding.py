"""The glyph encoder's own losses, for examples that say which ink belongs to which symbol."""

import torch
import torch.nn.functional as F
from torch import Tensor

from unscrawl.network.cells import Cells
from unscrawl.network.glyphs import Glyphs
from unscrawl.network.layers import Memory, gather_rows
from unscrawl.network.model import Network
from unscrawl.training.batches import Batch

_USUAL_CELLS = 16


def grounding_losses(
    network: Network, memory: Memory, glyphs: Glyphs, batch: Batch
) -> dict[str, Tensor]:
    cells = glyphs.cells
    owner = torch.where(cells.present, batch.owner.gather(1, cells.place), -1)
    return _cell_losses(network, cells, owner, batch) | _glyph_losses(
        network, memory, glyphs, owner.gather(1, glyphs.leader), batch
    )


def cross_entropy(logits: Tensor, targets: Tensor) -> Tensor:
    """At each position, with the classes last."""
    return -logits.log_softmax(-1).gather(-1, targets[..., None])[..., 0]


def divergence(p: Tensor, q: Tensor) -> Tensor:
    """KL(p ‖ q) of log-probabilities, with the classes last."""
    return (p.exp() * (p - q)).sum(-1)


def mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def _cell_losses(network: Network, cells: Cells, owner: Tensor, batch: Batch) -> dict[str, Tensor]:
    known, owned, token = cells.present & batch.grounded[:, None], owner >= 0, owner.clamp(min=0)
    quality = batch.quality.gather(1, cells.place) * owned
    # Each symbol counts once, however many cells it covers.
    totals = torch.zeros_like(batch.boxes[..., 0]).scatter_add(1, token, quality)
    weight = quality / totals.gather(1, token).clamp(min=1e-6)

    symbol = batch.tokens[..., 0].gather(1, token)
    reach = (gather_rows(batch.boxes, token) - cells.centre).asinh()
    same = (owner[:, None] == owner[..., None]).float()
    # A glyph's pairs grow with the square of its cells, so a long word would outweigh the rest.
    size = (same * known[:, None]).sum(-1).clamp(min=_USUAL_CELLS) / _USUAL_CELLS
    pairs = ((weight + 0.03 * owned) / size)[..., None] * known[:, None]
    same_loss = F.binary_cross_entropy_with_logits(cells.same, same, pairs, reduction="sum")
    quality_loss = F.binary_cross_entropy_with_logits(cells.quality, quality, reduction="none")
    return {
        "cell_symbol": 0.5
        * mean(cross_entropy(network.cell_symbol(cells.features).float(), symbol), weight),
        "cell_box": 1.5 * mean((cells.reach - reach).abs().mean(-1), weight),
        "cell_quality": 2 * mean(quality_loss, known),
        "cell_same": 0.25 * same_loss / weight.sum().clamp(min=1),
    }


def _glyph_losses(
    network: Network, memory: Memory, glyphs: Glyphs, owner: Tensor, batch: Batch
) -> dict[str, Tensor]:
    known = memory.present & batch.grounded[:, None]
    owned = known & (owner >= 0)
    row, column = owner[..., None], owner[:, None]
    # Of several candidates for one symbol, the first is the real one.
    real = owned & ~((row == column) & owned[:, None]).tril(-1).any(-1)
    previous = torch.where((column < row) & owned[:, None], column, -1).amax(-1)
    spurious = glyphs.role.shape[-1] - 1
    role = torch.where(real, (owner - previous - 1).clamp(0, spurious - 1), spurious)

    pairs = (owned[..., None] & owned[:, None] & (row != column)).float()
    order = F.binary_cross_entropy_with_logits(
        glyphs.follows, (row > column).float(), pairs, reduction="sum"
    )
    tokens = gather_rows(batch.tokens, owner.clamp(min=0))
    symbols, modifiers = network.heads(memory.features)
    return {
        "glyph_symbol": mean(cross_entropy(symbols, tokens[..., 0]), owned),
        "glyph_modifier": 0.7 * mean(cross_entropy(modifiers, tokens[..., 1]), real),
        "glyph_role": 1.5 * mean(cross_entropy(glyphs.role, role), known),
        "glyph_order": 0.5 * order / owned.sum().clamp(min=1),
    }
