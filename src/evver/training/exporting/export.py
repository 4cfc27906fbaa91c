"""Writes a trained network as int8 ONNX.

Activation scales are fixed here, from sample text. Scales that are worked out at run time depend
on the whole batch, so an item's label would depend on its neighbours. The graph takes no mask:
the runtime batches only items of one length.
"""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto
from torch import Tensor, nn

from evver.model.config import Array, Calibration
from evver.training.exporting.cascade import NEVER, Cascade, band_of
from evver.training.exporting.graph import Graph, Ranges, as_array
from evver.training.tuning.network import Network
from evver.training.tuning.ngrams import BUCKETS, MULTIPLIER, USUAL_LENGTH, NGrams
from evver.training.tuning.packing import pack


def export(
    network: Network,
    ranges: Ranges,
    max_tokens: int,
    path: Path,
    ngrams: NGrams | None = None,
    cascade: Cascade | None = None,
) -> None:
    graph, layers = Graph(ranges), network.encoder.encoder.layer
    node = graph.node
    leads = [*cascade.leads.swapaxes(0, 1), None] if cascade else [None]
    heads = list(zip(network.depths, network.exits, strict=True))[-len(leads) :]
    exits = [
        (*head, lead)
        for head, lead in zip(heads, leads, strict=True)
        if lead is None or lead.min() < NEVER
    ]

    def onward(x: str, words: str | None, done: int, number: int) -> str:
        """The logits of rows that have passed `done` layers, by exit `number` or a later one."""
        depth, head, lead = exits[number]
        for layer in layers[done:depth]:
            x = graph.layer(x, layer)
        logits = node("Add", [graph.exit(x, head), words]) if words else graph.exit(x, head)
        if cascade is None or lead is None:
            return logits
        unsure = _unsure_rows(graph, logits, cascade.calibration, lead, max_tokens)

        def deeper() -> str:
            own_words = words and node("Gather", [words, unsure])
            better = onward(node("Gather", [x, unsure]), own_words, depth, number + 1)
            return node(
                "ScatterND", [logits, node("Unsqueeze", [unsure, graph.constant([1])]), better]
            )

        any_unsure = node("Greater", [node("Size", [unsure]), graph.constant(0)])
        branches = {
            "then_branch": graph.branch(deeper),
            "else_branch": graph.branch(lambda: logits),
        }
        return node("If", [any_unsure], **branches)

    embedded = graph.embed(network.encoder.embeddings, max_tokens)
    words = _ngram_logits(graph, ngrams) if ngrams else None
    onnx.save(graph.model(onward(embedded, words, 0, 0)), path)


def _unsure_rows(
    graph: Graph, logits: str, calibration: Calibration, leads: Array, max_tokens: int
) -> str:
    node = graph.node
    lengths = np.arange(max_tokens + 1.0).clip(min=1)
    blend = calibration.blend(lengths)
    length = node("Shape", ["ids"], start=1)
    scale, bias, own_leads = (
        node("Gather", [graph.constant(by_length.astype(np.float32)), length])
        for by_length in (
            blend @ np.array(calibration.scales),
            blend @ np.array(calibration.biases),
            leads[band_of(lengths)],
        )
    )
    shares = node("Softmax", [node("Add", [node("Mul", [logits, scale]), bias])], axis=1)
    most, least = (
        node(kind, [shares], axes=[1], keepdims=0) for kind in ("ReduceMax", "ReduceMin")
    )
    # Of three shares that sum to 1.
    second = node("Sub", [node("Sub", [graph.constant(np.float32(1)), most]), least])
    labels = node("ArgMax", [shares], axis=1, keepdims=0)
    needed = node("Gather", [node("Squeeze", [own_leads, graph.constant([0])]), labels])
    rows = node("NonZero", [node("Less", [node("Sub", [most, second]), needed])])
    return node("Squeeze", [rows, graph.constant([0])])


def _ngram_logits(graph: Graph, ngrams: NGrams) -> str:
    node, constant = graph.node, graph.constant
    axis, most = constant([1]), constant([np.iinfo(np.int32).max])
    left = node("Slice", ["ids", constant([0]), constant([-1]), axis])
    right = node("Slice", ["ids", constant([1]), most, axis])
    pairs = node("Add", [node("Mul", [left, constant(MULTIPLIER)]), right])
    buckets = node("Concat", ["ids", node("Mod", [pairs, constant(BUCKETS)])], axis=1)

    def total(table: Array) -> str:
        rows = node("Gather", [constant(table.astype(np.float16)), buckets])
        # Doubles add these exactly, so the order of the sum can't matter.
        exact = node("ReduceSum", [node("Cast", [rows], to=TensorProto.DOUBLE), axis], keepdims=0)
        return node("Cast", [exact], to=TensorProto.FLOAT)

    idf = ngrams.idf[:, None]
    norm = node("Sqrt", [node("Add", [total(idf**2), constant(np.float32(1))])])
    length = node("Cast", [node("Shape", ["ids"], start=1)], to=TensorProto.FLOAT)
    length = node("Div", [length, constant(np.float32(USUAL_LENGTH))])
    growth = node("Pow", [length, constant(np.float32(ngrams.power))])
    return node("Mul", [node("Div", [total(idf * ngrams.weights), norm]), growth])


def add_correction(path: Path, weights: Array, bias: Array) -> None:
    """Add a linear function of the pooled vector to an exported network's logits."""
    model, graph = onnx.load(path), Graph({})
    logits = graph.reopen(model)
    # Multiplied and summed, not a MatMul, whose rounding would depend on the batch.
    pooled = graph.node("Unsqueeze", [pooled_name(model), graph.constant([1])])
    products = graph.node("Mul", [pooled, graph.constant(weights.T.astype(np.float32))])
    sums = graph.node("ReduceSum", [products, graph.constant([2])], keepdims=0)
    shift = graph.node("Add", [sums, graph.constant(bias.astype(np.float32))])
    onnx.save(graph.model(graph.node("Add", [logits, shift])), path)


def pooled_name(model: onnx.ModelProto) -> str:
    """The mean that every item gets: in a cascade, the first exit's."""
    mean = next(node.output[0] for node in model.graph.node if node.op_type == "ReduceMean")
    # Since format version 3 it is taken in doubles, and then cast.
    casts = (n.output[0] for n in model.graph.node if n.op_type == "Cast" and n.input[0] == mean)
    return str(next(casts, mean))


def input_ranges(network: Network, samples: list[list[int]]) -> Ranges:
    network = network.cpu().eval()
    seen: dict[nn.Module, list[Any]] = defaultdict(list)

    def record(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        seen[module].append(inputs[0].flatten(0, -2).float().aminmax(dim=0))

    layers = [module for module in network.modules() if isinstance(module, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    with torch.inference_mode():
        for sample in samples:
            network(pack([sample], len(sample)))
    for hook in hooks:
        hook.remove()
    return {
        module: (
            as_array(torch.stack([low for low, _ in pairs]).amin(0)),
            as_array(torch.stack([high for _, high in pairs]).amax(0)),
        )
        for module, pairs in seen.items()
    }
