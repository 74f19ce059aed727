"""The likeliest tokens that obey the grammar."""

from heapq import nlargest

import numpy as np

from unscrawl.decoding.protocol import Prediction
from unscrawl.latex.grammar import START, State, advance, is_complete, obeys
from unscrawl.latex.sat import Token
from unscrawl.latex.vocabulary import Vocabulary

_LEFT_OPEN = -5.0
"""The price of ending with a group still open, which the printer then has to close."""
_BEAM, _SYMBOLS_TRIED = 6, 3
_HOPELESS = 7.0
"""How far behind the best a path may fall."""

type _Path = tuple[float, tuple[tuple[int, int], ...]]


def grammatical(prediction: Prediction, vocabulary: Vocabulary) -> np.ndarray:
    """(length, 2), padded: the argmax if that is valid, and else the best of a beam search."""
    tokens = prediction.best()
    spelt = vocabulary.decode(tokens)
    path = tokens[: len(spelt)] if obeys(spelt) else _search(prediction, vocabulary)
    tokens[: len(path)] = np.reshape(path, (-1, 2))
    tokens[len(path) :] = 0
    return tokens


def _search(prediction: Prediction, vocabulary: Vocabulary) -> tuple:
    paths: dict[State, _Path] = {START: (0.0, ())}
    best: _Path = (-np.inf, ())
    # Ending early also gives up the later positions, which the model may well want to fill.
    ending = [*prediction.symbols[::-1, 0].cumsum()[::-1].tolist(), 0.0]
    symbols = _ranked(prediction.symbols, 1, _SYMBOLS_TRIED)
    modifiers = _ranked(prediction.modifiers, 0, None)
    for position, end in enumerate(ending):
        for state, (score, path) in paths.items():
            best = max(best, (score + end + (0 if is_complete(state) else _LEFT_OPEN), path))
        if position == len(symbols):
            break
        following: dict[State, _Path] = {}
        floor = best[0]
        for state, (score, path) in paths.items():
            for symbol_score, symbol in symbols[position]:
                for modifier_score, modifier in modifiers[position]:
                    total = score + symbol_score + modifier_score
                    if total < floor:
                        break
                    token = Token(vocabulary.symbols[symbol], vocabulary.modifiers[modifier])
                    after = advance(state, token)
                    if after and (after not in following or total > following[after][0]):
                        following[after] = total, (*path, (symbol, modifier))
                        floor = max(floor, total - _HOPELESS)
        paths = dict(nlargest(_BEAM, following.items(), key=lambda item: item[1][0]))
    return best[1]


def _ranked(scores: np.ndarray, first: int, most: int | None) -> list[list[tuple[float, int]]]:
    """For each position, the best (score, class) pairs among the classes from `first` on."""
    order = np.argsort(-scores[:, first:])[:, :most] + first
    rows = zip(np.take_along_axis(scores, order, 1).tolist(), order.tolist(), strict=True)
    return [list(zip(*row, strict=True)) for row in rows]
