"""All of a made-up page that is not writing: ruling, drawings, the desk and the camera."""

import cv2
import numpy as np

from unscrawl.synthesis.allographs import curve
from unscrawl.synthesis.paper import Rng, clouds, compressed


def drawing(width: int, height: int, rng: Rng) -> np.ndarray:
    """A diagram or a doodle: straight lines, curves, circles, zigzags and hatching."""
    canvas, size = np.zeros((height, width), np.uint8), np.array([width, height])
    pen = int(rng.integers(1, 3))
    for _ in range(rng.integers(1, 9)):
        points = rng.random((rng.integers(2, 7), 2)) * size
        match rng.integers(8):
            case 0:
                points = curve(points)
            case 1:  # Axes, wires or a table.
                points = np.repeat(points, 2, 0)
                points[1:-1:2, 0] = points[2::2, 0]
            case 2:
                angles = np.linspace(0, 6.4, 30)
                radii = rng.uniform(0.05, 0.45) * size.min() * rng.uniform(0.7, 1.3, 2)
                points = points[0] + radii * np.stack([np.cos(angles), np.sin(angles)], 1)
            case 3:
                steps = rng.integers(5, 20)
                swing = np.outer(np.arange(steps) % 2, rng.normal(0, 0.12, 2) * size)
                points = np.linspace(points[0], points[1], steps) + swing
            case 4:  # An arrow.
                head = points[1] + 0.15 * (points[0] - points[1]) + rng.normal(0, 4, (2, 2))
                points = np.array([points[0], points[1], head[0], points[1], head[1]])
            case 5:  # Hatching, on a line or inside a shape.
                points[1, 1] = points[0, 1] + rng.normal(0, 3)
                count = int(np.ptp(points[:2, 0]) / rng.uniform(4, 9)) + 2
                feet = np.linspace(points[0], points[1], count)
                stroke = np.array([rng.normal(0, 0.8), -1]) * rng.uniform(5, 22)
                hatches = np.stack([feet, feet + stroke + rng.normal(0, 1, feet.shape)], 1)
                cv2.polylines(canvas, list(hatches.astype(np.int32)), False, 255, pen, cv2.LINE_AA)
                points = points[:2]
            case 6:  # A triangle or a polygon.
                angles = np.sort(rng.uniform(0, 2 * np.pi, rng.choice([3, 3, 4, 5])))
                points = size * (0.5 + 0.48 * np.stack([np.cos(angles), np.sin(angles)], 1))
                points = np.vstack([points, points[0]])
        cv2.polylines(canvas, [points.astype(np.int32)], False, (255,), pen, cv2.LINE_AA)
    return canvas


def ruling(side: int, glyph_height: float, rng: Rng) -> np.ndarray:
    """Ruled, squared or dotted paper, perhaps with a margin and a binding, from 0 to 1."""
    kind = rng.choice(["plain", "ruled", "squared", "dotted"], p=[0.35, 0.38, 0.22, 0.05])
    pitch = max(glyph_height * rng.uniform(*((1.5, 3.2) if kind == "ruled" else (0.8, 2.2))), 6)
    distance = np.abs((np.arange(side) + rng.uniform(0, pitch, (2, 1))) % pitch - pitch / 2)
    down, across = (rng.uniform(0.7, 1.5) - distance).clip(0, 1).astype(np.float32)
    patterns = {"ruled": np.outer(down, np.ones_like(across)), "dotted": np.outer(down, across)}
    paper = patterns.get(kind, np.maximum.outer(down, across))
    paper *= (kind != "plain") * rng.uniform(0.05, 0.85) ** 1.5
    for _ in range(rng.poisson(0.5)):
        (paper if rng.random() < 0.3 else paper.T)[rng.integers(side)] = rng.uniform(0.2, 1)
    if rng.random() < 0.2:  # Punched holes, or the coils of a binding.
        x = int(side * abs(rng.integers(2) - rng.uniform(0.08, 0.25)))
        pitch = glyph_height * np.exp(rng.uniform(0, 2.7))
        radii = (glyph_height * rng.uniform([0.3, 0.15], [1.3, 0.9])).astype(int).tolist()
        fill, tilt = int(rng.choice([-1, -1, 1, 2, 3])), rng.uniform(-35, 35)
        start, sweep = rng.uniform(0, 360), min(rng.uniform(150, 600), 360)
        for y in np.arange(rng.uniform(0, pitch), side, pitch):
            shade = (rng.uniform(0.5, 1),)
            cv2.ellipse(paper, (x, int(y)), radii, tilt, start, start + sweep, shade, fill)
    return paper


def surroundings(side: int, rng: Rng) -> tuple[np.ndarray, np.ndarray]:
    """A desk or a window's frame, and the mask of the sheet that lies on it."""
    sheet, upright = np.zeros((side, side), np.uint8), rng.random() < 0.4
    corners = np.array([[0, 0], [1, 0], [1, 1], [0, 1]]) * 2.0 - 1
    reach = rng.uniform(0.2, 0.75, 4)
    corners *= reach[[[0, 1], [2, 1], [2, 3], [0, 3]]]
    corners += 0.5 + (not upright) * rng.normal(0, 0.025, (4, 2))
    cv2.fillConvexPoly(sheet, (corners * side).astype(np.int32), (1,))
    desk = np.full(sheet.shape, rng.uniform(10, 240), np.float32)
    for _ in range(rng.integers(0 if upright else 1, 4)):
        columns, rows = np.exp(rng.uniform(0.7, 5.3, 2)).astype(int)
        grain = rng.standard_normal((rows, columns), np.float32) * rng.uniform(3, 30)
        desk += cv2.resize(grain, sheet.shape, interpolation=int(rng.choice([0, 1, 2, 2])))
    for _ in range(rng.poisson(3)):  # Buttons, pens and fingers.
        middle, radii = rng.integers(side, size=2).tolist(), np.exp(rng.uniform(1, 4, 2))
        shade = (rng.uniform(0, 255),)
        cv2.ellipse(
            desk, middle, radii.astype(int).tolist(), rng.uniform(0, 180), 0, 360, shade, -1
        )
    return desk, sheet > 0


def pictured(
    ink: np.ndarray, outside: tuple[np.ndarray, np.ndarray] | None, rng: Rng
) -> np.ndarray:
    """A grey picture of `ink`, from 0 to 1: a photo, a scan or a screen, light or dark."""
    shape, is_photo = (ink.shape[0], ink.shape[1]), rng.random() < 0.6
    paper = rng.uniform(110, 250) if is_photo else min(rng.uniform(225, 290), 255)
    picture = paper * (1 - rng.uniform(0.3 if is_photo else 0.6, 1) * ink)
    for _ in range(rng.poisson(0.3)):  # A highlighter, a shaded box or a hard shadow.
        (left, top), (width, height) = (
            rng.integers(shape[0], size=2),
            np.exp(rng.uniform([4, 2], 5.5)),
        )
        picture[top : top + int(height), left : left + int(width)] *= rng.uniform(0.6, 0.95)
    if rng.random() < 0.1:
        picture = rng.uniform(255, 300) - picture
    if outside:
        picture = np.where(outside[1], picture, outside[0])
    if is_photo:
        picture *= 1 - rng.uniform(0, 0.45) * clouds(shape, rng.uniform(40, 300), rng)
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.2, 0.8))
        picture = picture + rng.standard_normal(shape, np.float32) * rng.exponential(1.3)
    grey = picture.clip(0, 255).astype(np.uint8)
    return compressed(grey, rng) if rng.random() < 0.3 else grey
