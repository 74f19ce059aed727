"""What the page network says of each place in a picture."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from unscrawl.model_folder import WEIGHTS
from unscrawl.sessions import open_session

BUNDLED_PAGE = Path(__file__).parent / "page_model"
GRAPH = "page.onnx"
STRIDE, COARSEST = 4, 32
"""The pixels to a cell of the maps, and what a picture's sides must be multiples of."""
GLYPH_HEIGHT = 13.0
"""The height in pixels at which the network sees writing best."""
WIDEST_GAP = 2.8
"""In glyph heights. A wider one ends a line's axis."""
_GRAINY = 0.3


class PageMaps(NamedTuple):
    """Each is (rows, columns), with a cell for each `STRIDE` pixels."""

    writing: np.ndarray
    """The chance that the cell has ink of a symbol or a word."""
    axis: np.ndarray
    """The chance that it lies on the axis of a line, where a minus sign would stand."""
    drop: np.ndarray
    """The pixels from its ink down to the axis of that ink's line."""
    glyph_height: np.ndarray
    """In pixels."""
    printed: np.ndarray
    """The chance that its ink is print."""
    turns: np.ndarray
    """(4, rows, columns): the log-probability of each number of quarter turns anticlockwise."""


def contrast(grey: np.ndarray) -> np.ndarray:
    """The network's input: how much darker each pixel is than its surroundings, in any light."""
    pixels = grey.astype(np.float32)
    around = cv2.blur(pixels, (25, 25), borderType=cv2.BORDER_REPLICATE)
    difference = (around - pixels) / (around + 60)
    return 3 * difference / (np.abs(difference) + 0.15)


def page_maps(grey: np.ndarray, folder: Path = BUNDLED_PAGE, *, threads: int = 1) -> PageMaps:
    """`grey` is a picture in bytes, of any size."""
    rows, columns = (-(-side // STRIDE) for side in grey.shape)
    # It learnt on patches of pages, so a close crop is given some paper round it.
    margins = [(COARSEST // 2, COARSEST // 2 + -side % COARSEST) for side in grey.shape]
    pixels = contrast(grey)
    # But the rim of a grainy desk, against blank paper, would look like a line of writing.
    rim = np.abs(np.concatenate([pixels[0], pixels[-1], pixels[:, 0], pixels[:, -1]]))
    padded = np.pad(pixels, margins, "reflect" if np.median(rim) > _GRAINY else "constant")
    outputs = _session(folder, threads).run(None, {"contrast": padded})
    start = COARSEST // 2 // STRIDE
    return PageMaps(*(m[..., start : start + rows, start : start + columns] for m in outputs))


@cache
def _session(folder: Path, threads: int) -> Any:
    weights = np.fromfile(folder / WEIGHTS, np.uint8)
    return open_session((folder / GRAPH).read_bytes(), threads, files={WEIGHTS: weights})
