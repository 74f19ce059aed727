"""Which of the encoder's candidate glyphs make up each symbol of a label."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from unscrawl.latex.sat import Token, split_modifier
from unscrawl.latex.symbols import ARGUMENTS, FUNCTIONS, names
from unscrawl.latex.words import is_word, text_of

# Costs are negative log-probabilities, capped so that a misread symbol can still be matched.
_MISNAMED, _MISPLACED, _SPURIOUS, _SKIPPED = 7.0, 4.0, 2.0, 2.5
_MISSING, _TOUCHING = 7.5, 5.5
"""Either of these and a skip must cost more than a misreading, which is far more common."""
_LONGEST_RUN = 12
_LETTER_WIDTH = 0.62
_DOTS = names(r"\ldots \cdots \vdots \ddots \therefore \because")
_SMALL = names(r". , \cdot \prime : ;")


class Candidates(NamedTuple):
    """g candidates in reading order, and how they fit the n inked tokens of a label."""

    boxes: np.ndarray
    """(g, 4), in glyph heights."""
    real: np.ndarray
    """(g,): the chance that each is not spurious."""
    symbol: np.ndarray
    """(n, g): the chance that the candidate is the token's symbol, or a letter of it."""
    modifier: np.ndarray
    """(n, g): the chance that it has the token's modifier."""


class Match(NamedTuple):
    members: list[list[int]]
    """The candidates of each token. Two that touch share one, and one that is lost has none."""
    cost: float


def _cost(probability: np.ndarray, cap: float) -> np.ndarray:
    return -np.log(np.maximum(probability, np.exp(-cap)))


def matched(tokens: Sequence[Token], found: Candidates) -> Match:
    """The cheapest way to read the candidates, in their order, as `tokens`."""
    count = len(found.real)
    single = _cost(found.symbol, _MISNAMED) + _cost(found.real, _SPURIOUS)
    single += 0.3 * _cost(found.modifier, _MISPLACED)
    runs = _Runs(found)
    skipped = np.append(0, _cost(1 - found.real, _SKIPPED).cumsum())
    # best[t][c] is the cost of the first t tokens on the first c candidates.
    best, moves = [skipped], []
    for t, token in enumerate(tokens):
        options = np.full((_LONGEST_RUN + 2, count + 1), np.inf)
        options[0] = best[t] + _MISSING
        for length, costs in enumerate(runs.costs(token.symbol, single[t]), 1):
            options[length, length:] = best[t][:-length] + costs
        if t and _may_touch(tokens[t - 1], token):
            either = np.minimum(np.minimum(single[t - 1], single[t]), 4)
            options[-1, 1:] = best[t - 1][:-1] + either + np.where(runs.wide, _TOUCHING, np.inf)
        ending = options.min(0) - skipped
        cheapest = np.minimum.accumulate(ending)
        ends = np.maximum.accumulate(np.where(ending <= cheapest, np.arange(count + 1), 0))
        best.append(cheapest + skipped)
        moves.append((ends, options.argmin(0)))

    members: list[list[int]] = [[] for _ in tokens]
    t, end = len(tokens), count
    while t:
        end = int(moves[t - 1][0][end])
        length = int(moves[t - 1][1][end])
        if length > _LONGEST_RUN:
            members[t - 2] = members[t - 1] = [end - 1]
            t, end = t - 2, end - 1
        else:
            members[t - 1] = list(range(end - length, end))
            t, end = t - 1, end - length
    return _reordered(Match(members, float(best[-1][-1])), single)


def _reordered(match: Match, single: np.ndarray) -> Match:
    """A token that went without takes a clear candidate that the encoder put out of order."""
    members, cost = match
    free = set(range(single.shape[1])).difference(*members)
    for t, own in enumerate(members):
        if not own and free and single[t, (nearest := min(free, key=single[t].item))] < 3:
            members[t], cost = [nearest], cost + single[t, nearest] - _MISSING
            free.remove(nearest)
    return Match(members, cost)


def _may_touch(first: Token, second: Token) -> bool:
    """Whether the two stand side by side, so that an upright cut could part them."""
    level = not (split_modifier(first.modifier)[1] or split_modifier(second.modifier)[0])
    return level and not any(
        symbol in ARGUMENTS or symbol in _SMALL or is_word(symbol)
        for symbol in (first.symbol, second.symbol)
    )


class _Runs:
    """Consecutive candidates as the pieces of one symbol. The lists go by length."""

    def __init__(self, found: Candidates) -> None:
        boxes, real = found.boxes, found.real
        self.wide = boxes[:, 2] - boxes[:, 0] > 0.9
        self.sizes, self.gaps = [boxes[:, 2:] - boxes[:, :2]], [np.zeros(len(real))]
        self.pieces = [real]
        low, high = boxes[:, :2], boxes[:, 2:]
        for extra in range(1, min(_LONGEST_RUN, len(real))):
            start, end = boxes[extra:, :2], boxes[extra:, 2:]
            # Named, since mypy takes over a minute on numpy's overloads when these are nested.
            after: np.ndarray = start - high[:-1]
            before: np.ndarray = low[:-1] - end
            gap = np.maximum(after, before).max(1)
            low, high = np.minimum(low[:-1], start), np.maximum(high[:-1], end)
            self.sizes.append(high - low)
            self.gaps.append(np.maximum(self.gaps[-1][:-1], gap))
            self.pieces.append(self.pieces[-1][:-1] + real[extra:])

    def costs(self, symbol: str, single: np.ndarray) -> list[np.ndarray]:
        letters = (
            len(text_of(symbol)) if is_word(symbol) else (symbol in FUNCTIONS) * len(symbol[1:])
        )
        if letters:
            longest, each, reach = letters + 3, 0.25, 0.38
        else:
            longest, each, reach = (5, 0.3, 0.9) if symbol in _DOTS else (2, 1.2, 0.15)
        costs: list[np.ndarray] = []
        for size, gap, pieces in zip(self.sizes[:longest], self.gaps, self.pieces, strict=False):
            cost = single + each * np.maximum(pieces - 1, 0) + 8 * np.maximum(gap - reach, 0)
            cost += 0.15 * len(costs)
            if letters:
                width, height = size.T
                cost += 4 * np.log((width + 0.3) / (_LETTER_WIDTH * letters + 0.3)) ** 2
                cost += 3 * np.maximum(height - 2, 0)
            costs.append(cost)
            single = np.minimum(single[:-1], single[1:])
        return costs


def shared_boxes(members: list[list[int]], boxes: np.ndarray) -> np.ndarray:
    """(n, 4): the box of each token. Two that share a candidate take a side of it each."""
    own = np.array([[*boxes[m, :2].min(0), *boxes[m, 2:].max(0)] for m in members])
    for t, (first, second) in enumerate(pairwise(members)):
        if first == second:
            own[t, 2] = own[t + 1, 0] = (own[t, 0] + own[t, 2]) / 2
    return own
