"""New handwriting: real ones with glyphs swapped, and text written out with real glyphs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from random import Random

from unscrawl.datasets.glyph import Box, Glyph, Handwritten, Placed
from unscrawl.errors import DatasetError
from unscrawl.latex import Atom, Formula, to_latex
from unscrawl.latex.tree import EMPTY, GAP, MATRIX, walk
from unscrawl.latex.words import WORD
from unscrawl.synthesis.alphabet import SHAPES
from unscrawl.synthesis.corpus import Variation, excerpt, parsed, size
from unscrawl.synthesis.glyph_bank import GlyphBank
from unscrawl.synthesis.hand import Hand
from unscrawl.synthesis.layout import write
from unscrawl.synthesis.patterns import pattern
from unscrawl.synthesis.prose import with_words
from unscrawl.synthesis.scrapbook import Scrapbook, bounds

_TRIES = 200
_REAL_INK_RESOLUTION = 28.0
_LARGEST_REWRITTEN = 1.9
"""In glyph heights. A cut-out that was stretched further would have too broad a pen."""
_ALONE = 0.025
"""The share of formulas that are a single symbol."""
_RELATIONS = frozenset(map(Atom, ("=", "<", ">", r"\leq", r"\geq", r"\neq")))


@dataclass(frozen=True)
class Composition:
    """What shares of the formulas from one list are written in special ways."""

    stacks: float = 0.0
    """As several lines."""
    cramped: float = 0.0
    """In a pupil's cramped hand."""
    rare: float = 0.1
    """With symbols put in that the bank has few glyphs of."""
    varied: float = 0.5
    """With some symbols exchanged for others of their kind."""
    common: float = 0.0
    """With such symbols taken out."""
    words: float = 0.0
    """With words in or round them."""
    structures: float = 0.0
    """As matrices, intervals, boxed answers, column sums and the like."""
    real_ink: float = 0.0
    """In symbols cut out of the run's pictures, on their paper."""


class Composer:
    def __init__(self, bank: GlyphBank) -> None:
        self.bank, self.variation = bank, Variation(bank)

    def altered(
        self, written: Handwritten, rng: Random, scrapbook: Scrapbook | None = None
    ) -> Handwritten:
        """A real formula or a part of it, with some glyphs exchanged inside their boxes."""
        formula = written.formula
        if rng.random() < (0.35 if written.resolution else 0.2):
            formula = excerpt(formula, rng.randint(1, 12), rng)
        swaps = rng.choice([0, 0, 0.2, 0.5])
        changed = self.variation.varied(formula, rng, swaps, same_shape=True)
        glyphs = []
        for old, new in zip(walk(formula), walk(changed), strict=True):
            if old.mark < 0:
                continue
            placed = written.glyphs[old.mark]
            if new.symbol != old.symbol or (
                old.symbol in self.variation.peers and rng.random() < swaps / 2
            ):
                cut = scrapbook and scrapbook.pick(new.symbol, rng, written.writer)
                glyph = cut or self.bank.pick(new.symbol, rng, written.writer)
                placed = self._refilled(placed, new.symbol, glyph)
            glyphs.append(placed)
        if not glyphs:
            return written
        clutter = written.clutter if formula is written.formula and rng.random() < 0.85 else ()
        return replace(written, formula=changed, glyphs=glyphs, clutter=clutter)

    def rewritten(self, written: Handwritten, rng: Random, scrapbook: Scrapbook) -> Handwritten:
        """A real formula's arrangement with another hand's symbols, which is harder to memorise."""
        written = self.altered(written, rng, scrapbook)
        in_ink = bool(scrapbook) and (not written.resolution or rng.random() < 0.6)
        hand = Hand(self.bank, rng, scrapbook=scrapbook if in_ink else None)
        symbols = {atom.mark: atom.symbol for atom in walk(written.formula)}
        glyphs = [
            self._refilled(placed, symbol, hand.glyph(symbol))
            if (symbol := symbols[placed.mark]) in self.variation.peers
            and max(placed.box[2:]) < _LARGEST_REWRITTEN
            else placed
            for placed in written.glyphs
        ]
        if not in_ink:
            return replace(written, glyphs=glyphs)
        paper = written.clutter or scrapbook.paper(bounds(glyphs), rng)
        resolution = written.resolution or _REAL_INK_RESOLUTION
        return replace(written, glyphs=glyphs, clutter=paper, resolution=resolution)

    def _refilled(self, placed: Placed, symbol: str, glyph: Glyph) -> Placed:
        box = placed.box
        width, height = min(box.height * glyph.aspect, 1.15 * box.width + 0.1), box.height
        if SHAPES[symbol].flat:
            width, height = box.width, min(box.width / glyph.aspect, 0.7)
        elif width < 0.55 * height * glyph.aspect:  # Too narrow a box: write smaller instead.
            width = 0.55 * height * glyph.aspect
        left, top = box.left + (box.width - width) / 2, box.top + (box.height - height) / 2
        return Placed(glyph, Box(left, top, width, height), placed.mark)

    def composed(
        self, lines: list[str], style: Composition, rng: Random, scrapbook: Scrapbook | None = None
    ) -> Handwritten:
        """A formula made from `lines`, in a new hand."""
        scrapbook = scrapbook if scrapbook and rng.random() < style.real_ink else None
        hand = Hand(self.bank, rng, rng.random() < style.cramped, scrapbook)
        written = write(self.formula(lines, style, rng), hand)
        if not scrapbook:
            return written
        paper = scrapbook.paper(bounds(written.glyphs), rng)
        return replace(written, clutter=paper, resolution=_REAL_INK_RESOLUTION)

    def formula(
        self, lines: list[str], style: Composition, rng: Random, printed: bool = False
    ) -> Formula:
        line = partial(self._line, lines, style, rng, printed)
        if rng.random() < style.structures and (formula := self._pattern(line, rng, printed)):
            return formula
        if rng.random() < style.stacks:
            count = rng.choices([2, 3, 4, 5, 6], [70, 22, 5, 2, 1])[0]
            most = rng.randint(5, 16)
            return self.variation.as_lines([line(most, True) for _ in range(count)], rng)
        if rng.random() < style.words and WORD in self.variation.writable:
            formula = with_words(line(12, True), partial(line, 6, True), self.bank.texts, rng)
            if self.variation.can_write(formula, printed):
                return formula
        if rng.random() < _ALONE:
            symbols = [atom.symbol for atom in walk(line(20, True)) if atom.symbol in SHAPES]
            return (Atom(rng.choice(symbols)),) if symbols else line(1, True)
        most = (
            rng.randint(40, 150) if rng.random() < 0.007 else rng.randint(5, 40 if printed else 32)
        )
        formula = line(most, False)
        while most > 40 and size(formula) < most - 15 and "=" in self.variation.writable:
            formula += (Atom("="), *line(20, True))
        stop = Atom(rng.choice("..,"))
        stopped = rng.random() < (0.3 if printed else 0.1 * (1 - style.cramped))
        return formula + (stop,) * (stopped and stop.symbol in self.variation.writable)

    def _pattern(self, line: Callable[[int, bool], Formula], rng: Random, printed: bool) -> Formula:
        def part(most: int) -> str:
            return to_latex(min((line(most, True) for _ in range(2)), key=size)) + " "

        first, *rest = (parsed(t, printed) for t in pattern(part, rng).split(GAP))
        formula = first + tuple(atom for piece in rest for atom in (Atom(GAP), *piece))
        return formula if self.variation.can_write(formula, printed) else ()

    def _line(
        self,
        lines: list[str],
        style: Composition,
        rng: Random,
        printed: bool,
        most: int,
        simple: bool,
    ) -> Formula:
        variation = self.variation
        for attempt in range(_TRIES):
            formula = parsed(rng.choice(lines), printed)
            while formula and formula[-1] in (Atom("."), Atom(",")):
                formula = formula[:-1]
            has_matrix = any(atom.symbol == MATRIX for atom in formula)
            formula = excerpt(formula, max(most, 30) if has_matrix else most, rng)
            if not variation.can_write(formula, printed) or size(formula) > most + min(
                2 * most, most + 20
            ):
                continue
            if simple and (has_matrix or formula[0].symbol == EMPTY):
                continue
            if simple and most > 4 and attempt < 3 and not _RELATIONS.intersection(formula[1:]):
                continue
            if printed and rng.random() < style.rare:
                formula = variation.with_rare_print(formula, rng)
            choice = rng.random()
            if choice < style.rare:
                return variation.with_rare(formula, rng)
            if choice > 1 - style.common and not printed:
                formula = variation.in_common_symbols(formula, rng)
            return variation.varied(
                formula,
                rng,
                rng.choice([0.1, 0.3]) * (rng.random() < style.varied),
                same_shape=False,
            )
        raise DatasetError("the glyphs at hand cannot write these formulas")
