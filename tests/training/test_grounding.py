from types import SimpleNamespace

import pytest
import torch

from unscrawl.network.cells import Cells
from unscrawl.training.grounding import _cell_losses


def sameness_loss(count):
    """Of one glyph with that many cells, where each pair is given even odds."""
    ones, sides = torch.ones(1, count), torch.zeros(1, count, 4)
    place, same = torch.arange(count)[None], torch.zeros(1, count, count)
    cells = Cells(sides, ones.bool(), place, sides, sides, sides, ones, same)
    batch = SimpleNamespace(
        grounded=torch.tensor([True]),
        quality=ones,
        boxes=torch.zeros(1, 1, 4),
        tokens=torch.zeros(1, 1, 2, dtype=torch.long),
    )
    network = SimpleNamespace(cell_symbol=torch.nn.Identity())
    return float(_cell_losses(network, cells, 0 * place, batch)["cell_same"])


def test_a_long_word_does_not_weigh_by_the_square_of_its_cells():
    assert sameness_loss(16) == pytest.approx(0.25 * 16 * 1.48 * 0.6931, rel=1e-3)
    assert sameness_loss(160) < 10 * sameness_loss(16)
