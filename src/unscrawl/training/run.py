"""A whole run: start or resume, train until the budget is spent, and write the model folder."""

import logging
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from unscrawl.model_folder import Stage
from unscrawl.training.cluster import Cluster
from unscrawl.training.export import export
from unscrawl.training.loop import OnStep, steps
from unscrawl.training.page import train_page
from unscrawl.training.recipe import Recipe
from unscrawl.training.start import MODEL, prepared
from unscrawl.training.trainer import Trainer
from unscrawl.training.validation import Validator

CURVES = "tensorboard"
_EXAMPLES_TO_QUANTISE_BY = 64
log = logging.getLogger("unscrawl")


def train(recipe: Recipe, on_step: OnStep = lambda *_: None) -> Path:
    """Returns the model folder. On SIGINT or SIGTERM it saves, then raises KeyboardInterrupt."""
    with Cluster.joined() as cluster:
        if recipe.page:
            return train_page(recipe, cluster, on_step)
        validator = recipe.validation and Validator.of(recipe.validation, cluster)
        trainer, mixture = prepared(recipe, cluster)
        recipe.output.mkdir(parents=True, exist_ok=True)
        first = cluster.rank == 0
        # Curves past the checkpoint belong to steps that a kill undid.
        start = trainer.progress.step + 1
        with (
            SummaryWriter(str(recipe.output / CURVES), purge_step=start)
            if first
            else nullcontext() as writer
        ):

            def record(group: str, figures: dict[str, float]) -> None:
                for name, value in figures.items():
                    if writer:
                        writer.add_scalar(f"{group}/{name}", value, trainer.progress.step)

            def validate(decoding: str) -> float:
                assert validator
                figures = validator.figures(trainer.average, trainer.manifest, decoding)
                record(f"validation/{decoding}", figures)
                log.info(
                    "%s samples: ExpRate %.1f%% by %s",
                    f"{trainer.progress.samples:,}",
                    figures["exprate"],
                    decoding,
                )
                return figures["exprate"]

            for figures in steps(trainer, mixture):
                record("train", figures)
                done = trainer.progress
                shown = "reward" if recipe.impo else "loss"
                line = f"{done.samples:,} samples, {shown} {figures[shown]:.3f}"
                on_step(recipe.progress(done.step, done.seconds), line)
                if recipe.validation and done.step % recipe.validation.every_steps == 0:
                    validate(trainer.manifest.decoding)

            manifest = replace(
                trainer.manifest, history=(*trainer.manifest.history, _stage(trainer))
            )
            if validator:
                manifest = replace(manifest, decoding=max(recipe.decodings, key=validate))
                manifest = validator.calibrated(trainer.average, manifest)
            elif trainer.manifest.history:
                held_out = Validator.held_out(mixture, cluster)
                if not held_out.samples:
                    log.warning("too few examples to hold any out: confidence is not recalibrated")
                manifest = held_out.calibrated(trainer.average, manifest)
        if first:
            examples = islice(mixture.examples([recipe.seed]), _EXAMPLES_TO_QUANTISE_BY)
            export(trainer.average, manifest, recipe.output / MODEL, [e.pixels for e in examples])
    return recipe.output / MODEL


def _stage(trainer: Trainer) -> Stage:
    recipe, done = trainer.recipe, trainer.progress
    data = [source.name for source in recipe.data] + [file.name for file in recipe.glyphs]
    method = "impo" if recipe.impo else "supervised"
    return Stage(
        tuple(data), done.samples, round(done.seconds / 60, 1), trainer.cluster.hardware, method
    )
