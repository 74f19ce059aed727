"""Real ink: symbols, words and paper cut out of pictures whose ink is known symbol by symbol."""

from collections import defaultdict, deque
from collections.abc import Sequence
from functools import partial
from random import Random

import cv2
import numpy as np

from unscrawl.datasets.glyph import Box, Cutout, Glyph, Handwritten, Placed
from unscrawl.inputs.writing import upright_height
from unscrawl.latex import Formula
from unscrawl.latex.symbols import FUNCTIONS
from unscrawl.latex.tree import walk
from unscrawl.latex.words import is_word, text_of
from unscrawl.synthesis.alphabet import SHAPES

_CORNERS = np.array([[0, 0], [1, 0], [0, 1], [1, 1]], np.float32)
_KEPT, _KEPT_BY_WRITER = 500, 24
_FEWEST_LINES = 20
_COARSEST = 13
"""Pixels to a glyph. Smaller writing would be a blur when it is enlarged."""


def cut_apart(
    ink: np.ndarray, owners: np.ndarray, formula: Formula, glyph_height: float, writer: str = ""
) -> Handwritten | None:
    """A picture as cut-outs, or None if some symbol has no ink.

    `formula` is `with_marks`, and `owners` holds 1 more than the mark of each pixel's symbol, or 0.
    `glyph_height` stands if there are too few symbols to tell by.
    """
    pieces = []
    for mark in range(sum(atom.mark >= 0 for atom in walk(formula))):
        if not (piece := _piece(ink, owners == mark + 1)):
            return None
        pieces.append(piece)
    unit = upright_height(np.array([box[2:] for _, box in pieces]), fewest=3) or glyph_height
    rest = _piece(ink, owners == 0)

    def placed(piece: tuple[Glyph, Box], mark: int) -> Placed:
        return Placed(piece[0], Box(*(side / unit for side in piece[1])), mark)

    glyphs = [placed(piece, mark) for mark, piece in enumerate(pieces)]
    return Handwritten(formula, glyphs, writer, (placed(rest, -1),) if rest else (), unit)


def _piece(ink: np.ndarray, mask: np.ndarray) -> tuple[Glyph, Box] | None:
    left, top, width, height = cv2.boundingRect((mask & (ink > 0)).view(np.uint8))
    window = np.s_[top : top + height, left : left + width]
    inside: np.ndarray = ink[window] * mask[window]
    own = np.pad(inside, 2)
    if own.max() < 30:
        return None
    # Like a stroke's, its box runs through the middle of the pen's line.
    x, y, width, height = cv2.boundingRect((own > 0.4 * own.max()).view(np.uint8))
    size = np.maximum([width - 2, height - 2], 2.0)
    start = np.array([x + (width - 1) / 2, y + (height - 1) / 2]) - size / 2
    cutout = Cutout(own, (start + _CORNERS[:3] * size).astype(np.float32))
    box = Box(start[0] + left - 2, start[1] + top - 2, *size.tolist())
    return Glyph(_CORNERS, (4,), box.width / box.height, cutout), box


class Scrapbook:
    """The newest cut-outs by writer, so that better alignments push out earlier ones."""

    def __init__(self) -> None:
        self.writers: list[str] = []
        self._everyones: dict[str | int, deque] = defaultdict(partial(deque, maxlen=_KEPT))
        self._own: dict[tuple[str, str | int], deque] = defaultdict(
            partial(deque, maxlen=_KEPT_BY_WRITER)
        )
        self._pages: deque[Handwritten] = deque(maxlen=_KEPT)

    def __bool__(self) -> bool:
        return len(self._pages) >= _FEWEST_LINES

    def add(self, written: Handwritten) -> None:
        if written.writer not in self.writers:
            self.writers.append(written.writer)
        self._pages.append(written)
        if written.resolution < _COARSEST:
            return
        for atom in walk(written.formula):
            if atom.mark < 0:
                continue
            glyph, box, _ = written.glyphs[atom.mark]
            if is_word(atom.symbol):
                text = text_of(atom.symbol)
                self._keep(written.writer, len(text), (text, glyph))
            elif atom.symbol in FUNCTIONS or _of_ordinary_size(atom.symbol, box):
                self._keep(written.writer, atom.symbol, glyph)

    def _keep(self, writer: str, key: str | int, item: object) -> None:
        self._everyones[key].append(item)
        self._own[writer, key].append(item)

    def _choices(self, key: str | int, rng: Random, writer: str) -> Sequence:
        everyones = self._everyones.get(key, ())
        # One of only a few may have been cut wrongly, and would be used far too often.
        if rng.random() > len(everyones) / (len(everyones) + 3):
            return ()
        own = self._own.get((writer, key), ())
        return own if rng.random() < len(own) / (len(own) + 1) else everyones

    def pick(self, symbol: str, rng: Random, writer: str) -> Glyph | None:
        choices = self._choices(symbol, rng, writer)
        return rng.choice(choices) if choices else None

    def word(self, length: int, rng: Random, writer: str) -> tuple[str, Glyph] | None:
        choices = self._choices(length, rng, writer)
        return rng.choice(choices) if choices else None

    def paper(self, box: Box, rng: Random) -> tuple[Placed, ...]:
        """What lay round some real line, such as ruling and neighbours, fitted round `box`."""
        page = rng.choice(self._pages)
        if not page.clutter:
            return ()
        (glyph, at, _), old = page.clutter[0], bounds(page.glyphs)
        across, down = box.width / old.width, box.height / old.height
        if not (glyph.cutout and 0.5 < across < 2 and 0.6 < down < 1.6):
            return ()
        # Where the old writing stood, only ruling may stay.
        ink, corners = glyph.cutout
        origin = corners[0] + (np.array(old[:2]) - at[:2]) * page.resolution
        left, top = np.maximum(origin, 0).astype(int)
        right, bottom = np.maximum(origin + np.array(old[2:]) * page.resolution, 0).astype(int)
        ink = ink.copy()
        ruling = cv2.morphologyEx(ink, cv2.MORPH_OPEN, np.ones((1, 11), np.uint8))
        ink[top:bottom, left:right] = ruling[top:bottom, left:right]
        x, y = box.left + (at.left - old.left) * across, box.top + (at.top - old.top) * down
        fitted = Box(x, y, at.width * across, at.height * down)
        return (Placed(glyph._replace(cutout=Cutout(ink, corners)), fitted, -1),)


def bounds(glyphs: list[Placed]) -> Box:
    boxes = np.array([placed.box for placed in glyphs])
    low, high = boxes[:, :2].min(0), (boxes[:, :2] + boxes[:, 2:]).max(0)
    return Box(*low.tolist(), *np.maximum(high - low, 1e-3).tolist())


def _of_ordinary_size(symbol: str, box: Box) -> bool:
    """A script or a tall bracket would change the pen's width too much when it is resized."""
    if symbol not in SHAPES:
        return False
    bottom, top, widest, flat, _ = SHAPES[symbol]
    size, usual = (box.width, widest) if flat else (box.height, top - bottom)
    return 0.68 < (size + 0.1) / (usual + 0.1) < 1.7
