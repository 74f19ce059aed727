"""A penalty on answers that end before their last glyph, and so drop writing."""

import numpy as np

from unscrawl.decoding.protocol import Encoding, Prediction

_EARLY_END = -3.0
"""Added to the log-probability of padding."""


def slow_to_end(encoding: Encoding) -> Encoding:
    """The decoder may end its answer before the last glyph, but must be surer to do so."""
    count = int(encoding.positions[encoding.anchored].max(initial=-1)) + 1

    def step(tokens: np.ndarray, causal: bool) -> Prediction:
        symbols, modifiers = encoding.step(tokens, causal)
        symbols = symbols.copy()
        total = np.log1p(np.expm1(_EARLY_END) * np.exp(symbols[:count, :1]))
        symbols[:count, 0] += _EARLY_END
        symbols[:count] -= total
        return Prediction(symbols, modifiers)

    return encoding._replace(step=step)
