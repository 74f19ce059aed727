"""What a recipe may do to an output folder that is already there."""

import json
from dataclasses import asdict
from typing import Any

from unscrawl.errors import OptionError
from unscrawl.model_folder import Manifest
from unscrawl.training.checkpoint import Checkpoint
from unscrawl.training.export import network_config
from unscrawl.training.recipe import Recipe

_NO_PART_OF_THE_MODEL = {
    "output",
    "workers",
    "checkpoint_seconds",
    "validation",
    "steps",
    "minutes",
}
_FIXED_AT_THE_START = {"start_from", "grow", "dino", "optimiser.kind", "impo"}


def settings_of(recipe: Recipe) -> dict[str, Any]:
    """Those that shape the weights, by their dotted names, as a checkpoint stores them."""
    settings: dict[str, Any] = {}
    for name, value in json.loads(json.dumps(asdict(recipe), default=str)).items():
        if isinstance(value, dict) and name not in _NO_PART_OF_THE_MODEL:
            settings |= {f"{name}.{key}": inner for key, inner in value.items()} | {name: True}
        elif name not in _NO_PART_OF_THE_MODEL:
            settings[name] = value
    return settings


def changed_settings(recipe: Recipe, checkpoint: Checkpoint, saved: Manifest | None) -> list[str]:
    """The changes that resuming will honour. Those that it could not are an error."""
    now, then = settings_of(recipe), checkpoint.settings
    changed = [name for name in now if name in then and not _agree(now[name], then[name])]
    refusal = f"{recipe.output} holds a run %s; choose a new output"
    if saved and (recipe.grow or not recipe.start_from):
        shape = network_config(saved), saved.preprocessing
        if shape != (recipe.network, recipe.preprocessing):
            raise OptionError(refusal % "of another network or preprocessing")
    if fixed := sorted(_FIXED_AT_THE_START.intersection(changed)):
        raise OptionError(refusal % f"that began with another {' and '.join(fixed)}")
    if changed and recipe.progress(checkpoint.progress.step, checkpoint.progress.seconds) == 1:
        differences = f"that finished with another {', '.join(changed)}"
        raise OptionError(f"{refusal % differences}, or raise the budget")
    return changed


def _agree(now: Any, then: Any) -> bool:
    """A setting that is newer than the checkpoint is no change."""
    if isinstance(now, dict) and isinstance(then, dict):
        return all(_agree(now[key], then[key]) for key in now.keys() & then.keys())
    if isinstance(now, list) and isinstance(then, list):
        return len(now) == len(then) and all(map(_agree, now, then, strict=True))
    return bool(now == then)
