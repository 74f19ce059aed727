"""Answers sampled from either mode of the decoder, and the exact probability of each step."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from unscrawl.latex.vocabulary import MASK
from unscrawl.network.model import Network


class Trajectories(NamedTuple):
    """A causal one is a single pass with a step at each position. In diffusion a step is a pass."""

    inputs: Tensor
    """(batch, group, passes, length, 2): what each pass saw."""
    outputs: Tensor
    """The same shape: what it sampled."""
    kept: Tensor
    """The same shape: which of those samples had any effect."""
    valid: Tensor
    """(batch, length)"""
    causal: bool

    @property
    def answers(self) -> Tensor:
        return self.outputs[:, :, -1]

    def _by_step(self, values: Tensor) -> Tensor:
        values = (values * self.kept).sum(-1)
        return values[:, :, 0] if self.causal else values.sum(-1)

    def taken(self) -> Tensor:
        """(batch, group, steps): false past the end of an answer."""
        return self._by_step(torch.ones_like(self.outputs)) > 0

    def log_probability(self, distributions: list[Tensor]) -> Tensor:
        chosen = zip(distributions, self.outputs.split(1, -1), strict=True)
        return self._by_step(torch.cat([scores.gather(-1, ids) for scores, ids in chosen], -1))

    def kl(self, distributions: list[Tensor], reference: list[Tensor]) -> Tensor:
        """KL(policy ‖ reference) of each step, summed exactly over the vocabulary."""
        parts = [(p.exp() * (p - q)).sum(-1) for p, q in zip(distributions, reference, strict=True)]
        return self._by_step(torch.stack(parts, -1))


class Policy:
    """A network that has looked at a batch of pictures."""

    def __init__(self, network: Network, pixels: Tensor) -> None:
        self.network, self.memory = network, network.encoder(pixels)[0]
        places = torch.arange(int(self.memory.length.max()), device=pixels.device)
        self.valid = places < self.memory.length[:, None]

    def distributions(self, paths: Trajectories) -> list[Tensor]:
        """Log-probabilities (batch, group, passes, length, classes) of symbols and modifiers."""
        parts = self._predict(paths.inputs.flatten(1, 2), paths.causal, paths.valid)
        return [part.unflatten(1, paths.inputs.shape[1:3]) for part in parts]

    def _predict(self, views: Tensor, causal: bool, valid: Tensor) -> list[Tensor]:
        decoder = self.network.decoder
        context = decoder.context(self.memory, valid.shape[1])
        modes = torch.full(views.shape[1:2], causal, device=views.device)
        return [
            part.log_softmax(-1)
            for part in self.network.heads(decoder(context, views, modes, valid))
        ]

    def _masked(self, group: int) -> Tensor:
        batch, length = self.valid.shape
        return torch.full((batch, group, length, 2), MASK, device=self.valid.device)

    def _draw(self, distributions: list[Tensor], noise: list[Tensor]) -> Tensor:
        picks = [(d + n).argmax(-1) for d, n in zip(distributions, noise, strict=True)]
        return torch.stack(picks, -1) * self.valid[:, None, :, None]

    def _in_answer(self, tokens: Tensor) -> Tensor:
        """Every token before the first padding, and that padding's symbol."""
        before = (tokens[..., 0] > 0).cumprod(-1).bool()
        upto = F.pad(before[..., :-1], (1, 0), value=True)
        return torch.stack([upto, before], -1) & self.valid[:, None, :, None]

    def sample_causally(self, group: int) -> Trajectories:
        """With its noise drawn first, a sample is a fixed point, and a few passes reach it."""
        tokens = self._masked(group)
        noise = None
        for _ in range(tokens.shape[2] + 1):
            distributions = self._predict(tokens, True, self.valid)
            noise = noise or _gumbel(distributions)
            before, tokens = tokens, self._draw(distributions, noise)
            tokens = tokens * self._in_answer(tokens)
            if torch.equal(before, tokens):
                break
        passes = tokens[:, :, None]
        return Trajectories(passes, passes, self._in_answer(tokens)[:, :, None], self.valid, True)

    def sample_by_diffusion(self, group: int, steps: int) -> Trajectories:
        tokens, passes = self._masked(group), []
        for left in reversed(range(steps)):
            distributions = self._predict(tokens, False, self.valid)
            drawn = self._draw(distributions, _gumbel(distributions))
            kept = torch.rand(drawn.shape, device=drawn.device) >= left / steps
            kept &= self.valid[:, None, :, None] if left else self._in_answer(drawn)
            passes.append((tokens, drawn, kept))
            tokens = torch.where(kept, drawn, MASK)
        inputs, outputs, kept = (torch.stack(part, 2) for part in zip(*passes, strict=True))
        return Trajectories(inputs, outputs, kept, self.valid, False)


def _gumbel(distributions: list[Tensor]) -> list[Tensor]:
    """Noise that turns an argmax into a draw."""
    return [-torch.empty_like(scores).exponential_().log() for scores in distributions]
