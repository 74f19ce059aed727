"""The encoder's count and order as actions: which candidates are real, and where each goes."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from unscrawl.network.glyphs import Glyphs, positions
from unscrawl.training.grounding import cross_entropy, divergence


class Arrangements(NamedTuple):
    """Those drawn for a group of answers to each picture, of its g candidates."""

    role: Tensor
    """(batch, group, g): the count of tokens before each candidate, or that it is spurious."""
    follows: Tensor
    """(batch, group, g, g): whether the row's candidate is read after the column's."""
    present: Tensor
    """(batch, group, g): false for padding."""
    real: Tensor
    """(batch, group, g)"""

    @classmethod
    def drawn(cls, glyphs: Glyphs, present: Tensor, group: int) -> Arrangements:
        role = torch.distributions.Categorical(logits=glyphs.role).sample((group,)).transpose(0, 1)
        chances = glyphs.follows.sigmoid()[:, None].expand(-1, group, -1, -1)
        drawn = torch.rand_like(chances) < chances
        present = present[:, None].expand_as(role)
        real = present & (role < glyphs.role.shape[-1] - 1)
        return cls(role, drawn.tril(-1) | (~drawn).tril(-1).mT, present, real)

    def positions(self, longest_gap: int) -> tuple[Tensor, Tensor]:
        """As `Memory` has them, with an axis for the group."""
        # Pairs that disagree leave equal votes, and then the better candidate goes first.
        count = self.real.shape[-1]
        votes = (self.follows & self.real[:, :, None]).sum(-1)
        votes = votes * count + torch.arange(count, device=votes.device) * self.real
        return positions(self.real, self.role, votes, longest_gap)

    def log_probability(self, glyphs: Glyphs) -> Tensor:
        """(batch, group)"""
        roles = glyphs.role[:, None].expand(-1, self.role.shape[1], -1, -1)
        follows = glyphs.follows[:, None]
        return self._total(
            -cross_entropy(roles, self.role),
            F.logsigmoid(torch.where(self.follows, follows, -follows)),
        )

    def kl(self, glyphs: Glyphs, reference: Glyphs) -> Tensor:
        """(batch, group): KL(policy ‖ reference), summed exactly over each decision's choices."""
        roles = divergence(glyphs.role.log_softmax(-1), reference.role.log_softmax(-1))
        p, q = F.logsigmoid(glyphs.follows), F.logsigmoid(reference.follows)
        after = p.exp() * (p - q)
        return self._total(roles[:, None], (after + after.mT)[:, None])

    def _total(self, by_candidate: Tensor, by_pair: Tensor) -> Tensor:
        """Over the decisions that have an effect. Each pair of real candidates is one."""
        pairs = (self.real[..., None] & self.real[:, :, None]).tril(-1)
        return (by_candidate * self.present).sum(-1) + (by_pair * pairs).sum((-1, -2))
