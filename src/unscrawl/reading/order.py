"""The order in which the lines of a page are read."""

import numpy as np

_GUTTER = 1.0
_LINES_A_COLUMN, _NARROWEST_COLUMN = 3, 5.0


def reading_order(boxes: np.ndarray) -> list[list[int]]:
    """Rows of indices into `boxes` (n, 4), which are level and in glyph heights.

    A column is read to its foot before the one beside it, and what spans both comes between.
    """
    bands = _parted(boxes, np.arange(len(boxes)), axis=1, gap=-0.5)
    rows: list[list[int]] = []
    while bands:
        # The longest run of bands, from the first, that a gutter goes right through.
        count = 0
        while count < len(bands) and len(_parted(boxes, np.concatenate(bands[: count + 1]))) > 1:
            count += 1
        block, bands = np.concatenate(bands[: max(count, 1)]), bands[max(count, 1) :]
        columns = [c for c in _parted(boxes, block) if _is_column(boxes[c])]
        if len(columns) < 2:
            rows += _rows(boxes, block)
            continue
        starts = [boxes[column, 0].min() for column in columns[1:]]
        sides = np.searchsorted(starts, boxes[block, 0], side="right")
        rows += [row for n in range(len(columns)) for row in _rows(boxes, block[sides == n])]
    return rows


def _is_column(boxes: np.ndarray) -> bool:
    """Numbers down a margin are not."""
    widths = boxes[:, 2] - boxes[:, 0]
    return len(boxes) >= _LINES_A_COLUMN and bool(np.median(widths) > _NARROWEST_COLUMN)


def _parted(
    boxes: np.ndarray, chosen: np.ndarray, axis: int = 0, gap: float = _GUTTER
) -> list[np.ndarray]:
    """`chosen`, split wherever a blank of `gap` runs right across the axis."""
    chosen = chosen[np.argsort(boxes[chosen, axis])]
    ends = np.maximum.accumulate(boxes[chosen, axis + 2])
    cuts = np.flatnonzero(boxes[chosen[1:], axis] - ends[:-1] > gap) + 1
    return np.split(chosen, cuts) if len(chosen) else []


def _rows(boxes: np.ndarray, chosen: np.ndarray) -> list[list[int]]:
    middles, rows = boxes[:, 1::2].mean(1), list[list[int]]()
    leeway = np.maximum(0.9, (boxes[:, 3] - boxes[:, 1]) / 2)  # Scripts move a tall box's middle.
    for n in sorted(chosen.tolist(), key=middles.item):
        beside = rows and all(
            abs(middles[n] - middles[m]) < min(leeway[n], leeway[m])
            and (boxes[n, 0] > boxes[m, 2] - 1 or boxes[m, 0] > boxes[n, 2] - 1)
            for m in rows[-1]
        )
        if not beside:
            rows.append([])
        rows[-1].append(n)
    return [sorted(row, key=boxes[:, 0].item) for row in rows]
