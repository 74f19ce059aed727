"""A picture taken for a close crop of one formula, and the checks that it is one."""

from statistics import median

import cv2
import numpy as np

from unscrawl.inputs.sources import Page
from unscrawl.reading.pieces import Piece

_MARK_CONTRAST = 25
_LARGE = 2.5
"""In glyph heights."""
STEEP = 0.14
"""A slope that the encoder cannot be trusted with."""
_IN_LINE = 0.5
"""The share of the variance in glyphs' heights that a slope must explain."""


def glyph_corners(crop: Piece) -> np.ndarray:
    """(glyphs, 2, 2), in the source's coordinates and with a little room."""
    encoding = crop.encoded.encoding
    corners = encoding.boxes[encoding.anchored].reshape(-1, 2, 2) + np.array([[-5], [5]])
    return np.sort(crop.encoded.frame.undo(corners), 1)


def covered_share(crop: Piece, points: np.ndarray) -> float:
    """Of `points` (n, 2), the share that lies in the boxes of its glyphs."""
    low, high = glyph_corners(crop).transpose(1, 0, 2)
    return float(((points[:, None] > low) & (points[:, None] < high)).all(2).any(1).mean())


def may_hold_a_drawing(crop: Piece) -> bool:
    """Whether a glyph is far larger than the rest, and has none of them under it as a root has."""
    encoding, height = crop.encoded.encoding, crop.encoded.glyph_height() or np.inf
    low, high = encoding.boxes[encoding.anchored].reshape(-1, 2, 2).transpose(1, 0, 2)
    large = (high - low).min(1) > _LARGE * height
    middles = (low + high)[~large, None] / 2
    return not ((middles > low[large]) & (middles < high[large])).all(2).any(0).all()


def may_be_tilted(crop: Piece) -> bool:
    """Whether its glyphs lie along a slope, up or down which it would read scripts."""
    x, y = (middles := glyph_corners(crop).mean(1)).T - middles.mean(0)[:, None]
    return bool(abs(x @ y) > STEEP * (x @ x) > 0 and (x @ y) ** 2 > _IN_LINE * (x @ x) * (y @ y))


def explains_every_mark(crop: Piece, page: Page) -> bool:
    """Whether the picture is bare outside the boxes of the glyphs that were found."""
    grey, frame, _ = page.overview
    # numpy's median imports its masked arrays, which would slow a command's start.
    paper = median(grey[:: len(grey) // 32 + 1, :: grey.shape[1] // 32 + 1].ravel().tolist())
    marks = cv2.absdiff(grey, np.full(4, paper)) > _MARK_CONTRAST
    total = np.count_nonzero(marks)
    corners = np.sort(frame.apply(glyph_corners(crop)), 1).clip(0).astype(int)
    for (left, top), (right, bottom) in corners.tolist():
        marks[top : bottom + 1, left : right + 1] = False
    return bool(np.count_nonzero(marks) <= 0.15 * total / max(len(corners), 1))
