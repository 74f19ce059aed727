"""The cores that one picture may use."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from threading import main_thread

_MOST_FOR_ONE_RUN = 4


@dataclass(frozen=True)
class Cores:
    count: int = 1

    @property
    def for_one_run(self) -> int:
        """The threads to give one run of a network, which gains little from many."""
        return min(self.count, _MOST_FOR_ONE_RUN)

    def each[T, U](self, function: Callable[[T], U], items: Sequence[T]) -> list[U]:
        """Like `map`, but side by side."""
        # No thread can be started once a program's main thread has ended.
        if min(self.count, len(items)) < 2 or not main_thread().is_alive():
            return list(map(function, items))
        with ThreadPoolExecutor(self.count) as pool:
            return list(pool.map(function, items))
