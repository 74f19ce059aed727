"""A few fixed sizes of batch, so that a GPU can record the step for each and play it again."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from unscrawl.inputs.writing import CELL
from unscrawl.synthesis.examples import Example
from unscrawl.training.batches import Size, cost, halved, size_of

_HALVINGS = 5
_STEPS = (CELL, CELL, 2, 16)
"""What the fields of a size are multiples of."""
_COST_OF_LEAVING_OUT = 12
"""In multiples of the example's own."""


class Buckets:
    def __init__(self, examples: Iterable[Example]) -> None:
        """Fitted to pad those `examples` little."""
        sizes = np.array(list(map(size_of, examples)))
        sizes = -(-sizes // _STEPS) * _STEPS
        self.sizes = np.array([sizes[group].max(0) for group in halved(sizes, _HALVINGS)])
        for _ in range(4):
            for number in range(len(self.sizes)):
                self._adjust(number, sizes)
        costs = _costs(sizes, self.sizes)
        self.mean_cost = float(np.mean(costs.min(0), where=np.isfinite(costs).any(0)))

    def _adjust(self, number: int, sizes: np.ndarray) -> None:
        """Change each side of one bucket to what makes all the examples cheapest."""
        others = _costs(sizes, np.delete(self.sizes, number, 0)).min(0, initial=np.inf)
        others = np.minimum(others, _COST_OF_LEAVING_OUT * cost(sizes))
        for axis, values in enumerate(map(np.unique, sizes.T)):
            options = np.repeat(self.sizes[None, number], len(values), 0)
            options[:, axis] = values
            self.sizes[number] = options[np.minimum(_costs(sizes, options), others).sum(1).argmin()]

    def grouped(
        self, examples: Iterator[Example], mean_size: float
    ) -> Iterator[tuple[Sequence[Example], Size]]:
        """Groups of like cost, and what to pad each to. What fits no bucket is left out."""
        counts = np.maximum(np.rint(mean_size * self.mean_cost / cost(self.sizes)), 1)
        waiting: list[list[Example]] = [[] for _ in counts]
        for example in examples:
            costs = _costs(np.array([size_of(example)]), self.sizes)[:, 0]
            if np.isfinite(costs[number := costs.argmin()]):
                waiting[number].append(example)
                if len(waiting[number]) == counts[number]:
                    yield waiting[number], Size(*self.sizes[number].tolist())
                    waiting[number] = []


def _costs(sizes: np.ndarray, buckets: np.ndarray) -> np.ndarray:
    """(buckets, examples): infinite where one does not fit."""
    return np.where((sizes <= buckets[:, None]).all(2), cost(buckets)[:, None], np.inf)
