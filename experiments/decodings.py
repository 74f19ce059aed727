"""Random re-masking, mask-predict and autoregressive decoding: accuracy against speed.

python experiments/decodings.py DATASET [--split 2013] [--symbols crohme]
"""

import argparse
import time
from pathlib import Path

from tables import COMPARED, compared, header, row

import unscrawl
from unscrawl.datasets.dataset import Dataset
from unscrawl.evaluation.outcomes import read_samples
from unscrawl.evaluation.scores import score_sample

SETTINGS = [("autoregressive", None), ("hybrid", None), ("mask-predict", 1)]
SETTINGS += [(name, steps) for name in ("mask-predict", "random") for steps in (2, 5, 10, 50)]


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--split")
    parser.add_argument("--symbols")
    parser.add_argument("--model")
    arguments = parser.parse_args(argv)
    samples, first = list(Dataset(arguments.dataset, arguments.split)), None

    header("Decoding", "T", *COMPARED, "Passes", "Mean ms")
    for decoding, steps in SETTINGS:
        recognizer = unscrawl.Recognizer.load(
            arguments.model, symbols=arguments.symbols, decoding=decoding, steps=steps, threads=1
        )
        recognizer.warm_up()
        start = time.perf_counter()
        outcomes = list(read_samples(samples, recognizer))
        milliseconds = 1000 * (time.perf_counter() - start) / len(samples)
        scored = list(map(score_sample, outcomes))
        first = first or scored
        passes = sum(len(o.result.steps) for o in outcomes if o.result) / len(samples)
        row(decoding, steps or "", *compared(first, scored), passes, milliseconds)


if __name__ == "__main__":
    main()
