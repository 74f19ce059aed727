"""Finding the scale at which the encoder sees the writing best."""

from dataclasses import dataclass

import numpy as np

from unscrawl.decoding.ending import slow_to_end
from unscrawl.decoding.protocol import Encoding, Prediction, Runtime
from unscrawl.errors import TooMuchInkError
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.limits import MAX_GLYPHS
from unscrawl.inputs.writing import Preprocessing, Writing, upright_height
from unscrawl.latex.vocabulary import MASK

_DOUBTFUL = 0.5
_LEAST_CHANGE, _FAR_OFF = 1.15, 1.2


@dataclass(frozen=True)
class Encoded:
    """One scaled copy of the writing, encoded."""

    encoding: Encoding
    frame: Frame
    first: Prediction
    """The decoder's answer with everything masked."""

    def step(self, tokens: np.ndarray, causal: bool) -> Prediction:
        """The encoding's step, without repeating the fully masked one."""
        return (
            self.encoding.step(tokens, causal) if causal or (tokens != MASK).any() else self.first
        )

    def with_second_opinion(self, other: Encoded) -> Encoded:
        """The surer of the two. If they count the same glyphs, it predicts by the mean of both."""
        surer = max(self, other, key=Encoded.log_sureness)
        if self.encoding.length != other.encoding.length:
            return surer

        def step(tokens: np.ndarray, causal: bool) -> Prediction:
            return _mean(self.encoding.step(tokens, causal), other.encoding.step(tokens, causal))

        encoding = surer.encoding._replace(step=step)
        return Encoded(encoding, surer.frame, _mean(self.first, other.first))

    def sureness(self) -> float:
        """It depends on no option, so that positions mean the same however they are decoded."""
        return float(np.exp(self.log_sureness()))

    def log_sureness(self) -> float:
        return float(sum(s.max(1).sum() for s in self.first) + self.encoding.certainty.sum())

    def glyph_count(self) -> int:
        return int(self.encoding.anchored.sum())

    def glyph_height(self) -> float | None:
        """The median height of the upright glyphs that were found, if there are enough."""
        boxes = self.encoding.boxes[self.encoding.anchored]
        return upright_height(boxes[:, 2:] - boxes[:, :2], fewest=3)


def _mean(first: Prediction, second: Prediction) -> Prediction:
    pairs = zip(first, second, strict=True)
    return Prediction(*(np.log((np.exp(a) + np.exp(b)) / 2 + 1e-30) for a, b in pairs))


def encoded_at_best_scale(
    writing: Writing, measured: bool, runtime: Runtime, preprocessing: Preprocessing
) -> Encoded:
    """If the first scale leaves much doubt, another is tried too.

    A scale that the page network `measured` is seldom the cause, so there the boxes must say so.
    """

    def encoded(zoom: float) -> Encoded:
        pixels, frame = writing.scaled(preprocessing, zoom)
        encoding = slow_to_end(runtime.encode(pixels))
        if len(encoding.positions) == MAX_GLYPHS:  # The encoder may have left some out.
            raise TooMuchInkError
        return Encoded(encoding, frame, encoding.step(np.full((encoding.length, 2), MASK), False))

    first = encoded(1.0)
    if preprocessing.square or first.sureness() > _DOUBTFUL:
        return first
    # Touching or broken glyphs mislead the guess from blots of ink. The boxes tell better.
    height = first.glyph_height() or preprocessing.glyph_height
    zoom = min(max(preprocessing.glyph_height / height, 0.4), 2.5)
    if measured and 1 / _FAR_OFF < zoom < _FAR_OFF:
        return first
    zoom = zoom if zoom < 1 / _LEAST_CHANGE else max(zoom, _LEAST_CHANGE)
    try:
        return first.with_second_opinion(encoded(zoom))
    except TooMuchInkError:
        return first
