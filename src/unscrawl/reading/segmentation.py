"""From the page network's maps to lines: each cut out, level, and free of its neighbours."""

from dataclasses import dataclass

import cv2
import numpy as np

from unscrawl.errors import NoHandwritingError, TooMuchInkError
from unscrawl.inputs.cleaning import InkLevels, line_ink_map
from unscrawl.inputs.frame import Frame, mapped
from unscrawl.inputs.limits import MAX_LINES, MAX_SCALED_PIXELS
from unscrawl.inputs.sources import Page
from unscrawl.inputs.writing import Writing, cropped_to_ink, warped
from unscrawl.page_maps import STRIDE
from unscrawl.reading.drawings import Drawings
from unscrawl.reading.grouping import line_numbers
from unscrawl.reading.order import reading_order
from unscrawl.reading.survey import Survey

_SHARP_GLYPH_HEIGHT = 30
_LEAST_TILT = np.radians(2)
_NEAR = 0.85
"""In glyph heights: how much round a line is cut out with it."""
_LONGEST_SCRAP = 10
"""In glyph heights: of a neighbouring line's scripts or denominator."""
_WIDEST_HOLE = 5
"""In glyph heights. The network may miss a thin bar, and holes in the mask would break it up."""

type View = tuple[np.ndarray, Frame]
"""A grey picture, and the map to it from the source's coordinates."""


@dataclass(frozen=True, eq=False)
class Segment:
    """One line of a survey."""

    cells: np.ndarray
    """(n, 2): the middles of its cells, in the survey's pixels."""
    number: int
    glyph_height: float
    tilt: float
    """In radians, clockwise."""
    printed: bool
    cut_off: bool
    """Whether the picture's edge runs through it, as through the neighbours of a crop."""
    at_edge: bool
    """Whether much of its length touches the top or the bottom of the picture.

    A long line whose axis is well inside does not count: it was only cropped closely.
    """


class Segmentation:
    def __init__(self, survey: Survey, drawings: Drawings | None) -> None:
        self.survey, self._owners = survey, line_numbers(survey)
        self.drawings = drawings
        rows, columns = np.nonzero(self._owners)
        numbers = self._owners[rows, columns]
        order = np.argsort(numbers, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(numbers[order])) + 1) if len(order) else []
        if len(groups) > MAX_LINES:
            raise TooMuchInkError
        slopes = [_slope(survey, rows[g], columns[g]) for g in groups]
        tilts, weights = np.reshape(slopes, (-1, 2)).T
        self.tilt = float(tilts @ weights / (weights.sum() + 20))
        segments = [
            self._segment(rows[g], columns[g], (tilt * weight + 200 * self.tilt) / (weight + 200))
            for g, (tilt, weight) in zip(groups, slopes, strict=True)
        ]
        level = [mapped(_rotation(-self.tilt), segment.cells) for segment in segments]
        boxes = np.array([[*cells.min(0), *cells.max(0)] for cells in level]).reshape(-1, 4)
        unit = survey.glyph_height if segments else 1
        self.rows = [[segments[n] for n in row] for row in reading_order(boxes / unit)]
        """In reading order. The segments of a row stand side by side, with wide gaps between."""

    def _segment(self, rows: np.ndarray, columns: np.ndarray, tilt: float) -> Segment:
        maps, cells = self.survey.maps, STRIDE * (np.stack([columns, rows], 1) + 0.5)
        height = float(np.median(maps.glyph_height[rows, columns]))
        axis = np.median(cells[:, 1] + maps.drop[rows, columns])
        touching = (cells[:, 1] < STRIDE) | (cells[:, 1] > len(self.survey.grey) - STRIDE)
        clearance = min(axis, len(self.survey.grey) - axis) / height
        is_whole = clearance > 1 and np.ptp(cells[:, 0]) > _LONGEST_SCRAP * height
        return Segment(
            cells,
            int(self._owners[rows[0], columns[0]]),
            height,
            tilt if abs(tilt) > _LEAST_TILT else 0.0,
            bool(maps.printed[rows, columns].mean() > 0.5),
            bool(clearance < 0.45),
            bool(touching.sum() > 0.15 * (np.ptp(columns) + 1) and not is_whole),
        )

    def view(self, segment: Segment, page: Page) -> View:
        """The page, decoded finely enough for this line."""
        source_height = segment.glyph_height * self.survey.source_pixel
        return page.picture(_SHARP_GLYPH_HEIGHT / source_height)[:2]

    def cut(self, segment: Segment, view: View, levels: InkLevels) -> tuple[Writing, np.ndarray]:
        """The line's ink, and the matrix (3, 3) from its frame to the source's coordinates."""
        (grey, frame), to_source = view, self.survey.to_source
        native = segment.glyph_height * self.survey.source_pixel * frame.zoom
        zoom = min(native, _SHARP_GLYPH_HEIGHT * 1.3) / segment.glyph_height
        to_line = np.diag([zoom, zoom, 1]) @ _rotation(-segment.tilt)
        points = mapped(to_line, segment.cells)
        margin = zoom * (_NEAR * segment.glyph_height + STRIDE)
        to_line[:2, 2] = margin - points.min(0)
        size = (np.ptp(points, axis=0) + 2 * margin).astype(int) + 1
        if size.prod() > 4 * MAX_SCALED_PIXELS:
            raise TooMuchInkError
        from_line = np.linalg.inv(to_line)
        line = warped(grey, frame.matrix() @ to_source @ from_line, size, cv2.BORDER_REPLICATE)

        to_cells = np.diag([1 / STRIDE, 1 / STRIDE, 1]) @ from_line
        near = self._near(segment)
        mask = (
            warped(near[0], Frame.of(1, -near[1]).matrix() @ to_cells, size, cv2.BORDER_CONSTANT)
            > 100
        )
        if self.drawings:
            mask &= ~self.drawings.under(to_source @ from_line, size)
            if not mask.any():
                raise NoHandwritingError
        height = zoom * segment.glyph_height
        ink = line_ink_map(line, mask, height, levels)
        return cropped_to_ink(ink, height), to_source @ from_line

    def _near(self, segment: Segment) -> tuple[np.ndarray, np.ndarray]:
        """A mask of the cells that are near the line and no nearer another, and its corner."""
        reach = _NEAR * segment.glyph_height / STRIDE
        low = np.maximum(segment.cells.min(0) // STRIDE - reach - 2, 0).astype(int)
        high = (segment.cells.max(0) // STRIDE + reach + 3).astype(int)
        owners = self._owners[low[1] : high[1], low[0] : high[0]]
        own = owners == segment.number
        to_own, to_others = (
            cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)
            for mask in (own, (owners > 0) & ~own)
        )
        near = (to_own <= max(reach, 1.5)).view(np.uint8)
        bridge = np.ones((1, int(_WIDEST_HOLE * segment.glyph_height / STRIDE) | 1), np.uint8)
        near |= cv2.morphologyEx(near, cv2.MORPH_CLOSE, bridge, borderValue=(0,))
        return np.uint8(255) * near * (to_own <= to_others), low


def _slope(survey: Survey, rows: np.ndarray, columns: np.ndarray) -> tuple[float, float]:
    """The angle of a line's axis, and a weight that grows with the cube of its length."""
    x, y = columns - columns.mean(), rows + survey.maps.drop[rows, columns] / STRIDE
    length = np.ptp(x) * STRIDE / survey.glyph_height
    return float(np.arctan2(x @ (y - y.mean()), x @ x + 1e-9)), float(length**3)


def _rotation(angle: float) -> np.ndarray:
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
