"""What a GPU needs: batches of a few shapes, used several times and warped anew."""

from collections import Counter
from dataclasses import replace
from itertools import count, cycle, islice
from random import Random
from typing import NamedTuple

import numpy as np
import pytest
import torch
import torch.nn.functional as F

from unscrawl.errors import DatasetError, OptionError
from unscrawl.inputs.writing import CELL, INKED
from unscrawl.training.batches import Batch, Size, cost, grouped, padded, size_of
from unscrawl.training.buckets import Buckets
from unscrawl.training.cluster import Cluster
from unscrawl.training.grounding import grounding_losses
from unscrawl.training.loop import steps
from unscrawl.training.recipe import Recipe
from unscrawl.training.replay import PARTS, ReplayConfig, replayed
from unscrawl.training.start import prepared
from unscrawl.training.warping import warped

CPU = Cluster(0, 1, torch.device("cpu"))


class Part(NamedTuple):
    pixels: np.ndarray


def numbered():
    return (Part(np.full((1, 1 + number % 2), number)) for number in count())


@pytest.fixture(scope="module")
def tiny(tiny_recipe):
    trainer, mixture = prepared(Recipe.load(tiny_recipe("steps = 1")), CPU)
    return trainer, list(islice(mixture.examples([0]), 150))


def test_buckets_hold_their_examples_with_little_padding(tiny):
    groups = list(Buckets(tiny[1]).grouped(iter(tiny[1] * 8), 2))
    sizes = np.array([(size_of(e), size) for group, size in groups for e in group])
    assert len(sizes) > 0.9 * 8 * len(tiny[1]) and (sizes[:, 0] <= sizes[:, 1]).all()
    assert cost(sizes[:, 1]).sum() < 1.4 * cost(sizes[:, 0]).sum()
    assert len({(len(group), size) for group, size in groups}) <= 32


def test_a_run_by_the_clock_takes_its_first_step_early(tiny):
    drawn = []
    examples = (drawn.append(example) or example for example in cycle(tiny[1]))
    groups = grouped(examples, 8, np.random.default_rng(0))
    next(groups)
    assert len(drawn) == 8 * 16
    # The pools grow, so later groups need as little padding as ever.
    list(islice(groups, 16 + 32 + 64))
    assert len(drawn) == 8 * (16 + 32 + 64 + 128)


def test_a_fixed_shape_changes_no_loss(tiny):
    network, examples = tiny[0].average, tiny[1][:6]
    height, width, tokens, cells = np.max(list(map(size_of, examples)), 0).tolist()

    def losses(size):
        batch = padded(examples, tiny[0].manifest.vocabulary, size).to(CPU.device)
        return grounding_losses(network, *network.encoder(batch.pixels, 200, batch.cells), batch)

    fixed = losses(Size(height, width, tokens + 3, cells + 20))
    torch.testing.assert_close(fixed, losses(None), rtol=1e-3, atol=1e-4)


def test_replay_uses_parts_no_more_often_than_it_may_and_mixes_no_shapes():
    def scarce():
        yield from islice(numbered(), 20)
        raise DatasetError("no more")

    batches = []
    with pytest.raises(DatasetError, match="no more"):
        for batch in replayed(scarce(), ReplayConfig(uses=2), CPU.device, Random(0)):
            batches.append(batch)
    assert len(batches) <= 2 * 20 / PARTS

    stream = replayed(numbered(), ReplayConfig(), CPU.device, Random(0))
    shapes = Counter(batch.pixels.shape for batch in islice(stream, 100))
    assert shapes.keys() == {(PARTS, 1), (PARTS, 2)}


def test_replay_forgets_the_oldest_parts():
    config = ReplayConfig(gigabytes=120e-9, uses=1)  # Room for ten.
    batches = list(islice(replayed(numbered(), config, CPU.device, Random(0)), 30))
    assert batches[-1].pixels.min() >= 30 * PARTS - 10
    assert all(np.ptp(batch.pixels.numpy()) < 10 for batch in batches)


def test_a_dot_that_is_warped_into_a_blank_cell_keeps_its_owner():
    pixels, owner = torch.zeros(200, 1, 3 * CELL, 3 * CELL), torch.full((200, 9), -1)
    pixels[..., 10:13, 14:16], owner[:, 4] = 1, 0
    empty = torch.zeros(0)
    torch.manual_seed(0)
    after = warped(Batch(pixels, empty, empty, owner, (owner >= 0).float(), empty), 2.0)
    ink = F.avg_pool2d(after.pixels, CELL).flatten(1)
    moved = (ink[:, 5] > INKED) & (ink[:, 4] < INKED)
    assert moved.sum() > 5
    assert (after.owner[moved, 5] == 0).all()
    assert (after.quality[moved, 5] > after.quality[moved, 4]).all()
    assert sum(map(torch.allclose, after.pixels.round(decimals=3), pixels, strict=True)) > 25


def test_a_run_with_replay_learns(tiny_recipe):
    recipe = Recipe.load(tiny_recipe("steps = 40\nworkers = 1", "[replay]"))
    trainer, mixture = prepared(recipe, CPU)
    recipe.output.mkdir()
    losses = [figures["loss"] for figures in steps(trainer, mixture)]
    assert np.mean(losses[-8:]) < 0.75 * np.mean(losses[:3])
    with pytest.raises(OptionError, match="needs workers"):
        replace(recipe, workers=0)
