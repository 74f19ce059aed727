r"""Which tokens stood in a box that was rubbed out, and so go into a `\boxed`."""

from collections.abc import Iterator, Sequence

import numpy as np

from unscrawl.latex.grammar import obeys
from unscrawl.latex.sat import STRUCTURE, Token
from unscrawl.latex.words import WORD

BOXED = r"\boxed"
_WIDEST_MARGIN = 1.8
"""In glyph heights."""


def boxed_spans(
    tokens: Sequence[Token], corners: np.ndarray, boxes: np.ndarray, glyph_height: float
) -> Iterator[range]:
    """For each of `boxes` (n, 2, 2) that fits closely round a formula within one line.

    `corners` (tokens, 2, 2) are those of the tokens. A box round a sentence makes no formula of it.
    """
    if not len(boxes):
        return
    inked, middles = np.array([t.symbol not in STRUCTURE for t in tokens]), corners.mean(1)
    free = np.array([token.symbol != BOXED for token in tokens])
    for low, high in boxes:
        inside = np.flatnonzero(inked & ((low < middles) & (middles < high)).all(1))
        if not len(inside):
            continue
        span = range(inside[0], inside[-1] + 1)
        own = tokens[span.start : span.stop]
        margins = corners[inside, 0].min(0) - low, high - corners[inside, 1].max(0)
        if (
            np.max(margins) < _WIDEST_MARGIN * glyph_height
            and free[span].all()
            and inked[span].sum() == len(inside) > 2 * sum(t.symbol == WORD for t in own)
            and obeys(own)
        ):
            free[span] = False
            yield span
