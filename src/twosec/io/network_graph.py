"""Rewrites the graph of a CAM++ so that it computes the same vectors with less work.

Each of its 52 layers has a gate that depends only on the means of the utterance and of a segment of 100
frames. Exports repeat those means for every frame and then compute the gate. Here it is computed once a
segment, and then repeated. Convolutions over time also become two-dimensional, with a height of 1, because
only those get onnxruntime's fastest kernels.
"""

import itertools
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

LEAST_OPSET = 13
"""From this on, axes are inputs."""
RESHAPING = {"Expand", "Pad", "Reshape", "Slice", "Unsqueeze"}
HEIGHT = [2]


def rewritten(content: bytes) -> bytes | None:
    """None if the network has no such gates. The caller must check that both graphs agree."""
    model = onnx.load_from_string(content)
    if not any(not opset.domain and opset.version >= LEAST_OPSET for opset in model.opset_import):
        return None
    rewriter = _Rewriter(model.graph)
    for node in model.graph.node:
        rewriter.add(node)
    if not rewriter.by_segment:
        return None
    result = helper.make_model(
        rewriter.graph(), opset_imports=model.opset_import, ir_version=model.ir_version
    )
    result.metadata_props.extend(model.metadata_props)
    return bytes(result.SerializeToString())


class _Rewriter:
    """Every value of the old graph keeps its name and meaning. What nothing needs is dropped at the end."""

    def __init__(self, graph: onnx.GraphProto) -> None:
        self._old, self._numbers = graph, itertools.count()
        self._makers = {name: node for node in graph.node for name in node.output}
        self._weights = {tensor.name: tensor for tensor in graph.initializer}
        self._nodes: list[onnx.NodeProto] = []
        self._matrices: dict[int, tuple[str, str]] = {}
        self._by_frame: dict[str, str] = {}
        """For a value [batch, channels, frames], its form [batch, channels, 1, frames]."""
        self.by_segment: dict[str, tuple[str, str]] = {}
        """Its form [batch, channels, 1, segments], and the matrix that repeats that for each frame."""

    def add(self, node: onnx.NodeProto) -> None:
        kind, options, first = node.op_type, _options(node), next(iter(node.input), "")
        if context := self._context(node):
            frames, segment_length = context
            averaging, repeating = self._segment_matrices(frames, segment_length)
            self._set_by_segment(node, self._emit("MatMul", self._with_height(frames), averaging), repeating)
        elif kind == "Conv" and len(self._weights.get(node.input[1], onnx.TensorProto()).dims) == 3:
            self._add_convolution(node, options)
        elif kind in ("Relu", "Sigmoid") and first in self.by_segment:
            segments, repeating = self.by_segment[first]
            self._set_by_segment(node, self._emit(kind, segments), repeating)
        elif kind in ("Relu", "BatchNormalization") and first in self._by_frame:
            self._set_by_frame(node, self._emit(kind, self._by_frame[first], *node.input[1:], **options))
        elif (kind == "Mul" or (kind == "Concat" and options["axis"] == 1)) and all(
            name in self._by_frame for name in node.input
        ):
            self._set_by_frame(node, self._emit(kind, *map(self._with_height, node.input), **options))
        else:
            self._nodes.append(node)

    def graph(self) -> onnx.GraphProto:
        needed, kept = {value.name for value in (*self._old.input, *self._old.output)}, []
        for node in reversed(self._nodes):
            if needed.intersection(node.output):
                kept.append(node)
                needed.update(node.input)
        weights = [tensor for name, tensor in self._weights.items() if name in needed]
        return helper.make_graph(kept[::-1], self._old.name, self._old.input, self._old.output, weights)

    def _context(self, node: onnx.NodeProto) -> tuple[str, int] | None:
        """The frames and the length of a segment, if this adds their mean to their segments' means."""
        mean = self._makers.get(node.input[0]) if node.op_type == "Add" else None
        if not mean or mean.op_type != "ReduceMean":
            return None
        name, length = node.input[1], 0
        while name != mean.input[0] and (maker := self._makers.get(name)):
            if maker.op_type == "AveragePool":
                length = _options(maker)["kernel_shape"][-1]
            elif maker.op_type not in RESHAPING:
                return None
            name = maker.input[0]
        return (name, length) if length and name == mean.input[0] else None

    def _segment_matrices(self, frames: str, length: int) -> tuple[str, str]:
        """[frames, segments], which gives the sum of both means, and [segments, frames] of 0 and 1."""
        if length not in self._matrices:
            emit, zero, one = self._emit, self._constant(0), self._constant(1)
            count = emit("Gather", emit("Shape", frames), self._constant(2))
            segment_of = emit("Div", emit("Range", zero, count, one), self._constant(length))
            last = emit("Gather", segment_of, self._constant(-1))
            segments = emit(
                "Unsqueeze", emit("Range", zero, emit("Add", last, one), one), self._constant([1])
            )
            repeating = emit("Cast", emit("Equal", segments, segment_of), to=onnx.TensorProto.FLOAT)
            in_segment = emit("Div", repeating, emit("ReduceSum", repeating, self._constant([1])))
            in_all = emit("Reciprocal", emit("Cast", count, to=onnx.TensorProto.FLOAT))
            self._matrices[length] = emit("Transpose", emit("Add", in_segment, in_all)), repeating
        return self._matrices[length]

    def _add_convolution(self, node: onnx.NodeProto, options: dict[str, Any]) -> None:
        source, weight, *bias = node.input
        kernel = numpy_helper.to_array(self._weights[weight])[:, :, None]
        weights, (before, after) = [self._constant(kernel), *bias], options.get("pads", (0, 0))
        is_pointwise = kernel.shape[-1] == 1 and options.get("strides", [1]) == [1] and not before + after
        options |= {
            key: [1, *options[key]] for key in options.keys() & {"kernel_shape", "strides", "dilations"}
        }
        if "pads" in options:
            options["pads"] = [0, before, 0, after]
        if is_pointwise and source in self.by_segment:
            segments, repeating = self.by_segment[source]
            self._set_by_segment(node, self._emit("Conv", segments, *weights, **options), repeating)
        else:
            self._set_by_frame(node, self._emit("Conv", self._with_height(source), *weights, **options))

    def _set_by_segment(self, node: onnx.NodeProto, segments: str, repeating: str) -> None:
        self.by_segment[node.output[0]] = segments, repeating
        self._set_by_frame(node, self._emit("MatMul", segments, repeating))

    def _set_by_frame(self, node: onnx.NodeProto, value: str) -> None:
        self._by_frame[node.output[0]] = value
        self._nodes.append(helper.make_node("Squeeze", [value, self._constant(HEIGHT)], node.output[:1]))

    def _with_height(self, name: str) -> str:
        return self._by_frame.get(name) or self._emit("Unsqueeze", name, self._constant(HEIGHT))

    def _emit(self, kind: str, *inputs: str, **options: Any) -> str:
        self._nodes.append(helper.make_node(kind, inputs, [name := self._new_name()], **options))
        return name

    def _constant(self, values: Any) -> str:
        name = self._new_name()
        self._weights[name] = numpy_helper.from_array(np.asarray(values), name)
        return name

    def _new_name(self) -> str:
        return f"twosec/{next(self._numbers)}"


def _options(node: onnx.NodeProto) -> dict[str, Any]:
    return {attribute.name: helper.get_attribute_value(attribute) for attribute in node.attribute}
