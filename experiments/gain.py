"""Two models on the same samples, with paired 95% intervals.

python experiments/gain.py BEFORE AFTER DATASET[:SPLIT] ... [--symbols crohme]
"""

import argparse
from pathlib import Path

from tables import cer_change, exprate_change, header, row

import unscrawl
from unscrawl.datasets.dataset import Dataset
from unscrawl.evaluation.outcomes import read_samples
from unscrawl.evaluation.scores import score_sample, scores


def compared(name, both):
    exprates, cers = ([scores(m)[key]["percent"] for m in both] for key in ("exprate", "cer"))
    row(name, *exprates, exprate_change(*both), *cers, cer_change(*both))


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs=2, type=Path)
    parser.add_argument("datasets", nargs="+")
    parser.add_argument("--symbols")
    arguments = parser.parse_args(argv)
    models = [unscrawl.Recognizer.load(m, symbols=arguments.symbols) for m in arguments.models]

    header("", "ExpRate before", "After", "Change", "CER before", "After", "Change")
    pooled = [], []
    for dataset in map(Path, arguments.datasets):
        name, _, split = dataset.name.partition(":")
        samples = Dataset(dataset.with_name(name), split or None)
        both = [list(map(score_sample, read_samples(samples, model))) for model in models]
        compared(dataset.name, both)
        pooled = [earlier + scored for earlier, scored in zip(pooled, both, strict=True)]
    if len(arguments.datasets) > 1:
        compared("Pooled", pooled)


if __name__ == "__main__":
    main()
