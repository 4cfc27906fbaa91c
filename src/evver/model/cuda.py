"""Runs an ONNX model on a GPU, with onnxruntime-gpu."""

from pathlib import Path
from typing import Any

import onnxruntime

from evver.errors import EvverError
from evver.support.extras import needs

PROVIDER = "CUDAExecutionProvider"


def cuda_session(path: Path, options: Any) -> Any:
    if PROVIDER not in onnxruntime.get_available_providers():
        raise EvverError(
            "device cuda needs onnxruntime-gpu. "
            "Run: pip uninstall onnxruntime && pip install 'onnxruntime-gpu[cuda,cudnn]' onnx"
        )
    onnxruntime.preload_dlls()  # finds CUDA and cuDNN where pip put them
    session = onnxruntime.InferenceSession(in_floats(path), options, providers=[PROVIDER])
    # Left alone, onnxruntime would go on with the CPU and only log it.
    if PROVIDER not in session.get_providers():
        raise EvverError("onnxruntime-gpu can't use a GPU here; check the driver, CUDA and cuDNN")
    session.disable_fallback()
    return session


def in_floats(path: Path) -> bytes:
    """The model with its int8 products in floats: CUDA has no kernel for them as they are."""
    with needs("training"):
        import onnx
        from onnx import helper, numpy_helper
    model = onnx.load(path)
    constants = {tensor.name: tensor for tensor in model.graph.initializer}

    def rewrite(graph: onnx.GraphProto) -> None:
        nodes = []
        for node in graph.node:
            for attribute in node.attribute:
                if attribute.HasField("g"):
                    rewrite(attribute.g)
            if node.op_type != "MatMulIntegerToFloat":
                nodes.append(onnx.NodeProto.FromString(node.SerializeToString()))
                continue
            (x, weights, scale, scales, zero, _, bias), [out] = node.input, node.output
            whole, steps = (numpy_helper.to_array(constants[name]) for name in (weights, scales))
            constants[weights].CopyFrom(numpy_helper.from_array(whole * steps, weights))
            nodes += [
                helper.make_node("DequantizeLinear", [x, scale, zero], [f"{out}_in"]),
                helper.make_node("MatMul", [f"{out}_in", weights], [f"{out}_product"]),
                helper.make_node("Add", [f"{out}_product", bias], [out]),
            ]
        del graph.node[:]
        graph.node.extend(nodes)

    rewrite(model.graph)
    return bytes(model.SerializeToString())
