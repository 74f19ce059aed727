"""The shape of a network. It is stored in the model folder's manifest."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class NetworkConfig:
    encoder: Literal["glyphs", "vit"] = "glyphs"
    width: int = 192
    heads: int = 6
    decoder_layers: int = 2
    feed_forward: int = 512
    attention_dropout: float = 0.0
    shares_previous: bool = False
    """Whether diffusion, like the causal mode, adds the token before to each position's input."""

    # The glyph encoder.
    channels: tuple[int, ...] = (32, 64, 128, 192)
    """At strides 2, 4, 8 and 16."""
    blocks: tuple[int, ...] = (0, 1, 2, 1)
    """The residual blocks at each of those strides."""
    cell_layers: int = 2
    cell_heads: int = 3
    glyph_layers: int = 4
    longest_gap: int = 3
    """The most inkless tokens, such as a matrix's separators, before a glyph or after the last."""

    # Its thresholds. Manifests that lack them rely on these values, which must therefore stay.
    inked: float = 0.008
    """The share of a cell that ink must cover for the encoder to look at it."""
    clutter: float = 0.12
    """The quality below which a cell is no candidate."""
    surely_same: float = 0.8
    """The chance of sharing a symbol with a better cell, from which a cell is no candidate."""
    spurious: float = 0.7
    """At 0.5, real handwriting loses over three times as many glyphs as it gains false ones."""

    # The ViT.
    vit_layers: int = 12
    vit_heads: int = 6
    patch: int = 8
    length: int = 150
    """The decoder's fixed number of positions."""
