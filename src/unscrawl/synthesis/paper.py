"""Strokes as a screen shows them, or as a phone photographs them on paper."""

from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from unscrawl.inputs.frame import Frame
from unscrawl.inputs.ink import draw_strokes
from unscrawl.inputs.writing import resized
from unscrawl.synthesis.strokes import Strokes

Rng = np.random.Generator
_BROAD_PENS = 0.12


def on_screen(strokes: Strokes, rng: Rng) -> tuple[np.ndarray, Strokes]:
    """A clean picture with an even pen, and the strokes in its pixels."""
    strokes, shape = _framed(strokes, rng.uniform(22, 48), np.full((2, 2), 8))
    pen, smooth = (1, True) if rng.random() < 0.2 else (2, rng.random() < 0.4)
    if rng.random() < _BROAD_PENS:
        pen = max(int(strokes.unit / 9), 3)
    return 255 - strokes.drawn(shape, pen, smooth), strokes


def as_cut(strokes: Strokes, resolution: float, rng: Rng) -> tuple[np.ndarray, Strokes]:
    """A map of real ink, in a bolder or a fainter pen, and the strokes in its pixels."""
    strokes, shape = _framed(strokes, resolution, np.full((2, 2), 8))
    ink = strokes.drawn(shape, 3 if rng.random() < _BROAD_PENS else int(rng.integers(1, 3)))
    if rng.random() < 0.25:
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.01, 0.035) * resolution)
    return _bolder(ink, np.exp(rng.normal(0, 0.3))), strokes


def screenshot(strokes: Strokes, resolution: float, rng: Rng) -> tuple[np.ndarray, Strokes]:
    """Print as a screen or a scanner gives it, often small, and the strokes in its pixels."""
    strokes, shape = _framed(strokes, resolution, rng.uniform(3, 25, (2, 2)))
    ink = strokes.drawn(shape, 1)
    if rng.random() < 0.2:  # Ink that spread, or a scan in black and white.
        ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(0.6, 1.3))
        ink = cv2.threshold(ink, rng.uniform(35, 100), 255, cv2.THRESH_BINARY)[1]
    scale = min(np.exp(rng.uniform(np.log(9.5), np.log(40))) / resolution, 1)
    size = np.array(shape[::-1])
    width, height = np.maximum(size * scale, 4).astype(int).tolist()
    picture = 255 - _bolder(resized(ink, width, height), np.exp(rng.normal(0.1, 0.2)))
    picture = compressed(picture, rng) if rng.random() < 0.2 else picture
    return picture, strokes.moved(Frame.of((width, height) / size))


def _bolder(ink: np.ndarray, factor: float) -> np.ndarray:
    return cv2.LUT(ink, (255 * np.linspace(0, 1, 256) ** (1 / factor)).astype(np.uint8))


def compressed(picture: np.ndarray, rng: Rng) -> np.ndarray:
    jpeg = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(40, 96))])[1]
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE))


def photographed(
    strokes: Strokes, other: Callable[[], Strokes], rng: Rng
) -> tuple[np.ndarray, Strokes]:
    """A photo, and the strokes in its pixels. `other` writes what else is on the page."""
    unit = rng.uniform(27, 44)
    margins = unit * rng.exponential(0.22, (2, 2)) - 1
    strokes = _in_perspective(strokes, rng)
    if np.ptp(strokes.points[:, 0]) > 4 and rng.random() < 0.15:  # Cropped through a glyph.
        margins[int(rng.random() < 0.7), 0] = -unit * rng.uniform(0.05, 0.25)
    strokes, shape = _framed(strokes, unit, margins)
    pen = int(rng.choice([1, 2, 3], p=[0.42, 0.54, 0.04]))
    ink = strokes.drawn(shape, pen).astype(np.float32) / 255
    if rng.random() < 0.35:
        ink = np.maximum(ink, _scraps(other(), unit, shape, margins, pen, rng))
    ink *= 1 - rng.uniform(0, 0.5) * clouds(shape, rng.uniform(4, 20), rng)
    if rng.random() < 0.1:
        ink = np.maximum(ink, rng.uniform(0.05, 0.25) * _show_through(other(), unit, shape))
    if rng.random() < 0.3:
        ink = np.maximum(ink, _ruling(shape, unit, margins[1, 1], rng))
    for _ in range(rng.poisson(0.5)):
        speck = (int(rng.integers(shape[1])), int(rng.integers(shape[0])))
        cv2.circle(ink, speck, 1, (rng.uniform(0.1, 0.8),), -1)

    if rng.random() < 0.12:  # Where the pen came to rest, or what is left of a neighbour.
        x = rng.uniform(0, 0.15 * unit + margins[0, 0] / 2)
        start = np.array([x if rng.random() < 0.5 else shape[1] - x, rng.uniform(0, shape[0])])
        blot = start + rng.normal(0, 0.06 * unit, (3, 2))
        ink = np.maximum(ink, draw_strokes(blot, np.array([3]), shape, pen) * np.float32(0.8 / 255))
    if rng.random() < 0.04:
        ink = np.maximum(ink, _marking(shape, unit, rng))

    light = rng.uniform(110, 250) * (1 - rng.uniform(0, 0.35) * clouds(shape, 4 * unit, rng))
    across, down = rng.uniform(0.3, 1.05, 2)
    photo = light * (1 - rng.uniform(0.3, 0.95) * ink)
    photo = cv2.GaussianBlur(photo, (0, 0), across, sigmaY=down)
    size = np.array(shape[::-1])
    width, height = np.maximum(size * min(rng.uniform(15, 38) / unit, 1), 4).astype(int).tolist()
    photo = resized(photo, width, height)
    photo += rng.standard_normal(photo.shape, np.float32) * rng.uniform(0.3, 3)
    decoded = compressed(photo.clip(0, 255).astype(np.uint8), rng)
    return decoded, strokes.moved(Frame.of((width, height) / size))


def _framed(strokes: Strokes, unit: float, margins: np.ndarray) -> tuple[Strokes, tuple[int, int]]:
    """`margins` holds (left, top) and (right, bottom), in pixels."""
    strokes = strokes.moved(Frame.of(unit, margins[0] - unit * strokes.points.min(0)))
    width, height = (strokes.points.max(0) + margins[1] + 4).astype(int).tolist()
    return strokes, (height, width)


def _in_perspective(strokes: Strokes, rng: Rng) -> Strokes:
    points = strokes.points - strokes.points.mean(0)
    depth = 1 + points @ (rng.uniform(-0.15, 0.15, 2) / max(np.abs(points).max(), 3))
    return replace(strokes, points=points / depth[:, None])


def clouds(shape: tuple[int, int], scale: float, rng: Rng) -> np.ndarray:
    """Smooth noise from 0 to 1: uneven light when coarse, pen pressure and grain when fine."""
    grid = rng.random((int(shape[0] / scale) + 2, int(shape[1] / scale) + 2), np.float32)
    return cv2.resize(grid, shape[::-1])


def _scraps(
    line: Strokes, unit: float, shape: tuple[int, int], margins: np.ndarray, pen: int, rng: Rng
) -> np.ndarray:
    """The edge of a neighbouring line, reaching into the picture from one side."""
    points = (line.points - line.points.min(0)) * unit
    size = points.max(0)
    axis, side = int(rng.random() < 0.7), int(rng.integers(2))
    shift = rng.uniform(-0.3, 0.7, 2) * shape[::-1] - size / 4
    reach = min(margins[side, axis] + rng.uniform(-0.1, 0.25) * unit, 0.5 * unit)
    shift[axis] = shape[1 - axis] - reach if side else reach - size[axis]
    return replace(line, points=points + shift).drawn(shape, pen) / np.float32(255)


def _marking(shape: tuple[int, int], unit: float, rng: Rng) -> np.ndarray:
    """A teacher's tick, in a broader pen, reaching into the picture from below."""
    foot = np.array([rng.uniform(0.3, 1), rng.uniform(0.7, 1.3)]) * shape[::-1]
    arms = np.array([[-0.6, -0.6], [0, 0], [2, -2]]) * rng.uniform(0.5, 1.5, (3, 2)) * unit
    tick = draw_strokes(foot + arms, np.array([3]), shape, int(rng.integers(3, 8)))
    return tick * np.float32(rng.uniform(0.3, 0.9) / 255)


def _show_through(line: Strokes, unit: float, shape: tuple[int, int]) -> np.ndarray:
    points = (line.points - line.points.mean(0)) * (-unit, unit) + np.array(shape[::-1]) / 2
    return cv2.blur(replace(line, points=points).drawn(shape), (5, 5)) / np.float32(255)


def _ruling(shape: tuple[int, int], unit: float, bottom_margin: float, rng: Rng) -> np.ndarray:
    """A line under the writing, ruled paper or squared paper."""
    height, width = shape
    kind = rng.choice(["line", "ruled", "squared"], p=[0.45, 0.35, 0.2])
    canvas = np.zeros(shape, np.uint8)
    pitch, tilt = unit * rng.uniform(1.1, 2.4), rng.normal(0, 0.008)
    lowest = height - bottom_margin + unit * rng.uniform(-0.3, 0.2)
    pen = int(rng.random() < 0.2) + 1
    for y in np.arange(lowest, -pitch, -pitch)[: 1 if kind == "line" else None]:
        cv2.line(canvas, (0, int(y)), (width, int(y + tilt * width)), (255,), pen, cv2.LINE_AA)
    if kind == "squared":
        for x in np.arange(rng.uniform(0, pitch), width, pitch):
            cv2.line(
                canvas, (int(x), 0), (int(x - tilt * height), height), (255,), pen, cv2.LINE_AA
            )
    if rng.random() < 0.2:  # Dotted.
        period = int(rng.integers(4, 12))
        canvas *= np.add.outer(np.arange(height), np.arange(width)) % period < 0.6 * period
    return canvas * np.float32(rng.uniform(0.12, 0.9 if kind == "line" else 0.55) / 255)
