"""The time and memory of training on a data set as large as MathWriting.

    python benchmarks/stream.py INKS [--count 630000]

INKS is a data set of InkML, such as MathWriting's excerpt. Links to its files make up the count.
"""

import argparse
import resource
import tempfile
import time
from itertools import cycle
from pathlib import Path

from unscrawl.datasets.dataset import Dataset
from unscrawl.synthesis.sources import Source
from unscrawl.training.cluster import Cluster
from unscrawl.training.loop import steps
from unscrawl.training.recipe import Recipe
from unscrawl.training.start import prepared

_LINKS_A_FILE = 10_000


def report(stage, start):
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000
    print(f"| {stage} | {time.process_time() - start:.0f} | {peak:.0f} |", flush=True)
    return time.process_time()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inks", type=Path)
    parser.add_argument("--split", default="train")
    parser.add_argument("--count", type=int, default=630_000)
    arguments = parser.parse_args()
    inks = cycle(sample.content for sample in Dataset(arguments.inks, arguments.split))
    with tempfile.TemporaryDirectory() as scratch, Cluster.joined() as cluster:
        folder, size = Path(scratch), 0
        for first in range(0, arguments.count, _LINKS_A_FILE):
            original = folder / f"{first:016x}.inkml"
            count = min(_LINKS_A_FILE, arguments.count - first)
            size += count * original.write_bytes(next(inks))
            for n in range(first + 1, first + count):
                (folder / f"{n:016x}.inkml").hardlink_to(original)

        print(f"| {arguments.count:,} inks, {size / 1e6:,.0f} MB | Processor seconds | Peak MB |")
        print("|---|---|---|")
        start = report("Imports", time.process_time())
        recipe = Recipe(folder, (Source(dataset=folder),), start_from="bundled", steps=30, batch=8)
        trainer, mixture = prepared(recipe, cluster)
        start = report("Start-up", start)
        list(steps(trainer, mixture))
        report(f"{recipe.steps} steps", start)


if __name__ == "__main__":
    main()
