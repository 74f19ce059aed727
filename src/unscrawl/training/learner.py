"""What every run has, whichever network it trains: weights, their average, and a step."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import nullcontext
from random import Random
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from unscrawl.errors import OptionError
from unscrawl.synthesis.stream import Mixture
from unscrawl.training.changes import settings_of
from unscrawl.training.checkpoint import Checkpoint, Progress, optimiser_tensors, restore_optimiser
from unscrawl.training.cluster import Cluster
from unscrawl.training.loaders import Loader
from unscrawl.training.optimiser import fast_dtype, optimisers
from unscrawl.training.recipe import Recipe
from unscrawl.training.recording import Pass, recorded
from unscrawl.training.replay import replayed


class Learner[N: nn.Module](ABC):
    def __init__(self, recipe: Recipe, network: N, objective: nn.Module, cluster: Cluster) -> None:
        """`objective` gives the terms of `network`'s loss on a batch, and more figures to log."""
        if recipe.shards % cluster.size:
            raise OptionError(f"shards must be a multiple of the {cluster.size} processes")
        self.recipe, self.cluster, self.progress = recipe, cluster, Progress()
        self.network, self.objective = network, objective.to(cluster.device)
        for layer in network.modules() if recipe.keep_statistics else ():
            if isinstance(layer, nn.BatchNorm2d):
                layer.eval()
        self.average = copy.deepcopy(network).eval().requires_grad_(False)
        self.optimisers = optimisers(network, recipe.optimiser)
        self._averaged, self._current = (
            [tensor for tensor in each.state_dict().values() if tensor.is_floating_point()]
            for each in (self.average, network)
        )
        self._recorded = bool(recipe.replay) and cluster.device.type == "cuda" and cluster.size == 1
        self._learn: Pass = recorded(self._gradients) if self._recorded else self._gradients
        for parameter in network.parameters() if self._recorded else ():
            parameter.grad = torch.zeros_like(parameter)
        if cluster.size > 1:
            self.objective = DistributedDataParallel(
                self.objective,
                gradient_as_bucket_view=True,
                find_unused_parameters=bool(recipe.impo),
            )

    @abstractmethod
    def loader(self, mixture: Mixture) -> Loader: ...

    def prepared(self, batches: Iterator[Any]) -> Iterator[Any]:
        """What `step` takes, from what a loader gives."""
        return (batch.to(self.cluster.device) for batch in batches)

    def streams(self, mixture: Mixture) -> dict[int, Iterator[Any]]:
        """What `step` takes, for each of this process's shards."""
        recipe, cluster = self.recipe, self.cluster
        shards = range(cluster.rank, recipe.shards, cluster.size)
        if not recipe.replay:
            return {
                n: self.prepared(self.loader(mixture).of_shard(n, recipe.shards)) for n in shards
            }
        parts = self.loader(mixture).of_shard(cluster.rank, cluster.size)
        batches = replayed(parts, recipe.replay, cluster.device, Random(recipe.seed))
        return dict.fromkeys(shards, self.prepared(batches))

    def step(self, shards: dict[int, Any]) -> dict[str, float]:
        """Learn from this process's shards of one batch. Returns the figures to log."""
        recipe, step, values = self.recipe, self.progress.step, []
        for shard, batch in shards.items():
            # Seeded by the shard, so that the number of processes makes no difference.
            torch.manual_seed(hash((recipe.seed, step, shard)) % 2**63)
            more_to_come = self.cluster.size > 1 and shard != max(shards)
            with self.objective.no_sync() if more_to_come else nullcontext():  # type: ignore[operator]
                figures = self._learn(batch)
            values.append(torch.stack(list(figures.values())))

        norm = nn.utils.clip_grad_norm_(self.network.parameters(), recipe.optimiser.clip or 1e9)
        rate = recipe.optimiser.rate(step, recipe.progress(step, self.progress.seconds))
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()
            optimiser.zero_grad(set_to_none=not self._recorded)
        share = 1 - min(recipe.average, step / (step + 10))
        torch._foreach_lerp_(self._averaged, self._current, share)
        # Last and in one transfer, since each makes the processor wait for a GPU.
        *means, size = torch.cat([torch.stack(values).mean(0), norm[None]]).tolist()
        if not math.isfinite(size):
            raise OptionError(f"training diverged at step {step}; lower the learning rate")
        self.progress.step += 1
        return dict(zip(figures, means, strict=True), gradient_norm=size, learning_rate=rate)

    def _gradients(self, batch: Any) -> dict[str, Tensor]:
        device = self.cluster.device
        # Ratios of probabilities need more precision than bfloat16 has.
        mixed = fast_dtype(device) != torch.float32 and not self.recipe.impo
        with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
            losses, extras = self.objective(batch)
        loss = torch.stack(list(losses.values())).sum()
        (loss * self.cluster.size / self.recipe.shards).backward()
        return {name: value.detach() for name, value in ({"loss": loss} | losses | extras).items()}

    def checkpoint(self) -> Checkpoint:
        parts = {"network": self.network.state_dict(), "average": self.average.state_dict()}
        parts |= {f"optimiser{n}": optimiser_tensors(o) for n, o in enumerate(self.optimisers)}
        return Checkpoint(self.progress, {}, parts, settings_of(self.recipe))

    def restore(self, checkpoint: Checkpoint) -> None:
        self.progress = checkpoint.progress
        self.load(self.network, checkpoint.parts["network"])
        self.load(self.average, checkpoint.parts["average"])
        for n, optimiser in enumerate(self.optimisers):
            restore_optimiser(optimiser, checkpoint.parts.get(f"optimiser{n}", {}))

    def load(self, network: N, weights: dict[str, Tensor]) -> None:
        network.load_state_dict(weights)
