"""The ways of decoding. Each yields its successive drafts, the last of which is the answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from unscrawl.decoding.constraint import grammatical
from unscrawl.decoding.protocol import Prediction, Step
from unscrawl.latex.vocabulary import MASK, Vocabulary

_SURE = 0.98
_MOST_CAUSAL_PASSES = 8


class Draft(NamedTuple):
    tokens: np.ndarray
    """(length, 2), padded."""
    prediction: Prediction
    """What they were chosen from."""
    open: np.ndarray | None = None
    """(length,): the positions whose symbols the next step decides again."""


def symbol_probabilities(drafts: list[Draft]) -> np.ndarray:
    """(length, symbols). The last step alone would be too sure, having been shown its answer."""
    return (np.exp(drafts[0].prediction.symbols) + np.exp(drafts[-1].prediction.symbols)) / 2


@dataclass(frozen=True)
class Task:
    """One picture to decode."""

    step: Step
    length: int
    vocabulary: Vocabulary
    steps: int

    def masked(self) -> np.ndarray:
        return np.full((self.length, 2), MASK)

    def draft(self, prediction: Prediction) -> Draft:
        return Draft(grammatical(prediction, self.vocabulary), prediction)


def remasking(task: Task, tokens: np.ndarray, rng: np.random.Generator) -> Iterator[Draft]:
    """The paper's sampler, from `tokens` on: predict everything, then mask less each time."""
    for left in reversed(range(task.steps)):
        draft = task.draft(task.step(tokens, False))
        again = rng.random(tokens.shape) < left / task.steps
        yield draft._replace(open=again[:, 0])
        tokens = np.where(again, MASK, draft.tokens)


def random_remasking(task: Task) -> Iterator[Draft]:
    """`remasking` from nothing. It is seeded, so a picture always gets the same answer."""
    return remasking(task, task.masked(), np.random.default_rng(0))


def mask_predict(task: Task) -> Iterator[Draft]:
    """Keep what is sure and a share of the rest, and predict the least confident again."""
    tokens = task.masked()
    for left in reversed(range(task.steps)):
        draft = task.draft(task.step(tokens, False))
        confidence = draft.prediction.of(draft.tokens)
        # The decoder is always sure of a token that it was shown, so only masked ones are ranked.
        again = (tokens == MASK) & (confidence < np.log(_SURE))
        if not (left and again.any()):
            break
        surest = np.where(again, -confidence, np.inf).ravel().argsort()
        again.flat[surest[: max(again.sum() // left, 1)]] = False
        yield draft._replace(open=again[:, 0])
        tokens = np.where(again, MASK, draft.tokens)
    yield draft


def autoregressive(task: Task) -> Iterator[Draft]:
    """Greedy decoding from left to right, with every position of a draft checked in each pass.

    A pass settles all that it agrees with and the first token that it does not. What follows that
    token is the next pass's draft, so a good first draft from diffusion needs a single pass.
    """
    draft, settled = task.draft(task.step(task.masked(), False)), 0
    yield draft
    while settled < task.length:
        prediction = task.step(draft.tokens, True)
        tokens = grammatical(_keeping(prediction, draft.tokens[:settled]), task.vocabulary)
        changed = np.flatnonzero((tokens != draft.tokens).any(1))
        settled = max(int(changed[0]), settled) + 1 if len(changed) else task.length
        draft = Draft(tokens, prediction)
        yield draft


def hybrid(task: Task) -> Iterator[Draft]:
    """`autoregressive`, unless it takes many passes.

    It has then lost step with the glyphs, and `mask_predict` gives a better answer sooner.
    """
    drafts = autoregressive(task)
    yield from islice(drafts, 1 + _MOST_CAUSAL_PASSES)
    if next(drafts, None):
        yield from mask_predict(task)


def _keeping(prediction: Prediction, tokens: np.ndarray) -> Prediction:
    """`prediction`, made certain of `tokens` at its start."""
    kept = Prediction(prediction.symbols.copy(), prediction.modifiers.copy())
    for scores, chosen in zip(kept, tokens.T, strict=True):
        scores[: len(tokens)] = -100
        scores[np.arange(len(tokens)), chosen] = 0
    return kept


METHODS: dict[str, Callable[[Task], Iterator[Draft]]] = {
    "autoregressive": autoregressive,
    "hybrid": hybrid,
    "mask-predict": mask_predict,
    "random": random_remasking,
}
