"""Lines of writing to paste into made-up pages."""

from typing import NamedTuple

import numpy as np

from unscrawl.datasets.glyph import Handwritten
from unscrawl.inputs.frame import Frame
from unscrawl.latex.rules import lines_of
from unscrawl.latex.symbols import ACCENTS
from unscrawl.latex.tree import walk
from unscrawl.latex.words import PUNCTUATION
from unscrawl.synthesis.drawing import distorted
from unscrawl.synthesis.strokes import Strokes

UNIT = 24
"""The height of a glyph in a `PageLine`."""


class PageLine(NamedTuple):
    ink: np.ndarray
    axis: tuple[float, float]
    """The y, at the left and the right edge, of the line on which a minus sign would stand."""
    printed: bool


def page_line(written: Handwritten, rng: np.random.Generator) -> PageLine | None:
    """None if it is several lines, or has a box, which is no writing to the page network.

    With a bracket or a rule to hold them, rows are one line.
    """
    formula = written.formula
    if len(lines_of(formula)) > 1 or any(a.symbol == r"\boxed" for a in walk(formula)):
        return None
    glyphs = written.glyphs
    strokes = Strokes.of(glyphs) if written.resolution else distorted(glyphs, rng, 0.8)
    strokes = strokes.moved(Frame.of(UNIT, 3 - UNIT * strokes.points.min(0)))
    width, height = (strokes.points.max(0) + 4).astype(int).tolist()
    marks = np.repeat(strokes.marks, np.diff(strokes.ends, prepend=0))
    atoms = (a.args[0][0] if a.symbol in ACCENTS | {r"\underline"} else a for a in formula)
    on_axis = [strokes.points[marks == a.mark] for a in atoms if a.symbol not in PUNCTUATION]
    middles = [(own.min(0) + own.max(0)) / 2 for own in on_axis if len(own)]
    x, y = np.transpose(middles or [(0, height / 2)])
    # The slope is pulled towards level, since a few symbols say little about it.
    slope = (x - x.mean()) @ (y - y.mean()) / (np.square(x - x.mean()).sum() + (8 * UNIT) ** 2)
    start = float(np.median(y - slope * x))
    ink = strokes.drawn((height, width), int(rng.choice([1, 2, 2, 3])))
    return PageLine(ink, (start, start + slope * width), written.printed)
