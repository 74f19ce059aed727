import math

import pytest

from unscrawl import compare
from unscrawl.errors import LatexError
from unscrawl.latex import from_latex
from unscrawl.metrics.ims import similarity
from unscrawl.metrics.rewards import REWARDS


def test_the_papers_example():
    assert similarity([7, 4, 2, 1, 7], [7, 4, 5, 1, 7]) == pytest.approx(0.8)


def test_what_looks_the_same_scores_one():
    assert compare(r"\sin x", r"\sin{x}") == 1


def test_a_descender_spoils_only_the_published_score():
    assert compare("a+b+c+d=x", "a+b+c+d=y") > 0.8
    assert compare("a+b+c+d=x", "a+b+c+d=y", paper=True) < 0.5


def test_a_wrong_first_symbol_leaves_the_rest_alone():
    assert compare("m+b+c+d=x", "a+b+c+d=x") > 0.8


@pytest.mark.parametrize(
    ("answer", "truth"),
    [(r"\frac{a}{b}", "x+y=z"), (r"\sqrt{2}\pi", r"\sum_{i=1}^n i"), ("E=mc^2", r"\int f(t)dt")],
)
def test_unrelated_formulas(answer, truth):
    assert compare(answer, truth) < 0.3


def test_columns_taller_than_64_bits_are_compared_whole():
    tall = r"\frac{\frac{%s}{\frac{b}{c}}}{\frac{\frac{d}{e}}{%s}}"
    assert compare(tall % ("a", "x"), tall % ("a", "z")) < 1
    assert compare(tall % ("x", "a"), tall % ("z", "a")) < 1


@pytest.mark.parametrize("latex", ["x^{", r"\nonesuch", ""])
def test_the_unrenderable(latex):
    assert compare(latex, "x") == 0
    with pytest.raises(LatexError, match="the truth"):
        compare("x", latex)


@pytest.mark.parametrize("name", REWARDS)
def test_rewards_prefer_the_closer_answer(name):
    truth, close, far = map(from_latex, ["a+b+c=x^2", "a+b+c=x^3", r"\sqrt{\frac{7}{9}}"])
    reward = REWARDS[name]
    assert reward(truth, truth) == pytest.approx(1)
    assert 1 > reward(close, truth) > reward(far, truth) >= 0


def test_bleu_by_hand():
    expected = math.exp(1 - 5 / 4) * (3 / 4 * 3 / 4 * 2 / 3 * 1 / 2) ** 0.25
    assert REWARDS["bleu"](from_latex("abcx"), from_latex("abcde")) == pytest.approx(expected)
