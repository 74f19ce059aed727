"""LaTeX to pixels, in process, with no TeX."""

from functools import lru_cache

import cv2
import numpy as np

from unscrawl.errors import OptionError
from unscrawl.latex import Formula
from unscrawl.rendering.typeface import Rendering
from unscrawl.rendering.typesetter import Typesetter

DPI = 150
_POINTS, _OVERSAMPLING = 12, 4

__all__ = ["DPI", "Rendering", "render"]


@lru_cache(maxsize=1024)
def render(formula: Formula, dpi: int = DPI, whole_pixels: bool = True) -> Rendering:
    """A normalised formula at 12 points.

    With `whole_pixels`, a glyph has the same pixels wherever it stands. Without, glyphs fall
    between pixels, as they do in an ordinary renderer.
    """
    if not 50 <= dpi <= 600:
        raise OptionError("dpi must be from 50 to 600")
    size = _POINTS * dpi / 72
    if whole_pixels:
        return Typesetter(size).row(formula).drawn()
    fine, baseline = Typesetter(size * _OVERSAMPLING).row(formula).drawn()
    top = -baseline % _OVERSAMPLING
    fine = np.pad(
        fine, ((top, -(len(fine) + top) % _OVERSAMPLING), (0, -fine.shape[1] % _OVERSAMPLING))
    )
    height, width = (side // _OVERSAMPLING for side in fine.shape)
    pixels = cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)
    return Rendering(pixels, (baseline + top) // _OVERSAMPLING)
