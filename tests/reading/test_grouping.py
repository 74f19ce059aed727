import numpy as np
import pytest

from unscrawl.reading.grouping import _joined

UNIT = 4


def lines_in(owners):
    """Each piece points to an axis of its own, far from the others'."""
    axis = 10.0 * UNIT * owners[owners > 0]
    return len(set(_joined(owners, axis, UNIT).flat) - {0})


@pytest.mark.parametrize(("left", "top", "lines"), [(42, 10, 1), (50, 10, 2), (42, 14, 2)])
def test_writing_that_goes_straight_on_from_a_lines_ink_is_part_of_it(left, top, lines):
    owners = np.zeros((24, 90), np.int32)
    owners[10:15, :40] = 1
    owners[top : top + 5, left : left + 30] = 2
    assert lines_in(owners) == lines


@pytest.mark.parametrize(("step", "lines"), [(3, 1), (30, 2)])
def test_long_pieces_are_one_line_if_they_mingle_and_two_if_they_only_touch(step, lines):
    owners = np.zeros((24, 90), np.int32)
    owners[10:14, :80] = 1
    owners[6:8, :60] = 2
    owners[8:10, 10:60:step] = 2
    owners[8:10, 11:60:step] = 1
    assert lines_in(owners) == lines
