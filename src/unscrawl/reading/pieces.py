"""What a picture is read as: rows of pieces, each of which was encoded at once."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from unscrawl.inputs.writing import Writing
from unscrawl.reading.scales import Encoded
from unscrawl.result import Box, mapped_box

_GLYPHS_A_DOUBT = 4.0

type Encode = Callable[[Writing, bool], Encoded]
type Encoder = Callable[[bool], Encode]
"""For a piece that has the cores to itself, or else for many side by side."""


class Piece(NamedTuple):
    """A crop, a line, or a part of one between wide gaps."""

    writing: Writing
    encoded: Encoded
    to_source: np.ndarray = np.eye(3)
    """From the coordinates that the frame of `writing` starts from."""
    printed: bool | None = None
    cells: np.ndarray = np.empty((0, 2))
    """Where the page network saw its writing, in those coordinates."""
    boxes: np.ndarray = np.empty((0, 2, 2))
    """The corners of the page's boxes that were rubbed out, in those coordinates too."""

    def merit(self) -> float:
        """How much it reads, less how much it doubts. No option or pin changes this."""
        return self.encoded.glyph_count() + _GLYPHS_A_DOUBT * self.encoded.log_sureness()


@dataclass
class Layout:
    rows: list[list[Piece]] = field(default_factory=list)
    turn: int = 0
    unread: list[Box] = field(default_factory=list)
    trust: float = 1.0
    """A factor on the answer's confidence."""

    def merit(self) -> float:
        return sum(piece.merit() for row in self.rows for piece in row)

    def glyph_count(self) -> int:
        return sum(piece.encoded.glyph_count() for row in self.rows for piece in row)

    def doubt_a_glyph(self) -> float:
        doubt = -sum(piece.encoded.log_sureness() for row in self.rows for piece in row)
        return doubt / max(self.glyph_count(), 1)

    def unturned(self, turns: int, to_source: np.ndarray) -> Layout:
        """For the layout of a turned page, that of the page itself."""
        return replace(
            self,
            rows=[[p._replace(to_source=to_source @ p.to_source) for p in r] for r in self.rows],
            turn=(self.turn + 90 * turns) % 360,
            unread=[mapped_box(to_source, box) for box in self.unread],
        )
