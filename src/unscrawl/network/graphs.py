"""The network as two functions of one picture: what is exported, and what torch reads with."""

import numpy as np
import torch
from torch import Tensor, nn

from unscrawl.decoding.protocol import Encoding, Prediction
from unscrawl.inputs.writing import CELL
from unscrawl.network.decoder import Context
from unscrawl.network.model import Network


class EncoderGraph(nn.Module):
    # Reading takes outputs in this order, since the graphs of earlier models have no names.
    outputs = ("start", "keys_values", "focus", "positions", "boxes", "certainty")

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        """`pixels` is (height, width), in bytes."""
        memory, glyphs = self.network.encoder(pixels[None, None] / 255)
        length = memory.length[0].item() if glyphs else self.network.decoder.config.length
        torch._check(length >= 2)
        context = self.network.decoder.context(memory, length)
        certainty = glyphs.role.log_softmax(-1).amax(-1) if glyphs else 0 * memory.position
        return *context, memory.position[0], CELL * memory.boxes[0], certainty[0]


class DecoderGraph(nn.Module):
    outputs = ("symbols", "modifiers")

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(
        self, start: Tensor, keys_values: Tensor, focus: Tensor, tokens: Tensor, causal: Tensor
    ) -> tuple[Tensor, ...]:
        """`tokens` is (length, 2) and `causal` (1,)."""
        context = Context(start, keys_values, focus)
        features = self.network.decoder(context, tokens[None, None], causal)[0, 0]
        return tuple(logits.log_softmax(-1) for logits in self.network.heads(features))


class TorchRuntime:
    """Reads with a network that is in evaluation mode."""

    def __init__(self, network: Network) -> None:
        self._encoder, self._decoder = EncoderGraph(network), DecoderGraph(network)
        self._device = next(network.parameters()).device

    def _tensor(self, values: np.ndarray | list[bool]) -> Tensor:
        return torch.tensor(values, device=self._device)

    @torch.no_grad()
    def encode(self, pixels: np.ndarray) -> Encoding:
        *context, positions, boxes, certainty = self._encoder(self._tensor(pixels))

        @torch.no_grad()
        def step(tokens: np.ndarray, causal: bool) -> Prediction:
            scores = self._decoder(*context, self._tensor(tokens), self._tensor([causal]))
            return Prediction(*(part.cpu().numpy() for part in scores))

        glyphs = (part.cpu().numpy() for part in (positions, boxes, certainty))
        return Encoding(step, context[0].shape[1], *glyphs)
