"""Marks that people make round a formula, and that add no symbol to it."""

from collections.abc import Callable
from itertools import pairwise
from random import Random

import numpy as np

from unscrawl.datasets.glyph import Box, Placed, glyph_from
from unscrawl.synthesis.allographs import curve

_Lines = list[np.ndarray]


def clutter(box: Box, rng: Random) -> Placed:
    """One such mark, for writing that fills `box`."""
    lines = rng.choices(list(_KINDS), list(_KINDS.values()))[0](box.width, box.height, rng)
    return Placed(*glyph_from(line + box[:2] for line in lines), -1)


def drawn_box(box: Box, rng: Random) -> Placed:
    """A box by hand. The page network learns that it is no writing; the reader finds it again."""
    left, top, right, bottom = (rng.uniform(0.2, 1.2) for _ in range(4))
    xs, ys = (-left, box.width + right), (-top, box.height + bottom)
    corners = [(xs[n in (1, 2)], ys[n in (2, 3)]) for n in range(5)]
    spread = rng.uniform(0, 0.07)
    sides = (_shaky(list(np.linspace(a, b, 4)), spread, rng) for a, b in pairwise(corners))
    return Placed(*glyph_from(side + box[:2] for side in sides), -1)


def _shaky(points: list[tuple[float, float]], spread: float, rng: Random) -> np.ndarray:
    return curve(np.array([(rng.gauss(x, spread), rng.gauss(y, spread)) for x, y in points]))


def _underline(width: float, height: float, rng: Random) -> _Lines:
    y, lines = height + rng.uniform(0.1, 0.6), []
    for _ in range(rng.choice([1, 1, 2])):
        along = np.linspace(rng.uniform(-0.5, 0.2), width + rng.uniform(-0.2, 0.5), 4)
        lines.append(_shaky([(x, y) for x in along], 0.04, rng))
        y += rng.uniform(0.12, 0.3)
    return lines


def _ring(width: float, height: float, rng: Random) -> _Lines:
    angles = rng.uniform(0, 7) + np.linspace(0, rng.uniform(5.9, 7.2), 17)
    power, reach = rng.uniform(0.45, 0.8), np.array([width, height]) / 2
    circle = np.stack([np.cos(angles), np.sin(angles)], 1)
    points = np.sign(circle) * np.abs(circle) ** power * (reach * (0.8 + 0.5 * power) + 0.45)
    return [_shaky((points + reach).tolist(), 0.07, rng)]


def _frame(width: float, height: float, rng: Random) -> _Lines:
    """Ruled sides, as of a window, a table's cell or a page's margin."""
    left, top = (-rng.uniform(0.35, 1.6) for _ in range(2))
    right, bottom = (side + rng.uniform(0.35, 1.6) for side in (width, height))
    corners = np.array([(left, top), (right, top), (right, bottom), (left, bottom), (left, top)])
    return [corners[n : n + 2] for n in rng.sample(range(4), rng.choice([1, 1, 2, 3, 4, 4]))]


def _beside(width: float, height: float, own_width: float, rng: Random) -> tuple[float, float]:
    gap = rng.uniform(0.15, 0.9)
    return width + gap if rng.random() < 0.7 else -gap - own_width, rng.gauss(height / 2, 0.2)


def _tick(width: float, height: float, rng: Random) -> _Lines:
    size = rng.uniform(0.6, 1.6)
    x, y = _beside(width, height, 1.3 * size, rng)
    foot = (x + 0.3 * size, y + 0.4 * size)
    end = (x + size * rng.uniform(0.9, 1.5), y - size * rng.uniform(0.4, 0.9))
    return [np.array([(x, y + size * rng.uniform(-0.1, 0.2)), foot, end])]


def _scribble(width: float, height: float, rng: Random) -> _Lines:
    """A slip that was crossed out, by strokes across it or along it."""
    own_width, own_height = rng.uniform(0.6, 2.4), rng.uniform(0.5, 1.3)
    x, y = _beside(width, height, own_width, rng)
    lines = []
    for _ in range(rng.randint(1, 3)):
        steps = rng.randint(8, 18)
        points = np.array(
            [(rng.gauss(n / steps, 0.08), rng.gauss(n % 2, 0.15)) for n in range(steps)]
        )
        points = points[:, ::-1] if rng.random() < 0.4 else points
        points = points * (own_width, own_height) + (x, y - own_height / 2)
        lines.append(curve(points) if rng.random() < 0.5 else points)
    return lines


def _binding(_: float, height: float, rng: Random) -> _Lines:
    """The coils of a spiral binding."""
    x, pitch, length = -rng.uniform(0.8, 2.5), rng.uniform(0.7, 1.4), rng.uniform(0.5, 1.3)
    return [
        np.array([(x - length, y + line + 0.1), (x, y + line)])
        for y in np.arange(rng.uniform(-0.4, 0), height + 0.4, pitch)
        for line in np.arange(0, 0.25, 0.05)
    ]


_KINDS: dict[Callable[[float, float, Random], _Lines], float] = {
    _underline: 3,
    _ring: 1.5,
    _frame: 3,
    _tick: 2,
    _scribble: 3,
    _binding: 0.7,
}
