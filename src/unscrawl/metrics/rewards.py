"""Rewards for IMPO: plain functions of an answer and the truth, from 0 to 1."""

import math
from collections import Counter
from collections.abc import Callable

import cv2
import numpy as np
from rapidfuzz.distance import Levenshtein

from unscrawl.errors import LatexError
from unscrawl.latex import Formula, to_tokens
from unscrawl.metrics.ims import Matching, same_width
from unscrawl.rendering import DPI, render

Reward = Callable[[Formula, Formula], float]


def edit(answer: Formula, truth: Formula) -> float:
    return Levenshtein.normalized_similarity(to_tokens(answer), to_tokens(truth))


def bleu(answer: Formula, truth: Formula) -> float:
    """BLEU-4 over tokens, with one added to the counts of the longer n-grams."""
    given, expected = to_tokens(answer), to_tokens(truth)
    precisions = []
    for n in range(1, 5):
        ours, theirs = (
            Counter(zip(*(t[k:] for k in range(n)), strict=False)) for t in (given, expected)
        )
        precisions.append(((ours & theirs).total() + (n > 1)) / max(ours.total() + (n > 1), 1))
    brevity = math.exp(min(1 - len(expected) / max(len(given), 1), 0))
    return brevity * math.prod(precisions) ** 0.25


def ssim(answer: Formula, truth: Formula, dpi: int = DPI) -> float:
    """The mean structural similarity of the renderings, in the usual 11-pixel Gaussian window."""
    matching = Matching(dpi=dpi)
    render(truth)  # A truth that cannot be rendered is an error, not a score of 0.
    try:
        x, y = (1 - p / 255 for p in same_width(matching.aligned(answer, truth)))
    except LatexError:
        return 0.0
    mx, my, xx, yy, xy = (cv2.GaussianBlur(v, (11, 11), 1.5) for v in (x, y, x * x, y * y, x * y))
    luminance = (2 * mx * my + 1e-4) / (mx * mx + my * my + 1e-4)
    structure = (2 * (xy - mx * my) + 9e-4) / (xx - mx * mx + yy - my * my + 9e-4)
    return max(float(np.mean(luminance * structure)), 0.0)


REWARDS: dict[str, Reward] = {
    "ims": Matching().score,
    "ims-paper": Matching(paper=True).score,
    "ims-rows": Matching(by="rows").score,
    "ims-blanks": Matching(keep_blanks=True).score,
    "ssim": ssim,
    "bleu": bleu,
    "edit": edit,
}
