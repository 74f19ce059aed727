"""A line as prose with mathematics in it."""

import re
from itertools import groupby, takewhile

from unscrawl.latex.symbols import CLOSING, OPENING, names
from unscrawl.latex.tree import GAP, Atom, Formula
from unscrawl.latex.words import PUNCTUATION, is_word, text_of

type Span = str | Formula

_OPERATORS = names(r"= + < > \cdot \times \leq \geq \neq \approx \sim \in")
_AS_TEXT = PUNCTUATION | frozenset("0123456789()-")
_BULLET = Atom(r"\bullet")
_LABEL = re.compile(r"(?:\(?(?:[a-h]|i{1,3}|iv|vi{0,3})|\d{1,2})\)\.?")
"""Of an item in a list. A number in brackets is left alone, since it may be a factor."""


def spans(line: Formula) -> list[Span]:
    """Its text and its formulas, in order. A line without prose or a label is the one span."""
    label, rest = _labelled(line)
    if not label:
        return _spans(line)
    found = _spans(rest)
    return [label, " ", *(_inline(rest) if stands_alone(found) else found)]


def _labelled(line: Formula) -> tuple[str, Formula]:
    """The bullet or the label, such as "b)", that begins an item, and what follows it."""
    plain = takewhile(lambda atom: atom == Atom(atom.symbol) and len(atom.symbol) == 1, line[:7])
    match = _LABEL.match("".join(atom.symbol for atom in plain))
    label = "•" if line[:1] == (_BULLET,) else match[0] if match else ""
    rest = line[len(label) :]
    goes_on = _OPERATORS | CLOSING | PUNCTUATION | (OPENING | {"-"} if "(" in label else set())
    return (label, rest) if rest and rest[0].symbol not in goes_on else ("", line)


def _spans(line: Formula) -> list[Span]:
    prose = _prose(line)
    if not any(prose):
        return [line] if line else []
    found: list[Span] = []
    for is_prose, group in groupby(zip(line, prose, strict=True), key=lambda pair: pair[1]):
        run = tuple(atom for atom, _ in group)
        found += ["".join(text_of(atom.symbol) for atom in run)] if is_prose else _inline(run)
    return found


def stands_alone(line: list[Span]) -> bool:
    return len(line) == 1 and not isinstance(line[0], str)


def _prose(atoms: Formula) -> list[bool]:
    """Which atoms are words of a sentence. A name, or words in a function's brackets, are not."""
    found, calls = [], list[bool]()
    symbols = ["", *(atom.symbol for atom in atoms), ""]
    for atom, before, after in zip(atoms, symbols, symbols[2:], strict=False):
        if atom.symbol in OPENING:
            calls.append(before[-1:].isalpha() and before != GAP)
        elif atom.symbol in CLOSING:
            calls = calls[:-1]
        text = text_of(atom.symbol) if is_word(atom.symbol) and atom == Atom(atom.symbol) else ""
        operand = after in _OPERATORS or (before in _OPERATORS and not after[:1].isalnum())
        is_name = len(text.split()) == 1 and (operand or (after in OPENING and text[-1] != " "))
        found.append(bool(text) and not is_name and not any(calls))
    return found


def _inline(run: Formula) -> list[Span]:
    """What stands between words. Its punctuation, and a plain number, are text too."""
    plain = [atom == Atom(atom.symbol) and atom.symbol for atom in run]
    start, end = 0, len(run)
    while start < end and plain[start] in PUNCTUATION | {GAP}:
        start += 1
    while start < end and plain[end - 1] in PUNCTUATION - {"!"} | {GAP}:
        end -= 1
    before, inside, after = (
        "".join(" " if atom.symbol == GAP else atom.symbol for atom in part)
        for part in (run[:start], run[start:end], run[end:])
    )
    if all(symbol in _AS_TEXT for symbol in plain[start:end]):
        return [before, " " * bool(before and inside), inside, after]
    return [before, " ", run[start:end], after]
