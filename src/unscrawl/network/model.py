"""An encoder, the decoder and their output heads, as one network."""

import torch
from torch import Tensor, nn

from unscrawl.errors import ModelError
from unscrawl.inputs.writing import Preprocessing
from unscrawl.latex.vocabulary import Vocabulary
from unscrawl.network.config import NetworkConfig
from unscrawl.network.decoder import Decoder
from unscrawl.network.glyphs import GlyphEncoder
from unscrawl.network.layers import TokenHeads
from unscrawl.network.vit import VisionTransformer

BY_VOCABULARY = ("heads.", "cell_symbol.", "decoder.symbol.", "decoder.modifier.")
"""How the names begin of the weights that have a row for each symbol or modifier."""
_ENDS_OF_BRANCHES = (
    *(f".{layer}.{part}" for layer in ("out", "down", "report") for part in ("weight", "bias")),
    ".second.1.weight",
)


class Network(nn.Module):
    def __init__(
        self, config: NetworkConfig, vocabulary: Vocabulary, preprocessing: Preprocessing
    ) -> None:
        super().__init__()
        sizes = len(vocabulary.symbols), len(vocabulary.modifiers)
        self.encoder: GlyphEncoder | VisionTransformer
        if config.encoder == "vit":
            self.encoder = VisionTransformer(config, preprocessing.square)
        else:
            self.encoder = GlyphEncoder(config)
            self.cell_symbol = nn.Linear(config.width, sizes[0])
        self.decoder = Decoder(config, *sizes)
        # Glyphs are named by the same heads, so an anchored position starts from its glyph's guess.
        self.heads = TokenHeads(config.width, *sizes)
        self.to(memory_format=torch.channels_last)

    def load_grown(self, weights: dict[str, Tensor]) -> None:
        """Take the weights of this network, or of one that it has grown from.

        That one may have fewer symbols, layers, blocks and feed-forward units. What is new starts
        by adding nothing, so both compute the same.
        """
        state = self.state_dict()
        if not weights.keys() <= state.keys():
            raise ModelError("the weights are of another kind of network")
        for name, tensor in state.items():
            if name.endswith(_ENDS_OF_BRANCHES):
                tensor.zero_()
            if name in weights:
                tensor[tuple(map(slice, weights[name].shape))].copy_(weights[name])
