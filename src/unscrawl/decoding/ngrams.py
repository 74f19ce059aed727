"""A 4-gram model of formulas, which knows from much text what the decoder learnt from little."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from unscrawl.latex.sat import Token, split_modifier
from unscrawl.latex.words import WORD, is_word

BUNDLED_NGRAMS = Path(__file__).with_name("ngrams.npz")
ORDER = 4
EDGE = "<edge>"
"""Stands before a formula and after it."""
_BITS = 10
_SMOOTHING = 3
"""Witten and Bell's weight on the next lower order, for each kind of continuation."""
_FEWEST = 2.0


def units(token: Token) -> tuple[str, ...]:
    """Braces are units of their own, so that a script is known by its opener."""
    opener, closes = split_modifier(token.modifier)
    symbol = WORD if is_word(token.symbol) else token.symbol
    return (*[opener] * bool(opener), symbol, *"}" * closes)


class Ngrams:
    def __init__(self, names: Sequence[str], keys: np.ndarray, values: np.ndarray) -> None:
        """For each n-gram of the sorted `keys`, `values` (n, 2) has two shares.

        The first is that of its last unit after the others. The second is what it leaves, as a
        context, to the next lower order.
        """
        self.names, self._keys, self._values = names, keys, values
        self.ids = {name: number for number, name in enumerate(names, 1)}
        self._shares = lru_cache(1 << 15)(self._looked_up)
        self._chance = lru_cache(1 << 15)(self._interpolated)

    def _key(self, gram: Iterable[str]) -> int:
        key = 0
        for unit in gram:
            key = key << _BITS | self.ids.get(unit, (1 << _BITS) - 1)
        return key

    def _looked_up(self, gram: tuple[str, ...]) -> list[float]:
        at = self._keys.searchsorted(key := self._key(gram), side="right") - 1
        return self._values[at].tolist() if self._keys[at] == key else [0.0, 1.0]

    def _interpolated(self, history: tuple[str, ...], unit: str) -> float:
        lower = self._chance(history[1:], unit) if history else 1 / len(self.names)
        return self._shares((*history, unit))[0] + self._shares(history)[1] * lower

    def log_probability(self, history: tuple[str, ...], unit: str) -> float:
        return math.log(self._chance(history, unit))

    @classmethod
    def counted(cls, formulas: Iterable[tuple[Sequence[Token], float]]) -> Ngrams:
        """From formulas with their weights. Rare n-grams leave their share to the lower order."""
        counts: dict[tuple[str, ...], dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for tokens, weight in formulas:
            text = (*[EDGE] * (ORDER - 1), *(u for token in tokens for u in units(token)), EDGE)
            for end in range(ORDER - 1, len(text)):
                for length in range(ORDER):
                    counts[text[end - length : end]][text[end]] += weight
        shares: dict[tuple[str, ...], list[float]] = defaultdict(lambda: [0.0, 1.0])
        for context, after in counts.items():
            total = sum(after.values()) + _SMOOTHING * len(after)
            for unit in (unit for unit, count in after.items() if count >= _FEWEST):
                shares[*context, unit][0] = after[unit] / total
                shares[context][1] -= after[unit] / total
        model = cls(sorted(counts[()]), np.zeros(0), np.zeros(0))
        keys = np.array(list(map(model._key, shares)))
        order = keys.argsort()
        return cls(model.names, keys[order], np.array(list(shares.values()), np.float16)[order])

    def save(self, path: Path) -> None:
        # Not compressed, since unpacking would slow a command's start.
        np.savez(path, names=self.names, keys=self._keys, values=self._values)


@cache
def stored_ngrams(path: Path = BUNDLED_NGRAMS) -> Ngrams:
    with np.load(path) as file:
        return Ngrams(file["names"].tolist(), file["keys"], file["values"])
