"""An endless, seeded mixture of training examples."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np

from unscrawl.datasets.glyph import Handwritten
from unscrawl.errors import DatasetError, InputError, LatexError, OptionError
from unscrawl.inputs.writing import Preprocessing
from unscrawl.latex.sat import Token
from unscrawl.synthesis.alphabet import ONLY_IN_PRINT
from unscrawl.synthesis.clutter import clutter
from unscrawl.synthesis.composer import Composer
from unscrawl.synthesis.examples import Example, drawn_example, pictured_example
from unscrawl.synthesis.glyph_bank import GlyphBank
from unscrawl.synthesis.pictures import Align, AlignedPictures
from unscrawl.synthesis.printing import TYPEFACES, Press
from unscrawl.synthesis.scrapbook import bounds
from unscrawl.synthesis.sources import Broken, Labelled, Source, formulas_of

_MOST_FAILURES = 1000
_FEWEST_IN_A_PART = 200
_FOREIGN = 0.45
"""The share of printed formulas whose words are in another script."""


class Mixture:
    def __init__(
        self,
        sources: Sequence[Source],
        glyph_files: Sequence[Path],
        preprocessing: Preprocessing,
        typefaces: Sequence[str] = TYPEFACES,
        hold_out: bool = False,
    ) -> None:
        if not any(source.weight for source in sources):
            raise OptionError("give at least one [[data]] with a weight")
        self.sources, self.preprocessing, self.broken = sources, preprocessing, Broken()
        self.press = Press(typefaces) if any(source.printed for source in sources) else None
        self.contents = [
            formulas_of(s) if s.formulas else Labelled(s, self.broken, hold_out) for s in sources
        ]
        self.labelled_tokens: set[Token] = set()
        bank = GlyphBank()
        for content in self.contents:
            if isinstance(content, Labelled):
                bank.add_formulas(item for item in content.items if isinstance(item, Handwritten))
                self.labelled_tokens |= content.tokens
        for file in glyph_files:
            bank.add_file(file)
        self.composer = Composer(bank)
        self.tokens = set(self.labelled_tokens)
        """Examples of every symbol and modifier that a vocabulary for this data needs."""
        if any(source.formulas for source in sources):
            self.tokens |= set(map(Token, self.composer.variation.writable))
        if self.press:
            self.tokens |= set(map(Token, ONLY_IN_PRINT))

    def examples(
        self,
        seed: Sequence[int],
        usable: Callable[[Example], bool] = bool,
        only: int | None = None,
        align: Align | None = None,
        part: tuple[int, int] = (0, 1),
    ) -> Iterator[Example]:
        """From all the sources by their weights, or from `only` one.

        Streams that run side by side each take their own `part` (number, count) of a large data
        set, so that none aligns what another has.
        """
        stream = _Stream(self, seed, align, part, only)
        return _endless(lambda: example if usable(example := stream.example()) else None)

    def writings(
        self, seed: Sequence[int], align: Align, part: tuple[int, int]
    ) -> Iterator[Handwritten]:
        """The formulas whose ink is known symbol by symbol, before they are drawn."""
        stream = _Stream(self, seed, align, part)
        return _endless(lambda: None if isinstance(c := stream.choice(), Example) else c.write())


def _endless[T](attempt: Callable[[], T | None]) -> Iterator[T]:
    failures = 0
    while (failures := failures + 1) < _MOST_FAILURES:
        # A broken picture, a simulated photo that is too faint, or a formula that cannot be set.
        with suppress(InputError, LatexError):
            if item := attempt():
                failures = 0
                yield item
    raise DatasetError("none of the training data fits this model")


class _Writer(NamedTuple):
    source: Source
    write: Callable[[], Handwritten]


class _Stream:
    def __init__(
        self,
        mixture: Mixture,
        seed: Sequence[int],
        align: Align | None,
        part: tuple[int, int] = (0, 1),
        only: int | None = None,
    ) -> None:
        self.mixture, self.part = mixture, part
        self.pictures = AlignedPictures(align, mixture.preprocessing.ink)
        self.rng, self.noise = Random(str(seed)), np.random.default_rng(seed)
        self.weights = [
            s.weight if only is None else n == only for n, s in enumerate(mixture.sources)
        ]

    def example(self) -> Example:
        if isinstance(choice := self.choice(), Example):
            return choice
        source, write = choice
        written = write()
        if self.rng.random() < source.cluttered:
            mark = clutter(bounds(written.glyphs), self.rng)
            written = replace(written, clutter=(*written.clutter, mark))
        other = write if self.rng.random() < source.photos else None
        return drawn_example(written, other, self.mixture.preprocessing, self.noise)

    def choice(self) -> _Writer | Example:
        """A way to write something, or a picture that is known by its label alone."""
        mixture, rng, composer = self.mixture, self.rng, self.mixture.composer
        (number,) = rng.choices(range(len(self.weights)), self.weights)
        source, content = mixture.sources[number], mixture.contents[number]
        if isinstance(content, Labelled):
            return self._labelled(number, source, content)
        if (press := mixture.press) and rng.random() < source.printed:
            formula = partial(composer.formula, content, source, rng, printed=True)
            return _Writer(source, lambda: press.printed(formula(), rng, _FOREIGN))
        scrapbook = self.pictures.scrapbook
        return _Writer(source, partial(composer.composed, content, source, rng, scrapbook))

    def _labelled(self, number: int, source: Source, content: Labelled) -> _Writer | Example:
        composer, rng, count = self.mixture.composer, self.rng, len(content.items)
        scrapbook, anew = self.pictures.scrapbook, rng.random() < source.rewritten
        own, parts = self.part if count >= _FEWEST_IN_A_PART * self.part[1] else (0, 1)
        item = content.items[rng.randrange(own * count // parts, (own + 1) * count // parts)]
        if isinstance(item, Handwritten):
            if anew:
                return _Writer(source, partial(composer.rewritten, item, rng, scrapbook))
            return _Writer(source, partial(composer.altered, item, rng))
        try:
            picture = self.pictures.get((number, item), lambda: content.dataset[item])
        except InputError as error:
            self.mixture.broken.add(content.dataset[item], error)
            raise
        if picture.written and source.augment:
            vary = composer.rewritten if anew else composer.altered
            return _Writer(source, partial(vary, picture.written, rng, scrapbook))
        if not picture.written and rng.random() > self.pictures.share_by_label():
            return self._labelled(number, source, content)
        jitter = self.noise if source.augment else None
        return pictured_example(
            picture.writing, picture.formula, self.mixture.preprocessing, jitter
        )
