import numpy as np
import pytest
from PIL import Image, ImageDraw

from unscrawl.latex import from_latex, to_latex
from unscrawl.latex.sat import detokenize, tokenize
from unscrawl.reading.boxed import boxed_spans
from unscrawl.reading.words import finished

FORMULAS = ["y=2x+4", "3a+4c", "c=4a", r"y=\frac{a+b}{2x}-3"]


def on_a_sheet(line, margin=90):
    """The sheet, a pen for it, and the box of the line's ink."""
    sheet = Image.new("L", (line.width + 2 * margin + 160, line.height + 2 * margin), 255)
    sheet.paste(line, (margin, margin))
    box = margin + 10, margin + 10, margin + line.width - 10, margin + line.height - 10
    return sheet, ImageDraw.Draw(sheet), box


def box_by_hand(pen, left, top, right, bottom):
    middle = (left + right) / 2
    points = [(left, top), (middle, top + 3), (right, top - 1), (right + 3, bottom)]
    pen.line([*points, (middle, bottom - 2), (left - 2, bottom + 2), (left, top)], 0, 2)


@pytest.mark.parametrize("latex", FORMULAS)
@pytest.mark.parametrize("margin", [16, 28, 40])
def test_a_ruled_frame_is_no_pair_of_brackets(recognizer, picture, latex, margin):
    sheet, pen, (left, top, right, bottom) = on_a_sheet(picture(latex))
    pen.rectangle((left - margin, top - margin, right + margin, bottom + margin), None, 0, 2)
    assert recognizer.read(sheet).latex in (latex, rf"\boxed{{{latex}}}")


@pytest.mark.parametrize("latex", FORMULAS)
def test_a_box_round_an_answer_is_boxed(recognizer, picture, latex):
    sheet, pen, (left, top, right, bottom) = on_a_sheet(picture(latex))
    box_by_hand(pen, left - 25, top - 25, right + 25, bottom + 25)
    result = recognizer.read(sheet)
    assert result.latex == result.lines[0].latex == rf"\boxed{{{latex}}}"
    assert recognizer.read(sheet, symbols="crohme").latex == latex


def test_a_box_round_the_end_of_a_line_holds_only_that(recognizer, picture):
    start, end = picture("2x+3-b="), picture("4a+c")
    sheet = Image.new("L", (start.width + end.width + 140, 200), 255)
    sheet.paste(start, (30, 70))
    sheet.paste(end, (left := start.width + 60, 70))
    box_by_hand(ImageDraw.Draw(sheet), left - 10, 50, left + end.width + 12, 90 + end.height)
    assert recognizer.read(sheet).latex == r"2x+3-b=\boxed{4a+c}"


@pytest.mark.parametrize("latex", ["2x+3=4a-b", "c-d=3x+2y-4"])
def test_a_triangle_beside_a_formula_is_no_delta(recognizer, picture, latex):
    sheet, pen, (_, top, right, _) = on_a_sheet(picture(latex))
    corners = [(right + 40, top + 75), (right + 170, top + 75), (right + 100, top - 45)]
    pen.polygon(corners, outline=0, width=2)
    assert recognizer.read(sheet).latex == latex


@pytest.mark.parametrize(
    ("latex", "boxes", "expected"),
    [
        ("x=a^{2}", [(2, 4)], r"x=\boxed{a^{2}}"),
        ("a,b", [(0, 1), (2, 3)], r"\boxed{a},\boxed{b}"),
        ("a+b", [(0, 3), (0, 3)], r"\boxed{a+b}"),
        (r"\frac{a}{b}", [(0, 2)], r"\frac{a}{b}"),
        ("a+b", [(-9, 3)], "a+b"),
        ("a+b", [(5, 7)], "a+b"),
    ],
)
def test_only_a_whole_formula_that_fills_a_box_goes_into_one(latex, boxes, expected):
    tokens = tokenize(from_latex(latex))
    corners = np.array([[(n, 0), (n + 1, 1)] for n in range(len(tokens))])
    drawn = np.array([[(left, -0.5), (right, 1.5)] for left, right in boxes])
    spans = list(boxed_spans(tokens, corners, drawn, 1))
    assert to_latex(detokenize(finished(tokens, {}, set(), spans))) == expected
