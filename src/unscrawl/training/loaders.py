"""Batches of fresh examples, made in this process or ahead of time in workers."""

import gc
import signal
from abc import abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any

import cv2
import numpy as np
from torch.utils.data import DataLoader, IterableDataset, get_worker_info

from unscrawl.inputs.limits import MAX_GLYPHS
from unscrawl.model_folder import Manifest
from unscrawl.synthesis.examples import Example
from unscrawl.synthesis.stream import Mixture
from unscrawl.training.alignment import Aligner
from unscrawl.training.batches import Batch, grouped, padded, thinned
from unscrawl.training.buckets import Buckets
from unscrawl.training.recipe import Recipe
from unscrawl.training.replay import PARTS

_BATCHES_TO_FIT_BUCKETS_BY = 16


class Loader(IterableDataset):
    """It makes whole batches or, for a run with replay, their parts."""

    def __init__(self, mixture: Mixture, recipe: Recipe, aligner: Aligner | None, step: int):
        """Seeded by the step that it starts at, so that a resumed run sees new examples."""
        self.mixture, self.recipe, self.aligner, self.step = mixture, recipe, aligner, step
        self.shard, self.shards = 0, 1

    @abstractmethod
    def drawn(self, seed: list[int], part: tuple[int, int]) -> Iterator[Any]:
        """Named tuples of arrays. Every shard has the same `seed`, and its own `part`."""

    def __iter__(self) -> Iterator[Any]:
        worker = get_worker_info()
        number, workers = (worker.id, worker.num_workers) if worker else (0, 1)
        part = self.shard * workers + number, self.shards * workers
        return self.drawn([self.recipe.seed, self.step, number], part)

    def of_shard(self, shard: int, shards: int) -> Iterator[Any]:
        self.shard, self.shards = shard, shards
        if not self.recipe.workers:
            return iter(self)
        loader = DataLoader(
            self,
            batch_size=None,
            collate_fn=_unchanged,
            num_workers=self.recipe.workers,
            worker_init_fn=_start_worker,
            multiprocessing_context="spawn",
            in_order=not self.recipe.replay,
        )
        return iter(loader)


class FormulaLoader(Loader):
    def __init__(
        self,
        mixture: Mixture,
        recipe: Recipe,
        aligner: Aligner | None,
        step: int,
        manifest: Manifest,
    ) -> None:
        super().__init__(mixture, recipe, aligner, step)
        self.vocabulary, network = manifest.vocabulary, manifest.network
        self.longest = network["length"] - 1 if network["encoder"] == "vit" else MAX_GLYPHS
        self.buckets = self._fitted_buckets() if recipe.replay else None

    def _fitted_buckets(self) -> Buckets:
        examples = self.mixture.examples([self.recipe.seed], self._usable)
        examples = thinned(examples, np.random.default_rng(self.recipe.seed))
        return Buckets(islice(examples, _BATCHES_TO_FIT_BUCKETS_BY * self.recipe.batch))

    def _usable(self, example: Example) -> bool:
        return len(example.tokens) <= self.longest and self.vocabulary.covers(example.tokens)

    def drawn(self, seed: list[int], part: tuple[int, int]) -> Iterator[Batch]:
        recipe, own = self.recipe, [*seed, self.shard]
        examples = self.mixture.examples(own, self._usable, None, self.aligner, part)
        if self.aligner:  # The ViT's examples all cost the same, and IMPO gains most on long ones.
            examples = thinned(examples, np.random.default_rng([*own, 1]))
        if self.buckets:
            parts = self.buckets.grouped(examples, recipe.batch / PARTS)
            return (padded(group, self.vocabulary, size) for group, size in parts)
        steps_left = recipe.steps - self.step if recipe.steps else None
        groups = grouped(examples, recipe.batch, np.random.default_rng(seed), steps_left)
        return (padded(group, self.vocabulary) for group in groups)


def _unchanged[T](batch: T) -> T:
    """Arrays pass between processes faster than tensors, which each need a file."""
    return batch


def _start_worker(_: int) -> None:
    cv2.setNumThreads(0)
    gc.freeze()  # Or each collection would walk through every glyph.
    # A request to stop may reach every process. The trainer needs them until it has saved.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
