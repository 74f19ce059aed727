"""What a network trains on: a prepared picture, its tokens and, if known, where each symbol is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from unscrawl.datasets.glyph import Handwritten
from unscrawl.inputs.writing import CELL, Preprocessing, Writing, find_writing, writing_in
from unscrawl.latex import Formula
from unscrawl.latex.sat import Token, marked_tokens, tokenize
from unscrawl.synthesis.drawing import distorted, slanted
from unscrawl.synthesis.paper import as_cut, on_screen, photographed, screenshot
from unscrawl.synthesis.strokes import Strokes


class Grounding(NamedTuple):
    """Which token each cell of the picture shows."""

    owner: np.ndarray
    """(rows, columns): the token's position, or -1 for paper and clutter."""
    quality: np.ndarray
    """(rows, columns): from 0 to 1, highest where a cell holds much of one symbol and no other."""
    boxes: np.ndarray
    """(tokens, 4): left, top, right and bottom, in cells."""


@dataclass(frozen=True)
class Example:
    pixels: np.ndarray
    tokens: list[Token]
    grounding: Grounding | None = None


def drawn_example(
    written: Handwritten,
    other: Callable[[], Handwritten] | None,
    preprocessing: Preprocessing,
    rng: np.random.Generator,
) -> Example:
    """Draw `written`: as a photo if there is `other` writing for the page, else as it was made."""
    strokes = _strokes(written, rng, hurried=other is not None)
    if other:
        picture, strokes = photographed(strokes, lambda: _strokes(other(), rng), rng)
        writing = find_writing(picture, preprocessing.ink)
    elif written.printed:
        picture, strokes = screenshot(strokes, written.resolution, rng)
        writing = find_writing(picture, preprocessing.ink)
    elif written.resolution:
        picture, strokes = as_cut(strokes, written.resolution, rng)
        writing = writing_in(picture)
    else:
        picture, strokes = on_screen(strokes, rng)
        writing = find_writing(picture, preprocessing.ink)
    # Reading corrects a wild guess at the scale with a second look, so training need not see one.
    guess = writing.glyph_height / strokes.unit
    low, high = (0.78, 1.25) if written.resolution else (0.82, 1.1 if other else 1.25)
    plain = len(written.glyphs) < 3 and not written.clutter
    zoom = 1.0 if plain and guess > 0.6 else guess / min(max(guess, low), high)
    pixels, frame = writing.scaled(preprocessing, zoom * _zoom(rng), _margin(rng))
    tokens, marks = zip(*marked_tokens(written.formula), strict=True)
    return Example(pixels, list(tokens), _grounding(pixels, strokes.moved(frame), marks))


def _strokes(written: Handwritten, rng: np.random.Generator, hurried: bool = False) -> Strokes:
    glyphs, strength = [*written.clutter, *written.glyphs], rng.uniform(0.4, 1.4)
    if written.printed:
        return slanted(Strokes.of(glyphs), rng, 0.3 * hurried)
    if written.resolution and rng.random() < 0.5:  # Real symbols that touch stay joined.
        return slanted(Strokes.of(glyphs), rng, strength)
    return distorted(glyphs, rng, strength, hurried)


def pictured_example(
    writing: Writing,
    formula: Formula,
    preprocessing: Preprocessing,
    rng: np.random.Generator | None,
) -> Example:
    """An example from a real picture, which is slanted and zoomed if there is an `rng`."""
    if rng is None:
        return Example(writing.scaled(preprocessing)[0], tokenize(formula))
    height, width = writing.ink.shape
    slant = rng.normal(0, 0.1) * min(1, 3 * writing.glyph_height / height)
    shear = np.array([[1, slant, max(-slant * height, 0)], [0, 1, 0]])
    ink = cv2.warpAffine(writing.ink, shear, (width + int(abs(slant) * height) + 1, height))
    sheared = Writing(ink, writing.glyph_height, writing.frame)
    return Example(sheared.scaled(preprocessing, _zoom(rng), _margin(rng))[0], tokenize(formula))


def _zoom(rng: np.random.Generator) -> float:
    return float(np.exp(rng.triangular(-0.27, 0, 0.24)))


def _margin(rng: np.random.Generator) -> tuple[int, int]:
    left, top = rng.integers(1, 8, 2).tolist()
    return left, top


def _grounding(pixels: np.ndarray, strokes: Strokes, marks: tuple[int, ...]) -> Grounding:
    numbers = {mark: position + 1 for position, mark in enumerate(marks) if mark >= 0}
    rows, columns = (side // CELL for side in pixels.shape)
    y, x = np.nonzero(pixels)
    owners = strokes.owners(pixels.shape, numbers)[y, x]
    cells, cell = np.unique(y // CELL * columns + x // CELL, return_inverse=True)
    shape = (len(cells), len(marks) + 1)
    ink = np.bincount(cell * shape[1] + owners, pixels[y, x], shape[0] * shape[1]).reshape(shape)
    own = ink[:, 1:]
    # By its share of each symbol, so that a dot keeps its cell beside a larger neighbour.
    best = (own / (own.sum(0) + 1)).argmax(1)
    amount = own[np.arange(len(cells)), best]
    purity = amount / ink.sum(1)
    real = purity > 0.08
    fullness = amount / (own.max(0)[best] + 1)

    owner, quality = np.full(rows * columns, -1), np.zeros(rows * columns, np.float32)
    owner[cells] = np.where(real, best, -1)
    quality[cells] = real * (0.3 + 0.7 * purity * np.sqrt(fullness))

    positions = np.array([numbers.get(mark, 0) - 1 for mark in strokes.marks.tolist()])
    starts = np.append(0, strokes.ends[:-1])
    # The row after the last is the clutter's.
    low, high = np.full((len(marks) + 1, 2), np.inf), np.full((len(marks) + 1, 2), -np.inf)
    np.minimum.at(low, positions, np.minimum.reduceat(strokes.points, starts))
    np.maximum.at(high, positions, np.maximum.reduceat(strokes.points, starts))
    boxes = np.nan_to_num(np.hstack([low, high])[:-1], posinf=0, neginf=0) / CELL
    return Grounding(owner.reshape(rows, columns), quality.reshape(rows, columns), boxes)
