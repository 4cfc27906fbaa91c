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
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from evver.labels import LABELS
from evver.model.config import Array
from evver.training.network import Network
from evver.training.ngrams import BUCKETS, MULTIPLIER, USUAL_LENGTH, NGrams

# With 8-bit weights, sums overflow on x86 processors that lack VNNI.
WEIGHT_LIMIT = 63
# How much of a channel's outliers moves from the activations into the weights (SmoothQuant).
SMOOTHING = 0.8
_FUSED = "com.microsoft"

Floats = NDArray[np.float32]
Ranges = dict[nn.Module, tuple[Floats, Floats]]


def export(network: Network, samples: list[list[int]], max_tokens: int, path: Path) -> None:
    network = network.cpu().eval()
    graph = _Graph(_input_ranges(network, samples))
    encoder = network.encoder
    x = graph.embed(encoder.embeddings, max_tokens)
    for layer in encoder.encoder.layer:
        attention = layer.attention.self
        context = graph.node(
            "MultiHeadAttention",
            graph.linears(x, attention.query, attention.key, attention.value),
            domain=_FUSED,
            num_heads=encoder.config.num_attention_heads,
        )
        x = graph.residual(context, x, layer.attention.output)
        wide = graph.node("Gelu", graph.linears(x, layer.intermediate.dense), domain=_FUSED)
        x = graph.residual(wide, x, layer.output)
    pooled = graph.node("ReduceMean", [x], axes=[1], keepdims=0)
    hidden = graph.node("Gelu", graph.linears(pooled, network.hidden), domain=_FUSED)
    onnx.save(graph.model(*graph.linears(hidden, network.output)), path)


def add_ngrams(path: Path, ngrams: NGrams) -> None:
    """Add the n-gram model's logits to those of an exported network."""
    graph = _Graph({})
    network = graph.reopen(onnx.load(path))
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
    logits = node("Mul", [node("Div", [total(idf * ngrams.weights), norm]), growth])
    onnx.save(graph.model(node("Add", [network, logits])), path)


def add_correction(path: Path, weights: Array, bias: Array) -> None:
    """Add a linear function of the pooled vector to an exported network's logits."""
    model, graph = onnx.load(path), _Graph({})
    logits = graph.reopen(model)
    # Multiplied and summed, not a MatMul, whose rounding would depend on the batch.
    pooled = graph.node("Unsqueeze", [pooled_name(model), graph.constant([1])])
    products = graph.node("Mul", [pooled, graph.constant(weights.T.astype(np.float32))])
    sums = graph.node("ReduceSum", [products, graph.constant([2])], keepdims=0)
    shift = graph.node("Add", [sums, graph.constant(bias.astype(np.float32))])
    onnx.save(graph.model(graph.node("Add", [logits, shift])), path)


def pooled_name(model: onnx.ModelProto) -> str:
    return next(str(node.output[0]) for node in model.graph.node if node.op_type == "ReduceMean")


def _input_ranges(network: Network, samples: list[list[int]]) -> Ranges:
    """The least and greatest value that each input channel of each linear layer takes."""
    seen: dict[nn.Module, list[tuple[Tensor, Tensor]]] = defaultdict(list)

    def record(module: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        seen[module].append(inputs[0].flatten(0, -2).aminmax(dim=0))

    layers = [module for module in network.modules() if isinstance(module, nn.Linear)]
    hooks = [layer.register_forward_pre_hook(record) for layer in layers]
    with torch.inference_mode():
        for sample in samples:
            ids = torch.tensor([sample])
            network(ids, torch.ones_like(ids))
    for hook in hooks:
        hook.remove()
    return {
        module: (
            _array(torch.stack([low for low, _ in pairs]).amin(0)),
            _array(torch.stack([high for _, high in pairs]).amax(0)),
        )
        for module, pairs in seen.items()
    }


def _array(tensor: Tensor) -> Floats:
    return tensor.detach().float().numpy()


def _quantise_rows(matrix: Floats, limit: int) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / limit
    return np.round(matrix / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class _Graph:
    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def reopen(self, model: onnx.ModelProto) -> str:
        """Go on from a model that `model` made. Returns the name of its logits."""
        *self._nodes, last = model.graph.node
        self._constants = list(model.graph.initializer)
        return str(last.input[0])

    def node(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        name = f"{kind}_{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def embed(self, embeddings: Any, max_tokens: int) -> str:
        table, scales = _quantise_rows(_array(embeddings.word_embeddings.weight), 127)
        words = self.node("Gather", [self.constant(table), "ids"])
        words = self.node("Cast", [words], to=TensorProto.FLOAT)
        word_scales = self.node("Gather", [self.constant(scales[:, None]), "ids"])
        places = embeddings.position_embeddings.weight[:max_tokens]
        places = self.constant(_array(places + embeddings.token_type_embeddings.weight[0]))
        length = self.node("Shape", ["ids"], start=1)
        used = self.node("Slice", [places, self.constant([0]), length])
        x = self.node("Add", [self.node("Mul", [words, word_scales]), used])
        norm = embeddings.LayerNorm
        return self.node("LayerNormalization", [x, *self._affine(norm)], epsilon=norm.eps)

    def linears(self, x: str, *layers: nn.Linear) -> list[str]:
        """Linear layers that share one input, which is quantised once."""
        low, high = self._ranges[layers[0]]
        weights = [_array(layer.weight) for layer in layers]
        reach = np.maximum(np.maximum(-low, high), 1e-3)
        heaviest = np.maximum(np.abs(np.concatenate(weights)).max(axis=0), 1e-5)
        smooth = (reach**SMOOTHING / heaviest ** (1 - SMOOTHING)).astype(np.float32)
        least, most = min((low / smooth).min(), 0.0), max((high / smooth).max(), 1e-6)
        step = np.float32((most - least) / 255)
        scale, zero = self.constant(step), self.constant(np.uint8(round(-least / step)))
        x = self.node("Mul", [x, self.constant(1 / smooth)])
        x = self.node("QuantizeLinear", [x, scale, zero])
        outputs = []
        for layer, weight in zip(layers, weights, strict=True):
            values, scales = _quantise_rows(weight * smooth, WEIGHT_LIMIT)
            bias = self.constant(_array(layer.bias))
            inputs = [x, self.constant(values.T), scale, self.constant(scales), zero, "", bias]
            outputs.append(self.node("MatMulIntegerToFloat", inputs, domain=_FUSED))
        return outputs

    def residual(self, x: str, skip: str, block: Any) -> str:
        x = self.node("Add", [*self.linears(x, block.dense), skip])
        norm = block.LayerNorm
        return self.node("LayerNormalization", [x, *self._affine(norm)], epsilon=norm.eps)

    def _affine(self, norm: nn.LayerNorm) -> list[str]:
        return [self.constant(_array(norm.weight)), self.constant(_array(norm.bias))]

    def model(self, logits: str) -> onnx.ModelProto:
        self._nodes.append(helper.make_node("Identity", [logits], ["logits"]))
        graph = helper.make_graph(
            self._nodes,
            "evver",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", "length"])],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", len(LABELS)])],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)
