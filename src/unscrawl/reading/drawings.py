"""Diagrams, frames and boxes: large blots of ink that hold no writing."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from unscrawl.inputs.writing import Writing, warped, writing_in
from unscrawl.page_maps import STRIDE, contrast
from unscrawl.reading.pieces import Piece
from unscrawl.reading.survey import Survey
from unscrawl.result import mapped_box

_INKED = 0.8
"""The least `contrast` of ink."""
_LEAST_SIDE = 2
"""In glyph heights."""
_MOST_WRITING = 0.5
"""The page network's mean chance of writing, over a drawing."""
_PIXELS_OF_A_GLYPH = 8
_CLOSED, _RECTANGULAR, _RULED = 0.9, 0.93, 0.993
_MOST_DRAWINGS = 200
"""Shapes within shapes would take time as the square of their number."""
_PEN = 7
"""In pixels: the width of the band in which a loop's ink lies."""


class _Outline(NamedTuple):
    """A blot's convex hull."""

    band: np.ndarray
    """A mask of the pixels near it."""
    is_closed: bool
    """Whether ink runs all the way round."""
    squareness: float
    """The share that the blot encloses of the least rectangle that holds it."""

    @classmethod
    def of(cls, blot: np.ndarray) -> _Outline:
        hull = cv2.convexHull(cv2.findNonZero(blot.view(np.uint8)))
        line = cv2.polylines(np.zeros(blot.shape, np.uint8), [hull], True, (1,))
        band, near = (cv2.dilate(m, np.ones((_PEN, _PEN))) > 0 for m in (line, blot.view(np.uint8)))
        edge = cv2.findContours(blot.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        squareness = cv2.contourArea(edge[0][0]) / float(np.prod(cv2.minAreaRect(hull)[1]))
        return cls(band, bool(near[line > 0].mean() > _CLOSED), squareness)


@dataclass(frozen=True)
class Drawings:
    survey: Survey
    mask: np.ndarray
    """In the survey's pixels, and a little wider than the strokes."""
    boxes: np.ndarray
    """(n, 2, 2): the corners of those that may mark an answer."""

    def under(self, to_source: np.ndarray, size: np.ndarray) -> np.ndarray:
        """The mask in a picture of that (width, height), whose pixels `to_source` places."""
        to_mask = np.linalg.inv(self.survey.to_source) @ to_source
        return warped(self.mask, to_mask, size, cv2.BORDER_CONSTANT) > 60

    def rubbed_out(self, crop: Writing) -> Writing:
        size = np.array(crop.ink.shape[::-1])
        rest = writing_in(crop.ink * ~self.under(np.linalg.inv(crop.frame.matrix()), size))
        return Writing(rest.ink, rest.glyph_height, crop.frame.then(rest.frame))

    def boxes_for(self, piece: Piece) -> np.ndarray:
        """`boxes`, in the coordinates of its `cells`."""
        to_piece = np.linalg.inv(piece.to_source) @ self.survey.to_source
        return np.reshape([mapped_box(to_piece, box) for box in self.boxes], (-1, 2, 2))


def drawings_in(survey: Survey) -> Drawings | None:
    """Only closed shapes count, since an open one may be a large glyph that the network missed."""
    if not survey.is_convincing:
        return None
    chances, ink = survey.by_pixel(survey.maps.writing), contrast(survey.grey) > _INKED
    _, blots, stats, _ = cv2.connectedComponentsWithStats(ink.view(np.uint8))
    mask, boxes = np.zeros(ink.shape, np.uint8), []
    extent = STRIDE * np.ptp(np.argwhere(survey.writing), axis=0).max()
    large = 1 + np.flatnonzero(stats[1:, 2:4].min(1) > _LEAST_SIDE * survey.glyph_height)
    # Round handwriting, a ruled rectangle is a frame or a table's cell.
    squarest = np.inf if survey.is_printed else _RULED
    for number in large[:_MOST_DRAWINGS]:
        left, top, width, height, _ = stats[number]
        window = np.s_[top : top + height, left : left + width]
        blot, written = blots[window] == number, chances[window] > 0.5
        surrounds = (written & ink[window] & ~blot).sum() > _PIXELS_OF_A_GLYPH
        # A little writing beside one large glyph is its script.
        may_be_a_base = not surrounds and extent < 2 * min(width, height)
        if may_be_a_base or chances[window][blot].mean() > _MOST_WRITING:
            continue
        outline = _Outline.of(blot)
        # A glyph that touches it would go with it.
        if outline.is_closed and (written & blot & ~outline.band).sum() <= _PIXELS_OF_A_GLYPH:
            mask[window][blot] = 255
            if surrounds and _RECTANGULAR < outline.squareness < squarest:
                boxes.append([(left, top), (left + width, top + height)])
    if not mask.any():
        return None
    # The margin must not eat into a glyph that stands close by.
    wider = cv2.dilate(mask, np.ones((3, 3), np.uint8)) * ~(ink & (mask == 0))
    return Drawings(survey, wider, np.reshape(boxes, (-1, 2, 2)))
