"""The formulas of a page as one."""

from collections.abc import Iterable

from unscrawl.latex.normaliser import normalise
from unscrawl.latex.rules import lines_of
from unscrawl.latex.tree import GAP, Atom, Formula, stacked
from unscrawl.latex.words import as_phrases


def as_one(rows: Iterable[Iterable[Formula]]) -> Formula:
    """The formulas of a row stand side by side."""
    lines = [line for row in rows for line in lines_of(side_by_side(row))]
    return as_phrases(normalise(stacked(lines)))


def side_by_side(formulas: Iterable[Formula]) -> Formula:
    return tuple(atom for formula in formulas for atom in (Atom(GAP), *formula))[1:]
