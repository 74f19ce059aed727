"""Learning from real lines with forced alignment, against learning from their labels alone.

    python experiments/alignment.py MODEL LINES [--minutes 35] [--jobs 2]

MODEL should not have seen LINES. Each arm trains it on their `train` split, and is scored on `val`.
"""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from arms import in_parallel
from tables import COMPARED, compared, header, row

from unscrawl.decoding.options import Options
from unscrawl.synthesis.sources import Source
from unscrawl.training.cluster import Cluster
from unscrawl.training.loop import steps
from unscrawl.training.optimiser import OptimiserConfig
from unscrawl.training.recipe import Recipe, Validation
from unscrawl.training.start import prepared
from unscrawl.training.supervised import Objective
from unscrawl.training.validation import Validator

ARMS = {"Labels alone": False, "Aligned": True}


def arm(arguments, aligned):
    with Cluster.joined() as cluster, tempfile.TemporaryDirectory() as scratch:
        recipe = Recipe(
            output=Path(scratch),
            start_from=arguments.model,
            data=(Source(dataset=arguments.lines, split="train"),),
            validation=Validation(arguments.lines, "val"),
            minutes=arguments.minutes,
            batch=16,
            average=0.95,
            objective=Objective(diffusion=0.6, mutual=0, autoregressive=0.4, fully_masked=0.2),
            optimiser=OptimiserConfig(learning_rate=1e-3, warmup_steps=10, decay=0),
        )
        trainer, mixture = prepared(recipe, cluster)
        if not aligned:
            trainer.aligner = None
        list(steps(trainer, mixture))
        validator = Validator.of(recipe.validation, cluster)
        scored = validator.scored(trainer.average, trainer.manifest, Options())
    return trainer.progress.samples, scored


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model")
    parser.add_argument("lines", type=Path)
    parser.add_argument("--minutes", type=float, default=35)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args(argv)
    results = list(in_parallel(partial(arm, arguments), ARMS.values(), arguments.jobs))
    header("", "Samples", *COMPARED)
    for name, (samples, scored) in zip(ARMS, results, strict=True):
        row(name, f"{samples:,}", *compared(results[0][1], scored))


if __name__ == "__main__":
    main()
