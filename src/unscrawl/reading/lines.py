"""The results for several groups of lines, as one."""

import math
from dataclasses import replace

from unscrawl.latex import Atom, Formula, normalise
from unscrawl.latex.sat import detokenize, tokenize
from unscrawl.latex.tree import MATRIX
from unscrawl.result import Result


def stacked(blocks: dict[int, Result], none_lost: float) -> Result:
    """`blocks` has each result by the position at which its symbols are to start.

    `none_lost` is the chance that whatever ink they leave out was no line of writing.
    """
    results = list(blocks.values())
    formulas = [result.formula for result in results]
    confidence = none_lost * math.prod(result.confidence for result in results)
    rivals = [
        (
            tuple(tokenize(_lines([*formulas[:n], detokenize(tokens), *formulas[n + 1 :]]))),
            round(confidence * chance / max(result.confidence, 1e-4), 4),
        )
        for n, result in enumerate(results)
        for tokens, chance in result.rivals[:1]
    ]
    rivals.sort(key=lambda rival: -rival[1])
    symbols = [
        replace(s, position=start + s.position) for start, r in blocks.items() for s in r.symbols
    ]
    steps = [
        tuple(tokenize(_lines([detokenize(r.steps[min(n, len(r.steps) - 1)]) for r in results])))
        for n in range(max(len(result.steps) for result in results))
    ]
    return Result(
        _lines(formulas),
        round(confidence, 4),
        tuple(symbols),
        tuple(rivals[:3]),
        tuple(steps),
    )


def _lines(formulas: list[Formula]) -> Formula:
    rows: list[tuple[Formula, ...]] = []
    for formula in formulas:
        several = len(formula) == 1 and formula[0] == Atom(MATRIX, rows=formula[0].rows)
        rows += formula[0].rows if several else [(formula,)]
    return normalise((Atom(MATRIX, rows=tuple(rows)),))
