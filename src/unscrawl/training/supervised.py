"""The supervised objective: masked diffusion, mutual learning and the causal mode."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from unscrawl.latex.vocabulary import MASK
from unscrawl.network.model import Network
from unscrawl.training.batches import Batch
from unscrawl.training.grounding import cross_entropy, grounding_losses, mean


@dataclass(frozen=True)
class Objective:
    diffusion: float = 1.0
    """The weight of each masked view's cross-entropy."""
    mutual: float = 1.0
    """The weight of RMML's KL terms. At 0 there is only one masked view."""
    autoregressive: float = 0.0
    fully_masked: float = 0.0
    """The share of examples with nothing visible, as at the first step of decoding."""
    corrupted: float = 0.0
    """The share of visible tokens that is wrong, so that the decoder learns to correct them."""


class Supervised(nn.Module):
    def __init__(self, network: Network, objective: Objective) -> None:
        super().__init__()
        self.network, self.objective = network, objective

    def forward(self, batch: Batch) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        """The terms of the loss, and further figures to log."""
        network, objective = self.network, self.objective
        lengths = (batch.tokens[..., 0] > 0).sum(1)
        longest, spare = batch.tokens.shape[1], network.decoder.config.longest_gap + 2
        memory, glyphs = network.encoder(batch.pixels, 4 * longest // 3 + 9, batch.cells)
        positions = torch.maximum(memory.length, lengths + 1)
        if glyphs:
            positions = torch.minimum(positions, lengths + spare)
        length = longest + spare if batch.cells else int(positions.max())
        target = F.pad(batch.tokens, (0, 0, 0, length - longest))
        inside = torch.arange(length, device=target.device) < positions[:, None]

        masked = 0 if not objective.diffusion else 2 if objective.mutual else 1
        context = network.decoder.context(memory, length)
        views = self._masked(target, masked)
        if objective.autoregressive:
            views = torch.cat([views, target[:, None]], 1)
        causal = torch.arange(views.shape[1], device=target.device) >= masked
        logits = network.heads(network.decoder(context, views, causal, inside))

        targets = target[:, None].expand_as(views).unbind(-1)
        errors = cross_entropy(logits[0], targets[0]) + cross_entropy(logits[1], targets[1])
        losses = {"diffusion": objective.diffusion * mean(errors[:, :masked].sum(1), inside)}
        if objective.autoregressive:
            losses["autoregressive"] = objective.autoregressive * mean(errors[:, -1], inside)
        if masked == 2:
            divergence = _mutual_kl(logits[0][:, :2]) + _mutual_kl(logits[1][:, :2])
            losses["mutual"] = objective.mutual * mean(divergence, inside)
        if glyphs:
            losses |= grounding_losses(network, memory, glyphs, batch)
        right = (logits[0][:, -1].argmax(-1) == target[..., 0]) | ~inside
        return losses, {"symbols_all_right": right.all(1).float().mean()}

    def _masked(self, target: Tensor, views: int) -> Tensor:
        """(batch, views, length, 2): independent maskings of `target`."""
        clean = target[:, None].expand(-1, views, -1, -1)
        rate = torch.rand(len(target), 1, 1, 1, device=target.device)
        rate = rate / (1 - self.objective.fully_masked)
        others = target.flatten(0, 1)
        wrong = others[torch.randint(len(others), clean.shape[:3], device=target.device)]
        corrupt, hide = torch.rand(2, *clean.shape, device=target.device)
        return torch.where(
            hide < rate, MASK, torch.where(corrupt < self.objective.corrupted, wrong, clean)
        )


def _mutual_kl(logits: Tensor) -> Tensor:
    """KL from each of two views to the other, which is detached. `logits` is (batch, 2, n, k)."""
    own = logits.log_softmax(-1)
    return F.kl_div(own, own.detach().flip(1), reduction="none", log_target=True).sum((1, 3))
