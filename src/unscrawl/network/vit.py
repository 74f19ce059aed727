"""The paper's encoder: a vision transformer over a square picture, started from DINO's weights."""

from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from unscrawl.errors import ModelError
from unscrawl.network.config import NetworkConfig
from unscrawl.network.layers import FeedForward, Memory, SelfAttention

_MEAN, _STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
_LAYER_NAMES = {
    "attention.{}.norm": ("layernorm_before", "norm1"),
    "attention.{}.out": ("attention.output.dense", "attention.output.dense"),
    "feed_forward.{}.norm": ("layernorm_after", "norm2"),
    "feed_forward.{}.up": ("intermediate.dense", "mlp.fc1"),
    "feed_forward.{}.down": ("output.dense", "mlp.fc2"),
}
"""Our name for each part of a layer, then DINO's and DINOv2's."""


class VisionTransformer(nn.Module):
    def __init__(self, config: NetworkConfig, side: int) -> None:
        super().__init__()
        width, layers = config.width, range(config.vit_layers)
        self.length, self.grid = config.length, side // config.patch
        self.patches = nn.Conv2d(3, width, config.patch, config.patch)
        self.summary = nn.Parameter(torch.zeros(width))
        self.places = nn.Parameter(torch.randn(self.grid**2, width) * 0.02)
        self.attention = nn.ModuleList(SelfAttention(width, config.vit_heads) for _ in layers)
        self.feed_forward = nn.ModuleList(FeedForward(width, 4 * width, nn.GELU) for _ in layers)
        self.norm = nn.LayerNorm(width)

    def forward(self, pixels: Tensor, most: int = 0, fixed_cells: int = 0) -> tuple[Memory, None]:
        """`pixels` is (batch, 1, side, side), with ink at 1 and paper at 0."""
        mean, std = (pixels.new_tensor(values)[:, None, None] for values in (_MEAN, _STD))
        x = self.patches((1 - pixels - mean) / std).flatten(2).mT + self.places
        x = torch.cat([self.summary.expand(x.shape[0], 1, -1), x], 1)
        for attention, feed_forward in zip(self.attention, self.feed_forward, strict=True):
            x = feed_forward(attention(x))
        unplaced = torch.full(x.shape[:2], -0.5, device=x.device)
        length = torch.full(x.shape[:1], self.length, device=x.device)
        boxes = unplaced[..., None].expand(-1, -1, 4)
        return Memory(self.norm(x), unplaced < 0, unplaced, length, boxes), None

    def load_dino(self, file: Path) -> None:
        """Take the weights of a DINO or DINOv2 checkpoint in the Hugging Face layout."""
        try:
            self.load_state_dict(self._renamed(load_file(file)))
        except (OSError, SafetensorError, KeyError, RuntimeError) as error:
            reason = " ".join(str(error).split())[:200]
            raise ModelError(
                f"{file}: not DINO weights of this network's size ({reason})"
            ) from None

    def _renamed(self, theirs: dict[str, Tensor]) -> dict[str, Tensor]:
        places = theirs["embeddings.position_embeddings"][0]
        side = round((len(places) - 1) ** 0.5)
        grid = places[1:].T.unflatten(1, (side, side))[None]
        ours = {
            "summary": theirs["embeddings.cls_token"][0, 0] + places[0],
            "places": F.interpolate(grid, self.grid, mode="bicubic")[0].flatten(1).T,
        }
        v2 = "encoder.layer.0.norm1.weight" in theirs
        for kind in ("weight", "bias"):
            ours[f"patches.{kind}"] = theirs[f"embeddings.patch_embeddings.projection.{kind}"]
            ours[f"norm.{kind}"] = theirs[f"layernorm.{kind}"]
            for n in range(len(self.attention)):
                layer = f"encoder.layer.{n}"
                for name, sources in _LAYER_NAMES.items():
                    ours[f"{name.format(n)}.{kind}"] = theirs[f"{layer}.{sources[v2]}.{kind}"]
                parts = (
                    f"{layer}.attention.attention.{p}.{kind}" for p in ("query", "key", "value")
                )
                ours[f"attention.{n}.qkv.{kind}"] = torch.cat([theirs[part] for part in parts])
                # DINOv2 scales each branch's output, which folds into the branch's last layer.
                branches = (f"attention.{n}.out.{kind}", f"feed_forward.{n}.down.{kind}")
                for number, name in enumerate(branches if v2 else (), 1):
                    scale = theirs[f"{layer}.layer_scale{number}.lambda1"]
                    ours[name] = ours[name] * (scale[:, None] if kind == "weight" else scale)
        return ours
