"""The share of this CPU's int8 matrix throughput that evver reaches, from text to assessment.

python benchmarks/throughput.py CORPUS/validation.parquet
"""

import argparse
import json
import math
import random
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from timing import in_turns

from evver import Evidence, Verifier
from evver.model.config import BUNDLED, WEIGHTS
from evver.model.runtime import TextModel
from evver.training.corpus import load_rows

SIDE = 2048


def large_product(threads: int) -> partial:
    import onnxruntime  # after evver, which turns its usage reports off

    weights = np.random.default_rng(0).integers(-63, 64, (SIDE, SIDE), np.int8)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["x", "w"], ["y"])],
        "product",
        [helper.make_tensor_value_info("x", TensorProto.UINT8, [SIDE, SIDE])],
        [helper.make_tensor_value_info("y", TensorProto.INT32, [SIDE, SIDE])],
        [numpy_helper.from_array(weights, "w")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return partial(session.run, None, {"x": weights.view(np.uint8)})


def operations(items: list[Evidence]) -> int:
    """Counted by the profiler, since the items leave the network at different layers."""
    import onnxruntime

    model, options = TextModel(), onnxruntime.SessionOptions()
    pairs = [(item.title or "", item.text or "") for item in items]
    with tempfile.TemporaryDirectory() as folder:
        options.enable_profiling, options.profile_file_prefix = True, f"{folder}/profile"
        session = onnxruntime.InferenceSession(BUNDLED / WEIGHTS, options)
        for ids in model.inputs.encode(pairs, model.config.max_tokens):
            session.run(None, {"ids": np.array([ids])})
        events = [event["args"] for event in json.loads(Path(session.end_profiling()).read_text())]
    return sum(
        2 * math.prod(e["input_type_shape"][0]["uint8"]) * e["output_type_shape"][0]["float"][-1]
        for e in events
        if e.get("op_name") == "MatMulIntegerToFloat"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    rows = load_rows(arguments.file)
    random.Random(0).shuffle(rows)
    verifier = Verifier(ratings=[], threads=arguments.threads)
    for name, items in {
        "titles": [Evidence(row.title) for row in rows if row.title][:512],
        "articles": [Evidence(r.title, r.text) for r in rows if r.form == "article"][:100],
    }.items():
        work = partial(verifier.filter, items)
        ours, product = in_turns(work, large_product(arguments.threads), repeats=9)
        rate, peak = operations(items) / ours / 1e9, 2 * SIDE**3 / product / 1e9
        print(f"{name}: {rate:.0f} of {peak:.0f} billion operations a second: {rate / peak:.0%}")


if __name__ == "__main__":
    main()
