"""Which tokens may come next, so that a sequence always spells a formula."""

from collections.abc import Iterable
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from unscrawl.latex.sat import END_MATRIX, NEXT_CELL, NEXT_ROW, Token, split_modifier
from unscrawl.latex.symbols import ARGUMENTS
from unscrawl.latex.tree import MATRIX

MAX_DEPTH = 16
MAX_COLUMNS = 10
"""The most that amsmath's matrices take."""


class _Last(IntEnum):
    """What the last atom of a row still needs or can take."""

    NOTHING = auto()
    SCRIPTS = auto()
    SUPERSCRIPT = auto()
    ONE_ARGUMENT = auto()
    TWO_ARGUMENTS = auto()
    DEGREE_OR_ARGUMENT = auto()


_OPENS = {
    (_Last.SCRIPTS, "_{"): _Last.SUPERSCRIPT,
    (_Last.SCRIPTS, "^{"): _Last.NOTHING,
    (_Last.SUPERSCRIPT, "^{"): _Last.NOTHING,
    (_Last.ONE_ARGUMENT, "{"): _Last.SCRIPTS,
    (_Last.TWO_ARGUMENTS, "{"): _Last.ONE_ARGUMENT,
    (_Last.DEGREE_OR_ARGUMENT, "["): _Last.ONE_ARGUMENT,
    (_Last.DEGREE_OR_ARGUMENT, "{"): _Last.SCRIPTS,
}
_BY_ARGUMENTS = (_Last.SCRIPTS, _Last.ONE_ARGUMENT, _Last.TWO_ARGUMENTS)
_COMPLETE = (_Last.NOTHING, _Last.SCRIPTS, _Last.SUPERSCRIPT)


class _Row(NamedTuple):
    last: _Last = _Last.NOTHING
    column: int = 0
    """From 1 in a matrix, and 0 elsewhere."""


State = tuple[_Row, ...]
"""The rows that are open, outermost first."""
START: State = (_Row(),)


def is_complete(state: State) -> bool:
    return len(state) == 1 and state[0].last in _COMPLETE


def obeys(tokens: Iterable[Token]) -> bool:
    """Whether `tokens` spell a whole formula."""
    state: State | None = START
    for token in tokens:
        state = state and advance(state, token)
    return state is not None and is_complete(state)


@lru_cache(maxsize=50_000)
def advance(state: State, token: Token) -> State | None:
    """The state after `token`, or None if it may not come next."""
    symbol = token.symbol
    opener, closes = split_modifier(token.modifier)
    rows = list(state)
    if opener:
        if (rows[-1].last, opener) not in _OPENS:
            return None
        rows[-1:] = rows[-1]._replace(last=_OPENS[rows[-1].last, opener]), _Row()
    elif rows[-1].last not in _COMPLETE:
        return None

    if symbol in (NEXT_CELL, NEXT_ROW, END_MATRIX):
        column = rows.pop().column
        if not column or (symbol == NEXT_CELL and column == MAX_COLUMNS):
            return None
        if symbol != END_MATRIX:
            rows.append(_Row(column=column + 1 if symbol == NEXT_CELL else 1))
    else:
        needs = _BY_ARGUMENTS[ARGUMENTS.get(symbol, 0)]
        rows[-1] = rows[-1]._replace(last=_Last.DEGREE_OR_ARGUMENT if symbol == r"\sqrt" else needs)
        if symbol == MATRIX:
            rows.append(_Row(column=1))

    for _ in range(closes):
        closed = rows.pop()
        if not rows or closed.column or closed.last not in _COMPLETE:
            return None
    return tuple(rows) if len(rows) <= MAX_DEPTH else None
