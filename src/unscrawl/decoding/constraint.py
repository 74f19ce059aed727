"""The likeliest tokens that obey the grammar."""

from heapq import nlargest
from itertools import islice

import numpy as np

from unscrawl.decoding.protocol import Prediction
from unscrawl.latex.grammar import START, State, advance, is_complete, obeys
from unscrawl.latex.sat import Token
from unscrawl.latex.vocabulary import Vocabulary

_LEFT_OPEN = -5.0
"""The price of ending with a group still open, which the printer then has to close."""
_BEAM, _SYMBOLS_TRIED, _MODIFIERS_KEPT = 6, 3, 3
_HOPELESS = 9.0

_Path = tuple[float, tuple[tuple[int, int], ...]]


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
    ending = np.append(prediction.symbols[::-1, 0].cumsum()[::-1], 0).tolist()
    likeliest = np.argsort(-prediction.symbols[:, 1:], 1)[:, :_SYMBOLS_TRIED] + 1
    choices: list[list[int]] = [*likeliest.tolist(), []]
    for position, symbols in enumerate(choices):
        for state, (score, path) in paths.items():
            price = 0 if is_complete(state) else _LEFT_OPEN
            best = max(best, (score + ending[position] + price, path))
        if not symbols:
            break
        symbol_scores = prediction.symbols[position]
        modifier_scores = prediction.modifiers[position].tolist()
        modifiers = sorted(range(len(modifier_scores)), key=lambda m: -modifier_scores[m])
        following: dict[State, _Path] = {}
        for symbol in symbols:
            if following and symbol_scores[symbol] < symbol_scores[symbols[0]] - _HOPELESS:
                break
            name = vocabulary.symbols[symbol]
            for state, (score, path) in paths.items():
                moves = (
                    (m, advance(state, Token(name, vocabulary.modifiers[m]))) for m in modifiers
                )
                for modifier, after in islice(((m, s) for m, s in moves if s), _MODIFIERS_KEPT):
                    total = score + float(symbol_scores[symbol]) + modifier_scores[modifier]
                    if after not in following or total > following[after][0]:
                        following[after] = total, (*path, (symbol, modifier))
        paths = dict(nlargest(_BEAM, following.items(), key=lambda item: item[1][0]))
    return best[1]
