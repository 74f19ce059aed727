"""Glyph bitmaps from the STIX Two Math font, and boxes that arrange them on whole pixels."""

import unicodedata
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from unscrawl.errors import LatexError

_MOST_PIXELS = 50_000_000


class Rendering(NamedTuple):
    pixels: np.ndarray
    """Ink at 255, paper at 0."""
    baseline: int
    """How many rows lie above the baseline."""


@dataclass
class Box:
    """Bitmaps from x = 0 to `width`, with the baseline at y = 0 and y downward."""

    width: int = 0
    top: int = 0
    bottom: int = 0
    parts: list[tuple[int, int, np.ndarray]] = field(default_factory=list)

    @classmethod
    def of(cls, bitmap: np.ndarray, top: int) -> Box:
        return cls(bitmap.shape[1], top, top + len(bitmap), [(0, top, bitmap)])

    @classmethod
    def rule(cls, width: int, thickness: int) -> Box:
        return cls.of(np.full((thickness, max(width, 1)), 255, np.uint8), 0)

    def add(self, other: Box, x: int, y: int = 0) -> Box:
        self.width = max(self.width, x + other.width)
        self.top, self.bottom = min(self.top, other.top + y), max(self.bottom, other.bottom + y)
        self.parts += [(left + x, top + y, bitmap) for left, top, bitmap in other.parts]
        return self

    def drawn(self) -> Rendering:
        shape = max(self.bottom - self.top, 1), max(self.width, 1)
        if shape[0] * shape[1] > _MOST_PIXELS:
            raise LatexError("too large to typeset")
        pixels = np.zeros(shape, np.uint8)
        for left, top, bitmap in self.parts:
            area = pixels[top - self.top :, left:][: len(bitmap), : bitmap.shape[1]]
            np.maximum(area, bitmap, out=area)
        return Rendering(pixels, -self.top)


def font_file() -> str:
    return str(Path(__file__).with_name("fonts") / "STIXTwoMath-Regular.otf")


@lru_cache(maxsize=64)
def _font(size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(font_file(), size, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=8192)
def _bitmap(text: str, size: int) -> tuple[np.ndarray, int]:
    font = _font(size)
    left, top, right, bottom = map(int, font.getbbox(text, anchor="ls"))
    image = Image.new("L", (max(right - left, 1), max(bottom - top, 1)))
    ImageDraw.Draw(image).text((-left, -top), text, 255, font, anchor="ls")
    x, y, width, height = cv2.boundingRect(np.asarray(image))
    return np.asarray(image)[y : y + max(height, 1), x : x + max(width, 1)], top + y


def glyph(text: str, size: float) -> Box:
    return Box.of(*_bitmap(text, round(size)))


def stretched(text: str, size: float, width: int | None = None, height: int | None = None) -> Box:
    """A glyph resized to a width or a height, with its top at y = 0."""
    bitmap, _ = _bitmap(text, round(size))
    return Box.of(cv2.resize(bitmap, (width or bitmap.shape[1], height or len(bitmap))), 0)


def italic(letter: str) -> str:
    """The mathematical italic of a Latin or small Greek letter, and anything else as it is."""
    name = unicodedata.name(letter, "") if len(letter) == 1 else ""
    if not name.startswith(("LATIN", "GREEK SMALL")):
        return letter
    try:
        return unicodedata.lookup("MATHEMATICAL ITALIC" + name[5:].replace(" LETTER", ""))
    except KeyError:
        return "\u210e" if letter == "h" else letter
