"""Pen strokes, and how they are drawn."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

import cv2
import numpy as np

from unscrawl.errors import InputError, LimitError, NoHandwritingError, TooMuchInkError
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.limits import MAX_INK_BYTES, MAX_JSON_VALUES, MAX_POINTS, MAX_STROKES
from unscrawl.inputs.writing import upright_height

_STROKE_HEIGHT = 30
_LONGEST_SIDE = 4000
_LONGEST_PATH = 3_000_000
"""In pixels. The most strokes that are accepted come to a quarter of this, as handwriting."""
_MARGIN = 10
_SUBPIXEL_BITS = 4


class Ink:
    """Strokes, each a list of points. A point is x, y (downward), then any further channels."""

    def __init__(self, strokes: Iterable[Any]) -> None:
        self.strokes: list[np.ndarray] = []
        self.frame = Frame.of()
        """To `strokes` from the coordinates of a file whose axes differ in direction or scale."""
        points = 0
        try:
            for stroke in strokes:
                points += len(stroke)
                check_ink(points, len(self.strokes) + 1)
                if len(stroke):
                    self.strokes.append(np.array([(x, y) for x, y, *_ in stroke], np.float64))
        except TypeError, ValueError, OverflowError:
            raise InputError("strokes must be lists of [x, y] points") from None
        if not all(s.ndim == 2 and (np.abs(s) < 1e15).all() for s in self.strokes):
            raise InputError("stroke coordinates must be finite numbers")

    def drawn(self) -> tuple[np.ndarray, Frame]:
        """A grey picture, dark on white, and the map from the ink's coordinates to its pixels."""
        if not self.strokes:
            raise NoHandwritingError
        points = np.concatenate(self.strokes)
        low, extent = points.min(0), np.ptp(points, axis=0)
        scale = _STROKE_HEIGHT / typical_height(self.strokes)
        scale = min(scale, _LONGEST_SIDE / max(extent.max(), 1e-9))
        frame = Frame.of(scale, _MARGIN - low * scale)
        width, height = (extent * scale).astype(int) + 2 * _MARGIN + 1
        lengths = [len(stroke) for stroke in self.strokes]
        ends = np.cumsum(lengths)
        steps = np.delete(np.abs(np.diff(points, axis=0)).max(1), ends[:-1] - 1)
        if steps.sum() * scale > _LONGEST_PATH:
            raise TooMuchInkError
        pixels = 255 - draw_strokes(frame.apply(points), ends, (height, width))
        return pixels, self.frame.then(frame)


def json_ink(data: bytes) -> Ink:
    check_json(data)
    try:
        strokes = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise InputError(f"not valid stroke JSON ({error})") from None
    if not isinstance(strokes, list):
        raise InputError("stroke JSON must be a list of strokes, each a list of [x, y] points")
    return Ink(strokes)


def check_ink(points: int, strokes: int) -> None:
    if points > MAX_POINTS or strokes > MAX_STROKES:
        raise LimitError(f"ink over the limit of {MAX_POINTS:,} points in {MAX_STROKES:,} strokes")


def check_ink_bytes(size: int) -> None:
    if size > MAX_INK_BYTES:
        raise LimitError(f"ink larger than the limit of {MAX_INK_BYTES // 1_000_000} MB")


def check_json(data: bytes) -> None:
    """Before it is parsed, when each value would take tens of times its size."""
    if sum(map(data.count, b",[{")) > MAX_JSON_VALUES:
        raise LimitError(f"JSON over the limit of {MAX_JSON_VALUES:,} values")


def typical_height(strokes: Sequence[np.ndarray]) -> float:
    """Of the upright strokes or, if there are none, the length of the longest."""
    sizes = np.array([np.ptp(stroke, axis=0) for stroke in strokes])
    return max(upright_height(sizes) or float(sizes.max()), 1e-9)


def polylines(points: np.ndarray, ends: Sequence[int] | np.ndarray) -> list[np.ndarray]:
    """Strokes in OpenCV's fixed-point form. `ends` holds the index after each stroke."""
    fixed = np.rint(points * (1 << _SUBPIXEL_BITS)).astype(np.int32)
    # OpenCV draws nothing for a line of one point.
    return [
        fixed[start:end] if end - start > 1 else fixed[[start, start]]
        for start, end in zip([0, *ends], ends, strict=False)
    ]


def trace(canvas: np.ndarray, lines: list[np.ndarray], value: int, pen: int, smooth: bool) -> None:
    """Draw `polylines` on `canvas`."""
    kind = cv2.LINE_AA if smooth else cv2.LINE_8
    cv2.polylines(canvas, lines, False, (value,), pen, kind, _SUBPIXEL_BITS)


def draw_strokes(
    points: np.ndarray, ends: np.ndarray, shape: tuple[int, int], pen: int = 2, smooth: bool = True
) -> np.ndarray:
    """A picture of the strokes, white on black."""
    canvas = np.zeros(shape, np.uint8)
    trace(canvas, polylines(points, ends.tolist()), 255, pen, smooth)
    return canvas
