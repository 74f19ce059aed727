"""Where the writing is in a picture and how large, and the copy of it that a model reads."""

from dataclasses import dataclass, field
from statistics import median, median_low

import cv2
import numpy as np

from unscrawl.errors import NoHandwritingError, TooMuchInkError
from unscrawl.inputs.cleaning import InkLevels, ink_map
from unscrawl.inputs.frame import Frame, mapped
from unscrawl.inputs.limits import MAX_CELLS, MAX_SCALED_PIXELS

CELL = 8
"""A model's input has sides that are multiples of this."""
INKED = 0.008
"""The share of a cell that ink must cover to count towards the limit and the cost."""
SOLID = 100
_SMALLEST_GLYPH = 6.0
_MOST_BLOTS = 10_000


@dataclass(frozen=True)
class Preprocessing:
    """How a model wants its pictures. It is stored with the weights."""

    glyph_height: float = 22.0
    """The height in pixels to which a typical glyph is scaled."""
    square: int = 0
    """If set, the writing is fitted into a square of this side instead."""
    ink: InkLevels = field(default_factory=InkLevels)


@dataclass(frozen=True)
class Writing:
    """The ink of a picture, cropped."""

    ink: np.ndarray
    glyph_height: float
    frame: Frame
    """From the picture's coordinates to those of `ink`."""

    def scaled(
        self, preprocessing: Preprocessing, zoom: float = 1.0, margin: tuple[int, int] = (4, 4)
    ) -> tuple[np.ndarray, Frame]:
        """A model's input, and the map to it from the picture's coordinates."""
        size = np.array(self.ink.shape[::-1])
        side = preprocessing.square
        if side:
            scale = ((side - 2 * np.array(margin)) / size).min()
        else:
            scale = zoom * preprocessing.glyph_height / self.glyph_height
        width, height = np.maximum(np.rint(size * scale), 1).astype(int).tolist()
        if width * height > MAX_SCALED_PIXELS:
            raise TooMuchInkError
        left, top = margin
        shape = [side or -(-(length + 3) // CELL) * CELL for length in (top + height, left + width)]
        pixels = np.zeros(shape, np.uint8)
        pixels[top : top + height, left : left + width] = resized(self.ink, width, height)
        if not side and pixels.size > MAX_CELLS * CELL**2:
            cells = shrunk(pixels.astype(np.float32), CELL)
            if np.count_nonzero(cells > 255 * INKED) > MAX_CELLS:
                raise TooMuchInkError
        return pixels, self.frame.then(Frame.of((width, height) / size, margin))


def _solid(ink: np.ndarray) -> np.ndarray:
    return cv2.threshold(ink, SOLID, 1, cv2.THRESH_BINARY)[1]


def resized(pixels: np.ndarray, width: int, height: int) -> np.ndarray:
    method = cv2.INTER_AREA if width < pixels.shape[1] else cv2.INTER_CUBIC
    return cv2.resize(pixels, (width, height), interpolation=method)


def shrunk(pixels: np.ndarray, factor: int) -> np.ndarray:
    """Smaller by a whole factor, which OpenCV does many times faster than any other."""
    height, width = (side // factor for side in pixels.shape)
    return (
        resized(pixels[: height * factor, : width * factor], width, height)
        if factor > 1
        else pixels
    )


def warped(pixels: np.ndarray, to_pixels: np.ndarray, size: np.ndarray, border: int) -> np.ndarray:
    """A picture of that (width, height). `to_pixels` takes its coordinates to `pixels`'."""
    if (factor := int(abs(np.linalg.det(to_pixels)) ** 0.5)) > 1:  # Or thin strokes would break.
        corners = mapped(to_pixels, np.array([[0, 0], [1, 0], [0, 1], [1, 1]]) * size)
        (left, top), (right, bottom) = np.sort(corners, 0)[[0, -1]].clip(0).astype(int).tolist()
        window = pixels[top : bottom + factor, left : right + factor]
        if min(window.shape) >= factor:
            pixels = shrunk(window, factor)
            to_pixels = Frame.of(1, (-left, -top)).then(Frame.of(1 / factor)).matrix() @ to_pixels
    # OpenCV counts from the middle of a pixel, and we from its corner.
    warp = (Frame.of(1, -0.5).matrix() @ to_pixels @ Frame.of(1, 0.5).matrix())[:2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(pixels, warp, size.tolist(), flags=flags, borderMode=border)


def find_writing(grey: np.ndarray, levels: InkLevels) -> Writing:
    """The one way from a grey picture to a model's input, in training and in reading."""
    return writing_in(ink_map(grey, levels))


def writing_in(ink: np.ndarray) -> Writing:
    """The writing in a map of ink."""
    blots = cv2.connectedComponentsWithStats(_solid(ink))[2][1:]
    if not len(blots):
        raise NoHandwritingError
    if len(blots) > _MOST_BLOTS:
        raise TooMuchInkError
    glyph_height = max(_glyph_height(blots), _SMALLEST_GLYPH)
    left, top, right, bottom = _bounds(blots, glyph_height)
    left, top = max(left - 1, 0), max(top - 1, 0)
    crop = ink[top : bottom + 1, left : right + 1]
    return Writing(crop, glyph_height, Frame.of(1, (-left, -top)))


def cropped_to_ink(ink: np.ndarray, glyph_height: float) -> Writing:
    left, top, width, height = cv2.boundingRect(_solid(ink))
    if not width:
        raise NoHandwritingError
    left, top = max(left - 1, 0), max(top - 1, 0)
    crop = ink[top : top + height + 2, left : left + width + 2]
    return Writing(crop, glyph_height, Frame.of(1, (-left, -top)))


def upright_height(sizes: np.ndarray, fewest: int = 1) -> float | None:
    """Of symbols' (width, height), the median height of those that are neither bars nor dots."""
    width, height = sizes.T
    width, height = width[height > 0.3 * width], height[height > 0.3 * width]
    if len(height):  # The brackets of a matrix say nothing of its entries. Dots are no entries.
        entries = height[height > 0.12 * np.sort(height)[3 * len(height) // 4]]
        height = height[(height < 3 * width) | (height < 2.2 * median_low(entries.tolist()))]
    height = height[height > 0.12 * height.max(initial=0)]
    return median(height.tolist()) if len(height) >= fewest else None


def _glyph_height(blots: np.ndarray) -> float:
    """The median height of the connected blots of ink, leaving out bars, dots and specks."""
    width, height, area = blots[:, 2:].T
    upright = height > 0.25 * width
    if not upright.any():
        return max(float(height.max()), min(0.8 * median(width.tolist()), 5.0 * height.max()))
    # The brackets of a vector hold more ink than its entries. Dots are no entries.
    tallest = height.argmax()
    entries = (
        upright & (height < height[tallest] / 2.5) & (height > 4 * area[tallest] / height[tallest])
    )
    if height[tallest] > 3 * width[tallest] and entries.sum() > 1:
        upright &= (height < 3 * width) | (height < 0.7 * height[tallest])
    height, area = height[upright], area[upright]
    order = np.argsort(height)
    weights = np.cumsum(np.sqrt(area[order]))
    usual = height[order][np.searchsorted(weights, 0.6 * weights[-1])]
    return float(median(height[height > 0.4 * usual].tolist()))


def _bounds(blots: np.ndarray, glyph_height: float) -> list[int]:
    """Left, top, right and bottom of the glyphs and of the dots near them."""
    starts, ends = blots[:, :2], blots[:, :2] + blots[:, 2:4]
    longest = blots[:, 2:4].max(1)
    large = longest >= min(0.35 * glyph_height, longest.max())
    reach = glyph_height * np.array([3.0, 1.0])
    near = ((ends > starts[large].min(0) - reach) & (starts < ends[large].max(0) + reach)).all(1)
    return [*starts[near].min(0).tolist(), *ends[near].max(0).tolist()]
