"""From the network's probabilities to the chance of being right."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

_LEAST_FITTED = 1e-3


def _logit(probability: ArrayLike) -> np.ndarray:
    clipped = np.clip(probability, 1e-9, 1 - 1e-5)
    return np.log(clipped / (1 - clipped))


def _features(probability: ArrayLike, weakest: ArrayLike, has_words: ArrayLike) -> np.ndarray:
    return np.stack(np.broadcast_arrays(_logit(probability), 1, _logit(weakest), has_words), -1)


@dataclass(frozen=True)
class Calibration:
    """Platt scaling, with the offset given as a factor on the odds, and two cues for formulas."""

    slope: float = 1.0
    odds: float = 1.0
    weakest: float = 0.0
    """The slope for the least sure symbol. Many slight doubts mean less than one grave one."""
    word_odds: float = 1.0
    """A factor on the odds if there are words, whose spaces and capitals have no probability."""

    @property
    def _weights(self) -> np.ndarray:
        return np.array([self.slope, np.log(self.odds), self.weakest, np.log(self.word_odds)])

    def __call__(
        self, probability: ArrayLike, weakest: ArrayLike = 0.5, has_words: ArrayLike = False
    ) -> np.ndarray:
        """`weakest` is the least sure symbol's probability. The defaults have no effect."""
        return 1 / (1 + np.exp(-_features(probability, weakest, has_words) @ self._weights))

    def refitted(
        self,
        probabilities: ArrayLike,
        right: ArrayLike,
        weakest: ArrayLike = 0.5,
        has_words: ArrayLike = False,
    ) -> Calibration:
        """By Newton's method, with a weak pull towards this one that keeps small sets sane."""
        # Confidences are rounded, so the least say little, yet they would sway the slope most.
        kept = np.asarray(probabilities) > _LEAST_FITTED
        x, hits = _features(probabilities, weakest, has_words)[kept], np.asarray(right)[kept]
        weights = np.zeros_like(prior := self._weights)
        for _ in range(25):
            p = 1 / (1 + np.exp(-x @ weights))
            gradient = x.T @ (p - hits) + weights - prior
            weights -= np.linalg.solve((x.T * p * (1 - p)) @ x + np.eye(len(prior)), gradient)
        slope, offset, for_weakest, for_words = weights.tolist()
        return Calibration(
            round(max(slope, 0.05), 4),
            round(float(np.exp(offset)), 6),
            round(max(for_weakest, 0.0), 4),
            round(float(np.exp(for_words)), 6),
        )
