"""The state that a run starts or resumes from."""

import logging
from contextlib import suppress
from dataclasses import asdict, replace

import numpy as np
import torch

from unscrawl.errors import ModelError, OptionError
from unscrawl.latex.vocabulary import Vocabulary
from unscrawl.model_folder import Manifest
from unscrawl.network.config import NetworkConfig
from unscrawl.network.vit import VisionTransformer
from unscrawl.settings import from_table
from unscrawl.synthesis.stream import Mixture
from unscrawl.training.changes import changed_settings
from unscrawl.training.checkpoint import CHECKPOINT, Checkpoint
from unscrawl.training.cluster import Cluster
from unscrawl.training.export import build_network, network_config, stored_network, stored_weights
from unscrawl.training.recipe import Recipe
from unscrawl.training.trainer import Trainer

MODEL = "model"
_GROWING = ("blocks", "cell_layers", "glyph_layers", "feed_forward")
log = logging.getLogger("unscrawl")


def prepared(recipe: Recipe, cluster: Cluster) -> tuple[Trainer, Mixture]:
    """From the run's checkpoint if there is one, else from `start_from`, else from nothing."""
    torch.manual_seed(recipe.seed)
    model, parent = recipe.output / MODEL, recipe.parent_path
    if parent and parent.exists() and model.exists() and parent.samefile(model):
        raise OptionError(f"the run would overwrite {parent}, which it starts from; change output")
    if (recipe.output / CHECKPOINT).exists():
        return _resumed(recipe, cluster)
    if model.exists():
        raise OptionError(f"{model} is there already, with no checkpoint; choose a new output")
    return _started(recipe, cluster)


def _started(recipe: Recipe, cluster: Cluster) -> tuple[Trainer, Mixture]:
    parent = recipe.parent()
    blank = Manifest(
        Vocabulary(), recipe.preprocessing, asdict(recipe.network), recipe.decodings[0]
    )
    manifest = parent.manifest if parent else blank
    if parent and recipe.grow:
        _check_growth(network_config(manifest), recipe.network)
        manifest = replace(manifest, network=blank.network, preprocessing=blank.preprocessing)
    mixture = _mixture(recipe, manifest)
    manifest = replace(manifest, vocabulary=manifest.vocabulary.grown(mixture.tokens))
    network = stored_network(parent, manifest) if parent else build_network(manifest)
    if recipe.dino and not parent and isinstance(network.encoder, VisionTransformer):
        network.encoder.load_dino(recipe.dino)
    return Trainer(recipe, manifest, network, cluster), mixture


def _check_growth(old: NetworkConfig, new: NetworkConfig) -> None:
    for name, before in asdict(old).items():
        after = getattr(new, name)
        if name in _GROWING and np.less(after, before).any():
            raise OptionError(f"network.{name} must be at least {before}, as in start_from")
        if name not in _GROWING and after != before:
            raise OptionError(f"network.{name} must be {before}, as in start_from")


def _resumed(recipe: Recipe, cluster: Cluster) -> tuple[Trainer, Mixture]:
    checkpoint = Checkpoint.load(recipe.output / CHECKPOINT)
    if not checkpoint.manifest:
        raise OptionError(f"{recipe.output} holds a page network's run; choose a new output")
    manifest, done = from_table(Manifest, checkpoint.manifest), checkpoint.progress
    changed = changed_settings(recipe, checkpoint, manifest)
    mixture = _mixture(recipe, manifest)
    if recipe.progress(done.step, done.seconds) < 1:
        log.info("resuming from step %d%s", done.step, "".join(f", with new {c}" for c in changed))
        # Symbols that the synthesiser has learnt since the run began are no reason to grow.
        tokens = mixture.tokens if changed else mixture.labelled_tokens
        manifest = replace(manifest, vocabulary=manifest.vocabulary.grown(tokens))
    else:
        log.warning(
            "%s is finished: to train more, raise its budget or change output", recipe.output
        )
    if recipe.impo and "reference" not in checkpoint.parts:
        checkpoint.parts["reference"] = _unsaved_reference(recipe, manifest, checkpoint)
    trainer = Trainer(recipe, manifest, build_network(manifest), cluster)
    trainer.restore(checkpoint)
    return trainer, mixture


def _unsaved_reference(
    recipe: Recipe, manifest: Manifest, checkpoint: Checkpoint
) -> dict[str, torch.Tensor]:
    """Early checkpoints lack IMPO's reference policy, which was the model that they began with."""
    with suppress(ModelError):
        if (parent := recipe.parent()) and parent.manifest.sha256 == manifest.sha256:
            return stored_weights(parent)
    log.warning("the model that this run began with is gone; its saved average is the reference")
    return checkpoint.parts["average"]


def _mixture(recipe: Recipe, manifest: Manifest) -> Mixture:
    # A model that was calibrated must be again, and on what it has not trained on.
    hold_out = bool(manifest.history) and not recipe.validation
    return Mixture(recipe.data, recipe.glyphs, manifest.preprocessing, recipe.typefaces, hold_out)
