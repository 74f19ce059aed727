"""Examples kept on the device and used several times, since a GPU outruns their drawing."""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from random import Random
from threading import Event, Thread
from typing import Any

import torch

from unscrawl.training.batches import mapped

PARTS = 8
"""A batch is put together anew each time, from this many parts of one shape."""


@dataclass(frozen=True)
class ReplayConfig:
    gigabytes: float = 8.0
    """Of the device's memory. Past it, the oldest examples go."""
    uses: float = 6.0
    """The most times that an example is used, on average. Past it, training waits for new ones."""
    warp: float = 1.7
    """The most pixels by which the ink of a formula is typically moved, anew at each use."""


def shape_of(batch: tuple) -> Hashable:
    return mapped(batch, lambda tensor: tensor.shape)


def replayed(
    parts: Iterator[Any], config: ReplayConfig, device: torch.device, rng: Random
) -> Iterator[Any]:
    """Batches from `parts`, which are named tuples of arrays. Timing decides which come when."""
    arrivals: SimpleQueue = SimpleQueue()
    closed, store, credit = Event(), _Store(config.gigabytes * 1e9), 0.0
    receiver = Thread(target=_receive, args=(parts, arrivals, closed), daemon=True)
    receiver.start()
    try:
        while True:
            while credit < PARTS or not arrivals.empty():
                if isinstance(part := arrivals.get(), Exception):
                    raise part
                store.add(mapped(part, partial(torch.as_tensor, device=device)))
                credit += config.uses
            credit -= PARTS
            yield store.batch(rng)
    finally:
        closed.set()
        receiver.join()


def _receive(parts: Iterator[Any], arrivals: SimpleQueue, closed: Event) -> None:
    try:
        while not closed.is_set():
            arrivals.put(next(parts))
            # A device that is slower than the workers must not let their parts pile up.
            while arrivals.qsize() > 100 * PARTS and not closed.wait(0.05):
                pass
    except Exception as error:
        arrivals.put(error)


class _Store:
    def __init__(self, capacity: float) -> None:
        self.free = capacity
        self.shapes: deque[Hashable] = deque()
        """Of each part, the oldest first."""
        self.parts: dict[Hashable, deque] = defaultdict(deque)

    def add(self, part: tuple) -> None:
        self.shapes.append(shape := shape_of(part))
        self.parts[shape].append(part)
        self.free -= _bytes(part)
        while self.free < 0 and len(self.shapes) > 1:
            self.free += _bytes(self.parts[self.shapes.popleft()].popleft())

    def batch(self, rng: Random) -> tuple:
        chosen = rng.choices(self.parts[rng.choice(self.shapes)], k=PARTS)
        fields = zip(*chosen, strict=True)
        return type(chosen[0])(*(f[0] if isinstance(f[0], int) else torch.cat(f) for f in fields))


def _bytes(part: tuple) -> int:
    return sum(field.nbytes for field in part if not isinstance(field, int))
