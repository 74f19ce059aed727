"""Examples from labelled pictures: aligned with their labels where that works, and varied."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from unscrawl.datasets.dataset import Sample
from unscrawl.datasets.glyph import Handwritten
from unscrawl.inputs.cleaning import InkLevels
from unscrawl.inputs.sources import only_page
from unscrawl.inputs.writing import Writing
from unscrawl.latex import Formula, transcribed
from unscrawl.synthesis.scrapbook import Scrapbook

_USES_IF_ALIGNED, _USES_IF_NOT = 20, 8
"""After its first alignment. They double with each further one."""
_REMEMBERED = 10_000


class Alignment(NamedTuple):
    written: Handwritten | None
    """The picture cut into its symbols, unless the label could not be matched."""
    glyph_height: float
    """The best guess at it, in the picture's pixels."""


type Align = Callable[[Writing, Formula], Alignment]


@dataclass
class Picture:
    writing: Writing
    formula: Formula
    written: Handwritten | None = None
    uses_left: int = 0
    alignments: int = 0


class AlignedPictures:
    """Pictures, each aligned anew after a few uses, since the network improves meanwhile."""

    def __init__(self, align: Align | None, levels: InkLevels) -> None:
        self.scrapbook = Scrapbook()
        self._align, self._levels = align, levels
        self._pictures: dict[tuple[int, int], Picture] = {}

    def get(self, key: tuple[int, int], load: Callable[[], Sample]) -> Picture:
        picture = self._pictures.get(key)
        if not (picture and picture.uses_left):
            picture = self._aligned(load(), picture)
            if len(self._pictures) < _REMEMBERED or key in self._pictures:
                self._pictures[key] = picture
        picture.uses_left -= 1
        return picture

    def share_by_label(self) -> float:
        """How often to use a picture that did not align.

        The decoder is then shown the wrong glyphs, which is worth it only for want of better.
        """
        aligned = sum(
            picture.written is not None for picture in islice(self._pictures.values(), 200)
        )
        return 0.2 if aligned > 100 else 1.0

    def _aligned(self, sample: Sample, before: Picture | None) -> Picture:
        writing = (
            before.writing
            if before
            else only_page(sample.content).for_levels(self._levels).writing()
        )
        formula = before.formula if before else transcribed(sample.label)
        if not self._align:
            return Picture(writing, formula, uses_left=_USES_IF_ALIGNED)
        written, glyph_height = self._align(writing, formula)
        if written:
            # By custom a name starts with its writer. If not, each picture has its own.
            written = replace(written, writer=sample.name.rpartition("-")[0] or sample.name)
            self.scrapbook.add(written)
        written = written or (before.written if before else None)
        earlier = before.alignments if before else 0
        uses = (_USES_IF_ALIGNED if written else _USES_IF_NOT) << earlier
        writing = replace(writing, glyph_height=glyph_height)
        return Picture(writing, formula, written, uses, earlier + 1)
