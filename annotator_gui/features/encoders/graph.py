"""Writes a transformer as an ONNX graph, in float32 or with 8-bit matrix products."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from annotator_gui.features.encoders.transformer import HEAD_SIZE, Affine, TransformerLayer

_CONTRIB = "com.microsoft"
_NORMALISED_LIMIT = 4.0  # deviations; clipping beyond it costs less than a coarser step would
_GELU_FLOOR = 0.17  # GELU is never below minus this
_GELU_ZERO = 20  # so its outputs leave only this many of a byte's levels to negative values


@dataclass(frozen=True)
class _Operand:
    """The left side of a matrix product. In an 8-bit graph, bytes: (value − zero) × step."""

    value: str
    step: float = 1.0
    zero: int = 128
    token_steps: str | None = None  # a further step for each token, (batch, tokens, 1)


class Graph:
    """Methods take and return the names of tensors.

    Every scale is either fixed or belongs to one token, so that an input's result never depends
    on the rest of its batch, as it does with onnxruntime's own dynamic quantisation.
    """

    def __init__(self, weight_bits: int | None) -> None:
        """Without `weight_bits`, all is in float32."""
        self._quantised = weight_bits is not None
        self._largest_weight = 2 ** (weight_bits - 1) - 1 if weight_bits else 0
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        self._model = helper.make_model(onnx.GraphProto(name="encoder"), opset_imports=opsets)
        self._model.ir_version = 9

    def input(self, name: str, dtype: type[np.generic], rank: int) -> str:
        kind = helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._model.graph.input.append(helper.make_tensor_value_info(name, kind, [None] * rank))
        return name

    def finish(self, *outputs: str) -> onnx.ModelProto:
        for output in outputs:
            vectors = helper.make_tensor_value_info(output, TensorProto.FLOAT, None)
            self._model.graph.output.append(vectors)
        return self._model

    def op(self, kind: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        """Add a node. Arrays among its inputs become constants."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        output = f"{kind}{len(self._model.graph.node)}"
        self._model.graph.node.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def affine(self, x: str, by: Affine) -> str:
        """Always in float32."""
        return self.op("Add", self.op("MatMul", x, by.weight), by.bias)

    def floats(self, x: str) -> str:
        return self.op("Cast", x, to=TensorProto.FLOAT)

    def tokens(self, x: str, start: int, stop: int = 2**31) -> str:
        """x[:, start:stop]."""
        return self.op("Slice", x, np.array([start]), np.array([stop]), np.array([1]))

    def normalise(self, x: str, width: int) -> str:
        return self.op("LayerNormalization", x, np.ones(width, np.float32), epsilon=1e-6)

    def gelu(self, x: str) -> str:
        return self.op("FastGelu", x, domain=_CONTRIB)

    def layers(self, x: str, layers: Iterable[TransformerLayer]) -> str:
        """(batch, tokens, width) to the same."""
        for layer in layers:
            x = self.mlp(self.attention(x, layer), layer)
        return x

    def attention(self, x: str, layer: TransformerLayer) -> str:
        width = len(layer.query.weight)
        normalised = self._normalised(x, width)
        parts = [self._product(normalised, by) for by in (layer.query, layer.key, layer.value)]
        mixed = self.op("MultiHeadAttention", *parts, num_heads=width // HEAD_SIZE, domain=_CONTRIB)
        return self.op("Add", x, self._product(self._signed(mixed), layer.attended))

    def mlp(self, x: str, layer: TransformerLayer) -> str:
        hidden = self._product(self._normalised(x, len(layer.expand.weight)), layer.expand)
        return self.op("Add", x, self._product(self._activated(hidden), layer.contract))

    def _normalised(self, x: str, width: int) -> _Operand:
        x = self.normalise(x, width)
        if not self._quantised:
            return _Operand(x)
        step = _NORMALISED_LIMIT / 127
        return _Operand(self.op("QuantizeLinear", x, np.float32(step), np.uint8(128)), step)

    def _signed(self, x: str) -> _Operand:
        if not self._quantised:
            return _Operand(x)
        return self._by_token(x, self.op("Abs", x), least_peak=1e-6, zero=128)

    def _activated(self, x: str) -> _Operand:
        x = self.gelu(x)
        if not self._quantised:
            return _Operand(x)
        least_peak = _GELU_FLOOR * (255 - _GELU_ZERO) / _GELU_ZERO
        return self._by_token(x, x, least_peak, _GELU_ZERO)

    def _by_token(self, x: str, sizes: str, least_peak: float, zero: int) -> _Operand:
        """Bytes in which each token's largest entry of `sizes` lands on 255."""
        peaks = self.op("Max", self.op("ReduceMax", sizes, axes=[-1]), np.float32(least_peak))
        unit = self.op("Mul", x, self.op("Reciprocal", peaks))
        step = 1 / (255 - zero)
        value = self.op("QuantizeLinear", unit, np.float32(step), np.uint8(zero))
        return _Operand(value, step, zero, peaks)

    def _product(self, x: _Operand, by: Affine) -> str:
        if not self._quantised:
            return self.affine(x.value, by)
        steps = np.maximum(np.abs(by.weight).max(axis=0), 1e-12) / self._largest_weight
        weight = np.rint(by.weight / steps).astype(np.int8)
        inputs = (x.value, weight, np.float32(x.step), steps, np.uint8(x.zero), np.int8(0))
        if x.token_steps is None:
            return self.op("MatMulIntegerToFloat", *inputs, by.bias, domain=_CONTRIB)
        product = self.op("MatMulIntegerToFloat", *inputs, domain=_CONTRIB)
        return self.op("Add", self.op("Mul", product, x.token_steps), by.bias)

    def _constant(self, value: np.ndarray | np.generic) -> str:
        array = np.asarray(value)
        if array.dtype == np.float64:
            array = array.astype(np.float32)
        name = f"constant{len(self._model.graph.initializer)}"
        self._model.graph.initializer.append(numpy_helper.from_array(array, name))
        return name
