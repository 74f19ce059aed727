"""What fine-tuning on 40 lines of one unseen writer gains for that writer, and costs the others.

    python benchmarks/own_hand.py NOTEBOOK_LINES [--rank 0]

It takes the validation writer with the most lines or, with --rank, the next ones.
"""

import argparse
import contextlib
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

import unscrawl
from unscrawl.datasets.dataset import Dataset
from unscrawl.evaluation.outcomes import read_samples
from unscrawl.evaluation.scores import score_sample, scores
from unscrawl.training.recipe import Recipe
from unscrawl.training.run import train

RECIPE = Path(__file__).resolve().parent.parent / "recipes" / "own-hand.toml"
LINES = 40


def writer(sample):
    return sample.name.rpartition("-")[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--rank", type=int, default=0)
    arguments = parser.parse_args()
    samples = list(Dataset(arguments.dataset, "val"))
    chosen, _ = Counter(map(writer, samples)).most_common()[arguments.rank]
    own = [sample for sample in samples if writer(sample) == chosen]
    Random(0).shuffle(own)
    others = [s for s in samples if writer(s) != chosen and r"\text" not in s.label]

    def row(name, model):
        recognizer = unscrawl.Recognizer.load(model)
        figures = [
            scores(list(map(score_sample, read_samples(group, recognizer))))
            for group in (own[LINES:], others)
        ]
        cells = [
            f"{f['exprate']['count']} of {f['samples']}, CER {f['cer']['percent']}" for f in figures
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    print("| | That writer's other lines | Other writers' lines without words |\n|---|---|---|")
    row("Before", None)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        (folder := Path("own-hand")).mkdir()
        for sample in own[:LINES]:
            (folder / sample.name).write_bytes(sample.content)
        (folder / "labels.txt").write_text("".join(f"{s.name}\t{s.label}\n" for s in own[:LINES]))
        start, model = time.monotonic(), train(Recipe.load(RECIPE))
        row(f"After {time.monotonic() - start:.0f} seconds", model)


if __name__ == "__main__":
    main()
