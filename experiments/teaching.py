"""What `distilled` and `by_doubt` add to diffusion.

    python experiments/teaching.py recipes/impo.toml [--batches 250] [--epochs 4]

Each arm trains a new decoder on the same batches of the recipe's data, behind the frozen encoder of
its `start_from`, and is scored by mask-predict on its validation set.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from arms import mixture_of
from tables import COMPARED, compared, header, row

from unscrawl.decoding.options import Options
from unscrawl.training.batches import grouped, padded, thinned
from unscrawl.training.cluster import Cluster
from unscrawl.training.export import build_network, stored_network
from unscrawl.training.optimiser import OptimiserConfig
from unscrawl.training.recipe import Recipe
from unscrawl.training.trainer import Trainer
from unscrawl.training.validation import Validator

ARMS = {"Neither": (0, 0), "distilled": (0.6, 0), "by_doubt": (0, 0.5), "Both": (0.6, 0.5)}


def remembered(encoder):
    """A kind of frozen `encoder` that looks at each batch once, however many arms ask."""
    seen = {}

    class Remembered(torch.nn.Module):
        @torch.no_grad()
        def forward(self, pixels, *limits):
            if (key := (pixels.shape, hash(pixels.numpy().tobytes()))) not in seen:
                memory, glyphs = encoder(pixels, *limits)
                seen[key] = memory, None if self.training else glyphs._replace(cells=None)
            return seen[key]

    return Remembered


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("--batches", type=int, default=250)
    parser.add_argument("--epochs", type=int, default=4)
    arguments = parser.parse_args(argv)
    recipe = replace(
        Recipe.load(arguments.recipe),
        impo=None,
        minutes=0,
        steps=arguments.batches * arguments.epochs,
        shards=1,
        optimiser=OptimiserConfig(learning_rate=2e-3, warmup_steps=20),
    )
    parent, cpu = recipe.parent(), Cluster(0, 1, torch.device("cpu"))
    manifest, trained, rng = parent.manifest, stored_network(parent), np.random.default_rng(0)
    examples = mixture_of(recipe.data, recipe.glyphs, manifest.preprocessing).examples(
        [0], lambda example: manifest.vocabulary.covers(example.tokens)
    )
    groups = grouped(thinned(examples, rng), recipe.batch, rng, arguments.batches)
    batches = [padded(group, manifest.vocabulary) for group in islice(groups, arguments.batches)]
    encoder, validator = remembered(trained.encoder.eval()), Validator.of(recipe.validation, cpu)

    header("", *COMPARED)
    first = None
    for name, (distilled, by_doubt) in ARMS.items():
        torch.manual_seed(0)
        network = build_network(manifest)
        network.encoder, network.heads = encoder(), trained.heads.requires_grad_(False)
        objective = replace(recipe.objective, distilled=distilled, by_doubt=by_doubt)
        trainer = Trainer(replace(recipe, objective=objective), manifest, network, cpu)
        for batch in batches * arguments.epochs:
            trainer.step({0: batch.to(cpu.device)})
        options = Options(recipe.validation.symbols, "mask-predict")
        scored = validator.scored(trainer.average, manifest, options)
        row(name, *compared(first := first or scored, scored))


if __name__ == "__main__":
    main()
