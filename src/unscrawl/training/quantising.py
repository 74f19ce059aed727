"""The glyph encoder's convolutions in 8-bit integers, which run about three times as fast."""

import logging
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnx
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static
from torch import nn
from torch.nn.utils import fuse_conv_bn_eval


def fold_normalisation(module: nn.Module) -> None:
    """Replace each pair of a convolution and its batch normalisation by one convolution."""
    for name, child in module.named_children():
        match list(child.children()):
            case [nn.Conv2d() as convolution, nn.BatchNorm2d() as normalisation]:
                module.register_module(name, fuse_conv_bn_eval(convolution, normalisation))
            case _:
                fold_normalisation(child)


class _Pictures(CalibrationDataReader):
    def __init__(self, pictures: Sequence[np.ndarray]) -> None:
        self._inputs = ({"pixels": pixels} for pixels in pictures)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self._inputs, None)


def quantised(model: onnx.ModelProto, pictures: Sequence[np.ndarray]) -> onnx.ModelProto:
    """`pictures` set the range of each layer's values."""
    # Quantising the first convolution too would save no time, and triple the error.
    convolutions = [node for node in model.graph.node if node.op_type == "Conv"][1:]
    nodes, values = [], set[str]()
    for node in model.graph.node:
        if node in convolutions or (node.op_type in ("Add", "Relu") and values & {*node.input}):
            nodes.append(node.name)
            values.update(node.output)
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "encoder.onnx")
        logging.disable(logging.WARNING)  # It advises optimising the graph, which is done.
        try:
            quantize_static(
                model,
                path,
                _Pictures(pictures),
                op_types_to_quantize=["Conv", "Add", "Relu"],
                nodes_to_quantize=nodes,
                activation_type=QuantType.QUInt8,
                per_channel=True,
                reduce_range=True,  # With all 8 bits, sums overflow on processors without VNNI.
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(path)
