"""Symbol-aware tokenization: one position for each symbol, with its braces as a modifier."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from unscrawl.latex.normaliser import normalise
from unscrawl.latex.rules import HLINE, VLINE, without_stray_rules
from unscrawl.latex.symbols import ARGUMENTS
from unscrawl.latex.tree import EMPTY, GAP, MATRIX, Atom, Formula
from unscrawl.latex.words import is_word

NEXT_CELL, NEXT_ROW, END_MATRIX = "&", "\\\\", r"\end{matrix}"
STRUCTURE = (EMPTY, MATRIX, NEXT_CELL, NEXT_ROW, END_MATRIX, r"\overset", r"\underset")
"""The symbols that have no ink."""
OPENERS = ("", "{", "_{", "^{", "[")


class Token(NamedTuple):
    """A symbol and its modifier: the opener before it, then `}` for each group ending after it."""

    symbol: str
    modifier: str = ""


def split_modifier(modifier: str) -> tuple[str, int]:
    """The opener, and how many groups close."""
    opener = modifier.rstrip("}")
    return opener, len(modifier) - len(opener)


def interchangeable(other: str, symbol: str) -> bool:
    """Whether `other` can take the place of `symbol` and leave the formula's structure alone."""
    if other in (symbol, "") or {symbol, other} & {r"\sqrt", HLINE, VLINE, *STRUCTURE}:
        return False
    return not (is_word(symbol) or is_word(other)) and ARGUMENTS.get(other) == ARGUMENTS.get(symbol)


def tokenize(formula: Formula) -> list[Token]:
    """The tokens of a normalised formula."""
    return [token for token, _ in marked_tokens(formula)]


def with_marks(formula: Formula) -> Formula:
    """`formula` with its inked atoms numbered from 0, in the order of their tokens."""
    marks = count()

    def marked(row: Formula) -> Formula:
        return tuple(
            atom.rebuilt(marked, mark=-1 if atom.symbol in (*STRUCTURE, GAP) else next(marks))
            for atom in row
        )

    return marked(formula)


def marked_tokens(formula: Formula) -> list[tuple[Token, int]]:
    """Each token with the mark of its atom, or -1."""
    tokens: list[tuple[Token, int]] = []

    def group(opener: str, content: Formula) -> None:
        row(content or (Atom(EMPTY),), opener)
        (symbol, modifier), mark = tokens[-1]
        tokens[-1] = Token(symbol, modifier + "}"), mark

    def row(atoms: Formula, opener: str = "") -> None:
        for atom in atoms:
            tokens.append((Token(atom.symbol, opener), atom.mark))
            opener = ""
            if atom.degree:
                group("[", atom.degree)
            for argument in atom.args:
                group("{", argument)
            if atom.symbol == MATRIX:
                for cells in atom.rows:
                    for cell in cells:
                        row(cell)
                        tokens.append((Token(NEXT_CELL), -1))
                    tokens[-1] = Token(NEXT_ROW), -1
                tokens[-1] = Token(END_MATRIX), -1
            if atom.sub:
                group("_{", atom.sub)
            if atom.sup:
                group("^{", atom.sup)

    row(formula)
    return tokens


@dataclass
class _Node:
    symbol: str
    groups: list[tuple[str, list[_Node]]] = field(default_factory=list)
    rows: list[list[list[_Node]]] = field(default_factory=list)


def detokenize(tokens: Iterable[Token]) -> Formula:
    """The formula of tokens that obey the grammar. Whatever they leave open is closed."""
    top: list[_Node] = []
    open_rows = [top]
    for symbol, modifier in tokens:
        opener, closes = split_modifier(modifier)
        if opener:
            content: list[_Node] = []
            open_rows[-1][-1].groups.append((opener, content))
            open_rows.append(content)
        if symbol in (NEXT_CELL, NEXT_ROW, END_MATRIX):
            open_rows.pop()
        else:
            open_rows[-1].append(_Node(symbol))
        if symbol in (MATRIX, NEXT_CELL, NEXT_ROW):
            rows = open_rows[-1][-1].rows
            if symbol != NEXT_CELL:
                rows.append([])
            rows[-1].append([])
            open_rows.append(rows[-1][-1])
        del open_rows[len(open_rows) - closes :]
    return without_stray_rules(normalise(_freeze(top)))


def _freeze(nodes: list[_Node]) -> Formula:
    return tuple(map(_atom, nodes))


def _atom(node: _Node) -> Atom:
    groups = [(opener, _freeze(content)) for opener, content in node.groups]
    args = [content for opener, content in groups if opener == "{"]
    args += [()] * (ARGUMENTS.get(node.symbol, 0) - len(args))
    named = dict(groups)
    return Atom(
        node.symbol,
        tuple(args),
        named.get("[", ()),
        tuple(tuple(map(_freeze, row)) for row in node.rows),
        named.get("_{", ()),
        named.get("^{", ()),
    )
