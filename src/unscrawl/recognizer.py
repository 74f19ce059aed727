"""The public object: a model, ready to read."""

import io
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, partial
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from unscrawl.decoding.options import Options, alphabet_bias, checked_pins
from unscrawl.errors import InputError, OptionError
from unscrawl.inputs.sources import Page, Region, Source, chosen_pages, only_page
from unscrawl.loading import ModelLoader
from unscrawl.reading.cores import Cores
from unscrawl.reading.reader import Reader
from unscrawl.result import Result
from unscrawl.sessions import CPU


class Recognizer:
    """Reads formulas and pages. Make one with `load`. Threads may share it."""

    def __init__(self, loader: ModelLoader, options: Options) -> None:
        if alphabet := options.alphabet():
            alphabet_bias(loader.folder.manifest.vocabulary, alphabet)
        self._loader, self.options = loader, options
        self.folder, self.threads = loader.folder, loader.threads

    @classmethod
    def load(
        cls,
        model: str | os.PathLike[str] | None = None,
        *,
        symbols: str | Iterable[str] | None = None,
        decoding: str | None = None,
        steps: int | None = None,
        threads: int | None = None,
        providers: Sequence[str] = (CPU,),
    ) -> Recognizer:
        """Open a model. Its weights are loaded at the first picture, or by `warm_up`.

        Args:
            model: A model folder. By default, the bundled model.
            symbols: The only symbols to answer with: "crohme", a string of symbols separated by
                spaces or commas, or an iterable of them. By default, all that the model has.
            decoding: "hybrid", "autoregressive", "mask-predict", "random", or the model's own.
            steps: The most steps of diffusion, by default 10. Alone, it selects "mask-predict".
            threads: How many cores to use. By default, all.
            providers: ONNX Runtime's execution providers, in order of preference.

        Raises:
            UnscrawlError: The folder holds no usable model, or an option is not valid.
        """
        options = Options().changed(symbols, decoding, steps)
        return cls(ModelLoader(model, threads, providers), options)

    def read(
        self,
        source: Source,
        *,
        symbols: str | Iterable[str] | None = None,
        decoding: str | None = None,
        steps: int | None = None,
        region: Region | None = None,
        pins: Mapping[int, str] | None = None,
        page: int | None = None,
    ) -> Result:
        """Read one formula or one page.

        Args:
            source: A path, bytes, binary file, PIL image, array or `Ink`.
            symbols: As for `load`, for this call only.
            decoding: As for `load`, for this call only.
            steps: As for `load`, for this call only.
            region: Left, top, right and bottom of the only part to read, in the source's own
                coordinates.
            pins: Symbols to keep, by the `position` of a symbol in an earlier result for the same
                source. The rest is read anew.
            page: Which page of a PDF or TIFF, from 1. It is needed if there are several.

        Raises:
            UnscrawlError: The source cannot be read or is blank, or an option is not valid.
        """
        options = self.options.changed(symbols, decoding, steps)
        pins = checked_pins(pins or {}, self.folder.manifest.vocabulary)
        name = _name(source)
        try:
            result = self._reader().read(only_page(source, page).within(region), options, pins)
        except InputError as error:
            raise error.about(name) from None
        found = {(symbol.position, symbol.latex) for symbol in result.symbols}
        for position, symbol in pins.items() - found:
            raise OptionError(f"this reading has no place for {symbol} at position {position}")
        return replace(result, source=name)

    def read_page(self, page: Page, options: Options) -> Result:
        """As `read`, for a caller that has more to ask of the page.

        Args:
            page: One page of a source, which keeps the pixels that it has decoded.
            options: In place of the recognizer's own `options`.
        """
        return self._reader().read(page, options, {})

    def read_many(
        self,
        sources: Iterable[Source],
        *,
        symbols: str | Iterable[str] | None = None,
        decoding: str | None = None,
        steps: int | None = None,
    ) -> Iterator[Result]:
        """A result for each page of each source: in order, lazily, and on all threads.

        Args:
            sources: Any number of what `read` takes. They are drawn a few pages ahead.
            symbols: As for `load`, for this call only.
            decoding: As for `load`, for this call only.
            steps: As for `load`, for this call only.

        Raises:
            UnscrawlError: On reaching a page that cannot be read. `read_named` goes on instead.
        """
        if isinstance(sources, str | bytes | os.PathLike | io.Reader):
            raise OptionError("read_many takes a list of inputs; use read for one")
        named = ((_name(source), source) for source in sources)
        for outcome in self.read_named(named, self.options.changed(symbols, decoding, steps)):
            if isinstance(outcome, InputError):
                raise outcome
            yield outcome

    def read_named(
        self,
        sources: Iterable[tuple[str, Source | InputError]],
        options: Options | None = None,
        *,
        region: Region | None = None,
        pages: Sequence[int] | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> Iterator[Result | InputError]:
        """As `read_many`, but a bad input only yields its error.

        Args:
            sources: Pairs of a name, which becomes the result's `source`, and what `read` takes.
                An error in place of the latter is passed on under that name.
            options: In place of the recognizer's own `options`.
            region: As for `read`, on every page.
            pages: Which pages of each source, from 1. By default, all.
            progress: Called before each result or error with how many sources are done. Each of
                four pages counts as a quarter.
        """

        def jobs() -> Iterator[_Job]:
            for done, (name, source) in enumerate(sources):
                try:
                    if isinstance(source, InputError):
                        raise source
                    chosen = [page.within(region) for page in chosen_pages(source, pages)]
                    for count, page in enumerate(chosen, 1):
                        work = partial(_read_page, page, name, options or self.options)
                        yield _Job(work, done + count / len(chosen))
                except InputError as error:
                    yield _Job(partial(_failed, error.about(name)), done + 1)

        for outcome, done in self._run(jobs()):
            if progress:
                progress(done)
            yield outcome

    def warm_up(self) -> None:
        """Load the graphs now, and not at the first picture."""
        self._reader().runtime.encode(
            np.zeros((self.folder.manifest.preprocessing.square or 8,) * 2, np.uint8)
        )

    @property
    def decoding(self) -> str:
        """The method that it uses unless a call names another."""
        return self.options.method(self.folder.manifest.decoding)

    def _run(self, jobs: Iterator[_Job]) -> Iterator[tuple[Result | InputError, float]]:
        """Each picture runs by itself, so that no neighbour in a batch can change its answer."""
        first = list(islice(jobs, 2))
        if not first:
            return
        reader = self._reader(alone=len(first) == 1)
        if len(first) == 1 or self.threads == 1:
            yield from (job.run(reader) for job in chain(first, jobs))
            return
        with ThreadPoolExecutor(self.threads) as pool:
            yield from pool.map(
                lambda job: job.run(reader), chain(first, jobs), buffersize=4 * self.threads
            )

    def _reader(self, alone: bool = True) -> Reader:
        cores, beside = Cores(self.threads if alone else 1), partial(self._loader.runtime, False)
        return Reader(self.folder.manifest, self._loader.runtime(alone), cores, beside)


class _Job(NamedTuple):
    work: Callable[[Reader], Result | InputError]
    sources_done: float
    """Once this job and those before it have run."""

    def run(self, reader: Reader) -> tuple[Result | InputError, float]:
        return self.work(reader), self.sources_done


def _read_page(page: Page, name: str, options: Options, reader: Reader) -> Result | InputError:
    name = f"{name}#page={page.number}" if page.number else name
    try:
        # A copy, so that what is decoded of a long document's page goes when it has been read.
        return replace(reader.read(replace(page), options, {}), source=name, page=page.number)
    except InputError as error:
        return error.about(name, page.number)


def _failed(error: InputError, _: Reader) -> InputError:
    return error


def _name(source: Source) -> str:
    """A path, or the path that a file was opened by."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", "")
    return os.fspath(name) if isinstance(name, str | os.PathLike) else ""


@cache
def _bundled() -> Recognizer:
    return Recognizer.load()


def read(
    source: Source,
    *,
    symbols: str | Iterable[str] | None = None,
    decoding: str | None = None,
    steps: int | None = None,
) -> Result:
    """Read one formula or one page with the bundled model.

    Args:
        source: A path, bytes, binary file, PIL image, array or `Ink`.
        symbols: The only symbols to answer with, such as "crohme" or "0 1 x + =".
        decoding: "hybrid", "autoregressive", "mask-predict", "random", or the model's own.
        steps: The most steps of diffusion, by default 10. Alone, it selects "mask-predict".

    Raises:
        UnscrawlError: The source cannot be read or is blank, or an option is not valid.
    """
    return _bundled().read(source, symbols=symbols, decoding=decoding, steps=steps)
