import numpy as np
import pytest

from unscrawl.inputs.writing import upright_height

DOT, BAR, ONE, DIGIT, BRACKET = (2, 1.5), (90, 2), (1, 40), (22, 40), (20, 300)


@pytest.mark.parametrize(
    "sizes",
    [[ONE, DOT, DOT, DOT, ONE], [DIGIT, BAR, BAR, BAR], [BRACKET, DIGIT, ONE, DIGIT, BRACKET]],
)
def test_dots_bars_and_brackets_do_not_set_the_glyph_height(sizes):
    assert upright_height(np.array(sizes)) == 40
