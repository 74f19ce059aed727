"""Which line each cell of writing belongs to."""

from collections.abc import Iterator

import cv2
import numpy as np

from unscrawl.errors import TooMuchInkError
from unscrawl.inputs.limits import MAX_LINES
from unscrawl.page_maps import STRIDE, WIDEST_GAP
from unscrawl.reading.survey import Survey

# In glyph heights.
_FARTHEST_AXIS, _ON_AN_AXIS = 1.0, 0.6
_OVERLAP, _STEP = 2.5, 0.9
"""How far two parts of one line may overlap, and how far their axes may differ where they meet."""
_LONGEST_SCRAP, _BESIDE = 3.5, 1.0
_LEVEL, _MINGLED = 0.5, 0.3
"""Shares of a piece's rows, and of its cells."""


def line_numbers(survey: Survey) -> np.ndarray:
    """For each cell of writing, the number of its line: the one whose axis it points to."""
    maps, writing = survey.maps, survey.writing
    if not writing.any():
        return np.zeros(writing.shape, np.int32)
    unit = survey.glyph_height / STRIDE
    count, axes = cv2.connectedComponents((maps.axis > 0.5).view(np.uint8), connectivity=4)
    distance, nearest = cv2.distanceTransformWithLabels(
        (axes == 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    rows, columns = np.nonzero(writing)
    at = np.rint(rows + maps.drop[writing] / STRIDE).astype(int).clip(0, len(axes) - 1), columns
    # Writing that points into a blank, but itself stands on an axis, belongs to that one.
    astray = (distance[at] >= _FARTHEST_AXIS * unit) & (distance[writing] < _ON_AN_AXIS * unit)
    at = np.where(astray, rows, at[0]), columns
    owners = np.zeros(axes.shape, np.int32)
    numbers = np.insert(axes[axes > 0], 0, 0)[nearest[at] * (count > 1)]
    owners[writing] = numbers * (distance[at] < _FARTHEST_AXIS * unit)

    # Writing that points to no axis is still read, as a line of its own.
    stray = writing & (owners == 0)
    joined = cv2.dilate(stray.view(np.uint8), np.ones((3, int(2 * unit) | 1), np.uint8))
    owners[stray] = count + cv2.connectedComponents(joined)[1][stray]
    owners = _joined(owners, rows + ~astray * maps.drop[writing] / STRIDE, unit)
    # A speck is no line. It may belong to one, and then is cut out with it.
    owners[np.bincount(owners.ravel())[owners] < 0.3 * unit**2] = 0
    return owners


def _joined(owners: np.ndarray, axis: np.ndarray, unit: float) -> np.ndarray:
    """Mends broken axes. `axis` has the row that each cell of writing points to."""
    rows, columns = np.nonzero(owners)
    numbers, groups = np.unique(owners[rows, columns], return_inverse=True)
    if len(numbers) > 3 * MAX_LINES:
        raise TooMuchInkError
    left, right = np.full(len(numbers), owners.shape[1]), np.zeros(len(numbers), int)
    np.minimum.at(left, groups, columns)
    np.maximum.at(right, groups, columns)

    def level(near: np.ndarray) -> np.ndarray:
        return np.bincount(groups, axis * near) / np.bincount(groups, near)

    starts = level(columns < left[groups] + 2 * unit)
    ends = level(columns > right[groups] - 2 * unit)
    rise: np.ndarray = starts - ends[:, None]
    gap, step = (left - right[:, None]) / unit, abs(rise) / unit
    goes_on = (gap > -_OVERLAP) & (gap < WIDEST_GAP) & (step < _STEP) & (left > left[:, None])
    pairs = np.argwhere(goes_on).tolist()

    index = np.zeros(owners.shape, int)
    index[rows, columns] = groups + 1
    for piece in range(len(numbers)):
        own = groups == piece
        hosts = _hosts(index, rows[own], columns[own], unit)
        pairs += ([piece, host - 1] for host in hosts)

    for first, second in pairs:
        numbers[numbers == numbers[second]] = numbers[first]
    owners[rows, columns] = numbers[groups]
    return owners


def _hosts(index: np.ndarray, y: np.ndarray, x: np.ndarray, unit: float) -> Iterator[int]:
    """The numbers in `index` of the lines whose ink claims the piece at those cells."""
    # A scrap that touches a longer line, such as a limit or a numerator, is part of it. A
    # long one is only if it mingles with that line's ink.
    start = x.min()
    window = index[max(y.min() - 2, 0) : y.max() + 3, max(start - 2, 0) : x.max() + 3]
    own = window == index[y[0], x[0]]
    near = cv2.dilate(own.view(np.uint8), np.ones((3, 3), np.uint8)) > 0
    touched = window[near & (window > 0) & ~own]
    if len(touched) > (np.ptp(x) / unit >= _LONGEST_SCRAP) * _MINGLED * len(x):
        yield int(np.bincount(touched).argmax())

    # Writing that goes straight on from a line's ink, as the rest of a denominator does, is its.
    level, reach = y[x < start + 2 * unit], int(_BESIDE * unit) + 1
    before = index[level.min() : level.max() + 1, max(start - reach, 0) : start]
    # A line above or below may reach into those rows, but not into most of them.
    for earlier in set(before[before > 0].tolist()):
        if (before == earlier).any(1).mean() > _LEVEL:
            yield earlier
