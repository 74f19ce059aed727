import numpy as np
import pytest

from unscrawl.decoding.ending import slow_to_end
from unscrawl.decoding.protocol import Encoding, Prediction


def test_padding_is_less_likely_up_to_the_last_glyph_and_no_further():
    even = np.log(np.full((4, 2), 0.5))
    positions = np.array([1.0, 0.0, 2.5])
    encoding = Encoding(lambda *_: Prediction(even, even), 4, positions, None, None)
    chances = np.exp(slow_to_end(encoding).step(None, True).symbols)
    assert chances[:, 0] == pytest.approx([0.0474, 0.0474, 0.5, 0.5], abs=1e-4)
    assert chances.sum(1) == pytest.approx(1)
    assert np.exp(even) == pytest.approx(0.5)
