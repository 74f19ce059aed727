"""The image matching score: the edit distance between two renderings' columns of pixels."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from rapidfuzz.distance import Levenshtein

from unscrawl.errors import LatexError
from unscrawl.latex import Formula, from_latex
from unscrawl.rendering import DPI, render


@dataclass(frozen=True)
class Matching:
    """How two formulas are rendered and compared."""

    paper: bool = False
    """As published: glyphs fall between pixels, and the renderings are centred on each other."""
    by: Literal["columns", "rows"] = "columns"
    keep_blanks: bool = False
    dpi: int = DPI

    def renderable(self, answer: str, truth: str) -> tuple[Formula, Formula]:
        """Both as trees. An answer that cannot be rendered is blank; such a truth is an error."""

        def formula(latex: str) -> Formula:
            parsed = from_latex(latex)
            render(parsed, self.dpi, not self.paper)
            return parsed

        try:
            expected = formula(truth)
        except LatexError as error:
            raise LatexError(f"the truth: {error}") from None
        if not expected:
            raise LatexError("the truth: empty")
        try:
            return formula(answer), expected
        except LatexError:
            return (), expected

    def aligned(self, answer: Formula, truth: Formula) -> list[np.ndarray]:
        """Both renderings, padded to one height."""
        both = [render(formula, self.dpi, not self.paper) for formula in (answer, truth)]
        anchors = [len(r.pixels) // 2 if self.paper else r.baseline for r in both]
        tops = [max(anchors) - anchor for anchor in anchors]
        height = max(top + len(r.pixels) for top, r in zip(tops, both, strict=True))
        return [
            np.pad(r.pixels, ((top, height - top - len(r.pixels)), (0, 0)))
            for top, r in zip(tops, both, strict=True)
        ]

    def lines(self, pictures: list[np.ndarray]) -> list[dict[int, int]]:
        """For each picture, its columns (or rows) by place, with equal ones given equal numbers."""
        if self.by == "rows":
            pictures = [picture.T for picture in same_width(pictures)]
        numbers: dict[bytes, int] = {}
        lines = []
        for picture in pictures:
            bits = np.ascontiguousarray(np.packbits(picture >= 128, axis=0).T)
            places = np.flatnonzero(bits.any(1) | self.keep_blanks).tolist()
            lines.append({n: numbers.setdefault(bits[n].tobytes(), len(numbers)) for n in places})
        return lines

    def score(self, answer: Formula, truth: Formula) -> float:
        """From 0 to 1. An answer that cannot be rendered scores 0, and such a truth is an error."""
        render(truth, self.dpi, not self.paper)
        if answer == truth:
            return 1.0
        if not answer:
            return 0.0
        try:
            first, second = self.lines(self.aligned(answer, truth))
        except LatexError:
            return 0.0
        return similarity(list(first.values()), list(second.values()))

    def picture(self, answer: Formula, truth: Formula) -> np.ndarray:
        """Both renderings in RGB, the answer on top, with what differs on a red ground."""
        pictures = self.aligned(answer, truth)
        lines = self.lines(pictures)
        grounds = [np.full((*p.shape, 3), 255.0) for p in pictures]
        for edit in Levenshtein.opcodes(*(list(line.values()) for line in lines)):
            spans = (slice(edit.src_start, edit.src_end), slice(edit.dest_start, edit.dest_end))
            for ground, line, span in zip(grounds, lines, spans, strict=True):
                if edit.tag != "equal":
                    strips = ground if self.by == "rows" else ground.swapaxes(0, 1)
                    strips[list(line)[span]] = (255, 170, 170)
        inked = [g * (1 - p[..., None] / 255) for g, p in zip(grounds, pictures, strict=True)]
        width = max(part.shape[1] for part in inked) + 8
        framed = [
            np.pad(p, ((8, 8), (8, width - p.shape[1]), (0, 0)), constant_values=255) for p in inked
        ]
        return np.vstack(framed).astype(np.uint8)


def similarity(first: list[int], second: list[int]) -> float:
    """1 - their edit distance / the longer length."""
    return Levenshtein.normalized_similarity(first, second)


def same_width(pictures: list[np.ndarray]) -> list[np.ndarray]:
    width = max(picture.shape[1] for picture in pictures)
    return [np.pad(picture, ((0, 0), (0, width - picture.shape[1]))) for picture in pictures]


def compare(
    answer: str,
    truth: str,
    *,
    paper: bool = False,
    by: Literal["columns", "rows"] = "columns",
    keep_blanks: bool = False,
    dpi: int = DPI,
) -> float:
    """How alike two formulas look, from 0 to 1."""
    matching = Matching(paper, by, keep_blanks, dpi)
    return matching.score(*matching.renderable(answer, truth))
