"""Writes the bundled n-grams, from the formula text and the labels that the model trained on.

python recipes/ngrams.py DATA_FOLDER
"""

import sys
from pathlib import Path

from unscrawl.datasets.dataset import Dataset
from unscrawl.decoding.ngrams import BUNDLED_NGRAMS, Ngrams
from unscrawl.latex.sat import tokenize
from unscrawl.synthesis.corpus import parsed, read_lines

# The long lists count for less, and what people wrote by hand for more.
LISTS = {"school": 0.4, "arxiv": 0.4, "wikipedia": 1}
LABELS = {"notebook-lines.zip": 2, "crohme-images.zip": 2}

data = Path(sys.argv[1])
sources = [(read_lines(data / f"formulas/{name}.txt.gz"), weight) for name, weight in LISTS.items()]
sources += [([s.label for s in Dataset(data / name, "train")], w) for name, w in LABELS.items()]
formulas = ((parsed(line, True), w) for lines, w in sources for line in dict.fromkeys(lines))
Ngrams.counted((tokenize(formula), w) for formula, w in formulas if formula).save(BUNDLED_NGRAMS)
