"""The whole state of a run in one safetensors file, replaced atomically."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from unscrawl.errors import ModelError

FORMAT = 1
CHECKPOINT = "checkpoint.safetensors"


@dataclass
class Progress:
    step: int = 0
    samples: int = 0
    seconds: float = 0.0


@dataclass(frozen=True)
class Checkpoint:
    progress: Progress
    manifest: dict[str, Any]
    parts: dict[str, dict[str, Tensor]]
    """The tensors of the network, its average, each optimiser and IMPO's reference policy."""
    settings: dict[str, Any]
    """Those of the recipe. Early checkpoints have none."""

    def save(self, path: Path) -> None:
        tensors = {
            f"{part}/{name}": tensor.detach().cpu().contiguous()
            for part, named in self.parts.items()
            for name, tensor in named.items()
        }
        header = {"format": FORMAT, "progress": asdict(self.progress), "manifest": self.manifest}
        header["settings"] = self.settings
        partial = path.with_suffix(".partial")
        with partial.open("wb") as file:
            file.write(save(tensors, {"unscrawl": json.dumps(header)}))
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)

    @classmethod
    def load(cls, path: Path) -> Checkpoint:
        parts: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(path, "pt") as file:
                header = json.loads(file.metadata()["unscrawl"])
                for key in file.keys():  # noqa: SIM118
                    part, _, name = key.partition("/")
                    parts.setdefault(part, {})[name] = file.get_tensor(key).clone()
        except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{path}: not a whole checkpoint ({error})") from None
        if header["format"] != FORMAT:
            raise ModelError(f"{path}: written by a newer release of unscrawl")
        return cls(
            Progress(**header["progress"]), header["manifest"], parts, header.get("settings", {})
        )


def optimiser_tensors(optimiser: torch.optim.Optimizer) -> dict[str, Tensor]:
    state = optimiser.state_dict()["state"]
    return {f"{n}.{name}": value for n, named in state.items() for name, value in named.items()}


def restore_optimiser(optimiser: torch.optim.Optimizer, tensors: dict[str, Tensor]) -> None:
    parameters = optimiser.param_groups[0]["params"]
    state: dict[int, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        number, name = key.split(".")
        if tensor.ndim:  # Fused optimisers need the state laid out in memory as its parameter is.
            saved, tensor = tensor, torch.zeros_like(parameters[int(number)])
            tensor[: len(saved)] = saved  # The vocabulary may have grown.
        state.setdefault(int(number), {})[name] = tensor
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
