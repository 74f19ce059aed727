"""What decoding needs of a runtime. ONNX Runtime and torch both provide it."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np


class Prediction(NamedTuple):
    """Log-probabilities at each position."""

    symbols: np.ndarray
    """(length, symbols)"""
    modifiers: np.ndarray
    """(length, modifiers)"""

    def best(self) -> np.ndarray:
        """(length, 2): the likeliest token at each position, with no regard to grammar."""
        return np.stack([self.symbols.argmax(1), self.modifiers.argmax(1)], 1)

    def of(self, tokens: np.ndarray) -> np.ndarray:
        """(length, 2): the log-probabilities of `tokens`."""
        at = np.arange(len(tokens))
        return np.stack([self.symbols[at, tokens[:, 0]], self.modifiers[at, tokens[:, 1]]], 1)


type Step = Callable[[np.ndarray, bool], Prediction]
"""One pass of the decoder over (length, 2) tokens: causal if the flag is set, else diffusion."""


class Encoding(NamedTuple):
    """One picture after the encoder."""

    step: Step
    length: int
    """How many positions the decoder has."""
    positions: np.ndarray
    """(glyphs,): the position that each candidate glyph anchors, if it is a whole number."""
    boxes: np.ndarray
    """(glyphs, 4): left, top, right and bottom, in the pixels that the encoder saw."""
    certainty: np.ndarray
    """(glyphs,): the log-probability that the candidate was rightly kept or dropped."""

    @property
    def anchored(self) -> np.ndarray:
        """(glyphs,): the candidates that were kept."""
        return self.positions % 1 == 0


class Runtime(Protocol):
    def encode(self, pixels: np.ndarray) -> Encoding:
        """`pixels` is (height, width), in bytes, with ink at 255."""
