import numpy as np
import pytest
from PIL import Image

from unscrawl.inputs.cleaning import InkLevels
from unscrawl.inputs.sources import only_page
from unscrawl.page_maps import STRIDE, PageMaps
from unscrawl.reading.segmentation import Segmentation
from unscrawl.reading.survey import Survey


def test_a_bar_that_the_page_network_misses_is_cut_out_whole():
    """It sees only the marks at the bar's two ends, four glyph heights apart."""
    grey, marks = np.full((120, 240), 255, np.uint8), np.zeros((30, 60), np.float32)
    grey[52:68, 60:68] = grey[52:68, 132:140] = grey[72:74, 60:140] = 0
    marks[13:17, 15:17] = marks[13:17, 33:35] = 1
    axis, drop = np.zeros_like(marks), STRIDE * (15.0 - np.indices(marks.shape)[0])
    axis[15, 15:35] = 1
    maps = PageMaps(marks, axis, drop, np.full_like(marks, 16), 0 * marks, np.stack([marks] * 4))
    lines = Segmentation(Survey(maps, grey, np.eye(3)), None)
    ((line,),) = lines.rows
    writing, _ = lines.cut(line, lines.view(line, only_page(Image.fromarray(grey))), InkLevels())
    assert (writing.ink > 128).sum(1).max() == pytest.approx(
        80, abs=2
    )  # Resampling blurs its ends.
