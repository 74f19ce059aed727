"""IMPO by each reward, algorithm and optimiser, against no RL and against supervised training.

    python experiments/rewards.py recipes/impo.toml [--minutes 3] [--jobs 2]

Every arm starts from the recipe's `start_from`, trains on its data for the same time, and is scored
on its validation set.
"""

import argparse
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from arms import in_parallel, mixture_of
from tables import COMPARED, compared, header, row

from unscrawl.decoding.options import Options
from unscrawl.evaluation.scores import LENGTHS, summary
from unscrawl.training.cluster import Cluster
from unscrawl.training.export import stored_network
from unscrawl.training.loop import steps
from unscrawl.training.recipe import Recipe
from unscrawl.training.trainer import Trainer
from unscrawl.training.validation import Validator

NO_RL, CONTROL, DIFFUSION = "No RL", "Supervised, the control", "IMS + GRPO on diffusion"
ARMS = {
    "IMS + GRPO": {},
    "With the encoder frozen": {"arranges": False},
    "IMS + REINFORCE": {"algorithm": "reinforce"},
    "SSIM": {"reward": "ssim"},
    "BLEU": {"reward": "bleu"},
    "IMS by rows": {"reward": "ims-rows"},
    "IMS keeping blank columns": {"reward": "ims-blanks"},
    "The paper's IMS": {"reward": "ims-paper"},
    DIFFUSION: {"decoder": "diffusion"},
    "With Muon": {"kind": "muon"},
    "At a rate of 2e-4": {"learning_rate": 2e-4},
    "Without the first data set": {"weight": 0},
}
"""Each key belongs to the recipe's `impo`, its `optimiser` or its first data set."""


def changed(recipe, name):
    if name not in ARMS:
        return replace(recipe, impo=None)
    impo, optimiser, first = (
        replace(part, **{key: value for key, value in ARMS[name].items() if hasattr(part, key)})
        for part in (recipe.impo, recipe.optimiser, recipe.data[0])
    )
    return replace(recipe, impo=impo, optimiser=optimiser, data=(first, *recipe.data[1:]))


def arm(recipe, name):
    """The number of pictures that it trained on, and its scored answers by each decoding."""
    parent = recipe.parent()
    manifest, network = parent.manifest, stored_network(parent)
    with Cluster.joined() as cluster, tempfile.TemporaryDirectory() as scratch:
        recipe = replace(changed(recipe, name), output=Path(scratch), shards=1)
        trainer = Trainer(recipe, manifest, network, cluster)
        if name != NO_RL:
            list(steps(trainer, mixture_of(recipe.data, recipe.glyphs, manifest.preprocessing)))
        validator = Validator.of(recipe.validation, cluster)
        decodings = ["autoregressive"] * (name != DIFFUSION)
        decodings += ["mask-predict"] * (name in (NO_RL, DIFFUSION))
        answers = {
            d: validator.scored(trainer.average, manifest, Options(recipe.validation.symbols, d))
            for d in decodings
        }
    return trainer.progress.samples // (recipe.impo.updates if recipe.impo else 1), answers


def main(argv=None):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=ARMS, default=list(ARMS))
    arguments = parser.parse_args(argv)
    recipe = replace(Recipe.load(arguments.recipe), minutes=arguments.minutes, steps=0)
    names = [NO_RL, CONTROL, *arguments.only]

    header("", "Pictures", *COMPARED, "Mean IMS", *LENGTHS)
    results, before = in_parallel(partial(arm, recipe), names, arguments.jobs), {}
    for name, (pictures, answers) in zip(names, results, strict=True):
        for decoding, scored in answers.items():
            both, figures = (before.setdefault(decoding, scored), scored), summary(scored)
            groups = (figures["by_length"].get(length) for length in LENGTHS)
            row(
                name if decoding == "autoregressive" else f"{name}, by {decoding}",
                f"{pictures:,}",
                *compared(*both),
                figures["ims"]["percent"],
                *(group["exprate"]["percent"] if group else "" for group in groups),
            )


if __name__ == "__main__":
    main()
