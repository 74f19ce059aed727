"""Examples of similar size, padded into tensors."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count, islice, repeat
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from unscrawl.inputs.writing import CELL, INKED, shrunk
from unscrawl.latex.vocabulary import Vocabulary
from unscrawl.synthesis.examples import Example

_FIRST_HALVINGS, _HALVINGS = 4, 7
_PIXELS_A_TOKEN, _PIXELS_A_CELL, _PIXELS_A_PAIR = 500, 70, 0.05
"""How many pixels take as long to train on as a token, an inked cell, and two that attend do."""
_ORDINARY_COST = 90_000


class Size(NamedTuple):
    height: int
    width: int
    tokens: int
    cells: int
    """Those that are inked."""


class Batch(NamedTuple):
    pixels: Tensor
    """(batch, 1, height, width)"""
    tokens: Tensor
    """(batch, length, 2), padded with zeros."""
    grounded: Tensor
    """(batch,): whether the three fields below are known."""
    owner: Tensor
    """(batch, cells)"""
    quality: Tensor
    """(batch, cells)"""
    boxes: Tensor
    """(batch, length, 4)"""
    cells: int = 0
    """If set, the inked cells to pad to. No shape in the network then depends on the ink."""

    def to(self, device: torch.device) -> Batch:
        """From the compact arrays of `padded` to the tensors that a network takes."""
        batch = mapped(self, lambda array: torch.as_tensor(array, device=device))
        return batch._replace(pixels=batch.pixels / 255, owner=batch.owner.long())


def mapped(batch: Any, change: Callable[[Any], Any]) -> Any:
    """A named tuple, perhaps of others, with each of its arrays or tensors changed."""
    if isinstance(batch, tuple):
        return type(batch)(*(mapped(field, change) for field in batch))
    return change(batch) if isinstance(batch, np.ndarray | Tensor) else batch


def padded(examples: Sequence[Example], vocabulary: Vocabulary, size: Size | None = None) -> Batch:
    """Of that `size`, or else of the least that holds them. Its fields are arrays."""
    height, width, length, cells = size or (
        *np.max([(*e.pixels.shape, len(e.tokens)) for e in examples], 0),
        0,
    )
    rows = len(examples)
    pixels = np.zeros((rows, 1, height, width), np.uint8)
    tokens = np.zeros((rows, length, 2), np.int64)
    owner = np.full((rows, height // CELL, width // CELL), -1, np.int16)
    quality = np.zeros(owner.shape, np.float32)
    boxes = np.zeros((rows, length, 4), np.float32)
    for n, example in enumerate(examples):
        _put(pixels[n, 0], example.pixels)
        _put(tokens[n], vocabulary.encode(example.tokens))
        for array, known in zip((owner, quality, boxes), example.grounding or (), strict=False):
            _put(array[n], known)
    grounded = np.array([example.grounding is not None for example in examples])
    by_cell = owner.reshape(rows, -1), quality.reshape(rows, -1)
    return Batch._make([pixels, tokens, grounded, *by_cell, boxes, cells])


def _put(padded: np.ndarray, values: np.ndarray) -> None:
    padded[: values.shape[0], : values.shape[1]] = values


def grouped(
    examples: Iterator[Example], mean_size: int, rng: np.random.Generator, needed: int | None = None
) -> Iterator[list[Example]]:
    """Groups with little padding. Equal `rng`s give groups of like cost at the same steps.

    A short run says how many groups are `needed`, so as not to draw far more than it will use.
    Otherwise the pool starts small, or drawing it might take all of a budget in minutes.
    """
    wanted = repeat(needed.bit_length()) if needed else count(_FIRST_HALVINGS)
    for halvings in (min(number, _HALVINGS) for number in wanted):
        pool = list(islice(examples, mean_size << halvings))
        sizes = np.array(list(map(size_of, pool)))
        groups = sorted(halved(sizes, halvings), key=lambda group: _padded_cost(sizes[group]))
        for number in rng.permutation(len(groups)):
            yield [pool[n] for n in groups[number]]


def thinned(examples: Iterator[Example], rng: np.random.Generator) -> Iterator[Example]:
    """Costly examples come less often, or a few of them would take most of the time."""
    return (e for e in examples if rng.random() * cost(np.array(size_of(e))) < _ORDINARY_COST)


def size_of(example: Example) -> Size:
    cells = np.count_nonzero(shrunk(example.pixels, CELL) > 255 * INKED)
    return Size._make([*example.pixels.shape, len(example.tokens), int(cells)])


def cost(sizes: np.ndarray) -> np.ndarray:
    height, width, tokens, cells = sizes.T
    by_cells = cells * (_PIXELS_A_CELL + _PIXELS_A_PAIR * cells)
    return height * width + _PIXELS_A_TOKEN * (tokens + 3) + by_cells


def _padded_cost(sizes: np.ndarray) -> int:
    return int(len(sizes) * cost(sizes.max(0)))


def halved(sizes: np.ndarray, times: int) -> list[np.ndarray]:
    """The indices of `sizes` (n, 4), in groups of equal cost that need little padding."""
    groups = [np.arange(len(sizes))]
    for _ in range(times):
        groups = [half for group in groups for half in _halves(group, sizes)]
    return groups


def _halves(group: np.ndarray, sizes: np.ndarray) -> list[np.ndarray]:
    """Two parts of equal cost, split by whichever of the sizes saves most."""
    options = []
    for along in sizes[group].T:
        ordered = group[np.argsort(along, kind="stable")]
        costs = cost(sizes[ordered]).cumsum()
        middle = np.searchsorted(costs, costs[-1] / 2) + 1
        options.append([part for part in np.split(ordered, [middle]) if len(part)])
    return min(options, key=lambda parts: sum(_padded_cost(sizes[part]) for part in parts))
