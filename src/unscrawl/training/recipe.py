"""A recipe: everything that defines a training run, read from TOML."""

import logging
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from unscrawl.errors import OptionError
from unscrawl.inputs.writing import Preprocessing
from unscrawl.model_folder import BUNDLED, ModelFolder
from unscrawl.network.config import NetworkConfig
from unscrawl.settings import from_table
from unscrawl.synthesis.printing import TYPEFACES
from unscrawl.synthesis.sources import Source
from unscrawl.training.impo import ImpoConfig
from unscrawl.training.optimiser import OptimiserConfig
from unscrawl.training.replay import ReplayConfig
from unscrawl.training.supervised import Objective

_RETIRED = "distilled", "by_doubt"
"""Settings of `objective` that the recipe of a stored run may name, and that must still resume."""


@dataclass(frozen=True)
class Split:
    dataset: Path
    split: str | None = None


@dataclass(frozen=True)
class Validation(Split):
    symbols: str | None = None
    every_steps: int = 1000
    also: tuple[Split, ...] = ()
    """More data sets, which are pooled with the first."""


@dataclass(frozen=True)
class Recipe:
    output: Path
    data: tuple[Source, ...]
    glyphs: tuple[Path, ...] = ()
    typefaces: tuple[str, ...] = TYPEFACES
    """The families that print is set in."""
    start_from: str | None = None
    """A model folder, or "bundled". Its network and preprocessing replace the recipe's."""
    grow: bool = False
    """Whether to keep the recipe's instead. Its network may then be deeper than that model's."""
    dino: Path | None = None
    """Weights for the ViT to start from."""
    steps: int = 0
    minutes: float = 0.0
    batch: int = 32
    """The mean number of examples in a shard."""
    shards: int = 1
    """Batches whose gradients make one step, shared out among the processes."""
    workers: int = 0
    """Processes that draw examples for each shard. At 0 the training process does."""
    seed: int = 0
    average: float = 0.998
    """How slowly the average of the weights, which is what gets saved, follows them."""
    checkpoint_seconds: float = 120.0
    network: NetworkConfig = field(default_factory=NetworkConfig)
    keep_statistics: bool = False
    """Whether batch normalisation keeps those of `start_from`, which few pictures would skew."""
    preprocessing: Preprocessing = field(default_factory=Preprocessing)
    objective: Objective = field(default_factory=Objective)
    optimiser: OptimiserConfig = field(default_factory=OptimiserConfig)
    impo: ImpoConfig | None = None
    """If set, it takes the place of `objective`."""
    replay: ReplayConfig | None = None
    """If set, examples are kept on the device and used several times."""
    validation: Validation | None = None
    page: bool = False
    """Whether to train the page network, on pages made of the data, and not the recogniser."""

    def __post_init__(self) -> None:
        if not (self.steps or self.minutes):
            raise OptionError("give a budget: steps, minutes or both")
        if not (
            self.batch and self.shards and (not self.validation or self.validation.every_steps)
        ):
            raise OptionError("batch, shards and every_steps must be at least 1")
        if not (self.impo or self.objective.diffusion or self.objective.autoregressive):
            raise OptionError("the objective must train diffusion, autoregressive or both")
        if (self.network.encoder == "vit") != bool(self.preprocessing.square):
            raise OptionError("the ViT, and only the ViT, takes preprocessing.square")
        if self.replay and (self.impo or self.preprocessing.square):
            raise OptionError("replay is for supervised runs, and not for the ViT")
        if self.replay and not self.workers:
            raise OptionError("replay needs workers")

    @classmethod
    def load(cls, path: Path) -> Recipe:
        """Paths in the recipe are relative to the working folder."""
        try:
            table = tomllib.loads(path.read_text("utf-8-sig"))
            return from_table(cls, _without_retired(table))
        except OSError as error:
            raise OptionError(f"{path}: {error.strerror}") from None
        except (ValueError, OptionError) as error:
            raise OptionError(f"{path}: {error}") from None

    @property
    def parent_path(self) -> Path | None:
        start = self.start_from
        return (BUNDLED if start == "bundled" else Path(start).expanduser()) if start else None

    def parent(self) -> ModelFolder | None:
        """The model that the run starts from."""
        return ModelFolder.open(self.parent_path) if self.parent_path else None

    @property
    def decodings(self) -> list[str]:
        """Those that it trains."""
        if self.impo:
            causal = self.impo.decoder == "autoregressive"
            diffusion = not causal
        else:
            causal, diffusion = bool(self.objective.autoregressive), bool(self.objective.diffusion)
        return ["hybrid" if diffusion else "autoregressive"] * causal + [
            "mask-predict",
            "random",
        ] * diffusion

    def progress(self, step: int, seconds: float) -> float:
        """From 0 to 1, by whichever budget is running out faster."""
        by_steps = step / self.steps if self.steps else 0
        return min(max(by_steps, seconds / 60 / self.minutes if self.minutes else 0), 1)


def _without_retired(table: dict[str, Any]) -> dict[str, Any]:
    if isinstance(objective := table.get("objective"), dict):
        for name in _RETIRED:
            if objective.pop(name, None):
                logging.getLogger("unscrawl").warning("objective.%s has no effect; remove it", name)
    return table
