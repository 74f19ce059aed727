"""Separating the ink from the paper, whatever their colours and the lighting."""

from dataclasses import dataclass

import cv2
import numpy as np

from unscrawl.errors import NoHandwritingError, OptionError

_FAINTEST, _FAINTEST_IN_GRAIN = 10, 35


@dataclass(frozen=True)
class InkLevels:
    """Shares of a stroke's contrast. Manifests that name none rely on these defaults."""

    bare: float = 0.12
    full: float = 0.92
    full_in_a_line: float = 0.8

    def __post_init__(self) -> None:
        if not self.bare < min(self.full, self.full_in_a_line):
            raise OptionError("preprocessing.ink: bare must be less than the full levels")


def ink_map(grey: np.ndarray, levels: InkLevels) -> np.ndarray:
    """How much ink each pixel holds: 0 on paper, 255 in the middle of a stroke."""
    try:
        return _clear_ink(grey, _FAINTEST, levels)
    except NoHandwritingError:  # Bold strokes outlast a blur. Grain and a screen's mesh do not.
        return _clear_ink(cv2.GaussianBlur(grey, (0, 0), 1.5), _FAINTEST_IN_GRAIN, levels)


def _darkness(grey: np.ndarray) -> np.ndarray:
    if looks_light_on_dark(grey):
        grey = 255 - grey
    # Closing wipes out whatever is narrower than its kernel, and keeps the edges of shadows.
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((_reach(grey),) * 2, np.uint8))
    return cv2.divide(cv2.subtract(paper, grey), paper, scale=255)


def line_ink_map(
    grey: np.ndarray, mask: np.ndarray, glyph_height: float, levels: InkLevels
) -> np.ndarray:
    """The `ink_map` of the writing under a `mask`. A faint pen counts as a dark one does."""
    darkness = _darkness(np.where(mask, grey, np.median(grey[mask]).astype(np.uint8)))
    floor, noise = _grain(_running_counts(darkness[mask]))
    above = cv2.subtract(darkness, np.full(4, floor)) * mask
    reach = int(1.5 * glyph_height) | 1
    strongest = cv2.dilate(above, np.ones((2 * reach + 1, reach), np.uint8))
    contrast = cv2.blur(strongest, (reach // 2 | 1, reach)).astype(np.float32)
    contrast = np.maximum(contrast, max(0.3 * contrast.max(), _FAINTEST, 4 * noise))
    low = np.maximum(1.5 * noise, levels.bare * contrast)
    ink = 255 * (above - low) / (levels.full_in_a_line * contrast - low)
    return ink.clip(0, 255).astype(np.uint8)


def _clear_ink(grey: np.ndarray, faintest: int, levels: InkLevels) -> np.ndarray:
    darkness = _darkness(grey)
    counts = _running_counts(darkness)
    floor, noise = _grain(counts)
    split = int(cv2.threshold(darkness, 0, 255, cv2.THRESH_OTSU)[0])
    peak = np.searchsorted(counts, counts[split] + 0.9 * (counts[-1] - counts[split]))
    contrast = peak - floor
    if contrast < max(faintest, 4.5 * noise):
        raise NoHandwritingError
    low = floor + max(1.5 * noise, levels.bare * contrast)
    table = np.interp(np.arange(256), [low, floor + levels.full * contrast], [0, 255])
    return cv2.LUT(darkness, table.astype(np.uint8))


def _running_counts(darkness: np.ndarray) -> np.ndarray:
    return np.cumsum(cv2.calcHist([darkness], [0], None, [256], [0, 256]).ravel(), dtype=float)


def _grain(counts: np.ndarray) -> tuple[float, float]:
    """The darkness of bare paper, and its spread."""
    quartile, floor = np.searchsorted(counts, counts[-1] * np.array([0.2, 0.45])).tolist()
    return float(floor), 1.4 * (floor - quartile)


def _reach(grey: np.ndarray) -> int:
    """An odd number of pixels that no stroke is as wide as."""
    return min(max(min(grey.shape) // 4, 15), 61) | 1


def looks_light_on_dark(grey: np.ndarray) -> bool:
    """Ink is what departs rarely and far from its surroundings, so it decides the skew."""
    surroundings = cv2.blur(grey, (2 * _reach(grey) + 1,) * 2)
    lighter, darker = cv2.subtract(grey, surroundings), cv2.subtract(surroundings, grey)
    return cv2.norm(lighter, cv2.NORM_L2SQR) > cv2.norm(darker, cv2.NORM_L2SQR)
