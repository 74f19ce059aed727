import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from unscrawl.latex import to_latex
from unscrawl.latex.sat import Token, detokenize
from unscrawl.latex.words import WORD, as_phrases
from unscrawl.reading.words import finished, read_words, wide_gaps, with_whole_words


def read(*pieces, script=None):
    """Each piece is printed after the last. Those of several letters are words."""
    image, font = Image.new("L", (1200, 60)), ImageFont.load_default(34)
    draw, x, tokens, boxes = ImageDraw.Draw(image), 10, [], []
    for piece in pieces:
        x += font.getlength(" ") * (len(piece) - len(text := piece.lstrip()))
        draw.text((x, 8), text, 255, font)
        boxes.append(draw.textbbox((x, 8), text, font))
        tokens.append(Token(WORD if len(text) > 1 else text, "_{}" * (len(tokens) == script)))
        x += font.getlength(text)
    boxes = np.array(boxes, float)
    words = {at: s for at, (s, _) in read_words(tokens, boxes, np.asarray(image)).items()}
    return to_latex(as_phrases(detokenize(finished(tokens, words, wide_gaps(tokens, boxes)))))


@pytest.mark.parametrize(
    ("pieces", "latex"),
    [
        (["Hence", ",", " for", " all", " x"], r"\text{Hence, for all }x"),
        (["x", " is", " even", "."], r"x\text{ is even}."),
        (["Var", "(", "X", ")"], r"\text{Var}(X)"),
        (["if", "  (", "x", ")"], r"\text{if }(x)"),
        (["Sub", "tract", " 2"], r"\text{Subtract }2"),
        (["Q", "uestion", ":"], r"\text{Question}:"),
        (["Pay", " $5&more"], r"\text{Pay \$5\&more}"),
        (["y", "=", "2", " " * 20 + "(", "3", ")"], r"y=2\qquad(3)"),
    ],
)
def test_words_are_spelt_and_spaced(pieces, latex):
    assert read(*pieces) == latex


def test_a_word_after_a_script_is_spaced_and_one_in_it_is_not():
    assert read("x", "i", " and", " y", script=1) == r"x_{i}\text{ and }y"
    assert read("v", "top", " =", script=1) == r"v_{\text{top}}="


@pytest.mark.parametrize(
    ("symbols", "latex"), [("w w x y", r"x\qquad y"), ("x w w", "x"), ("w w", "")]
)
def test_a_gap_beside_nothing_but_unread_words_is_not_written(symbols, latex):
    tokens = [Token(WORD if symbol == "w" else symbol) for symbol in symbols.split()]
    unread = {at: "{}" for at, token in enumerate(tokens) if token.symbol == WORD}
    done = finished(tokens, unread, set(range(1, len(tokens))))
    assert to_latex(as_phrases(detokenize(done))) == latex


def test_a_word_with_no_letters_leaves_no_confidence():
    ((symbol, chance),) = read_words(
        [Token(WORD)], np.array([[5.0, 5, 60, 30]]), np.zeros((40, 80), np.uint8)
    ).values()
    assert symbol == "{}" and chance < 0.05


def test_a_words_box_grows_over_its_ink_and_stops_at_a_neighbour():
    ink = np.zeros((30, 300), np.uint8)
    ink[28] = 255
    for x in [*range(40, 200, 8), 260]:
        ink[5:25, x : x + 2] = 255
    boxes = np.array([[80.0, 5, 140, 28], [180, 5, 194, 25]])
    grown = with_whole_words([Token(WORD), Token("x")], boxes, ink)
    assert grown.tolist() == [[40, 5, 177, 28], [180, 5, 194, 25]]
