"""Writes the lexicon's list of terms: how often each word stands in a data set's labels.

python recipes/terms.py notebook-lines.zip train
"""

import re
import sys
from collections import Counter
from pathlib import Path

from unscrawl.datasets.dataset import Dataset
from unscrawl.lexicon import TERMS

labels = " ".join(sample.label for sample in Dataset(Path(sys.argv[1]), sys.argv[2]))
prose = " ".join(re.findall(r"\\text\{([^{}]*)\}", labels)).lower()
counts = Counter(re.findall(r"\b[a-z]{2,}\b", prose))
# A word that was written once may be a slip of the pen.
TERMS.write_text("".join(f"{word} {n}\n" for word, n in counts.most_common() if n > 1))
