"""CUDA graphs: a pass forward and back, recorded once for each shape of batch and played again.

The network is small, so launching its few thousand kernels one by one takes longer than they do.
"""

from collections.abc import Callable, Hashable
from typing import Any

import torch
from torch import Tensor

from unscrawl.training.batches import mapped
from unscrawl.training.replay import shape_of

type Pass = Callable[[Any], dict[str, Tensor]]


def recorded(learn: Pass) -> Pass:
    """`learn` must add to gradients that stay in place. Its figures hold until the next call."""
    records: dict[Hashable, tuple[torch.cuda.CUDAGraph, Any, dict[str, Tensor]]] = {}
    stream, pool = torch.cuda.Stream(), torch.cuda.graph_pool_handle()

    def play(batch: Any) -> dict[str, Tensor]:
        if (shape := shape_of(batch)) not in records:
            return record(mapped(batch, torch.clone), shape)
        graph, inputs, figures = records[shape]
        for kept, new in zip(inputs, batch, strict=True):
            if isinstance(kept, Tensor):
                kept.copy_(new)
        graph.replay()
        return figures

    def record(inputs: Any, shape: Hashable) -> dict[str, Tensor]:
        # Recording runs nothing, and libraries must have met the shapes before it.
        torch.cuda.synchronize()
        with torch.cuda.stream(stream):
            figures = learn(inputs)
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool, stream, capture_error_mode="thread_local"):
            records[shape] = graph, inputs, learn(inputs)
        return figures

    return play
