"""The ways of decoding. Each yields its successive drafts, the last of which is the answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from unscrawl.decoding.constraint import grammatical
from unscrawl.decoding.protocol import Prediction, Step
from unscrawl.latex.vocabulary import MASK, Vocabulary


class Draft(NamedTuple):
    tokens: np.ndarray
    """(length, 2), padded."""
    prediction: Prediction
    """What they were chosen from."""
    open: np.ndarray | None = None
    """(length,): the positions whose symbols the next step decides again."""


@dataclass(frozen=True)
class Task:
    """One picture to decode."""

    step: Step
    length: int
    vocabulary: Vocabulary
    steps: int
    seed: int = 0

    def masked(self) -> np.ndarray:
        return np.full((self.length, 2), MASK)

    def draft(self, prediction: Prediction) -> Draft:
        return Draft(grammatical(prediction, self.vocabulary), prediction)


def _diffuse(task: Task, remask: Callable[[Draft, float], np.ndarray]) -> Iterator[Draft]:
    """Predict everything, mask a shrinking share again, and stop once the answer holds still."""
    tokens, previous, unchanged = task.masked(), task.masked(), 0
    for left in reversed(range(task.steps)):
        draft = task.draft(task.step(tokens, False))
        unchanged = unchanged + 1 if np.array_equal(draft.tokens, previous) else 0
        if unchanged == 2 or not left:
            yield draft
            return
        again = remask(draft, left / task.steps)
        yield draft._replace(open=again[:, 0])
        previous, tokens = draft.tokens, np.where(again, MASK, draft.tokens)


def random_remasking(task: Task) -> Iterator[Draft]:
    """The paper's sampler. Its masks are seeded, so a picture always gets the same answer."""
    rng = np.random.default_rng(task.seed)
    return _diffuse(task, lambda draft, share: rng.random(draft.tokens.shape) < share)


def mask_predict(task: Task) -> Iterator[Draft]:
    def least_confident(draft: Draft, share: float) -> np.ndarray:
        confidence = draft.prediction.of(draft.tokens)
        ranks = confidence.ravel().argsort().argsort().reshape(confidence.shape)
        return ranks < share * ranks.size

    return _diffuse(task, least_confident)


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
        settled = max(changed[0], settled) + 1 if len(changed) else task.length
        draft = Draft(tokens, prediction)
        yield draft


def _keeping(prediction: Prediction, tokens: np.ndarray) -> Prediction:
    """`prediction`, made certain of `tokens` at its start."""
    kept = Prediction(prediction.symbols.copy(), prediction.modifiers.copy())
    for scores, chosen in zip(kept, tokens.T, strict=True):
        scores[: len(tokens)] = -100
        scores[np.arange(len(tokens)), chosen] = 0
    return kept


METHODS: dict[str, Callable[[Task], Iterator[Draft]]] = {
    "autoregressive": autoregressive,
    "mask-predict": mask_predict,
    "random": random_remasking,
}
