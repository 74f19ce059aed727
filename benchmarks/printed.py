"""Screenshots of printed formulas, unlike those of training in their typeface or their typesetter.

    python benchmarks/printed.py FORMULAS FOLDER [--count 300] [--pdflatex]
    unscrawl evaluate FOLDER

By default the synthesiser's own press sets them in typefaces that were kept out of training, which
Debian's fonts-texgyre-math and fonts-texgyre have. With --pdflatex, TeX sets each line as it was
typed, in Computer Modern. Training saw the same text, so real screenshots may be harder.
"""

import argparse
import subprocess
import tempfile
from contextlib import suppress
from itertools import islice
from pathlib import Path
from random import Random

import numpy as np
import pypdfium2
from PIL import Image, ImageOps

from unscrawl.errors import InputError, UnscrawlError
from unscrawl.formats import to_mathml
from unscrawl.latex import to_latex, transcribed
from unscrawl.synthesis.corpus import read_lines, size
from unscrawl.synthesis.paper import screenshot
from unscrawl.synthesis.printing import Press
from unscrawl.synthesis.strokes import Strokes

TYPEFACES = ["TeX Gyre Schola Math", "TeX Gyre Bonum Math"]
LONGEST = 40
DPIS = [110, 150, 200, 260]
DOCUMENT = r"""\documentclass[12pt]{article}\usepackage{amsmath,amssymb}\pagestyle{empty}
\pdfpagewidth=50cm\textwidth=40cm\begin{document}\[%s\]\end{document}"""


def by_pdflatex(line, rng):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "line.tex").write_text(DOCUMENT % line)
        command = ["pdflatex", "-halt-on-error", "-no-shell-escape", "line.tex"]
        run = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
        if run.returncode:
            raise InputError("TeX cannot set it")
        pdf = pypdfium2.PdfDocument(Path(folder, "line.pdf").read_bytes())
    page = pdf[0].render(scale=rng.choice(DPIS) / 72).to_pil().convert("L")
    return ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), rng.randint(4, 20), 255)


def screenshots(lines, pdflatex):
    press, rng, noise = None if pdflatex else Press(TYPEFACES), Random(0), np.random.default_rng(0)
    while True:
        with suppress(UnscrawlError, KeyError):  # It cannot be set.
            formula = transcribed(line := rng.choice(lines))
            if not 0 < size(formula) <= LONGEST:
                continue
            to_mathml(formula)
            if press:
                written = press.printed(formula, rng)
                picture, _ = screenshot(Strokes.of(written.glyphs), written.resolution, noise)
            yield Image.fromarray(picture) if press else by_pdflatex(line, rng), to_latex(formula)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("formulas", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--pdflatex", action="store_true")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True)
    made, labels = screenshots(read_lines(arguments.formulas), arguments.pdflatex), []
    for number, (picture, label) in enumerate(islice(made, arguments.count)):
        picture.save(arguments.folder / f"{number}.png")
        labels.append(f"{number}.png\t{label}\n")
    (arguments.folder / "labels.txt").write_text("".join(labels))


if __name__ == "__main__":
    main()
