"""The inputs that speed.py times, made from a data set's handwriting."""

import json
from itertools import cycle
from pathlib import Path

import numpy as np
from forms import on_page, saved, zoomed
from PIL import Image, ImageDraw, ImageFont, ImageOps

from unscrawl.latex import from_latex
from unscrawl.rendering import render

EXAMPLES = Path(__file__).parent.parent / "examples"
PRINT = r"\sum_{k=0}^{n}\frac{x^{k}}{k!}\leq e^{x}+\int_{0}^{1}\sqrt{1-t^{2}}dt"
PROSE = "Substituting these values, we obtain"
A4, DPI = (1240, 1754), 150


def handwriting(file):
    """A CROHME image, dark on white."""
    return ImageOps.invert(Image.open(file).convert("L"))


def repeated(line, times):
    return saved(Image.fromarray(np.tile(ImageOps.expand(line, 8, 255), (1, times))))


def sentence(line):
    """Printed words, and then the handwritten line."""
    font = ImageFont.load_default(44)
    width, height = int(font.getlength(PROSE)) + 50, max(line.height, 70)
    image = Image.new("L", (width + line.width, height), 255)
    ImageDraw.Draw(image).text((10, height / 2), PROSE, 0, font, "lm")
    image.paste(line, (width, (height - line.height) // 2))
    return image


def crops(line):
    """One file of each kind, by name. Those with handwriting of any length have `line`."""
    grain = np.random.default_rng(0).normal(215, 4, (3000, 4000))
    lit = np.asarray(on_page(zoomed(line, 5), (4000, 3000))) / 255 * grain
    photo = Image.fromarray(lit.astype(np.uint8)).convert("RGB")
    printed = Image.fromarray(255 - render(from_latex(PRINT), 200, False).pixels)
    return {
        "one symbol": json.dumps([[[0, 5], [9, 0], [15, 9], [0, 30], [18, 30]]]).encode(),
        "a small scan": saved(Image.open(EXAMPLES / "quadratic.png").convert("L")),
        "ink": (EXAMPLES / "integral.json").read_bytes(),
        "print": saved(ImageOps.expand(printed, 12, 255)),
        "a line with words": saved(sentence(line)),
        "a 1.2-megapixel JPEG": saved(photo.resize((1265, 949)), "JPEG", quality=90),
        "a 12-megapixel JPEG": saved(photo, "JPEG", quality=90),
    }


def document(files, count):
    """A scanned PDF of `count` A4 pages. Each has a sentence, and formulas down to its foot."""
    lines = cycle(zoomed(handwriting(file), 0.8) for file in files)

    def page():
        sheet, line, top = Image.new("L", A4, 255), sentence(next(lines)), 100
        while top + line.height < A4[1] - 100:
            line.thumbnail((A4[0] - 200, line.height))
            sheet.paste(line, (100, top))
            line, top = next(lines), top + line.height + 90
        return sheet

    first, *others = (page() for _ in range(count))
    return saved(first, "PDF", save_all=True, append_images=others, resolution=DPI)
