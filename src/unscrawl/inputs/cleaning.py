"""Separating the ink from the paper, whatever their colours and the lighting."""

import cv2
import numpy as np

from unscrawl.errors import NoHandwritingError

_FAINTEST = 10


def ink_map(grey: np.ndarray) -> np.ndarray:
    """How much ink each pixel holds: 0 on paper, 255 in the middle of a stroke."""
    reach = min(max(min(grey.shape) // 4, 15), 61) | 1
    if _is_light_on_dark(grey, reach):
        grey = 255 - grey
    # Closing wipes out whatever is narrower than its kernel, and keeps the edges of shadows.
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((reach, reach), np.uint8))
    darkness = cv2.divide(cv2.subtract(paper, grey), paper, scale=255)

    counts = np.cumsum(cv2.calcHist([darkness], [0], None, [256], [0, 256]).ravel(), dtype=float)
    quartile, floor = np.searchsorted(counts, counts[-1] * np.array([0.2, 0.45]))
    noise = 1.4 * (floor - quartile)
    split = int(cv2.threshold(darkness, 0, 255, cv2.THRESH_OTSU)[0])
    peak = np.searchsorted(counts, counts[split] + 0.9 * (counts[-1] - counts[split]))
    contrast = peak - floor
    if contrast < max(_FAINTEST, 4.5 * noise):
        raise NoHandwritingError
    low = floor + max(1.5 * noise, 0.12 * contrast)
    levels = np.interp(np.arange(256), [low, floor + 0.92 * contrast], [0, 255])
    return cv2.LUT(darkness, levels.astype(np.uint8))


def _is_light_on_dark(grey: np.ndarray, reach: int) -> bool:
    """Ink is what departs rarely and far from its surroundings, so it decides the skew."""
    surroundings = cv2.blur(grey, (2 * reach + 1, 2 * reach + 1))
    lighter, darker = cv2.subtract(grey, surroundings), cv2.subtract(surroundings, grey)
    return cv2.norm(lighter, cv2.NORM_L2SQR) > cv2.norm(darker, cv2.NORM_L2SQR)
