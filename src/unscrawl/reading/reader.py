"""Encode, look again if the scale was off, and decode."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, islice
from statistics import median

from unscrawl.decoding.options import Options, filtered
from unscrawl.decoding.protocol import Encoding, Runtime
from unscrawl.decoding.samplers import METHODS, Draft, Task
from unscrawl.errors import NoHandwritingError, TooMuchInkError
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.limits import MAX_BLOCKS, MAX_GLYPHS
from unscrawl.inputs.writing import Writing
from unscrawl.model_folder import Manifest
from unscrawl.reading.answers import Look, result_of
from unscrawl.reading.lines import stacked
from unscrawl.result import Result

_POSITIONS_A_BLOCK = 10_000
_TRUSTED_SCALES = (0.72, 1.35)


@dataclass(frozen=True)
class Reader:
    manifest: Manifest
    runtime: Runtime

    def read(self, writing: Writing, options: Options, pins: Mapping[int, str]) -> Result:
        blocks = list(islice(writing.blocks(), MAX_BLOCKS + 1))
        if len(blocks) > MAX_BLOCKS:
            raise TooMuchInkError
        results = {}
        for start, block in zip(count(0, _POSITIONS_A_BLOCK), blocks):
            with suppress(NoHandwritingError):
                own_pins = {position - start: symbol for position, symbol in pins.items()}
                look = self._look(block, options, own_pins)
                results[start] = result_of(look, self.manifest, options.alphabet())
        if not results:
            raise NoHandwritingError
        return results[0] if len(blocks) == 1 else stacked(results)

    def _look(self, writing: Writing, options: Options, pins: Mapping[int, str]) -> Look:
        encoding, frame = self._encoded(writing, 1.0)
        zoom = self._zoom_wanted(encoding)
        if not _TRUSTED_SCALES[0] < zoom < _TRUSTED_SCALES[1]:
            encoding, frame = self._encoded(writing, zoom)
        return Look(encoding, frame, self._drafts(encoding, options, pins))

    def _encoded(self, writing: Writing, zoom: float) -> tuple[Encoding, Frame]:
        pixels, frame = writing.scaled(self.manifest.preprocessing, zoom)
        encoding = self.runtime.encode(pixels)
        if len(encoding.positions) == MAX_GLYPHS:  # The encoder may have left some out.
            raise TooMuchInkError
        return encoding, frame

    def _zoom_wanted(self, encoding: Encoding) -> float:
        """Touching or broken glyphs mislead the first guess at the scale; the boxes tell better."""
        boxes = encoding.boxes[encoding.positions % 1 == 0]
        width, height = (boxes[:, 2:] - boxes[:, :2]).T
        upright = height[(height > 0.3 * width) & (height > 0.12 * height.max(initial=0))]
        if len(upright) < 3:
            return 1.0
        return min(
            max(self.manifest.preprocessing.glyph_height / median(upright.tolist()), 0.4), 2.5
        )

    def _drafts(self, encoding: Encoding, options: Options, pins: Mapping[int, str]) -> list[Draft]:
        vocabulary = self.manifest.vocabulary
        step = filtered(encoding.step, vocabulary, options.alphabet(), pins)
        method = METHODS[options.decoding or self.manifest.decoding]
        return list(method(Task(step, encoding.length, vocabulary, options.steps, options.seed)))
