import numpy as np
import pytest

from unscrawl.inputs.frame import Frame
from unscrawl.inputs.writing import Writing
from unscrawl.reading.omissions import omissions
from unscrawl.reading.pieces import Piece


@pytest.mark.parametrize(
    ("spans", "lost"),
    [([(0, 100)], []), ([(0, 20), (70, 100)], [(26, 2, 62, 10)]), ([(0, 40), (52, 100)], [])],
)
def test_writing_between_the_symbols_is_reported_unless_it_is_a_speck(spans, lost):
    cells = np.array([(x, y) for x in range(2, 100, 4) for y in (2, 6, 10)], float)
    piece = Piece(Writing(np.zeros((1, 1)), 12, Frame.of()), None, cells=cells)
    assert omissions(piece, [(left, 0, right, 12) for left, right in spans]) == lost
