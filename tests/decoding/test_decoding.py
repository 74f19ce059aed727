from dataclasses import astuple

import numpy as np
import pytest
import texform
from hypothesis import given, settings
from hypothesis import strategies as st

from unscrawl.decoding.calibration import Calibration
from unscrawl.decoding.constraint import grammatical
from unscrawl.decoding.protocol import Prediction
from unscrawl.decoding.samplers import METHODS, Task
from unscrawl.latex import from_latex, to_latex
from unscrawl.latex.sat import STRUCTURE, Token, detokenize, tokenize
from unscrawl.latex.vocabulary import MASK, Vocabulary
from unscrawl.settings import from_table

VOCABULARY = Vocabulary().grown(
    map(Token, [*"x2[](", r"\{", r"\frac", r"\sqrt", r"\hat", *STRUCTURE])
)
SIZES = len(VOCABULARY.symbols), len(VOCABULARY.modifiers)


def normalised(*logits):
    logits = [x.astype(np.float32) for x in logits]  # As a runtime gives them.
    return Prediction(*(x - np.log(np.exp(x).sum(1, keepdims=True)) for x in logits))


def favouring(ids):
    return normalised(
        *(12.0 * np.eye(size)[column] for size, column in zip(SIZES, ids.T, strict=True))
    )


def padded(latex):
    return np.pad(VOCABULARY.encode(tokenize(from_latex(latex))), ((0, 2), (0, 0)))


def spelt(ids):
    return to_latex(detokenize(VOCABULARY.decode(ids)))


@settings(max_examples=150)
@given(st.integers(0, 2**32), st.integers(1, 25), st.sampled_from(list(METHODS)))
def test_noise_still_decodes_to_valid_latex(seed, length, method):
    rng = np.random.default_rng(seed)

    def step(tokens, causal):
        symbols, modifiers = (rng.normal(0, 5, (length, size)) for size in SIZES)
        symbols[:, 0] -= 10
        return normalised(symbols, modifiers)

    *_, answer = METHODS[method](Task(step, length, VOCABULARY, 3))
    assert not texform.Parser().parse(spelt(answer.tokens), reject_unknown=True)["diagnostics"]


def test_the_constraint_mends_a_brace_where_that_costs_least():
    prediction = favouring(padded(r"\frac{x2}{2}"))
    prediction.modifiers[2, VOCABULARY.modifier_ids[""]] = 0.1
    assert spelt(grammatical(prediction, VOCABULARY)) == r"\frac{x2}{2}"


def test_mask_predict_masks_only_the_doubtful_and_settles_the_surest_first():
    target, seen = padded("x2x2"), []

    def step(tokens, causal):
        seen.append(np.flatnonzero(tokens[:, 0] == MASK).tolist())
        prediction = favouring(target)
        prediction.symbols[[1, 3], VOCABULARY.symbol_ids["2"]] = np.log([0.5, 0.7])
        return prediction

    *_, answer = METHODS["mask-predict"](Task(step, len(target), VOCABULARY, 10))
    assert spelt(answer.tokens) == "x2x2"
    assert seen == [[0, 1, 2, 3, 4, 5], [1], []]


def test_random_remasking_masks_less_each_step_and_takes_them_all():
    target, seen = padded("x2" * 20), []

    def step(tokens, causal):
        seen.append((tokens == MASK).mean())
        return favouring(target)

    *_, answer = METHODS["random"](Task(step, len(target), VOCABULARY, 4))
    assert spelt(answer.tokens) == "x2" * 20
    assert seen == pytest.approx([1, 0.75, 0.5, 0.25], abs=0.12)


def test_checking_a_draft_equals_decoding_token_by_token():
    x, two = VOCABULARY.symbol_ids["x"], VOCABULARY.symbol_ids["2"]

    def step(tokens, causal):
        """Causally, each symbol differs from the one before. Diffusion guesses x throughout."""
        before = np.append(two, tokens[:-1, 0])
        symbols = np.where((before == x) & causal, two, x)
        symbols[6:] = 0
        return favouring(np.stack([symbols, 0 * symbols], 1))

    first, *_, last = METHODS["autoregressive"](Task(step, 8, VOCABULARY, 10))
    assert (spelt(first.tokens), spelt(last.tokens)) == ("xxxxxx", "x2x2x2")


def test_calibration_recovers_a_known_distortion():
    rng = np.random.default_rng(0)
    raw = rng.uniform(0.01, 0.99, 20_000)
    fitted = Calibration().refitted(raw, rng.random(len(raw)) < Calibration(0.6, 0.5)(raw))
    assert (fitted.slope, fitted.odds) == pytest.approx((0.6, 0.5), abs=0.04)


def test_calibration_recovers_what_the_weakest_symbol_and_words_say():
    rng = np.random.default_rng(0)
    weakest, has_words = rng.uniform(0.05, 0.99, 40_000), rng.random(40_000) < 0.5
    raw = weakest * rng.uniform(0.1, 1, 40_000)
    odds = 2 * (raw / (1 - raw)) ** 0.4 * (weakest / (1 - weakest)) ** 0.5 * 0.3**has_words
    fitted = Calibration().refitted(raw, rng.random(40_000) < odds / (1 + odds), weakest, has_words)
    assert astuple(fitted) == pytest.approx((0.4, 2, 0.5, 0.3), rel=0.1)


def test_a_calibration_stored_without_cues_ignores_them():
    stored = from_table(Calibration, {"slope": 0.5, "odds": 2})
    assert stored(0.9, 0.95, True) == pytest.approx(6 / 7)


@pytest.mark.parametrize(("pairs", "causal_wins"), [(2, True), (30, False)])
def test_hybrid_decoding_leaves_a_causal_reading_that_has_lost_step(pairs, causal_wins):
    text = "x2" * pairs
    first, shifted, passes = padded(text + "x"), padded("2" + text), []
    following = {VOCABULARY.symbol_ids[a]: VOCABULARY.symbol_ids[b] for a, b in ("x2", "2x")}

    def step(tokens, causal):
        """Each causal position goes by the token before it alone."""
        passes.append(causal)
        answer = shifted.copy()
        answer[1 : len(text) + 1, 0] = [following.get(n, 0) for n in tokens[: len(text), 0]]
        return favouring(answer if causal else first)

    *_, answer = METHODS["hybrid"](Task(step, len(first), VOCABULARY, 4))
    assert spelt(answer.tokens) == ("2" + text if causal_wins else text + "x")
    assert sum(passes) < 10


def test_confidences_that_were_rounded_to_nothing_do_not_sway_the_calibration():
    rng = np.random.default_rng(0)
    raw = rng.uniform(0.01, 0.99, 500)
    right = rng.random(len(raw)) < raw
    with_hopeless = Calibration().refitted([*raw, *[0.0] * 50], [*right, *[True, False] * 25])
    assert with_hopeless == Calibration().refitted(raw, right)
