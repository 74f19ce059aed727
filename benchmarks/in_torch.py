"""The parts of speed.py that need torch."""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from unittest.mock import patch

import numpy as np
import torch
from timing import row, timed
from torch.utils.flop_counter import FlopCounterMode

from unscrawl.decoding.options import Options
from unscrawl.evaluation.outcomes import Outcome
from unscrawl.evaluation.scores import score_sample
from unscrawl.inputs.sources import only_page
from unscrawl.metrics.rewards import REWARDS
from unscrawl.model_folder import BUNDLED, ModelFolder
from unscrawl.network.graphs import TorchRuntime
from unscrawl.reading.reader import Reader
from unscrawl.training.cluster import Cluster
from unscrawl.training.export import stored_network
from unscrawl.training.recipe import Recipe
from unscrawl.training.start import prepared
from unscrawl.training.trainer import Trainer

RECIPE = Path(__file__).parent.parent / "recipes" / "impo.toml"


def training(scratch):
    """Synthesis, then steps of IMPO and of supervised training, in one process."""
    recipe = replace(Recipe.load(RECIPE), output=scratch, steps=12)
    impo, mixture = prepared(recipe, Cluster(0, 1, torch.device("cpu")))
    row("Synthesis: one example", timed(next, [mixture.examples([0])] * 500)[0])
    batches = [b.to(impo.cluster.device) for b in islice(impo.loader(mixture), 12)]
    pictures = np.mean([len(batch.pixels) for batch in batches[2:]])
    reward, scoring = REWARDS[recipe.impo.reward], []

    def timed_reward(*formulas):
        (milliseconds,), (score,) = timed(lambda pair: reward(*pair), [formulas])
        scoring.append(milliseconds)
        return score

    def learn(batch):
        for rollouts in impo.impo.rollouts(iter([batch])):
            impo.step({0: rollouts})

    with patch.dict(REWARDS, {recipe.impo.reward: timed_reward}):
        times = timed(learn, batches)[0]
    share = f"rendering and scoring take {sum(scoring) / times.sum():.1%}"
    row("IMPO: sampling and both updates", times[2:], share, pictures)

    trainer = Trainer(replace(recipe, impo=None), impo.manifest, impo.network.train(), impo.cluster)
    times = timed(lambda batch: trainer.step({0: batch}), batches)[0]
    row("Training: one step", times[2:], pictures=pictures)


def arithmetic(samples):
    """The work of reading, the cores' limit, and the accuracy with nothing given up for speed."""
    folder = ModelFolder.open(BUNDLED)
    reader = Reader(folder.manifest, TorchRuntime(stored_network(folder).eval()))

    def is_right(sample):
        result = reader.read(only_page(sample.content), Options(), {})
        return score_sample(Outcome.of(sample, result)).within(0)

    with FlopCounterMode(display=False) as counter:
        count = len(list(map(is_right, samples[::20])))
    work = counter.get_total_flops() / count / 1e9
    square = torch.rand(2000, 2000)
    peak = 16 / timed(square.matmul, [square] * 8)[0].min() * 1000
    print(f"| Arithmetic | | | | | {work:.2f} GFLOP a picture; limit {peak:.0f} GFLOP/s |")
    with patch("unscrawl.reading.scales._DOUBTFUL", 1):
        times, right = timed(is_right, samples)
    row("torch: the split, float32, always two scales", times, f"ExpRate {np.mean(right):.1%}")
