"""A network to a model folder, and back."""

import json
import logging
import warnings
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import onnx
import safetensors.torch
import torch
from onnx import TensorProto
from torch import Tensor, nn

from unscrawl.inputs.writing import CELL
from unscrawl.model_folder import DECODER, ENCODER, WEIGHTS, Manifest, ModelFolder, write_model
from unscrawl.network.config import NetworkConfig
from unscrawl.network.graphs import DecoderGraph, EncoderGraph
from unscrawl.network.model import Network
from unscrawl.settings import from_table
from unscrawl.training.quantising import fold_normalisation, quantised

_PREFIX = "network."


def network_config(manifest: Manifest) -> NetworkConfig:
    return from_table(NetworkConfig, manifest.network, where="network")


def build_network(manifest: Manifest) -> Network:
    return Network(network_config(manifest), manifest.vocabulary, manifest.preprocessing)


def stored_weights(folder: ModelFolder) -> dict[str, Tensor]:
    return safetensors.torch.load(folder.read(WEIGHTS))


def stored_network(folder: ModelFolder, manifest: Manifest | None = None) -> Network:
    """The folder's network, perhaps with the larger vocabulary of another `manifest`."""
    network = build_network(manifest or folder.manifest)
    network.load_grown(stored_weights(folder))
    return network


def half_weights(network: nn.Module) -> dict[str, Tensor]:
    return {
        name: (tensor.half() if tensor.ndim > 1 else tensor).cpu().contiguous()
        for name, tensor in network.state_dict().items()
    }


def export(
    network: Network, manifest: Manifest, path: Path, pictures: Sequence[np.ndarray]
) -> None:
    """Write a model folder. `pictures` are typical inputs to quantise convolutions by, if any."""
    weights = half_weights(network)
    network = build_network(manifest).eval()
    network.to(memory_format=torch.contiguous_format)
    network.load_state_dict(weights)
    fold_normalisation(network)
    side = manifest.preprocessing.square
    noise = torch.rand(side or 5 * CELL, side or 13 * CELL, generator=torch.Generator())
    pixels = (noise * 255).to(torch.uint8)
    encoder = EncoderGraph(network)
    with torch.no_grad():
        context = encoder(pixels)[:3]
    # The exporter takes a size of 1 to be fixed, so give it at least two glyphs.
    context = (context[0], context[1].repeat(1, 1, 2, 1), context[2].repeat(1, 1, 1, 2))
    tokens = torch.zeros(context[0].shape[1], 2, dtype=torch.int64)
    decoder_inputs = (*context, tokens, torch.tensor([True]))
    free = torch.export.Dim.AUTO
    encoder_axes = (None if side else {0: free, 1: free},)
    decoder_axes = ({1: free}, {2: free}, {2: free, 3: free}, {0: free}, None)
    encoder_graph = traced(encoder, (pixels,), encoder_axes, weights)
    decoder_graph = traced(DecoderGraph(network), decoder_inputs, decoder_axes, weights)
    stored = safetensors.torch.save(weights)
    files = {
        WEIGHTS: stored,
        ENCODER: graph_file(
            quantised(encoder_graph, pictures) if pictures and not side else encoder_graph, stored
        ),
        DECODER: graph_file(decoder_graph, stored),
    }
    write_model(path, replace(manifest, network=asdict(network_config(manifest))), files)


def traced(
    module: nn.Module, inputs: tuple, axes: tuple, weights: dict[str, Tensor]
) -> onnx.ModelProto:
    """An optimised graph that holds those of `weights` that it uses, unchanged and by name."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module.eval(),
            inputs,
            dynamic_shapes=axes,
            output_names=list(module.outputs),  # type: ignore[arg-type]
            opset_version=20,
            optimize=False,
            verbose=False,
        )
    assert program is not None
    graph = program.model.graph
    # As inputs, the weights cannot be folded into constants of the graph's own.
    names = [name for name in graph.initializers if name.removeprefix(_PREFIX) in weights]
    for value in map(graph.initializers.pop, names):
        value.const_value = None
        graph.inputs.append(value)
    program.optimize()

    model = program.model_proto
    del model.graph.input[len(inputs) :]
    used = {name for node in model.graph.node for name in node.input}
    model.graph.initializer.extend(
        onnx.numpy_helper.from_array(weights[name.removeprefix(_PREFIX)].float().numpy(), name)
        for name in names
        if name in used
    )
    return model


def graph_file(model: onnx.ModelProto, stored: bytes) -> bytes:
    """The graph, with its weights given as byte ranges of the safetensors file `stored`."""
    start = 8 + int.from_bytes(stored[:8], "little")
    header = {_PREFIX + name: entry for name, entry in json.loads(stored[8:start]).items()}
    for tensor in model.graph.initializer:
        if (name := tensor.name) in header:
            tensor.CopyFrom(_byte_range(f"{name}.stored", header[name], start))
            cast = onnx.helper.make_node("Cast", [tensor.name], [name], to=TensorProto.FLOAT)
            model.graph.node.insert(0, cast)
    # The exporter's notes hold stack traces, with the paths of the machine that ran it.
    del model.graph.value_info[:]
    for part in (
        model.graph,
        *model.graph.node,
        *model.graph.input,
        *model.graph.output,
        *model.graph.initializer,
    ):
        del part.metadata_props[:]
    return model.SerializeToString()


def _byte_range(name: str, entry: dict, start: int) -> TensorProto:
    first, last = entry["data_offsets"]
    kind = {"F16": TensorProto.FLOAT16, "F32": TensorProto.FLOAT}[entry["dtype"]]
    tensor = TensorProto(name=name, data_type=kind, dims=entry["shape"])
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in {
        "location": WEIGHTS,
        "offset": start + first,
        "length": last - first,
    }.items():
        tensor.external_data.add(key=key, value=str(value))
    return tensor
