"""Reads an export's weights back into a network, so that training can go on from a model folder."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import nn

from evver.errors import EvverError
from evver.labels import LABELS
from evver.model.config import WEIGHTS, ModelConfig
from evver.training.tuning.network import Network


def restore(network: Network, folder: Path) -> None:
    """All that training changes, but the early exits. The word embeddings are never trained."""
    if ModelConfig.load(folder).frozen:
        raise EvverError(f"{folder} is an EVVER-Net, which can't be trained further")
    graph = onnx.load(folder / WEIGHTS).graph
    values = {t.name: torch.tensor(numpy_helper.to_array(t)) for t in graph.initializer}
    nodes = list(_nodes(graph))
    maker = {node.output[0]: node for node in nodes}
    linears: list[list[torch.Tensor]] = []
    head: list[list[torch.Tensor]] = []
    for node in nodes:
        if node.op_type == "MatMulIntegerToFloat":
            x, whole, _, scales, _, _, bias = node.input
            smoothing = values[maker[maker[x].input[0]].input[1]]
            linears.append([(values[whole] * values[scales]).T * smoothing, values[bias]])
            if len(values[bias]) == len(LABELS):
                linears, head = linears[:-2], linears[-2:]
    norms = [[values[x] for x in n.input[1:]] for n in nodes if n.op_type == "LayerNormalization"]
    places = values[next(node for node in nodes if node.op_type == "Slice").input[0]]

    modules = [*network.encoder.modules(), *network.exits[-1].modules()]
    own = [[m for m in modules if isinstance(m, kind)] for kind in (nn.Linear, nn.LayerNorm)]
    ours = [weight for module in (*own[0], *own[1]) for weight in module.parameters()]
    theirs = [weight for pair in (*linears, *head, *norms) for weight in pair]
    if [weight.shape for weight in ours] != [weight.shape for weight in theirs]:
        raise EvverError(f"{folder} was made from another encoder; name it with --encoder")
    embeddings: Any = network.encoder.embeddings
    with torch.no_grad():
        for weight, stored in zip(ours, theirs, strict=True):
            weight.copy_(stored)
        kind = embeddings.token_type_embeddings.weight[0]
        embeddings.position_embeddings.weight[: len(places)] = places - kind


def _nodes(graph: onnx.GraphProto) -> Iterator[onnx.NodeProto]:
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            if attribute.HasField("g"):
                yield from _nodes(attribute.g)
