"""The figures of an evaluation, with 95% confidence intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from unscrawl.errors import LatexError
from unscrawl.evaluation.outcomes import Outcome
from unscrawl.latex import transcribed
from unscrawl.latex.parser import lex
from unscrawl.latex.sat import STRUCTURE, tokenize
from unscrawl.metrics.edits import edit_distance, lined_up, normalised_tokens
from unscrawl.metrics.ims import compare

LENGTHS = {"1-9": (0, 9), "10-19": (10, 19), "20-39": (20, 39), "40+": (40, 10**9)}
_Z = 1.96


@dataclass(frozen=True)
class ScoredSample:
    outcome: Outcome
    truth: list[str]
    answer: list[str]
    parses: bool
    edits: int

    def within(self, edits: int) -> bool:
        return not self.outcome.problem and self.edits <= edits


def already_tokenised(outcomes: Sequence[Outcome]) -> bool:
    """Whether labels and answers both come with a space between tokens, as benchmarks' files do."""

    def spaced(texts: list[str]) -> bool:
        splits = [(len(text.split()), len(lex(text))) for text in texts]
        agree = [words == tokens for words, tokens in splits if tokens > 1]
        return sum(agree) > 0.9 * len(agree)

    return spaced([o.truth for o in outcomes]) and spaced([o.answer for o in outcomes])


def score_sample(outcome: Outcome, literal: bool = False) -> ScoredSample:
    """If `literal`, tokens are split on spaces and nothing is normalised."""
    answer, parses = normalised_tokens(outcome.answer)
    truth = outcome.truth.split() if literal else normalised_tokens(outcome.truth, label=True)[0]
    answer = outcome.answer.split() if literal else answer
    return ScoredSample(outcome, truth, answer, parses, edit_distance(answer, truth))


def rate(hits: int, total: int) -> dict[str, Any]:
    """A percentage with its Wilson interval."""
    middle = (hits + _Z**2 / 2) / (total + _Z**2)
    spread = _Z * (hits * (total - hits) / total + _Z**2 / 4) ** 0.5 / (total + _Z**2)
    return {"count": hits} | _percent(hits / total, middle - spread, middle + spread)


def ratio(parts: Sequence[float], wholes: Sequence[float]) -> dict[str, Any]:
    """sum(parts) / sum(wholes) as a percentage, with its interval by the delta method."""
    total = max(sum(wholes), 1)
    value = sum(parts) / total
    spread = _Z * float(np.linalg.norm(np.subtract(parts, value * np.array(wholes)))) / total
    return _percent(value, max(value - spread, 0), value + spread)


def _percent(value: float, low: float, high: float) -> dict[str, Any]:
    return {
        "percent": round(100 * value, 2),
        "interval": [round(100 * low, 2), round(100 * high, 2)],
    }


def scores(scored: Sequence[ScoredSample]) -> dict[str, Any]:
    total = len(scored)
    return {
        "samples": total,
        "exprate": rate(sum(s.within(0) for s in scored), total),
        "within_1": rate(sum(s.within(1) for s in scored), total),
        "within_2": rate(sum(s.within(2) for s in scored), total),
        "cer": ratio([s.edits for s in scored], [len(s.truth) for s in scored]),
        "syntax_errors": rate(sum(not s.parses for s in scored), total),
    }


def summary(scored: Sequence[ScoredSample]) -> dict[str, Any]:
    """The scores overall and by the truth's length in tokens, then by looks and confidence."""
    groups = {
        name: [s for s in scored if low <= len(s.truth) <= high]
        for name, (low, high) in LENGTHS.items()
    }
    looks = [_looks(s) for s in scored]
    figures = scores(scored) | {
        "ims": ratio([score or 0 for score in looks], [1] * len(looks)),
        "looks_identical": rate(looks.count(1), len(looks)),
        "unrenderable_truths": looks.count(None),
        "by_length": {name: scores(group) for name, group in groups.items() if group},
        "problems": {s.outcome.name: s.outcome.problem for s in scored if s.outcome.problem},
    }
    if any(s.outcome.result for s in scored):
        confidences = [s.outcome.result.confidence if s.outcome.result else 0 for s in scored]
        figures["calibration_error"] = calibration_error(confidences, [s.within(0) for s in scored])
        figures["symbol_calibration_error"] = calibration_error(*symbol_hits(scored))
    return figures


def _looks(scored: ScoredSample) -> float | None:
    try:
        score = compare(scored.outcome.answer, " ".join(scored.truth))
    except LatexError:
        return None
    return 0.0 if scored.outcome.problem else score


def symbol_hits(scored: Sequence[ScoredSample]) -> tuple[list[float], list[bool]]:
    """The confidence of every symbol that was read, and whether it lines up with the truth's."""
    confidences, hits = [], []
    for s in scored:
        symbols = s.outcome.result.symbols if s.outcome.result else ()
        confidences += [symbol.confidence for symbol in symbols]
        hits += lined_up(
            [symbol.latex.replace(" ", "") for symbol in symbols], _symbols(s.outcome.truth)
        )
    return confidences, hits


def _symbols(label: str) -> list[str]:
    try:
        return [
            token.symbol for token in tokenize(transcribed(label)) if token.symbol not in STRUCTURE
        ]
    except LatexError:
        return []


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The expected calibration error over ten bins of equal width."""
    bins = np.minimum(np.multiply(confidences, 10).astype(int), 9)
    gaps = np.bincount(bins, np.subtract(confidences, right))
    return round(float(np.abs(gaps).sum() / max(len(bins), 1)), 4)
