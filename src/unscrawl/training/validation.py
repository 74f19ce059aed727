"""Scoring the network as it trains, and choosing its decoding and calibration at the end."""

import io
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from PIL import Image

from unscrawl.datasets.dataset import Dataset, Sample
from unscrawl.decoding.calibration import Calibration
from unscrawl.decoding.options import Options
from unscrawl.errors import InputError
from unscrawl.evaluation.outcomes import Outcome
from unscrawl.evaluation.scores import ScoredSample, score_sample, scores, symbol_hits
from unscrawl.inputs.sources import only_page
from unscrawl.latex import to_latex
from unscrawl.latex.sat import detokenize
from unscrawl.model_folder import Manifest
from unscrawl.network.graphs import TorchRuntime
from unscrawl.network.model import Network
from unscrawl.reading.answers import any_word
from unscrawl.reading.reader import Reader
from unscrawl.synthesis.sources import Labelled
from unscrawl.synthesis.stream import Mixture
from unscrawl.training.cluster import Cluster
from unscrawl.training.recipe import Validation

_WRITTEN_ANEW = 50


class Validator:
    def __init__(
        self, sets: Sequence[Dataset | list[Sample]], cluster: Cluster, symbols: str | None = None
    ) -> None:
        self.cluster, self.symbols = cluster, symbols
        self.samples = [(samples, index) for samples in sets for index in range(len(samples))]

    @classmethod
    def of(cls, settings: Validation, cluster: Cluster) -> Validator:
        sets = [Dataset(part.dataset, part.split) for part in (settings, *settings.also)]
        return cls(sets, cluster, settings.symbols)

    @classmethod
    def held_out(cls, mixture: Mixture, cluster: Cluster) -> Validator:
        """On what each data set held out, and on new examples from each list of formulas."""
        sets = [
            [content.dataset[index] for index in content.held_out]
            if isinstance(content, Labelled)
            else _written_anew(mixture, number)
            for number, content in enumerate(mixture.contents)
        ]
        return cls(sets, cluster)

    def scored(self, network: Network, manifest: Manifest, options: Options) -> list[ScoredSample]:
        reader = Reader(manifest, TorchRuntime(network))
        scored = []
        for samples, index in self.samples[self.cluster.rank :: self.cluster.size]:
            sample = samples[index]
            try:
                outcome = Outcome.of(sample, reader.read(only_page(sample.content), options, {}))
            except InputError as error:
                outcome = Outcome.of(sample, error)
            scored.append(score_sample(outcome))
        return self.cluster.gathered(scored)

    def figures(self, network: Network, manifest: Manifest, decoding: str) -> dict[str, float]:
        figures = scores(self.scored(network, manifest, Options(self.symbols, decoding)))
        return {name: figures[name]["percent"] for name in ("exprate", "within_1", "cer")}

    def calibrated(self, network: Network, manifest: Manifest) -> Manifest:
        """Calibrate confidence under the default options, which is how most people read."""
        raw = replace(manifest, formula_calibration=Calibration(), symbol_calibration=Calibration())
        scored = [s for s in self.scored(network, raw, Options()) if s.outcome.result]
        results = [s.outcome.result for s in scored if s.outcome.result]
        by_formula = manifest.formula_calibration.refitted(
            [result.confidence for result in results],
            [s.within(0) for s in scored],
            [min((s.confidence for s in result.symbols), default=1) for result in results],
            [any_word(result.symbols) for result in results],
        )
        return replace(
            manifest,
            formula_calibration=by_formula,
            symbol_calibration=manifest.symbol_calibration.refitted(*symbol_hits(scored)),
        )


def _written_anew(mixture: Mixture, source: int) -> list[Sample]:
    samples = []
    for example in islice(mixture.examples([source], only=source), _WRITTEN_ANEW):
        Image.fromarray(255 - example.pixels).save(file := io.BytesIO(), "PNG")
        samples.append(Sample("", to_latex(detokenize(example.tokens)), file.getvalue()))
    return samples
