"""Answers sampled from either mode of the decoder, and the exact probability of each step."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor

from unscrawl.latex.vocabulary import MASK
from unscrawl.network.decoder import Context
from unscrawl.network.glyphs import Found, GlyphEncoder, Glyphs
from unscrawl.network.layers import Memory
from unscrawl.network.model import Network
from unscrawl.training.arrangements import Arrangements
from unscrawl.training.grounding import divergence

_ALL = slice(None)


class Distributions(NamedTuple):
    tokens: list[Tensor]
    """Log-probabilities (batch, group, passes, length, classes) of symbols and of modifiers."""
    glyphs: Glyphs | None


class Trajectories(NamedTuple):
    """A causal one is a single pass with a step at each position. In diffusion a step is a pass.

    If the glyphs' arrangement was drawn too, it is one more step, the first.
    """

    arrangements: Arrangements | None
    inputs: Tensor
    """(batch, group, passes, length, 2): what each pass saw."""
    outputs: Tensor
    """The same shape: what it sampled."""
    kept: Tensor
    """The same shape: which of those samples had any effect."""
    causal: bool

    @property
    def answers(self) -> Tensor:
        return self.outputs[:, :, -1]

    def _by_step(self, values: Tensor) -> Tensor:
        values = (values * self.kept).sum(-1)
        return values[:, :, 0] if self.causal else values.sum(-1)

    def taken(self) -> Tensor:
        """(batch, group, steps): false past the end of an answer."""
        taken = self._by_step(torch.ones_like(self.outputs)) > 0
        return F.pad(taken, (1, 0), value=True) if self.arrangements else taken

    def log_probability(self, policy: Distributions) -> Tensor:
        chosen = zip(policy.tokens, self.outputs.split(1, -1), strict=True)
        steps = self._by_step(torch.cat([scores.gather(-1, ids) for scores, ids in chosen], -1))
        if not (self.arrangements and policy.glyphs):
            return steps
        return torch.cat([self.arrangements.log_probability(policy.glyphs)[..., None], steps], -1)

    def kl(self, policy: Distributions, reference: Distributions) -> Tensor:
        """KL(policy ‖ reference) of each step, summed exactly over the vocabulary."""
        both = zip(policy.tokens, reference.tokens, strict=True)
        steps = self._by_step(torch.stack([divergence(p, q) for p, q in both], -1))
        if not (self.arrangements and policy.glyphs and reference.glyphs):
            return steps
        first = self.arrangements.kl(policy.glyphs, reference.glyphs)
        return torch.cat([first[..., None], steps], -1)


@torch.no_grad()
def seen_by(network: Network, pixels: Tensor, arranges: bool) -> Found | Memory:
    """The output of the frozen layers: those that find candidates, or the whole encoder."""
    if arranges and isinstance(network.encoder, GlyphEncoder):
        return network.encoder.found(pixels)
    return network.encoder(pixels)[0]


class Policy:
    """The layers of a network that follow its frozen ones, on a batch of pictures."""

    def __init__(self, network: Network, seen: Found | Memory) -> None:
        self.network = network
        self.glyphs: Glyphs | None = None
        if isinstance(seen, Memory):
            self.memory = seen
        else:
            assert isinstance(network.encoder, GlyphEncoder)
            self.memory, self.glyphs = network.encoder.related(seen)

    def distributions(self, paths: Trajectories) -> Distributions:
        batch, group, _, length, _ = paths.inputs.shape
        decoder = _GroupDecoder(self, paths.arrangements, group, length)
        parts = decoder.predict(paths.inputs.flatten(0, 1), paths.causal)
        return Distributions([part.unflatten(0, (batch, group)) for part in parts], self.glyphs)

    def _drawn_decoder(self, group: int) -> _GroupDecoder:
        drawn = self.glyphs and Arrangements.drawn(self.glyphs, self.memory.present, group)
        return _GroupDecoder(self, drawn, group)

    def sample_causally(self, group: int) -> Trajectories:
        """With its noise drawn first, a sample is a fixed point, and a few passes reach it."""
        decoder = self._drawn_decoder(group)
        draft = decoder.predict(decoder.masked(), False)
        noise = _gumbel(draft)
        tokens = _drawn(draft, noise)
        unsettled = torch.arange(len(tokens), device=tokens.device)
        for _ in range(tokens.shape[2] + 1):
            before, valid = tokens[unsettled], decoder.valid[unsettled]
            distributions = decoder.predict(before, True, unsettled)
            drawn = _drawn(distributions, [part[unsettled] for part in noise]) * valid
            # Past an end that may not last, the draft stays, or it would regrow a token a pass.
            tokens[unsettled] = drawn = torch.where(_in_answer(drawn), drawn, before)
            unsettled = unsettled[(drawn != before).flatten(1).any(1)]
            if not len(unsettled):
                break
        kept = _in_answer(tokens) & decoder.valid
        return decoder.trajectories(tokens * kept, tokens * kept, kept, True)

    def sample_by_diffusion(self, group: int, steps: int) -> Trajectories:
        decoder = self._drawn_decoder(group)
        tokens, passes = decoder.masked(), []
        for left in reversed(range(steps)):
            distributions = decoder.predict(tokens, False)
            drawn = _drawn(distributions, _gumbel(distributions)) * decoder.valid
            kept = torch.rand(drawn.shape, device=drawn.device) >= left / steps
            kept &= decoder.valid if left else decoder.valid & _in_answer(drawn)
            passes.append((tokens, drawn, kept))
            tokens = torch.where(kept, drawn, MASK)
        inputs, outputs, kept = (torch.cat(part, 1) for part in zip(*passes, strict=True))
        return decoder.trajectories(inputs, outputs, kept, False)


class _GroupDecoder:
    """The decoder, for a group of answers. Tokens are (batch * group, passes, length, 2)."""

    def __init__(
        self, policy: Policy, arrangements: Arrangements | None, group: int, length: int = 0
    ) -> None:
        self.network, self.arrangements, self.group = policy.network, arrangements, group
        decoder = self.network.decoder
        memory = Memory(*(field.repeat_interleave(group, 0) for field in policy.memory))
        if arrangements:
            position, room = arrangements.positions(decoder.config.longest_gap)
            memory = memory._replace(position=position.flatten(0, 1), length=room.flatten())
        places = torch.arange(length or int(memory.length.max()), device=memory.length.device)
        self.context = decoder.context(memory, len(places))
        self.valid = places[:, None] < memory.length[:, None, None, None]

    def predict(self, tokens: Tensor, causal: bool, rows: Tensor | slice = _ALL) -> list[Tensor]:
        """Log-probabilities of symbols and of modifiers. `tokens` are of those `rows` alone."""
        modes = torch.full(tokens.shape[1:2], causal, device=tokens.device)
        context = Context(*(field[rows] for field in self.context))
        features = self.network.decoder(context, tokens, modes, self.valid[rows, 0, :, 0])
        return [part.log_softmax(-1) for part in self.network.heads(features)]

    def masked(self) -> Tensor:
        return torch.full((*self.valid.shape[:-1], 2), MASK, device=self.valid.device)

    def trajectories(
        self, inputs: Tensor, outputs: Tensor, kept: Tensor, causal: bool
    ) -> Trajectories:
        inputs, outputs, kept = (p.unflatten(0, (-1, self.group)) for p in (inputs, outputs, kept))
        return Trajectories(self.arrangements, inputs, outputs, kept, causal)


def _in_answer(tokens: Tensor) -> Tensor:
    """Every token before the first padding, and that padding's symbol."""
    before = (tokens[..., 0] > 0).cumprod(-1).bool()
    return torch.stack([F.pad(before[..., :-1], (1, 0), value=True), before], -1)


def _drawn(distributions: list[Tensor], noise: list[Tensor]) -> Tensor:
    return torch.stack([(d + n).argmax(-1) for d, n in zip(distributions, noise, strict=True)], -1)


def _gumbel(distributions: list[Tensor]) -> list[Tensor]:
    """Noise that turns an argmax into a draw."""
    return [-torch.empty_like(scores).exponential_().log() for scores in distributions]
