"""Writing inside a line that its answer leaves out, as when a word is taken for clutter."""

import numpy as np
from numpy.typing import ArrayLike

from unscrawl.reading.pieces import Piece
from unscrawl.result import Box, box_round

# In glyph heights.
_ROOM, _GAP = 0.4, 0.7
_LEAST_SIZE = (0.8, 0.4)
_FEWEST_CELLS = 8


def omissions(piece: Piece, read: ArrayLike) -> list[Box]:
    """Boxes round the piece's cells of writing that lie in none of the boxes that were `read`."""
    unit, cells = piece.writing.glyph_height / piece.writing.frame.zoom, piece.cells
    if not len(cells):
        return []
    boxes = np.reshape(read, (-1, 4))
    low, high = boxes[:, :2] - _ROOM * unit, boxes[:, 2:] + _ROOM * unit
    cells = cells[~((cells[:, None] > low) & (cells[:, None] < high)).all(2).any(1)]
    cells = cells[cells[:, 0].argsort()]
    groups = np.split(cells, np.flatnonzero(np.diff(cells[:, 0]) > _GAP * unit) + 1)
    return [
        box_round(group)
        for group in groups
        if len(group) >= _FEWEST_CELLS and (np.ptp(group, axis=0) / unit > _LEAST_SIZE).all()
    ]
