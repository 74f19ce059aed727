import numpy as np

from unscrawl.inputs.cleaning import InkLevels, ink_map, line_ink_map

GREYS = (230, 200, 150, 100, 50)


def strokes():
    """Twenty black strokes on white, and then one of each grey."""
    grey = np.full((60, 260), 255, np.uint8)
    for number, level in enumerate((0,) * 20 + GREYS):
        grey[20:40, 10 * number + 4 : 10 * number + 7] = level
    return grey


def test_greys_become_the_ink_that_stored_models_learnt_on():
    # Ink rises evenly from 12% of the contrast to 92%, or to 80% of a line's strongest nearby.
    darkness = 1 - np.array(GREYS) / 255
    crop, line = (
        ink_map(strokes(), InkLevels()),
        line_ink_map(strokes(), np.ones((60, 260), bool), 100, InkLevels()),
    )
    for ink, full in (crop, 0.92), (line, 0.8):
        expected = 255 * ((darkness - 0.12) / (full - 0.12)).clip(0, 1)
        np.testing.assert_allclose(ink[30, 205::10][:5], expected, atol=1)
