import sys

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont

from unscrawl import spelling
from unscrawl.errors import NoHandwritingError
from unscrawl.rendering.typeface import font_file


def test_only_a_word_loads_the_word_model(recognizer, picture):
    spelling._speller.cache_clear()
    recognizer.warm_up()
    assert recognizer.read(picture("2x+3=4")).latex == "2x+3=4"
    assert spelling._speller.cache_info().currsize == 0

    prose, font = Image.new("L", (700, 90), 255), ImageFont.load_default(36)
    ImageDraw.Draw(prose).text((20, 20), "Therefore the equation has roots", 0, font)
    assert r"\text" in recognizer.read(prose).latex
    assert spelling._speller.cache_info().currsize == 1
    assert "rapidocr" not in sys.modules


@pytest.mark.parametrize(
    ("word", "seen", "cased"),
    [("let", "Het", "Let"), ("true", "TRVE", "TRUE"), ("ma", "mA", "mA"), ("is", "iO", "is")],
)
def test_a_corrected_word_keeps_its_capitals(word, seen, cased):
    assert spelling._cased(word, seen) == cased


@pytest.mark.parametrize(
    ("seen", "chance", "read"),
    [("Convex", 0.7, "convex"), ("Convex", 0.95, "Convex"), ("CDF", 0.7, "CDF")],
)
def test_a_doubtful_capital_is_small_unless_the_word_has_others(seen, chance, read):
    speller = spelling._speller()
    scores = np.eye(len(speller._texts))[[speller._texts.index(letter) for letter in seen]]
    scores[0] *= chance
    scores[0, speller._texts.index("c")] = 1 - chance
    letters = speller._decoded(scores, np.arange(len(seen)))
    assert "".join(letter.text for letter in letters) == read


@pytest.mark.parametrize(
    ("chances", "read"), [([0.9, 1], "a"), ([0.3, 0.8], "b"), ([0.3, 0.1], "a")]
)
def test_only_a_doubtful_line_is_read_again_and_the_likelier_stands(monkeypatch, chances, read):
    readings = iter([spelling.Letter(text, 0, p)] for text, p in zip("ab", chances, strict=True))
    monkeypatch.setattr(spelling, "spell", lambda _: next(readings))
    (letter,) = spelling.spell_with_care(np.zeros((20, 60), np.uint8))
    assert letter.text == read


def printed_line(width, *parts):
    """Each of `parts` is a left edge and a text."""
    line, font = Image.new("L", (width, 90), 255), ImageFont.truetype(font_file(), 40)
    for left, text in parts:
        ImageDraw.Draw(line).text((left, 20), text, 0, font)
    return line


def test_words_in_another_script_are_reported_and_not_guessed(recognizer):
    result = recognizer.read(printed_line(900, (20, "Решите уравнение"), (400, "2 + 3 = 5")))
    assert result.latex == "2+3=5" and result.confidence < 0.3
    ((left, _, right, _),) = result.unread
    assert left < 40 and 300 < right < 400


def test_a_picture_of_nothing_but_another_script_says_why_it_was_not_read(recognizer):
    line = printed_line(500, (20, "Решите уравнение"))
    with pytest.raises(NoHandwritingError, match="Latin script"):
        recognizer.read(line)


def test_greek_prose_is_not_read_as_symbols(recognizer):
    result = recognizer.read(printed_line(900, (20, "Βρείτε την παράγωγο"), (440, "2 + 3 = 5")))
    assert result.latex == "2+3=5" and result.unread
