"""Rewriting a graph to multiply by its weights in 8-bit integers, with a scale for each token.

onnxruntime's own quantiser takes one scale for a whole batch, so that its rows affect each other.
Saved models rely on this arithmetic: a change to it needs a new `precision`.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

# Seven bits, since a CPU without VNNI adds two products in 16 bits, which eight would overflow.
WEIGHT_STEPS = 63
TOKEN_STEPS = 127
TINY = np.float32(1e-20)
RUNTIME = "com.microsoft"


def quantize(file: bytes) -> bytes:
    model = onnx.load_from_string(file)
    graph, versions = model.graph, {opset.domain: opset.version for opset in model.opset_import}
    matrices = {t.name: t for t in graph.initializer if len(t.dims) == 2 and t.data_type == onnx.TensorProto.FLOAT}
    constants: dict[str, Any] = {
        "int8/zero": np.uint8(128),
        "int8/step": np.float32(1 / TOKEN_STEPS),
        "int8/tiny": TINY,
        "int8/last": np.array([-1], np.int64),
    }
    nodes, rounded = [], set()
    for node in graph.node:
        if node.op_type != "MatMul" or node.input[1] not in matrices:
            nodes.append(node)
            continue
        (tokens, weights), (product,) = node.input, node.output
        if tokens not in rounded:
            rounded.add(tokens)
            nodes += _round_tokens(tokens, versions[""])
        constants[f"{weights}/int8"], constants[f"{weights}/step"] = _round_columns(matrices[weights])
        factors = [f"{tokens}/int8", f"{weights}/int8", "int8/step", f"{weights}/step", "int8/zero"]
        nodes.append(helper.make_node("MatMulIntegerToFloat", factors, [f"{product}/unit"], domain=RUNTIME))
        nodes.append(helper.make_node("Mul", [f"{product}/unit", f"{tokens}/scale"], [product]))
    graph.ClearField("node")
    graph.node.extend(nodes)
    graph.initializer.extend(numpy_helper.from_array(np.asarray(value), name) for name, value in constants.items())
    if RUNTIME not in versions:
        model.opset_import.append(helper.make_opsetid(RUNTIME, 1))
    return model.SerializeToString()


def _round_columns(tensor: onnx.TensorProto) -> tuple[np.ndarray, np.ndarray]:
    matrix = numpy_helper.to_array(tensor)
    steps = np.maximum(np.abs(matrix).max(axis=0), TINY) / WEIGHT_STEPS
    return np.rint(matrix / steps).astype(np.int8), steps


def _round_tokens(name: str, opset: int) -> Iterator[onnx.NodeProto]:
    """From `name` to `name/int8` and `name/scale`, the largest size in each token's vector."""
    yield helper.make_node("Abs", [name], [f"{name}/sizes"])
    if opset < 18:
        yield helper.make_node("ReduceMax", [f"{name}/sizes"], [f"{name}/largest"], axes=[-1])
    else:
        yield helper.make_node("ReduceMax", [f"{name}/sizes", "int8/last"], [f"{name}/largest"])
    yield helper.make_node("Add", [f"{name}/largest", "int8/tiny"], [f"{name}/scale"])
    yield helper.make_node("Div", [name, f"{name}/scale"], [f"{name}/scaled"])
    yield helper.make_node("QuantizeLinear", [f"{name}/scaled", "int8/step", "int8/zero"], [f"{name}/int8"])
