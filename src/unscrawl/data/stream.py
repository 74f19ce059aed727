"""An endless, seeded mixture of training examples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from random import Random

import numpy as np

from unscrawl.data.composer import Composer
from unscrawl.data.corpus import read_lines
from unscrawl.data.datasets import Dataset, Sample
from unscrawl.data.examples import Example, drawn_example, pictured_example
from unscrawl.data.glyph import Handwritten
from unscrawl.data.glyph_bank import GlyphBank
from unscrawl.errors import DatasetError, InputError, OptionError, UnscrawlError
from unscrawl.inputs.sources import only_page
from unscrawl.inputs.writing import Preprocessing
from unscrawl.latex import from_latex, to_latex
from unscrawl.latex.sat import STRUCTURE, Token, tokenize

_MOST_FAILURES = 1000


@dataclass(frozen=True)
class Source:
    """One ingredient of the training data: a data set, or a list of formulas to write out."""

    dataset: Path | None = None
    split: str | None = None
    check_against: Path | None = None
    """Another copy of the data set's labels. Formulas on which the two disagree are left out."""
    formulas: Path | None = None
    weight: float = 1.0
    augment: bool = True
    photos: float = 0.0
    """The share that is drawn as photos, where the strokes of each symbol are known."""
    stacks: float = 0.0
    """The share of `formulas` that is written as several lines."""
    cramped: float = 0.0
    """The share of `formulas` that is written in a cramped hand."""


class Mixture:
    def __init__(
        self, sources: Sequence[Source], glyph_files: Sequence[Path], preprocessing: Preprocessing
    ) -> None:
        if not sources or any((s.dataset is None) == (s.formulas is None) for s in sources):
            raise OptionError("give at least one [[data]], each with either dataset or formulas")
        self.preprocessing = preprocessing
        self.broken: dict[str, str] = {}
        """The name of each sample that is left out, and why."""
        self.tokens: set[Token] = set()
        """Examples of every symbol and modifier that a vocabulary for this data needs."""
        self._bank = GlyphBank()
        self._weights = [source.weight for source in sources]
        self._makers = [self._maker(source) for source in sources]
        for file in glyph_files:
            self._bank.add_file(file)
        self.composer = Composer(self._bank)
        if any(source.formulas for source in sources):
            self.tokens |= set(map(Token, {*self.composer.variation.writable, *STRUCTURE}))

    def examples(self, seed: Sequence[int], usable: Callable[[Example], bool]) -> Iterator[Example]:
        rng, noise = Random(str(seed)), np.random.default_rng(seed)
        failures = 0
        while failures < _MOST_FAILURES:
            failures += 1
            try:
                example = rng.choices(self._makers, self._weights)[0](rng, noise)
            except InputError:  # The simulated photo came out too faint.
                continue
            if usable(example):
                failures = 0
                yield example
        raise DatasetError("none of the training data fits this model")

    def _maker(self, source: Source) -> Callable[[Random, np.random.Generator], Example]:
        if source.formulas:
            lines = read_lines(source.formulas)
            return partial(self._drawn, source, lambda rng: self.composer.composed(
                lines, rng, source.stacks, rng.random() < source.cramped
            ))  # fmt: skip
        assert source.dataset
        dataset = Dataset(source.dataset, source.split)
        checked = Dataset(source.check_against, source.split) if source.check_against else []
        second_labels = {sample.name: sample.label for sample in checked}
        usable: list[Handwritten | int] = []
        for index, sample in enumerate(dataset):
            try:
                self.tokens.update(_tokens(sample, second_labels.get(sample.name)))
                usable.append(sample.handwritten if source.augment and sample.handwritten else index)
            except UnscrawlError as error:
                self.broken[sample.name] = str(error)
        if not usable:
            name, problem = next(reversed(self.broken.items()))
            raise DatasetError(f"{source.dataset}: no usable sample ({name}: {problem})")
        written = [item for item in usable if isinstance(item, Handwritten)]
        self._bank.add_formulas(written)

        def make(rng: Random, noise: np.random.Generator) -> Example:
            item = rng.choice(usable)
            if isinstance(item, Handwritten):
                return self._drawn(source, partial(self.composer.altered, item), rng, noise)
            sample = dataset[item]
            writing, formula = only_page(sample.content).writing(), from_latex(sample.label)
            jitter = noise if source.augment else None
            return pictured_example(writing, formula, self.preprocessing, jitter)

        return make

    def _drawn(
        self,
        source: Source,
        write: Callable[[Random], Handwritten],
        rng: Random,
        noise: np.random.Generator,
    ) -> Example:
        other = partial(write, rng) if rng.random() < source.photos else None
        return drawn_example(write(rng), other, self.preprocessing, noise)


def _tokens(sample: Sample, second_label: str | None) -> list[Token]:
    """The sample's tokens, once it is known to be fit for training."""
    if sample.problem:
        raise DatasetError(sample.problem)
    formula = from_latex(sample.label)
    if not formula:
        raise DatasetError("empty label")
    if second_label and (other := from_latex(second_label)) != formula:
        raise DatasetError(f"labelled both {sample.label} and {to_latex(other)}")
    if not sample.handwritten:
        only_page(sample.content).writing()
    return tokenize(formula)
