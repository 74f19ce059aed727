"""What fine-tuning on one unseen CROHME 2013 writer gains for that writer, and costs the others.

python benchmarks/own_hand.py CROHME_INKML
"""

import argparse
import contextlib
import tempfile
from collections import Counter
from pathlib import Path

import unscrawl
from unscrawl.datasets.dataset import Dataset
from unscrawl.evaluation.outcomes import read_samples
from unscrawl.evaluation.scores import score_sample, scores
from unscrawl.training.recipe import Recipe
from unscrawl.training.run import train

RECIPES = Path(__file__).resolve().parent.parent / "recipes"


def writer(sample):
    return sample.handwritten.writer if sample.handwritten else ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    path = parser.parse_args().dataset
    seen, samples = set(map(writer, Dataset(path, "train"))), list(Dataset(path, "2013"))
    [(chosen, _)] = Counter(writer(s) for s in samples if writer(s) not in seen).most_common(1)
    own = [sample for sample in samples if writer(sample) == chosen]
    groups = [own[1::2], [sample for sample in samples if writer(sample) != chosen]]

    def row(name, model):
        recognizer = unscrawl.Recognizer.load(model)
        figures = [
            scores(list(map(score_sample, read_samples(group, recognizer)))) for group in groups
        ]
        cells = [
            f"{f['exprate']['count']} of {f['samples']}, CER {f['cer']['percent']}" for f in figures
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)

    print(f"| Tuned on {len(own[::2])} formulas | That writer's others | Everyone else |")
    print("|---|---|---|")
    row("Before", None)
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        Path("own-hand").mkdir()
        for sample in own[::2]:
            Path("own-hand", sample.name).with_suffix(".inkml").write_bytes(sample.content)
        Path("own-hand/labels.txt").write_text("".join(f"{s.name}\t{s.label}\n" for s in own[::2]))
        for name in ("own-hand", "own-hand-impo"):
            row(f"After `{name}.toml`", train(Recipe.load(RECIPES / f"{name}.toml")))


if __name__ == "__main__":
    main()
