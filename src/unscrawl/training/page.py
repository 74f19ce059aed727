"""Training the page network on made-up pages."""

import logging
from collections import deque
from collections.abc import Iterator
from itertools import batched, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unscrawl.errors import ModelError, OptionError
from unscrawl.model_folder import BUNDLED, WEIGHTS, ModelFolder
from unscrawl.network.page import PageGraph, PageNetwork
from unscrawl.page_maps import BUNDLED_PAGE, COARSEST, GLYPH_HEIGHT, GRAPH, contrast
from unscrawl.synthesis.page_lines import page_line
from unscrawl.synthesis.pages import Patch, patch
from unscrawl.synthesis.stream import Mixture
from unscrawl.training.alignment import Aligner
from unscrawl.training.batches import mapped
from unscrawl.training.changes import changed_settings
from unscrawl.training.checkpoint import CHECKPOINT, Checkpoint
from unscrawl.training.cluster import Cluster
from unscrawl.training.export import graph_file, half_weights, stored_network, traced
from unscrawl.training.grounding import mean
from unscrawl.training.learner import Learner
from unscrawl.training.loaders import Loader
from unscrawl.training.loop import OnStep, steps
from unscrawl.training.recipe import Recipe
from unscrawl.training.replay import PARTS
from unscrawl.training.start import MODEL

_FIRST_LINES, _MOST_LINES, _PATCHES_A_NEW_LINE = 300, 8000, 6
log = logging.getLogger("unscrawl")


def train_page(recipe: Recipe, cluster: Cluster, on_step: OnStep) -> Path:
    """Returns a folder to put in place of the bundled page model."""
    trainer = page_trainer(recipe, cluster)
    mixture = Mixture(recipe.data, recipe.glyphs, recipe.preprocessing, recipe.typefaces)
    recipe.output.mkdir(parents=True, exist_ok=True)
    for figures in steps(trainer, mixture):
        done = trainer.progress
        line = f"{done.samples:,} patches, loss {figures['loss']:.3f}"
        on_step(recipe.progress(done.step, done.seconds), line)
    if cluster.rank == 0:
        export_page(trainer.average, recipe.output / MODEL)
    return recipe.output / MODEL


def page_trainer(recipe: Recipe, cluster: Cluster) -> PageTrainer:
    """From the run's checkpoint if there is one, else from `start_from`, else from nothing."""
    torch.manual_seed(recipe.seed)
    network, path = PageNetwork().to(memory_format=torch.channels_last), recipe.output / CHECKPOINT
    checkpoint = Checkpoint.load(path) if path.exists() else None
    if checkpoint and checkpoint.manifest:
        raise OptionError(f"{recipe.output} holds a recogniser's run; choose a new output")
    if not checkpoint and (recipe.output / MODEL).exists():
        raise OptionError(f"{recipe.output / MODEL} is there already; choose a new output")
    if not checkpoint and (start := recipe.start_from):
        folder = BUNDLED_PAGE if start == "bundled" else Path(start)
        if not (folder / GRAPH).exists():
            raise ModelError(f"{folder}: not the folder of a page network")
        network.load_state_dict(safetensors.torch.load_file(folder / WEIGHTS))
    trainer = PageTrainer(recipe, network, _Objective(network), cluster)
    if checkpoint:
        news = "".join(f", with new {c}" for c in changed_settings(recipe, checkpoint, None))
        log.info("resuming from step %d%s", checkpoint.progress.step, news)
        trainer.restore(checkpoint)
    return trainer


class PageTrainer(Learner[PageNetwork]):
    def loader(self, mixture: Mixture) -> Loader:
        """The bundled model cuts the real lines free of their neighbours."""
        bundled = ModelFolder.open(BUNDLED)
        aligner = Aligner(stored_network(bundled), bundled.manifest)
        return _PatchLoader(mixture, self.recipe, aligner, self.progress.step)


class Patches(NamedTuple):
    """A batch of `Patch`es, with their contrast (batch, 1, side, side) as `pixels`."""

    pixels: Tensor
    maps: Tensor
    turns: Tensor

    def to(self, device: torch.device) -> Patches:
        batch = mapped(self, lambda array: torch.as_tensor(array, device=device))
        return batch._replace(pixels=batch.pixels.float(), maps=batch.maps.float())


class _PatchLoader(Loader):
    def drawn(self, seed: list[int], part: tuple[int, int]) -> Iterator[Patches]:
        count = -(-self.recipe.batch // (PARTS if self.recipe.replay else 1))
        for group in batched(self._patches([*seed, self.shard], part), count, strict=True):
            greys, maps, turns = zip(*group, strict=True)
            pixels = np.array(list(map(contrast, greys)), np.float16)[:, None]
            yield Patches._make([pixels, np.array(maps, np.float16), np.array(turns)])

    def _patches(self, seed: list[int], part: tuple[int, int]) -> Iterator[Patch]:
        assert self.aligner
        rng, writings = np.random.default_rng(seed), self.mixture.writings(seed, self.aligner, part)
        fresh = filter(None, (page_line(written, rng) for written in writings))
        lines = deque(islice(fresh, _FIRST_LINES), _MOST_LINES)
        for line in fresh:
            lines.append(line)
            yield from (patch(lines, rng) for _ in range(_PATCHES_A_NEW_LINE))


class _Objective(nn.Module):
    def __init__(self, network: PageNetwork) -> None:
        super().__init__()
        self.network = network

    def forward(self, batch: Patches) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        logits = self.network(batch.pixels)
        writing, axis, drop, height, printed = batch.maps.unbind(1)
        turns = batch.turns[:, None, None].expand_as(writing)
        # Lines are looked for only once the picture is upright and at about the right scale.
        typical = (height.sum((1, 2)) / writing.sum((1, 2)).clamp(min=1))[:, None, None]
        lined = (turns == 0) & (typical < 2 * GLYPH_HEIGHT)
        on_axis = F.binary_cross_entropy_with_logits(logits.axis, axis, 1 + axis, reduction="none")
        drops = F.smooth_l1_loss(
            logits.drop, (drop / GLYPH_HEIGHT).asinh(), reduction="none", beta=0.1
        )
        in_print = F.binary_cross_entropy_with_logits(logits.printed, printed, reduction="none")
        heights = (logits.glyph_height - (height.clamp(min=1) / GLYPH_HEIGHT).log()).abs()
        return {
            "writing": 4 * F.binary_cross_entropy_with_logits(logits.writing, writing),
            "axis": 4 * mean(on_axis, lined),
            "drop": 3 * mean(drops, writing * lined),
            "height": mean(heights, writing),
            "printed": 0.3 * mean(in_print, writing),
            "turns": 0.5 * mean(F.cross_entropy(logits.turns, turns, reduction="none"), writing),
        }, {}


def export_page(trained: PageNetwork, folder: Path) -> None:
    weights, network = half_weights(trained), PageNetwork().eval()
    network.load_state_dict(weights)
    stored = safetensors.torch.save(weights)
    sides = {n: COARSEST * torch.export.Dim(f"side{n}") for n in range(2)}
    example = torch.zeros(3 * COARSEST, 5 * COARSEST)
    graph = traced(PageGraph(network), (example,), (sides,), weights)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / WEIGHTS).write_bytes(stored)
    (folder / GRAPH).write_bytes(graph_file(graph, stored))
