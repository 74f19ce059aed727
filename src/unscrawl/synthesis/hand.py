"""One imagined writer: habits that hold across a formula."""

from random import Random

from unscrawl.datasets.glyph import Box, Glyph
from unscrawl.latex.symbols import FENCES
from unscrawl.synthesis.allographs import FORMS, penned
from unscrawl.synthesis.alphabet import SHAPES, X_HEIGHT
from unscrawl.synthesis.glyph_bank import GlyphBank
from unscrawl.synthesis.scrapbook import Scrapbook

_HURRIED = {
    "1": ("|", 0.6),
    "x": (r"\chi", 0.35),
    "6": ("b", 0.15),
    "2": ("z", 0.1),
    "5": ("s", 0.1),
    "9": ("q", 0.25),
    "(": ("c", 0.1),
    r"\angle": ("L", 0.2),
}
"""What a symbol turns into in a cramped hand, and how often."""
FEW_GLYPHS = 200


class Hand:
    def __init__(
        self,
        bank: GlyphBank,
        rng: Random,
        cramped: bool = False,
        scrapbook: Scrapbook | None = None,
    ) -> None:
        """A cramped hand writes as pupils do in an exercise book: narrow, close and touching.

        With a `scrapbook`, it writes in real ink wherever that has the symbol.
        """
        self.bank, self.rng, self.cramped, self.scrapbook = bank, rng, cramped, scrapbook
        self.writer = rng.choice((scrapbook or bank).writers)
        self.x_height = rng.uniform(0.55, 1.0 if cramped else 0.9)
        self.breadth = rng.lognormvariate(-0.14 if cramped else 0, 0.13)
        self.gap = rng.uniform(0.02, 0.26) if cramped else rng.uniform(0.1, 0.42)
        self.gap += 0.08 * bool(scrapbook)  # Real pens are broad.
        self.operator_gap = rng.uniform(0, 0.12 if cramped else 0.35)
        self.operator_size = rng.uniform(0.8, 1.3)
        self.script_size = rng.uniform(0.45, 0.8)
        self.fraction_size = rng.uniform(0.52 if cramped else 0.72, 1.0)
        self.clearance = rng.uniform(-0.11, 0.12) if cramped else 0.6 * self.gap
        """Above and below a fraction bar, and between lines."""
        self.bracket_size = rng.uniform(0.62, 1.05) if cramped else rng.uniform(0.9, 1.25)
        self.rise = rng.uniform(-0.3, 0.15)
        self.drop = rng.uniform(-0.1, 0.3)
        self.touching = rng.uniform(0, 0.3) if cramped else 0.0
        """The share of glyphs that run into the one before."""
        self.zero_size = min(rng.uniform(0.55, 1.3), 1) if cramped else 1.0
        self.unsteadiness = rng.uniform(0.5, 1.4)
        self.quick = rng.uniform(0, 0.9) if cramped else max(Random(self.gap).uniform(-0.7, 0.5), 0)
        """The share of symbols that take one of their quick forms."""
        self.quick_if_few = max(self.quick, 0.3)
        """The same, for symbols of which the bank has few glyphs."""
        self._habits = Random(self.unsteadiness)
        self.word_gap = self._habits.uniform(0.45, 1.2)
        self._joins_letters = self._habits.random() < 0.6
        self._word_writer = self._habits.choice(bank.word_writers or [""])
        self.tuck = max(self._habits.uniform(-2.5, 0.7), 0)
        """The share of a symbol's width by which its superscript stands back over it."""
        self.raises_points = self._habits.random() < 0.15
        """Whether it writes 0.5 as 0·5."""
        self.touching = self.touching or max(self._habits.uniform(-0.25, 0.15), 0)
        self._comma_size = max(self._habits.uniform(0.3, 1.7), 1)
        self.fickleness = self._habits.uniform(0.15, 0.75)
        self._forms: dict[str, str | None] = {}
        self._habitual: dict[str, Glyph] = {}

    def noise(self, spread: float) -> float:
        return self.rng.gauss(0, spread * self.unsteadiness)

    def glyph(self, symbol: str) -> Glyph:
        """People tend to write a symbol the way they last did."""
        if symbol not in self._habitual or self.rng.random() < self.fickleness:
            self._habitual[symbol] = self._new_glyph(symbol)
        return self._habitual[symbol]

    def word(self, length: int) -> tuple[str, Glyph] | None:
        """Some whole word of that length, or None if this hand would put letters together."""
        cut = self.scrapbook and self.scrapbook.word(length, self.rng, self.writer)
        if cut or length < 2 or not self._joins_letters:
            return cut or None
        return self.bank.word(length, self.rng, self._word_writer)

    def _new_glyph(self, symbol: str) -> Glyph:
        cut = self.scrapbook and self.scrapbook.pick(symbol, self.rng, self.writer)
        return cut or self.penned(symbol)

    def penned(self, symbol: str) -> Glyph:
        """A glyph of strokes, which can be stretched without thickening."""
        share = self.quick_if_few if len(self.bank.own(symbol)) < FEW_GLYPHS else self.quick
        if share and symbol in FORMS and symbol not in self._forms:
            quick = self.rng.random() < share
            self._forms[symbol] = self.rng.choice(FORMS[symbol]) if quick else None
        if form := self._forms.get(symbol):
            return penned(form, self.rng)
        if not self.cramped:
            return self.bank.pick(symbol, self.rng, self.writer)
        other, share = _HURRIED.get(symbol, ("", 0))
        if self.rng.random() < share and self.bank.has(other):
            symbol = other
        choices = [self.bank.pick(symbol, self.rng, self.writer) for _ in range(2)]
        return min(choices, key=lambda glyph: len(glyph.ends)) if symbol.isdigit() else choices[0]

    def written(self, symbol: str, size: float) -> tuple[Glyph, Box]:
        """A glyph and its box, starting at x = 0 with the baseline at y = 0 and y downward."""
        glyph = self.glyph(symbol)
        bottom, top, widest, flat, spaced = SHAPES[symbol]
        if top == X_HEIGHT and not flat:
            top = self.x_height
        if symbol == "0":
            top = self.zero_size
        scale = size * (1 + self.noise(0.1)) * (self.operator_size if spaced else 1)
        scale = max(scale, 0.5 * size) * (self.bracket_size if symbol in FENCES else 1)
        if symbol == r"\prime":
            scale *= self.rng.uniform(0.5, 1.2)
        if symbol == ",":
            scale *= self._comma_size
        if flat:
            width = (
                widest
                * scale
                * self.breadth
                * self.rng.uniform(0.45 if self.cramped else 0.7, 1.25)
            )
            height = min(width / glyph.aspect, (top - bottom) * scale)
            if (
                symbol == "=" and self.cramped and not glyph.cutout
            ):  # Its bars get shorter, and stay as far apart.
                height = self.rng.uniform(0.24, 0.55) * scale
        else:
            height = (top - bottom) * scale
            width = height * glyph.aspect * self.breadth
            if width > widest * scale:
                height *= max((widest * scale / width) ** 0.5, 0.6)
                width = widest * scale
        middle = -size * ((top + bottom) / 2 + self.noise(0.055))
        if symbol == "." and self.rng.random() < (0.6 if self.cramped else 0.1):
            middle -= size * self.rng.uniform(0, 0.35)
        return glyph, Box(0, middle - height / 2, width, height)
