"""The results for the pieces of a picture, as one result with its lines."""

import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from unscrawl.latex.pages import as_one, side_by_side
from unscrawl.latex.rules import lines_of
from unscrawl.latex.sat import END_MATRIX, NEXT_ROW, STRUCTURE, Token, tokenize
from unscrawl.latex.tree import MATRIX
from unscrawl.result import Line, Result, Rows, Symbol, box_round

_RIVALS = 3


def assembled(rows: list[list[Result]], none_lost: float) -> Result:
    """`none_lost` is the chance that whatever ink the results leave out was no line of writing."""
    results = [result for row in rows for result in row]
    lines = tuple(line for row in rows for line in _lines(row))
    confidence = round(none_lost * math.prod(result.confidence for result in results), 4)
    if len(results) == 1 and none_lost == 1:
        return replace(results[0], lines=lines)

    def in_rows(pieces: Iterable[tuple[Token, ...]]) -> Rows:
        each = iter(pieces)
        return tuple(tuple(islice(each, len(row))) for row in rows)

    tokens = [tuple(tokenize(result.formula)) for result in results]
    odds = [
        (chance / max(result.confidence, 1e-4), n, rival)
        for n, result in enumerate(results)
        for ((rival,),), chance in result.rivals
    ]
    rivals = (
        (in_rows([*tokens[:n], rival, *tokens[n + 1 :]]), round(confidence * share, 4))
        for share, n, rival in sorted(odds, reverse=True)[:_RIVALS]
    )
    steps = (
        in_rows(result.steps[min(n, len(result.steps) - 1)][0][0] for result in results)
        for n in range(max(len(result.steps) for result in results))
    )
    return Result(
        as_one([result.formula for result in row] for row in rows),
        confidence,
        tuple(symbol for result in results for symbol in result.symbols),
        tuple(rivals),
        tuple(steps),
        lines=lines,
        printed=sum(bool(result.printed) for result in results) > len(results) / 2,
    )


def _lines(row: list[Result]) -> list[Line]:
    """One piece may hold several lines, which then share its doubt as their symbols do."""
    formulas = lines_of(side_by_side([result.formula for result in row]))
    groups = _by_line(row[0]) if len(formulas) > 1 else [[s for r in row for s in r.symbols]]
    confidence = math.prod(result.confidence for result in row)
    doubts = [sum(1e-3 - math.log(symbol.confidence) for symbol in group) for group in groups]
    return [
        Line(
            formula,
            box_round(np.reshape([symbol.box for symbol in group], (-1, 2))),
            round(confidence ** (doubt / sum(doubts)), 4),
            row[0].printed,
        )
        for formula, group, doubt in zip(formulas, groups, doubts, strict=False)
        if group
    ]


def _by_line(result: Result) -> list[list[Symbol]]:
    groups: list[list[Symbol]] = [[]]
    symbols, depth = iter(result.symbols), 0
    for symbol, _ in result.tokens:
        depth += (symbol == MATRIX) - (symbol == END_MATRIX)
        if symbol == NEXT_ROW and depth == 1:
            groups.append([])
        elif symbol not in STRUCTURE:
            groups[-1].append(next(symbols))
    return groups
