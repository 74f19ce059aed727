"""The ingredients of the training data, each read and checked once."""

import logging
from dataclasses import dataclass
from pathlib import Path

from unscrawl.datasets.dataset import Dataset, Sample
from unscrawl.datasets.glyph import Handwritten
from unscrawl.errors import DatasetError, OptionError, UnscrawlError
from unscrawl.formats import to_mathml
from unscrawl.inputs.sources import only_page
from unscrawl.latex import from_label, to_latex, transcribed
from unscrawl.latex.sat import Token, tokenize
from unscrawl.synthesis.composer import Composition
from unscrawl.synthesis.corpus import read_lines

_PICTURES_CHECKED_FIRST = 20_000
"""In a larger data set, a broken picture is found only when its turn comes."""
_HELD_OUT_EVERY, _MOST_HELD_OUT = 5, 300
log = logging.getLogger("unscrawl")


@dataclass(frozen=True)
class Source(Composition):
    """One ingredient of the training data: a data set, or a list of formulas to write out."""

    dataset: Path | None = None
    split: str | None = None
    check_against: Path | None = None
    """Another copy of the data set's labels. Formulas on which the two disagree are left out."""
    formulas: Path | None = None
    """A text file or, with a `split`, a data set whose labels are to be written anew."""
    weight: float = 1.0
    augment: bool = True
    photos: float = 0.0
    """The share that is drawn as photos, where the ink of each symbol is known."""
    rewritten: float = 0.0
    """The share of a `dataset` whose symbols are replaced by another writer's, where they stand."""
    printed: float = 0.0
    """The share of `formulas` that is set in type."""
    cluttered: float = 0.0
    """The share with an underline, a ring, a frame, a tick or a crossed-out slip."""

    def __post_init__(self) -> None:
        if (self.dataset is None) == (self.formulas is None):
            raise OptionError("give each [[data]] either dataset or formulas")

    @property
    def name(self) -> str:
        path = self.dataset or self.formulas or Path()
        return f"{path.name} ({self.split})" if self.split else path.name


class Broken(dict[str, str]):
    """The name of each sample that is left out, and why."""

    def add(self, sample: Sample, error: UnscrawlError) -> None:
        if sample.name not in self:
            self[sample.name] = str(error)
            log.warning("left out (%d so far): %s: %s", len(self), sample.name, error)


def formulas_of(source: Source) -> list[str]:
    assert source.formulas
    if source.split:
        return [sample.label for sample in Dataset(source.formulas, source.split)]
    return read_lines(source.formulas)


class Labelled:
    """The samples of a data set that are fit to train on."""

    def __init__(self, source: Source, broken: Broken, hold_out: bool = False) -> None:
        assert source.dataset
        self.dataset = Dataset(source.dataset, source.split)
        self.tokens: set[Token] = set()
        self.items: list[Handwritten | int] = []
        """Strokes by symbol where they are known, and else an index into `dataset`."""
        every = max(_HELD_OUT_EVERY, len(self.dataset) // _MOST_HELD_OUT)
        self.held_out = range(every - 1, len(self.dataset) if hold_out else 0, every)
        """Indices into `dataset` that are not among the items."""
        checked = Dataset(source.check_against, source.split) if source.check_against else ()
        second_labels = {sample.name: sample.label for sample in checked}
        for index, sample in enumerate(self.dataset):
            try:
                tokens = self._tokens(sample, second_labels.get(sample.name))
                if not sample.handwritten and len(self.dataset) <= _PICTURES_CHECKED_FIRST:
                    only_page(sample.content).writing()
            except UnscrawlError as error:
                broken.add(sample, error)
                continue
            self.tokens.update(tokens)
            if index not in self.held_out:
                self.items.append((source.augment and sample.handwritten) or index)
        if not self.items:
            raise DatasetError(f"{source.dataset}: no usable sample")

    def _tokens(self, sample: Sample, second_label: str | None) -> list[Token]:
        if sample.problem:
            raise DatasetError(sample.problem)
        formula = transcribed(sample.label)
        if not formula:
            raise DatasetError("empty label")
        if second_label and (other := from_label(second_label)) != from_label(sample.label):
            raise DatasetError(f"labelled both {sample.label} and {to_latex(other)}")
        tokens = tokenize(formula)
        if not self.tokens.issuperset(tokens):
            to_mathml(formula)  # A mistyped command must not become a symbol that is then written.
        return tokens
