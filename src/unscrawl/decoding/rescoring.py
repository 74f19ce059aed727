"""Choosing among the symbols that a decoding was in doubt of, with the help of n-grams."""

from heapq import nlargest

import numpy as np

from unscrawl.decoding.ngrams import EDGE, ORDER, Ngrams, stored_ngrams, units
from unscrawl.decoding.samplers import Draft, symbol_probabilities
from unscrawl.latex.sat import Token, interchangeable
from unscrawl.latex.vocabulary import Vocabulary

_RIVAL = 0.02
"""The least probability of a symbol that is considered."""
_BEAM = 8


def rescored(
    drafts: list[Draft], vocabulary: Vocabulary, weight: float, ngrams: Ngrams | None = None
) -> list[Draft]:
    """`drafts`, with the likeliest symbols in the last. Its structure stays as it is."""
    if not weight:
        return drafts
    last, names = drafts[-1], vocabulary.symbols
    tokens = vocabulary.decode(last.tokens)
    chances = symbol_probabilities(drafts)[: len(tokens)]
    choices = [[own] for own in last.tokens[: len(tokens), 0].tolist()]
    for at, number in np.argwhere(chances > _RIVAL).tolist():
        if interchangeable(names[number], tokens[at].symbol):
            choices[at].append(number)
    if all(len(numbers) == 1 for numbers in choices):
        return drafts
    ngrams = ngrams or stored_ngrams()

    paths: dict[tuple[str, ...], tuple[float, tuple[int, ...]]] = {(EDGE,) * (ORDER - 1): (0.0, ())}
    for token, numbers, logs in zip(tokens, choices, np.log(chances + 1e-9), strict=True):
        # The n-grams would count against a symbol that a user's model has added.
        numbers = numbers if token.symbol in ngrams.ids else numbers[:1]
        is_contested = len(paths) * len(numbers) > 1
        longer: dict[tuple[str, ...], tuple[float, tuple[int, ...]]] = {}
        for history, (score, path) in paths.items():
            for number in numbers:
                total, after = score + float(logs[number]), history
                for unit in units(Token(names[number], token.modifier)):
                    total += weight * ngrams.log_probability(after, unit) if is_contested else 0
                    after = (*after[1:], unit)
                longer[after] = max(longer.get(after, (-np.inf, ())), (total, (*path, number)))
        paths = dict(nlargest(_BEAM, longer.items(), key=lambda item: item[1][0]))
    ends = ((s + weight * ngrams.log_probability(h, EDGE), path) for h, (s, path) in paths.items())
    best = last.tokens.copy()
    best[: len(tokens), 0] = max(ends)[1]
    return [*drafts[:-1], last._replace(tokens=best)]
