"""Muon for the weight matrices and convolutions, and AdamW for the rest."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any, Literal

import torch
from torch import Tensor, nn

from unscrawl.network.model import BY_VOCABULARY

_NARROWEST = 32


@dataclass(frozen=True)
class OptimiserConfig:
    kind: Literal["muon", "adamw"] = "muon"
    learning_rate: float = 3e-3
    weight_decay: float = 0.05
    warmup_steps: int = 100
    decay: float = 0.5
    """The last share of the run, over which the learning rate falls to nothing."""
    clip: float = 5.0
    """The largest norm of the gradient, or 0 for any."""

    def rate(self, step: int, progress: float) -> float:
        rising = min((step + 1) / max(self.warmup_steps, 1), 1)
        falling = min((1 - progress) / self.decay, 1) if self.decay else 1
        return self.learning_rate * rising * falling


class Muon(torch.optim.Optimizer):
    """Momentum, orthogonalised. Unlike torch's, it takes convolutions and batches equal shapes."""

    def __init__(self, parameters: list[nn.Parameter], weight_decay: float) -> None:
        super().__init__(parameters, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        by_shape = defaultdict(list)
        for parameter in group["params"]:
            if parameter.grad is not None:
                by_shape[parameter.shape].append(parameter)
        for parameters in by_shape.values():
            for parameter in parameters:
                if not self.state[parameter]:
                    self.state[parameter]["momentum"] = torch.zeros_like(parameter)
            gradients = [parameter.grad for parameter in parameters]
            momenta = [self.state[parameter]["momentum"] for parameter in parameters]
            torch._foreach_lerp_(momenta, gradients, 0.05)
            torch._foreach_lerp_(gradients, momenta, 0.95)
            directions = torch.stack(list(map(_matrix, gradients))).contiguous()
            updates = _orthogonal(directions.flatten(2))
            # This size of step matches AdamW's, so that one learning rate serves both.
            size = group["lr"] * 0.2 * max(updates.shape[1:]) ** 0.5
            directions.flatten(2).copy_(updates)
            torch._foreach_mul_(parameters, 1 - group["lr"] * group["weight_decay"])
            torch._foreach_add_(list(map(_matrix, parameters)), directions.unbind(), alpha=-size)


def _matrix(weights: Tensor) -> Tensor:
    """A view in the order of memory, which for convolutions has the channels last."""
    return weights.permute(0, 2, 3, 1) if weights.ndim == 4 else weights


def _orthogonal(matrices: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    x = (x.mT if tall else x).to(fast_dtype(matrices.device))
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x.mT if tall else x


def fast_dtype(device: torch.device) -> torch.dtype:
    """bfloat16 where the hardware computes in it, and float32 elsewhere."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def optimisers(network: nn.Module, config: OptimiserConfig) -> list[torch.optim.Optimizer]:
    if config.kind == "adamw":
        return [torch.optim.AdamW(network.parameters(), weight_decay=config.weight_decay)]
    matrices, rest = list[nn.Parameter](), list[nn.Parameter]()
    for name, parameter in network.named_parameters():
        wide = parameter.ndim > 1 and min(parameter.flatten(1).shape) >= _NARROWEST
        (matrices if wide and not name.startswith(BY_VOCABULARY) else rest).append(parameter)
    adamw = torch.optim.AdamW(rest, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    return [Muon(matrices, config.weight_decay), adamw]
