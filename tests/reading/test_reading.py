from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from unscrawl.decoding.options import Options
from unscrawl.decoding.protocol import Encoding, Prediction
from unscrawl.inputs.cleaning import InkLevels
from unscrawl.inputs.frame import Frame
from unscrawl.inputs.sources import only_page
from unscrawl.inputs.writing import Preprocessing, Writing
from unscrawl.model_folder import BUNDLED, ModelFolder
from unscrawl.reading.reader import Reader
from unscrawl.reading.scales import Encoded, encoded_at_best_scale
from unscrawl.runtime import OnnxRuntime


def encoded(chances, length=1):
    """One that gives these chances to the symbols at every position."""
    prediction = Prediction(np.log([chances] * length), np.zeros((length, 1)))
    encoding = Encoding(lambda *_: prediction, length, np.zeros(1), np.zeros((1, 4)), np.zeros(1))
    return Encoded(encoding, object(), prediction)


@pytest.mark.parametrize("causal", [False, True])
def test_scales_that_count_alike_are_averaged(causal):
    doubtful, surer = encoded([0.1, 0.5, 0.4]), encoded([0.6, 0.1, 0.3])
    both = doubtful.with_second_opinion(surer)
    assert both.frame is surer.frame
    for tokens in ([[-1, -1]], [[1, 0]]):
        chances = np.exp(both.step(np.array(tokens), causal).symbols)
        np.testing.assert_allclose(chances, [[0.35, 0.3, 0.35]])


def test_of_scales_that_count_differently_the_surer_is_kept():
    doubtful, surer = encoded([0.5, 0.5]), encoded([0.9, 0.1], length=2)
    assert doubtful.with_second_opinion(surer) is surer
    assert surer.with_second_opinion(doubtful) is surer


class Overlooking:
    """Reads the first group of lines, and takes the rest for nothing, as surely as `chance`."""

    def __init__(self, folder, chance):
        self.runtime, self.chance, self.seen = OnnxRuntime(folder, 1), chance, 0

    def encode(self, pixels):
        encoding, self.seen = self.runtime.encode(pixels), self.seen + 1
        if self.seen == 1:
            return encoding
        symbols, modifiers = encoding.step(np.full((encoding.length, 2), -1), False)
        nothing = Prediction(np.full_like(symbols, -30), np.full_like(modifiers, -30))
        nothing.symbols[:, 0] = nothing.modifiers[:, 0] = 0
        return encoding._replace(step=lambda *_: nothing, certainty=np.log([self.chance]))


def test_ink_that_reads_as_nothing_lowers_the_confidence(picture):
    folder, page = ModelFolder.open(BUNDLED), Image.new("L", (400, 900), 255)
    page.paste(picture("2x+3"), (20, 20))
    page.paste(picture("a+b"), (20, 780))
    sure, unsure = (
        Reader(folder.manifest, Overlooking(folder, chance)).read(only_page(page), Options(), {})
        for chance in (1, 0.05)
    )
    assert sure.latex == unsure.latex == "2x+3"
    assert unsure.confidence < 0.5 * sure.confidence


def test_stacked_fraction_bars_are_not_taken_for_rules(recognizer, picture):
    latex = r"\frac{\frac{a+b+2+3}{a-b-4-2}}{\frac{2+3+4+a}{b+4+2+3}}"
    assert recognizer.read(picture(latex)).latex == latex


@pytest.mark.parametrize(
    ("measured", "glyph_height", "encodings"), [(False, 22, 2), (True, 22, 1), (True, 14, 2)]
)
def test_a_measured_line_is_encoded_again_only_if_its_boxes_are_off(
    measured, glyph_height, encodings
):
    seen, doubt = [], np.log(np.full((3, 2), 0.5))

    def encode(pixels):
        seen.append(pixels)
        boxes = np.tile([0.0, 0, 12, glyph_height], (3, 1))
        return Encoding(lambda *_: Prediction(doubt, doubt), 3, np.arange(3.0), boxes, np.zeros(3))

    writing = Writing(np.full((22, 60), 255, np.uint8), 22, Frame.of())
    encoded_at_best_scale(writing, measured, SimpleNamespace(encode=encode), Preprocessing())
    assert len(seen) == encodings


def test_a_model_sees_ink_at_the_levels_in_its_manifest(picture):
    folder, seen = ModelFolder.open(BUNDLED), []
    runtime = OnnxRuntime(folder, 1)
    watched = SimpleNamespace(encode=lambda pixels: seen.append(pixels) or runtime.encode(pixels))
    page = Image.new("L", (400, 900), 255)
    page.paste(picture("2x+3"), (20, 20))
    page.paste(picture("a+b"), (20, 780))
    faint = Preprocessing(ink=InkLevels(full=1.6, full_in_a_line=1.6))
    for source in picture("2x+3"), page:
        for manifest, fullest in (
            (folder.manifest, 255),
            (replace(folder.manifest, preprocessing=faint), 155),
        ):
            seen.clear()
            Reader(manifest, watched).read(only_page(source), Options(), {})
            assert seen[0].max() == pytest.approx(fullest, abs=25)
