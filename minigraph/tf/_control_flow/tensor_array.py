"""`tf.TensorArray`: a list of tensors that a graph can write and read by index.

A TensorArray object has two tensors. `handle` refers to the storage. `flow` only orders the ops: a
write returns a new object with the same handle, whose flow is an output of that write. So a read
from the new object waits for the write.
"""

import copy
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.ops import tensor_arrays as ops
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values import shapes
from minigraph.engine.values.dtypes import as_dtype, int64
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.shapes import Shape, show
from minigraph.engine.values.tensor_shape import TensorShape, as_shape
from minigraph.tf._array.casting import cast
from minigraph.tf._array.filling import range as tf_range
from minigraph.tf._array.shapes import shape as tf_shape
from minigraph.tf._core.building import build, build_op, name_scope, refuse
from minigraph.tf._core.gradient_registry import current_pass, gradient_of
from minigraph.tf._core.sources import convert_to_tensor, identity

__all__ = ["TensorArray"]


@dataclass
class _Elements:
    """What is known of the elements' shape. TensorArrays with the same handle share this."""

    shape: Shape
    are_alike: bool

    def learn(self, shape: Shape) -> None:
        if not self.are_alike:
            return
        if not shapes.compatible(self.shape, shape):
            what = f"Inconsistent shapes: saw {show(shape)} but expected {show(self.shape)}"
            advice = "Elements are alike unless the TensorArray is built with infer_shape=False."
            raise ValueError(teaching(what, advice))
        self.shape = shapes.merge(self.shape, shape)


class TensorArray:
    def __init__(
        self,
        dtype: Any,
        size: Any = None,
        dynamic_size: bool | None = None,
        clear_after_read: bool | None = None,
        tensor_array_name: str | None = None,
        handle: Any = None,
        flow: Any = None,
        infer_shape: bool = True,
        element_shape: Any = None,
        colocate_with_first_write_call: bool = True,
        name: str | None = None,
    ) -> None:
        refuse("TensorArray", handle=handle, flow=flow)
        if size is None:
            advice = "If the size is not known, start from size=0 with dynamic_size=True."
            raise ValueError(teaching("Size must be provided if handle is not provided", advice))
        self.dtype = as_dtype(dtype).base_dtype
        self.dynamic_size = bool(dynamic_size)
        self._elements = _Elements(
            as_shape(element_shape), infer_shape or element_shape is not None
        )
        self.handle, self.flow = build_op(
            ops.CREATE,
            size,
            name=name or "TensorArray",
            dtype=self.dtype,
            element_shape=self._elements.shape,
            dynamic_size=self.dynamic_size,
            clear_after_read=clear_after_read is not False,
            identical_element_shapes=infer_shape,
        ).outputs

    @property
    def element_shape(self) -> TensorShape:
        return TensorShape(self._elements.shape)

    def _with_flow(self, flow: Tensor) -> Self:
        later = copy.copy(self)
        later.flow = flow
        return later

    def identity(self) -> Self:
        """The same array, waiting for the control dependencies around this call."""
        return self._with_flow(identity(self.flow))

    # Writing. Use the result, or nothing will wait for the write.

    @filter_traceback
    def write(self, index: Any, value: Any, name: str | None = None) -> Self:
        with name_scope(name, "TensorArrayWrite", self.handle):
            value = self._converted(value)
            self._elements.learn(value.spec.shape)
            return self._after(ops.WRITE, index, value)

    @filter_traceback
    def scatter(self, indices: Any, value: Any, name: str | None = None) -> Self:
        with name_scope(name, "TensorArrayScatter", self.handle):
            value = self._converted(value)
            self._elements.learn(shapes.rest(value.spec.shape))
            return self._after(ops.SCATTER, indices, value)

    @filter_traceback
    def unstack(self, value: Any, name: str | None = None) -> Self:
        with name_scope(name, "TensorArrayUnstack", self.handle):
            value = self._converted(value)
            return self.scatter(tf_range(0, tf_shape(value)[0]), value)

    def split(self, value: Any, lengths: Any, name: str | None = None) -> Self:
        with name_scope(name, "TensorArraySplit", self.handle):
            return self._after(ops.SPLIT, self._converted(value), cast(lengths, int64))

    def _converted(self, value: Any) -> Tensor:
        """The value as a tensor, of the array's type if possible. Another type fails in the run."""
        if isinstance(value, np.ndarray) and np.can_cast(
            value.dtype, self.dtype.numpy, "same_kind"
        ):
            return convert_to_tensor(value, self.dtype, "value")
        return convert_to_tensor(value, name="value", preferred_dtype=self.dtype)

    def _after(self, kind: OpType, *inputs: Any) -> Self:
        return self._with_flow(build(kind, self.handle, *inputs, self.flow))

    # Reading

    def read(self, index: Any, name: str | None = None) -> Tensor:
        return self._reading(ops.READ, index, name=name)

    def gather(self, indices: Any, name: str | None = None) -> Tensor:
        return self._reading(ops.GATHER, indices, name=name)

    def stack(self, name: str | None = None) -> Tensor:
        with name_scope(name, "TensorArrayStack", self.handle):
            return self.gather(tf_range(0, self.size()))

    def concat(self, name: str | None = None) -> Tensor:
        return self._reading(ops.CONCAT, name=name)

    def size(self, name: str | None = None) -> Tensor:
        return build(ops.SIZE, self.handle, self.flow, name=name)

    def _reading(self, kind: OpType, *inputs: Any, name: str | None) -> Tensor:
        attrs = {"dtype": self.dtype, "element_shape": self._elements.shape}
        return build(kind, self.handle, *inputs, self.flow, name=name, **attrs)

    def close(self, name: str | None = None) -> Operation:
        return build_op(ops.CLOSE, self.handle, name=name)

    def __repr__(self) -> str:
        return f"<tf.TensorArray '{self.handle.op.name}' dtype={self.dtype.name}>"


@gradient_of(ops.READ, ops.GATHER)
def _read_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    handle, indices, _ = op.inputs
    return [None, None, build(ops.ADD_GRADIENT, handle, indices, grad, source=current_pass.get())]


@gradient_of(ops.WRITE, ops.SCATTER)
def _write_gradient(op: Operation, flow: Tensor) -> list[Tensor | None]:
    handle, indices, value, _ = op.inputs
    if not value.dtype.is_floating:
        return [None, None, None, flow]
    attrs: dict[str, Any] = {"source": current_pass.get(), "dtype": value.dtype.base_dtype}
    grad = build(ops.TAKE_GRADIENT, handle, indices, tf_shape(value), flow, **attrs)
    return [None, None, grad, flow]
