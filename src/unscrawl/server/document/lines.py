"""A line of Markdown as text and formulas. Only dollars and backslashes mean anything in it."""

import re
from typing import NamedTuple

from unscrawl.errors import LatexError
from unscrawl.formats import FORMATS
from unscrawl.formats.prose import Span
from unscrawl.latex import Atom, Formula
from unscrawl.latex.rules import lines_of
from unscrawl.latex.typed import typed

# As in pandoc, a formula in a sentence has no space inside its dollars, so "$5 or $6" is text.
_PIECE = re.compile(
    r"""\\(?P<escaped>[!-/:-@\[-`{-~])
    | \$\$(?P<display>(?:\\.|[^\\$]|\$(?!\$))++)\$\$
    | \$(?!\s)(?P<inline>(?:\\.|[^\\$])++)(?<!\s)\$
    | [^\\$]+ | .""",
    re.VERBOSE,
)
_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_SPECIAL_IN_A_WORD = re.compile(r"[\\#$%&_{}]")
_CIRCLED = re.compile(r"\\text\{(\\textcircled\{\d\})\}")
"""The LaTeX writer adds this `\\text`, and would add another at each pass."""


class Line(NamedTuple):
    spans: list[Span]
    error: str = ""
    """What is wrong with a formula, which has then stayed text."""


def parsed(markdown: str) -> Line:
    spans: list[Span] = []
    text, error = list[str](), ""
    for piece in _PIECE.finditer(" ".join(_NOT_TEXT.sub(" ", markdown).split())):
        if (latex := piece["display"] or piece["inline"]) is None:
            text.append(piece["escaped"] or piece[0])
            continue
        try:
            spans += ["".join(text), _formula(latex)]
            text.clear()
        except LatexError as mistake:
            text.append(piece[0])
            error = error or str(mistake)
    return Line(list(filter(None, [*spans, "".join(text)])), error)


def _formula(latex: str) -> Formula:
    formula = typed(_CIRCLED.sub(r"\1", latex))
    written = FORMATS["latex"](formula)  # Some mistakes show only now.
    # In their environment, several lines stay one formula wherever they are put.
    return typed(written) if len(lines_of(formula)) > 1 else formula


def as_word(text: str) -> Atom:
    """Unlike a word that was read, it keeps every character."""
    return Atom(r"\text{" + _SPECIAL_IN_A_WORD.sub(r"\\\g<0>", text) + "}")
