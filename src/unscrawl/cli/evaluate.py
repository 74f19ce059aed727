"""`unscrawl evaluate`"""

import json
import logging
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from unscrawl.cli import options
from unscrawl.cli.messages import complain, progress_bar
from unscrawl.cli.outputs import check_output
from unscrawl.errors import OptionError

if TYPE_CHECKING:
    from unscrawl.datasets.dataset import Dataset
    from unscrawl.evaluation.scores import ScoredSample
    from unscrawl.recognizer import Recognizer

_COLUMNS = {
    "exprate": "ExpRate",
    "within_1": "≤1",
    "within_2": "≤2",
    "cer": "CER",
    "syntax_errors": "Syntax errors",
}


@click.command()
@click.argument("dataset", type=options.PATH)
@click.option("--split", help="Such as 2014 or test, or pages for whole pages.")
@click.option("--predictions", type=options.PATH, help="Score these name<TAB>LaTeX lines.")
@click.option("--normalise", is_flag=True, help="Normalise predictions that come tokenised too.")
@options.as_json
@click.option("--report", type=options.PATH, help="Write an HTML page of the worst cases.")
@options.reading
def evaluate(
    dataset: Path,
    split: str | None,
    predictions: Path | None,
    normalise: bool,
    as_json: bool,
    report: Path | None,
    **reading: Any,
) -> None:
    """Score a model, or another system's predictions, on a data set."""
    from unscrawl.datasets.dataset import Dataset
    from unscrawl.datasets.pages import is_only_pages
    from unscrawl.evaluation.predictions import predicted
    from unscrawl.evaluation.scores import already_tokenised, score_sample, scores, summary
    from unscrawl.model_folder import BUNDLED
    from unscrawl.recognizer import Recognizer

    if report:
        check_output(report, [dataset, predictions, reading["model"] or BUNDLED])
    logging.basicConfig(format="unscrawl: %(message)s")
    if split == "pages" or (not split and is_only_pages(dataset)):
        if predictions:
            raise OptionError("--predictions scores formulas, and not pages")
        _pages(dataset, Recognizer.load(**reading), as_json, report)
        return
    samples = Dataset(dataset, split)
    figures: dict[str, Any]
    if predictions:
        outcomes = predicted(samples, predictions)
        literal = not normalise and already_tokenised(outcomes)
        scored = [score_sample(outcome, literal) for outcome in outcomes]
        figures = {"tokens": "as given" if literal else "normalised"} | summary(scored)
    else:
        recognizer = Recognizer.load(**reading)
        scored, speed = _read(samples, recognizer, recognizer.decoding)
        figures = {"tokens": "normalised", "decoding": recognizer.decoding} | summary(scored)
        figures["images_per_second"] = speed
        if reading["decoding"] is None and recognizer.decoding in ("autoregressive", "hybrid"):
            alone, speed = _read(samples, recognizer, "mask-predict")
            figures["diffusion_alone"] = scores(alone) | {"images_per_second": speed}
    for name, problem in figures["problems"].items():
        complain(f"{name}: {problem}; counted as wrong")
    print(json.dumps(figures) if as_json else _table(figures))
    if report:
        from unscrawl.evaluation.report import report as page

        report.write_text(
            page(f"{dataset.name} {split or ''}", scored, samples), "utf-8", "replace"
        )


def _pages(dataset: Path, recognizer: Recognizer, as_json: bool, report: Path | None) -> None:
    from unscrawl.datasets.pages import PageSet
    from unscrawl.evaluation.outcomes import read_samples
    from unscrawl.evaluation.pages import page_scores
    from unscrawl.evaluation.report import page_report

    pages, outcomes = PageSet(dataset), []
    with progress_bar() as show:
        for outcome in read_samples(pages, recognizer):
            answer = outcome.result.to("markdown") if outcome.result else ""
            outcomes.append(replace(outcome, answer=answer))
            show(len(outcomes) / len(pages), outcome.name)
    figures = page_scores(outcomes)
    for name, problem in figures["problems"].items():
        complain(f"{name}: {problem}; counted as blank")
    found = figures["formulas"] or {"count": 0, "of": 0, "percent": 0}
    summary = (
        f"{len(pages)} pages. Formulas found whole: {found['count']} of {found['of']} "
        f"({found['percent']}%). Words: F1 {figures['words_f1']}. "
        f"Length of the mathematics: {figures['length']} of the truth's."
    )
    print(json.dumps(figures) if as_json else summary)
    if report:
        report.write_text(page_report(dataset.name, outcomes, pages), "utf-8", "replace")


def _read(
    samples: Dataset, recognizer: Recognizer, decoding: str
) -> tuple[list[ScoredSample], float]:
    """The scored answers, and how many pictures a second were read."""
    from unscrawl.evaluation.outcomes import read_samples
    from unscrawl.evaluation.scores import score_sample

    outcomes, start = [], time.perf_counter()
    with progress_bar() as show:
        for outcome in read_samples(samples, recognizer, decoding):
            outcomes.append(outcome)
            show(len(outcomes) / len(samples), decoding)
    speed = round(len(outcomes) / (time.perf_counter() - start), 1)
    return list(map(score_sample, outcomes)), speed


def _table(figures: dict[str, Any]) -> str:
    def cell(figure: dict[str, Any]) -> str:
        low, high = figure["interval"]
        return f"{figure['percent']:.2f} ({low:.1f}-{high:.1f})"

    groups = {"all": figures} | {f"{n} tokens": g for n, g in figures["by_length"].items()}
    if "diffusion_alone" in figures:
        groups["diffusion alone"] = figures["diffusion_alone"]
    rows = [["", "Samples", *_COLUMNS.values()]]
    rows += [
        [name, str(g["samples"]), *(cell(g[c]) for c in _COLUMNS)] for name, g in groups.items()
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths, strict=True)).rstrip() for row in rows]
    exact, one, two = (figures[name]["count"] for name in ("exprate", "within_1", "within_2"))
    lines += [
        "",
        f"Percentages with 95% intervals, by token edit distance; tokens {figures['tokens']}.",
        f"Exact {exact}, within one edit {one}, within two {two}, of {figures['samples']}.",
        f"Mean IMS {cell(figures['ims'])}; looks identical {cell(figures['looks_identical'])}.",
    ]
    if "decoding" in figures:
        lines.append(f"{figures['images_per_second']} images a second, by {figures['decoding']}.")
    if "calibration_error" in figures:
        formula, symbol = figures["calibration_error"], figures["symbol_calibration_error"]
        lines.append(f"Calibration error {formula:.3f} by formula and {symbol:.3f} by symbol.")
    return "\n".join(lines)
