"""Symbol-aware tokens (SAT) and mutual learning (RMML), on and off, with no grammar.

    python experiments/sat_rmml.py CROHME_INKML [--steps 500] [--jobs 2]

Each arm takes the model's encoder, freezes its cells, and trains a new decoder by the paper's
objective on the same batches.
"""

import argparse
from dataclasses import replace
from functools import partial
from itertools import islice, product
from pathlib import Path

import numpy as np
import torch
from arms import in_parallel, mixture_of
from plain import plain_example, plain_vocabulary
from tables import cer_change, header, paired, row
from unconstrained import Picture

from unscrawl.datasets.dataset import Dataset
from unscrawl.evaluation.scores import scores
from unscrawl.model_folder import BUNDLED, ModelFolder
from unscrawl.network.graphs import TorchRuntime
from unscrawl.synthesis.sources import Source
from unscrawl.training.batches import grouped, padded
from unscrawl.training.cluster import Cluster
from unscrawl.training.export import build_network, stored_weights
from unscrawl.training.optimiser import OptimiserConfig
from unscrawl.training.recipe import Recipe
from unscrawl.training.supervised import Objective
from unscrawl.training.trainer import Trainer

STEPS = (2, 5, 10, 50)
NAMES = ("Neither", "RMML", "SAT", "Both")
_NEW = ("decoder.", "heads.modifier.", "encoder.role.")
_LONGEST_GAP = 6


def branched(parent, sat):
    vocabulary = parent.manifest.vocabulary
    manifest = replace(
        parent.manifest,
        vocabulary=vocabulary if sat else plain_vocabulary(vocabulary),
        network=parent.manifest.network | {"longest_gap": _LONGEST_GAP, "shares_previous": False},
    )
    torch.manual_seed(0)
    network = build_network(manifest)
    kept = {name: w for name, w in stored_weights(parent).items() if not name.startswith(_NEW)}
    network.load_grown(network.state_dict() | kept)
    network.encoder.cells.eval().requires_grad_(False)
    return network, manifest


def arm(arguments, switches):
    """The scored answers at each number of decoding steps."""
    sat, rmml = switches
    network, manifest = branched(ModelFolder.open(arguments.model), sat)
    recipe = Recipe(
        Path(),
        (Source(dataset=arguments.dataset, split=arguments.train),),
        steps=arguments.steps,
        average=0.98,
        objective=Objective(diffusion=0.5, mutual=0.5) if rmml else Objective(mutual=0),
        optimiser=OptimiserConfig(learning_rate=2e-3, warmup_steps=20),
    )
    examples = mixture_of(recipe.data, (), manifest.preprocessing).examples([0])
    with Cluster.joined() as cluster:
        trainer = Trainer(recipe, manifest, network, cluster)
        groups = grouped(examples, recipe.batch, np.random.default_rng(0), recipe.steps)
        for group in islice(groups, recipe.steps):
            batch = padded(group if sat else list(map(plain_example, group)), manifest.vocabulary)
            trainer.step({0: batch.to(cluster.device)})
    runtime, samples = TorchRuntime(trainer.average), Dataset(arguments.dataset, arguments.split)
    pictures = (Picture(sample, runtime, manifest) for sample in samples)
    scored = [[p.scored(p.drafts(steps)[-1]) for steps in STEPS] for p in pictures]
    return list(zip(*scored, strict=True))


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dataset", type=Path)
    parser.add_argument("--train", default="train")
    parser.add_argument("--split", default="2013")
    parser.add_argument("--model", type=Path, default=BUNDLED)
    parser.add_argument("--steps", type=int, default=500)
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args(argv)
    switches = product((False, True), repeat=2)
    results = list(in_parallel(partial(arm, arguments), switches, arguments.jobs))

    titles = [f"T = {steps}" for steps in STEPS]
    header("CER / syntax errors", *titles, "CER against neither, T = 10", "Syntax errors likewise")
    for name, by_steps in zip(NAMES, results, strict=True):
        cells = [
            " / ".join(f"{scores(scored)[key]['percent']:.1f}" for key in ("cer", "syntax_errors"))
            for scored in by_steps
        ]
        both = results[0][STEPS.index(10)], by_steps[STEPS.index(10)]
        row(name, *cells, cer_change(*both), paired(*([not s.parses for s in ss] for ss in both)))


if __name__ == "__main__":
    main()
