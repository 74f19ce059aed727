"""The state of a run that trains a recogniser."""

from collections.abc import Iterator
from dataclasses import asdict, replace

from torch import Tensor

from unscrawl.model_folder import Manifest
from unscrawl.network.glyphs import GlyphEncoder
from unscrawl.network.model import Network
from unscrawl.synthesis.stream import Mixture
from unscrawl.training.alignment import Aligner
from unscrawl.training.batches import Batch
from unscrawl.training.checkpoint import Checkpoint
from unscrawl.training.cluster import Cluster
from unscrawl.training.impo import Impo, Rollouts
from unscrawl.training.learner import Learner
from unscrawl.training.loaders import FormulaLoader
from unscrawl.training.recipe import Recipe
from unscrawl.training.supervised import Supervised
from unscrawl.training.warping import warped


class Trainer(Learner[Network]):
    def __init__(self, recipe: Recipe, manifest: Manifest, network: Network, cluster: Cluster):
        self.manifest = manifest
        by_glyphs = isinstance(network.encoder, GlyphEncoder) and not recipe.impo
        self.aligner = Aligner(network, manifest) if by_glyphs else None
        network.to(cluster.device)
        self.impo = recipe.impo and Impo(network, manifest.vocabulary, recipe.impo)
        objective = self.impo or Supervised(network, recipe.objective)
        super().__init__(recipe, network, objective, cluster)

    def loader(self, mixture: Mixture) -> FormulaLoader:
        return FormulaLoader(mixture, self.recipe, self.aligner, self.progress.step, self.manifest)

    def prepared(self, batches: Iterator[Batch]) -> Iterator[Batch | Rollouts]:
        batches, replay = super().prepared(batches), self.recipe.replay
        if replay and replay.warp:
            return (warped(batch, replay.warp) for batch in batches)
        return self.impo.rollouts(batches) if self.impo else batches

    def step(self, shards: dict[int, Batch | Rollouts]) -> dict[str, float]:
        figures, step = super().step(shards), self.progress.step
        if self.aligner and step % (25 if step < 500 else 250) == 0:
            self.aligner.follow(self.average)
        return figures

    def checkpoint(self) -> Checkpoint:
        checkpoint = replace(super().checkpoint(), manifest=asdict(self.manifest))
        if self.impo:
            checkpoint.parts["reference"] = self.impo.reference.state_dict()
        return checkpoint

    def restore(self, checkpoint: Checkpoint) -> None:
        super().restore(checkpoint)
        if self.impo:
            self.load(self.impo.reference, checkpoint.parts["reference"])
        if self.aligner:
            self.aligner.follow(self.average)

    def load(self, network: Network, weights: dict[str, Tensor]) -> None:
        network.load_grown(weights)
