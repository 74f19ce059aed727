"""Hypothesis strategies for formulas."""

from hypothesis import strategies as st

from unscrawl.latex import Atom, normalise
from unscrawl.latex.tree import EMPTY, MATRIX

SYMBOLS = [*"xnk12.+-,;()[]|/", r"\{", r"\}", r"\prime", r"\sum", r"\sin", r"\mathbb{R}", EMPTY]
PIECES = [*SYMBOLS, *"{}^_&'$% ", "\\\\", "\\", r"\frac", r"\sqrt", r"\hat", r"\left", r"\right"]
PIECES += [
    r"\begin{matrix}",
    r"\end{matrix}",
    r"\begin{cases}",
    r"\binom",
    r"\mathbb",
    r"\cal",
    "é",
]


def _rows(rows):
    cells = st.lists(st.lists(rows, min_size=1, max_size=3).map(tuple), min_size=1, max_size=3)
    scripts = {"sub": st.just(()) | rows, "sup": st.just(()) | rows}
    atoms = st.one_of(
        st.builds(Atom, st.sampled_from(SYMBOLS), **scripts),
        st.builds(Atom, st.just(r"\frac"), st.tuples(rows, rows), **scripts),
        st.builds(Atom, st.sampled_from([r"\hat", r"\bar", r"\dot"]), st.tuples(rows), **scripts),
        st.builds(Atom, st.just(r"\sqrt"), st.tuples(rows), rows),
        st.builds(Atom, st.just(MATRIX), rows=cells.map(tuple), **scripts),
    )
    return st.lists(atoms, min_size=1, max_size=4).map(tuple)


_flat = st.lists(st.builds(Atom, st.sampled_from(SYMBOLS)), max_size=4).map(tuple)
formulas = st.recursive(_flat, _rows, max_leaves=10).map(normalise)
jumbled_latex = st.lists(st.sampled_from(PIECES), max_size=14).map(" ".join)
