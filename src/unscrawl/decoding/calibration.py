"""From the network's probabilities to the chance of being right."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_LEAST_FITTED = 1e-3


def _logit(probability: np.ndarray | float) -> np.ndarray:
    probability = np.clip(probability, 1e-9, 1 - 1e-5)
    return np.log(probability / (1 - probability))


@dataclass(frozen=True)
class Calibration:
    """Platt scaling, with the offset given as a factor on the odds."""

    slope: float = 1.0
    odds: float = 1.0

    def __call__(self, probability: np.ndarray | float) -> np.ndarray:
        return 1 / (1 + np.exp(-self.slope * _logit(probability)) / self.odds)

    def refitted(self, probabilities: Sequence[float], right: Sequence[bool]) -> Calibration:
        """By Newton's method, with a weak pull towards this one that keeps small sets sane."""
        x = np.stack([_logit(np.array(probabilities)), np.ones(len(right))], 1)
        # Confidences are rounded, so the least say little, yet they would sway the slope most.
        kept = np.array(probabilities) > _LEAST_FITTED
        x, hits = x[kept], np.array(right)[kept]
        prior, weights = np.array([self.slope, np.log(self.odds)]), np.zeros(2)
        for _ in range(25):
            p = 1 / (1 + np.exp(-x @ weights))
            gradient = x.T @ (p - hits) + weights - prior
            weights -= np.linalg.solve((x.T * p * (1 - p)) @ x + np.eye(2), gradient)
        return Calibration(
            round(max(float(weights[0]), 0.05), 4), round(float(np.exp(weights[1])), 6)
        )
