"""The paper's sampler at T = 10: error by step, recovery from damage, and distinct answers.

python experiments/refinement.py DATASET [--split 2013]
"""

import argparse
from collections import defaultdict
from pathlib import Path

import numpy as np
from tables import header, row
from unconstrained import Picture

from unscrawl.datasets.dataset import Dataset
from unscrawl.errors import LatexError
from unscrawl.evaluation.scores import scores
from unscrawl.latex import from_label
from unscrawl.latex.sat import tokenize
from unscrawl.model_folder import BUNDLED, ModelFolder
from unscrawl.runtime import OnnxRuntime

STEPS = DECODINGS = 10
DAMAGE = (0.1, 0.3, 0.5)


def damaged(picture, share, rng):
    """As much of the truth as the decoder can hold, with that share of its symbols made random."""
    vocabulary = picture.vocabulary
    tokens = np.zeros((picture.encoded.encoding.length if picture.encoded else 0, 2), np.int64)
    try:
        truth = tokenize(from_label(picture.sample.label))
    except LatexError:
        truth = []
    known = vocabulary.encode([t for t in truth if vocabulary.covers([t])][: len(tokens)])
    wrong = rng.random(len(known)) < share
    known[wrong, 0] = rng.integers(1, len(vocabulary.symbols), wrong.sum())
    tokens[: len(known)] = known
    return tokens


def percent(name, scored):
    return scores(scored)[name]["percent"]


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--split")
    parser.add_argument("--model", type=Path, default=BUNDLED)
    arguments = parser.parse_args(argv)
    folder, rng = ModelFolder.open(arguments.model), np.random.default_rng(0)
    runtime = OnnxRuntime(folder, 1)
    by_step, recovery, by_variety = [], defaultdict(list), defaultdict(list)
    for sample in Dataset(arguments.dataset, arguments.split):
        picture = Picture(sample, runtime, folder.manifest)
        runs = [picture.drafts(STEPS, seed) for seed in range(DECODINGS)]
        by_step.append(list(map(picture.scored, runs[0])))
        answers = [picture.scored(drafts[-1]) for drafts in runs]
        by_variety[min(len({tuple(m.answer) for m in answers}), 4)] += answers
        for share in DAMAGE:
            start = damaged(picture, share, rng)
            drafts = picture.drafts(STEPS, start=start)
            recovery[share].append(list(map(picture.scored, (start, drafts[0], drafts[-1]))))

    header("After step", *range(1, STEPS + 1))
    for title, name in (("CER", "cer"), ("Syntax errors", "syntax_errors")):
        row(title, *(percent(name, scored) for scored in zip(*by_step, strict=True)))
    print()
    header("Symbols made wrong", "CER at the start", "After one step", f"After {STEPS}")
    for share, stages in recovery.items():
        row(f"{share:.0%}", *(percent("cer", scored) for scored in zip(*stages, strict=True)))
    print()
    header(f"Distinct answers in {DECODINGS}", "Share of pictures", "Their ExpRate")
    for count, scored in sorted(by_variety.items()):
        share = 100 * len(scored) / DECODINGS / len(by_step)
        row(count if count < 4 else "4 or more", share, percent("exprate", scored))


if __name__ == "__main__":
    main()
