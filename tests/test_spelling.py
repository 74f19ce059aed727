import sys

from PIL import Image, ImageDraw, ImageFont

from unscrawl import spelling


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
