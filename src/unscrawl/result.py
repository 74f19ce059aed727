"""What reading returns."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from unscrawl.algebra import check_installed
from unscrawl.formats import latex, writer
from unscrawl.formats.arrangement import arranged
from unscrawl.inputs.frame import mapped
from unscrawl.latex import Formula
from unscrawl.latex.pages import as_one
from unscrawl.latex.sat import Token, detokenize
from unscrawl.latex.words import as_phrases

type Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in the input's own coordinates."""
type Rows = tuple[tuple[tuple[Token, ...], ...], ...]
"""The tokens of each piece of each row of a page."""


def rounded_box(sides: list[float]) -> Box:
    """To six figures, since the coordinates of ink come at any magnitude."""
    left, top, right, bottom = (float(f"{side:.6g}") for side in sides)
    return left, top, right, bottom


def box_round(points: np.ndarray) -> Box:
    """The box round `points` (n, 2)."""
    return rounded_box([*points.min(0), *points.max(0)])


def mapped_box(matrix: np.ndarray, box: Box | np.ndarray) -> Box:
    """The box round another that an affine `matrix` (3, 3) has moved, and perhaps turned."""
    return box_round(mapped(matrix, np.ravel(box)[[[0, 1], [2, 1], [0, 3], [2, 3]]]))


@dataclass(frozen=True)
class Alternative:
    """Another way to read a formula or a symbol."""

    latex: str
    confidence: float


@dataclass(frozen=True)
class Symbol:
    """One symbol or word of a result."""

    latex: str
    confidence: float
    """The estimated chance that it is right, from 0 to 1."""
    box: Box
    position: int
    """Its place in the decoder's sequence, by which it can be pinned."""
    alternatives: tuple[Alternative, ...] = ()


@dataclass(frozen=True)
class Line:
    """One line of a page. A fraction, a matrix or a braced system is one line."""

    formula: Formula = field(repr=False)
    box: Box
    confidence: float
    """The estimated chance that the whole line is right, from 0 to 1."""
    printed: bool | None = None
    """Whether it is print. A plain crop is not examined for that."""

    @property
    def latex(self) -> str:
        return writer("latex")(self.formula)

    @property
    def markdown(self) -> str:
        return writer("markdown")(self.formula)

    def as_dict(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in ("latex", "markdown", "box", "confidence")}


@dataclass(frozen=True)
class Result:
    """The reading of one formula or one page. `str` gives its LaTeX."""

    formula: Formula = field(repr=False)
    confidence: float
    """The estimated chance that the whole formula is right, from 0 to 1."""
    symbols: tuple[Symbol, ...] = field(repr=False)
    """In reading order."""
    # These two are printed only when `alternatives` or `drafts` is asked for.
    rivals: tuple[tuple[Rows, float], ...] = field(repr=False)
    steps: tuple[Rows, ...] = field(repr=False)
    tokens: tuple[Token, ...] = field(default=(), repr=False)
    """What the decoder wrote, if one decoding made the whole answer."""
    lines: tuple[Line, ...] = ()
    """In reading order."""
    turn: int = 0
    """The degrees clockwise by which the picture was turned to read it, from 0 to 359."""
    unread: tuple[Box, ...] = ()
    """Ink that looks like writing but is not in the answer."""
    printed: bool | None = None
    """Whether most of it is print. A plain crop is not examined for that."""
    source: str = ""
    """The path that was read, with the page if it has several."""
    page: int = 0
    """From 1 if the source has several pages."""

    @property
    def latex(self) -> str:
        """One bare formula. Several lines come as `aligned` or `gathered`."""
        return writer("latex")(self.formula)

    @property
    def alternatives(self) -> tuple[Alternative, ...]:
        """The next likeliest formulas."""
        return tuple(Alternative(_latex(t), chance) for t, chance in self.rivals)

    @property
    def drafts(self) -> tuple[str, ...]:
        r"""The LaTeX before and after each step of decoding, with `\square` for what is masked."""
        return (*map(_latex, self.steps), self.latex)

    def to(self, format: str) -> str:
        """The reading as text.

        Args:
            format: "latex", "markdown", "mathml", "omml", "typst" or "asciimath".

        Raises:
            UnscrawlError: There is no such format, or it cannot show one of the symbols.
        """
        return writer(format)(self.formula)

    def sympy(self) -> Any:
        """The formula as a SymPy object. It needs the `algebra` extra.

        What has no value, such as `x+` or a sentence, raises an `UnscrawlError`.
        """
        check_installed()
        from unscrawl.algebra.statements import to_sympy

        return to_sympy(self.formula)

    def as_dict(self) -> dict[str, Any]:
        """What `unscrawl read --json` prints."""
        return {
            "source": self.source,
            "latex": self.latex,
            "confidence": self.confidence,
            "alternatives": [asdict(alternative) for alternative in self.alternatives],
            "symbols": [asdict(symbol) for symbol in self.symbols],
            "lines": [line.as_dict() for line in self.lines],
            "turn": self.turn,
            "unread": list(self.unread),
        }

    def __str__(self) -> str:
        return self.latex

    def __repr__(self) -> str:
        return f"Result(latex={self.latex!r}, confidence={self.confidence})"

    def _repr_latex_(self) -> str:
        return rf"$\displaystyle {latex.write(arranged(self.formula, display=False))}$"


def _latex(rows: Rows) -> str:
    match rows:
        case [[tokens]]:
            return writer("latex")(as_phrases(detokenize(tokens)))
        case _:
            return writer("latex")(as_one(map(detokenize, row) for row in rows))
