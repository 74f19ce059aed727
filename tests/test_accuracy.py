"""Floors a few points under what the bundled model scores, so that worse weights fail."""

from itertools import islice

import pytest

from unscrawl.datasets.dataset import Dataset
from unscrawl.evaluation.outcomes import read_samples
from unscrawl.evaluation.scores import score_sample, scores


@pytest.mark.parametrize(
    ("name", "split", "every", "least_exprate", "most_cer"),
    [("crohme-inkml.zip", "2013", 3, 62, 7.5), ("notebook-lines.zip", "val", 4, 19, 19)],
)
def test_validation_data(recognizer, data, name, split, every, least_exprate, most_cer):
    samples = islice(Dataset(data / name, split), 0, None, every)
    figures = scores(list(map(score_sample, read_samples(samples, recognizer))))
    assert figures["exprate"]["percent"] >= least_exprate
    assert figures["cer"]["percent"] <= most_cer


@pytest.mark.parametrize("name", ["quadratic.png", "integral.json", "system.inkml"])
def test_the_examples_are_read_with_confidence(recognizer, examples, name):
    assert recognizer.read(examples / name).confidence > 0.6


@pytest.mark.parametrize(
    "latex",
    [
        r"\frac{-b\pm\sqrt{b^{2}-4ac}}{2a}",
        r"\int_{0}^{1}(x^{3}-2)dx",
        r"\begin{pmatrix}2 \\ -3 \\ 4\end{pmatrix}",
        r"\begin{pmatrix}a & 2 & 3 \\ 4 & b & 0 \\ 2 & 3 & c\end{pmatrix}",
        r"x=\boxed{2a+3}",
    ],
)
def test_most_hands_are_read(recognizer, picture, latex):
    assert sum(recognizer.read(picture(latex, seed)).latex == latex for seed in range(10)) >= 7
