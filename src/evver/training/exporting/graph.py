"""Builds an int8 ONNX graph, a node at a time."""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from evver.labels import LABELS

# With 8-bit weights, sums overflow on x86 processors that lack VNNI.
WEIGHT_LIMIT = 63
# How much of a channel's outliers moves from the activations into the weights (SmoothQuant).
SMOOTHING = 0.8
FUSED = "com.microsoft"

Floats = NDArray[np.float32]
Ranges = dict[nn.Module, tuple[Floats, Floats]]
"""The least and greatest value that each input channel of each linear layer takes."""


def as_array(tensor: Tensor) -> Floats:
    return tensor.detach().float().numpy()


def _quantise_rows(matrix: Floats, limit: int) -> tuple[NDArray[np.int8], Floats]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-8) / limit
    return np.round(matrix / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class Graph:
    def __init__(self, ranges: Ranges) -> None:
        self._ranges = ranges
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._branches = 0

    def reopen(self, model: onnx.ModelProto) -> str:
        """Go on from a model that `model` made. Returns the name of its logits."""
        *self._nodes, last = model.graph.node
        self._constants = list(model.graph.initializer)
        return str(last.input[0])

    def node(self, kind: str, inputs: list[str], **attributes: Any) -> str:
        name = f"{kind}_{len(self._nodes)}_{len(self._constants)}_{self._branches}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def branch(self, build: Callable[[], str]) -> onnx.GraphProto:
        """The nodes that `build` adds, as a branch of an If."""
        start, self._branches = len(self._nodes), self._branches + 1
        output = self.node("Identity", [build()])
        self._nodes, nodes = self._nodes[:start], self._nodes[start:]
        self._branches += 1
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
        return helper.make_graph(nodes, output, [], [result])

    def constant(self, value: Any) -> str:
        name = f"constant_{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name

    def embed(self, embeddings: Any, max_tokens: int) -> str:
        table, scales = _quantise_rows(as_array(embeddings.word_embeddings.weight), 127)
        words = self.node("Gather", [self.constant(table), "ids"])
        words = self.node("Cast", [words], to=TensorProto.FLOAT)
        word_scales = self.node("Gather", [self.constant(scales[:, None]), "ids"])
        places = embeddings.position_embeddings.weight[:max_tokens]
        places = self.constant(as_array(places + embeddings.token_type_embeddings.weight[0]))
        length = self.node("Shape", ["ids"], start=1)
        used = self.node("Slice", [places, self.constant([0]), length])
        x = self.node("Add", [self.node("Mul", [words, word_scales]), used])
        norm = embeddings.LayerNorm
        return self.node("LayerNormalization", [x, *self._affine(norm)], epsilon=norm.eps)

    def linears(self, x: str, *layers: nn.Linear) -> list[str]:
        """Linear layers that share one input, which is quantised once."""
        low, high = self._ranges[layers[0]]
        weights = [as_array(layer.weight) for layer in layers]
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
            bias = self.constant(as_array(layer.bias))
            inputs = [x, self.constant(values.T), scale, self.constant(scales), zero, "", bias]
            outputs.append(self.node("MatMulIntegerToFloat", inputs, domain=FUSED))
        return outputs

    def layer(self, x: str, layer: Any) -> str:
        attention = layer.attention.self
        context = self.node(
            "MultiHeadAttention",
            self.linears(x, attention.query, attention.key, attention.value),
            domain=FUSED,
            num_heads=attention.num_attention_heads,
        )
        x = self._residual(context, x, layer.attention.output)
        wide = self.node("Gelu", self.linears(x, layer.intermediate.dense), domain=FUSED)
        return self._residual(wide, x, layer.output)

    def exit(self, x: str, head: Any) -> str:
        # In floats, the sum's rounding would depend on the size of the batch.
        exact = self.node("Cast", [x], to=TensorProto.DOUBLE)
        mean = self.node("ReduceMean", [exact], axes=[1], keepdims=0)
        pooled = self.node("Cast", [mean], to=TensorProto.FLOAT)
        hidden = self.node("Gelu", self.linears(pooled, head.hidden), domain=FUSED)
        return self.linears(hidden, head.output)[0]

    def _residual(self, x: str, skip: str, block: Any) -> str:
        x = self.node("Add", [*self.linears(x, block.dense), skip])
        norm = block.LayerNorm
        return self.node("LayerNormalization", [x, *self._affine(norm)], epsilon=norm.eps)

    def _affine(self, norm: nn.LayerNorm) -> list[str]:
        return [self.constant(as_array(norm.weight)), self.constant(as_array(norm.bias))]

    def model(self, logits: str) -> onnx.ModelProto:
        self._nodes.append(helper.make_node("Identity", [logits], ["logits"]))
        graph = helper.make_graph(
            self._nodes,
            "evver",
            [helper.make_tensor_value_info("ids", TensorProto.INT64, ["batch", "length"])],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", len(LABELS)])],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)
