"""IMPO: policy gradients on a reward for how the answer looks. docs/impo.md has the derivation."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from unscrawl.errors import LatexError, OptionError
from unscrawl.latex.grammar import obeys
from unscrawl.latex.sat import detokenize
from unscrawl.latex.vocabulary import Vocabulary
from unscrawl.metrics.rewards import REWARDS
from unscrawl.network.glyphs import Found
from unscrawl.network.layers import Memory
from unscrawl.network.model import Network
from unscrawl.training.batches import Batch, mapped
from unscrawl.training.grounding import mean
from unscrawl.training.rollouts import Distributions, Policy, Trajectories, seen_by


@dataclass(frozen=True)
class ImpoConfig:
    decoder: Literal["autoregressive", "diffusion"] = "autoregressive"
    algorithm: Literal["grpo", "reinforce"] = "grpo"
    reward: str = "ims"
    arranges: bool = True
    """Whether the count and order of the glyphs are actions. If not, the encoder is frozen."""
    group: int = 8
    """Answers sampled for each picture."""
    updates: int = 2
    """Steps taken on each set of samples. The ratio leaves 1 only from the second."""
    clip: float = 0.2
    kl: float = 0.04
    diffusion_steps: int = 3

    def __post_init__(self) -> None:
        if self.reward not in REWARDS:
            raise OptionError(f"impo.reward must be one of {', '.join(REWARDS)}")
        if self.group < 2 or not (self.updates and self.diffusion_steps):
            raise OptionError("impo needs a group of 2 or more, and 1 or more updates and steps")


class Rollouts(NamedTuple):
    pixels: Tensor
    seen: Found | Memory
    """This and the next four hold only the pictures that teach something."""
    trajectories: Trajectories
    rewards: Tensor
    """(batch, group)"""
    old: Tensor
    """(batch, group, steps): each step's log-probability under the policy that took it."""
    reference: Distributions
    figures: dict[str, Tensor]


def advantages(rewards: Tensor, algorithm: str) -> Tensor:
    """GRPO standardises within each group. REINFORCE takes off the batch's mean as a baseline."""
    if algorithm == "reinforce":
        return rewards - rewards.mean()
    return (rewards - rewards.mean(1, keepdim=True)) / (rewards.std(1, keepdim=True) + 1e-4)


def policy_losses(
    new: Tensor, old: Tensor, divergence: Tensor, taken: Tensor, rewards: Tensor, config: ImpoConfig
) -> tuple[dict[str, Tensor], Tensor]:
    """The loss's terms and the clipped share. The first four are (batch, group, steps)."""
    advantage = advantages(rewards, config.algorithm)[..., None]
    ratio = (new - old).exp()
    gain = ratio * advantage
    limited = ratio.clamp(1 - config.clip, 1 + config.clip) * advantage
    clipped = (limited < gain) & (config.algorithm == "grpo")
    losses = {
        "policy": -(torch.where(clipped, limited, gain) * taken).sum(-1).mean(),
        "reference": config.kl * (divergence * taken).sum(-1).mean(),
    }
    return losses, mean(clipped, taken)


class Impo(nn.Module):
    def __init__(self, network: Network, vocabulary: Vocabulary, config: ImpoConfig) -> None:
        super().__init__()
        # In evaluation mode, so that batch statistics and dropout cannot move the ratio.
        self.network = network.eval()
        self.reference = copy.deepcopy(network).requires_grad_(False)
        self.vocabulary, self.config = vocabulary, config

    def rollouts(self, batches: Iterator[Batch]) -> Iterator[Rollouts]:
        for batch in batches:
            yield from [self.roll_out(batch)] * self.config.updates

    @torch.no_grad()
    def roll_out(self, batch: Batch) -> Rollouts:
        config = self.config
        seen = seen_by(self.network, batch.pixels, config.arranges)
        policy = Policy(self.network, seen)
        if config.decoder == "autoregressive":
            paths = policy.sample_causally(config.group)
        else:
            paths = policy.sample_by_diffusion(config.group, config.diffusion_steps)
        groups = zip(paths.answers.cpu().numpy(), batch.tokens.cpu().numpy(), strict=True)
        rewards = torch.tensor(
            [self._rewards(*group) for group in groups], device=batch.pixels.device
        )
        equal = rewards.amax(1) == rewards.amin(1)
        figures = {"reward": rewards.mean(), "equal_groups": equal.float().mean()}
        # Equal groups have no advantage.
        if config.algorithm == "grpo" and equal.any() and not equal.all():
            seen, paths = (mapped(part, lambda rows: rows[~equal]) for part in (seen, paths))
            rewards, policy = rewards[~equal], Policy(self.network, seen)
        old = paths.log_probability(policy.distributions(paths))
        reference = Policy(self.reference, seen).distributions(paths)
        return Rollouts(batch.pixels, seen, paths, rewards, old, reference, figures)

    def _rewards(self, answers: np.ndarray, target: np.ndarray) -> list[float]:
        reward, truth = REWARDS[self.config.reward], detokenize(self.vocabulary.decode(target))
        spelt = [tuple(self.vocabulary.decode(answer)) for answer in answers]
        try:
            scores = {t: reward(detokenize(t), truth) if obeys(t) else 0.0 for t in set(spelt)}
        except LatexError:  # A truth that cannot be rendered prefers no answer to another.
            return [0.0] * len(answers)
        return [scores[tokens] for tokens in spelt]

    def forward(self, rollouts: Rollouts) -> tuple[dict[str, Tensor], dict[str, Tensor]]:
        _, seen, paths, rewards, old, reference, figures = rollouts
        distributions = Policy(self.network, seen).distributions(paths)
        new, divergence = paths.log_probability(distributions), paths.kl(distributions, reference)
        taken = paths.taken()
        losses, clipped = policy_losses(new, old, divergence, taken, rewards, self.config)
        return losses, figures | {"kl": mean(divergence, taken), "clip_fraction": clipped}
