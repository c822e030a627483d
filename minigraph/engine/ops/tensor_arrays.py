"""TensorArray ops. Each takes the store and a `flow`, a scalar that only orders the ops."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import Effect, KernelContext, OpType, Role, Spec, no_outputs
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value, allocate, check_size
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import (
    InvalidArgumentError,
    ResourceExhaustedError,
    UnimplementedError,
)
from minigraph.engine.values.shapes import Shape, brackets
from minigraph.engine.values.tensor_arrays import ArrayStore

MOST_PLACES = 2**22  # each is a Python object, and so much larger than a number
_FLOW = Spec(dtypes.float32, ())


def _scalar(number: Value, role: str) -> int:
    if number.ndim:
        what = f"TensorArray {role} must be scalar, but had shape: {brackets(number.shape)}"
        raise InvalidArgumentError.saying(what, "For several indices, use gather or scatter.")
    return int(number)


def _create_rule(size: Spec, **_: Any) -> tuple[Spec, Spec]:
    shapes.with_rank(size.shape, 0)
    return Spec(dtypes.resource, ()), _FLOW


def _create(context: KernelContext, size: Value, **attrs: Any) -> tuple[ArrayStore, Value]:
    if _scalar(size, "size") < 0:
        advice = "If the size is not known, start from size=0 with dynamic_size=True."
        raise InvalidArgumentError.saying("Size should be >= 0.", advice)
    if size > MOST_PLACES:
        what = f"OOM when allocating a TensorArray of {int(size):,} places"
        raise ResourceExhaustedError.saying(what, f"minigraph allows {MOST_PLACES:,}.")
    name = context.name + "".join(f"[{iteration}]" for _, iteration in context.tag)
    store = ArrayStore(name, int(size), **attrs)
    context.keep_for_run(store)
    return store, np.zeros((), np.float32)


CREATE = OpType(
    "TensorArrayV3",
    takes="size:int32",
    infer=_create_rule,
    kernel=_create,
    effect=Effect.SHARES,
    sentence="makes an array of {0} empty places, which lasts for this run.",
    role=Role.ARRAY,
    needs_context=True,
)


def _size(store: ArrayStore, _: Value) -> Value:
    store.check_open()
    return np.array(store.size, np.int32)


def _close(store: ArrayStore) -> tuple[()]:
    store.is_closed = True
    return ()


CLOSE = OpType(
    "TensorArrayCloseV3",
    takes="handle",
    infer=no_outputs,
    kernel=_close,
    effect=Effect.MUTATES,
    sentence="closes the array, so that any later use of it fails.",
    unread=1,
)
SIZE = OpType(
    "TensorArraySizeV3",
    takes="handle flow_in",
    infer=lambda *_: Spec(dtypes.int32, ()),
    kernel=_size,
    effect=Effect.INSPECTS,
    sentence="counts the places in the array: {out}.",
    unread=2,
)


# Writing


def _write_rule(_: Spec, index: Spec, *__: Spec) -> Spec:
    shapes.with_rank(index.shape, 0)
    return _FLOW


def _write(store: ArrayStore, index: Value, value: Value, flow: Value) -> Value:
    store.write(_scalar(index, "index"), value)
    return flow


def _scatter(store: ArrayStore, indices: Value, value: Value, flow: Value) -> Value:
    if indices.ndim != 1 or indices.shape != value.shape[:1]:
        raise InvalidArgumentError.saying(
            "Expected len(indices) == values.shape[0], but saw: "
            f"{brackets(indices.shape)} vs. {brackets(value.shape)}",
            "Give a vector with one index for each row of the value.",
        )
    if not store.grows and (last := indices.max(initial=-1)) >= store.size:
        what = f"Max scatter index must be < array size ({last} vs. {store.size})"
        raise InvalidArgumentError.saying(what, "There are more rows than the array has places.")
    for row, index in enumerate(indices.tolist()):
        store.write(index, allocate(value[row, ...]))
    return flow


def _split(store: ArrayStore, value: Value, lengths: Value, flow: Value) -> Value:
    if lengths.sum() != len(value) or not (store.grows or len(lengths) == store.size):
        raise InvalidArgumentError.saying(
            f"Expected sum of lengths to be equal to values.shape[0], and {store.size} lengths, "
            f"but got {lengths.tolist()} for shape {brackets(value.shape)}",
            "Give one length for each place of the array, and use up every row.",
        )
    for index, piece in enumerate(np.split(value, lengths.cumsum())[:-1]):
        store.write(index, allocate(piece))
    return flow


def _places_written(store: ArrayStore, indices: Value, *_: Value) -> Value:
    return indices.ravel()


def _writing(name: str, takes: str, kernel: Any, sentence: str, **more: Any) -> OpType:
    more.setdefault("infer", lambda *_: _FLOW)
    return OpType(
        name,
        f"handle {takes} flow_in",
        kernel=kernel,
        effect=Effect.MUTATES,
        sentence=sentence,
        role=Role.WRITE,
        unread=1,
        **more,
    )


WRITE = _writing(
    "TensorArrayWriteV3",
    "index:int32 value",
    _write,
    "keeps {2} at place {1} of the array: the buffer itself, not a copy.",
    infer=_write_rule,
    cells=_places_written,
)
SCATTER = _writing(
    "TensorArrayScatterV3",
    "indices:int32 value",
    _scatter,
    "copies each row of {2} into the array.",
    cells=_places_written,
)
SPLIT = _writing(
    "TensorArraySplitV3", "value lengths:int64", _split, "copies pieces of {1} into the array."
)


# Reading. A read also changes the store, since it may clear the place that it read.


def _read_rule(_: Spec, index: Spec, __: Spec, dtype: DType, element_shape: Shape) -> Spec:
    shapes.with_rank(index.shape, 0)
    return Spec(dtype, element_shape)


def _learn_shape(store: ArrayStore, element_shape: Shape) -> None:
    """Add the op's static element shape to the store's. Unwritten elements need a shape."""
    if shapes.compatible(store.element_shape, element_shape):
        store.element_shape = shapes.merge(store.element_shape, element_shape)


def _read_alike(store: ArrayStore, indices: Iterable[int], shape: Shape, skip: int) -> list[Value]:
    """Read these elements, and check that their shapes agree after the first `skip` axes."""
    _learn_shape(store, shape)
    elements = [store.read(index) for index in indices]
    for number, element in enumerate(elements):
        if element.shape[skip:] != elements[0].shape[skip:]:
            raise InvalidArgumentError.saying(
                f"TensorArray has inconsistent shapes. Index 0 has shape: "
                f"{brackets(elements[0].shape)} but index {number} has shape: "
                f"{brackets(element.shape)}",
                "stack needs elements of one shape. concat lets the first axis vary.",
            )
    check_size((sum(element.size for element in elements),))
    return elements


def _empty_result(store: ArrayStore, row_shape: Shape) -> Value:
    if not shapes.is_known(row_shape):
        raise UnimplementedError.saying(
            f"TensorArray has size zero, but element shape {shapes.show(store.element_shape)} "
            "is not fully defined.",
            "With no element, nothing tells the shape of the result. Pass element_shape=...",
        )
    return np.empty((0, *row_shape), store.dtype.numpy)


def _gather(
    store: ArrayStore, indices: Value, _: Value, dtype: DType, element_shape: Shape
) -> Value:
    elements = _read_alike(store, indices.tolist(), element_shape, skip=0)
    return allocate(np.stack(elements)) if elements else _empty_result(store, store.element_shape)


def _concat(store: ArrayStore, _: Value, dtype: DType, element_shape: Shape) -> Value:
    elements = _read_alike(store, range(store.size), element_shape, skip=1)
    if not elements:
        return _empty_result(store, shapes.rest(store.element_shape))
    if not elements[0].ndim:
        what = "Concat saw a scalar shape at index 0 but requires at least vectors."
        raise InvalidArgumentError.saying(what, "Scalars have no axis to join on. Use stack.")
    return np.concatenate(elements)


def _places_read(store: ArrayStore, indices: Value, *_: Value, **__: Any) -> Value | None:
    """The indices that a read depends on, or None (all) if one of them is unwritten.

    An unwritten element depends on the array's size and shape, which any write may change.
    """
    return indices.ravel() if all(int(i) in store.items for i in indices.flat) else None


READ = OpType(
    "TensorArrayReadV3",
    takes="handle index:int32 flow_in",
    infer=_read_rule,
    kernel=lambda store, index, _, **__: store.read(_scalar(index, "index")),
    effect=Effect.MUTATES,
    sentence="takes {out} from place {1} of the array, without copying it.",
    unread=1,
    cells=_places_read,
)
GATHER = OpType(
    "TensorArrayGatherV3",
    takes="handle indices:int32 flow_in",
    infer=lambda *_, dtype, element_shape: Spec(dtype, shapes.join((None,), element_shape)),
    kernel=_gather,
    effect=Effect.MUTATES,
    sentence="copies the array's elements into one tensor: {out}.",
    cells=_places_read,
)
CONCAT = OpType(
    "TensorArrayConcatV3",
    takes="handle flow_in",
    infer=lambda *_, dtype, element_shape: Spec(
        dtype, shapes.join((None,), shapes.rest(element_shape))
    ),
    kernel=_concat,
    effect=Effect.MUTATES,
    sentence="joins copies of the array's elements end to end: {out}.",
)


# Gradients. The gradient of a read writes to `store.gradients`, and that of a write reads from it.


def _add_gradient(store: ArrayStore, indices: Value, grad: Value, source: str) -> Value:
    for index, row in zip(indices.ravel().tolist(), grad if indices.ndim else [grad], strict=True):
        store.gradients[source, index] = store.gradients.get((source, index), 0) + row
    return np.zeros((), np.float32)


def _take_gradient(
    store: ArrayStore, indices: Value, shape: Value, _: Value, source: str, dtype: DType
) -> Value:
    grad = np.zeros(shape.tolist(), dtype.numpy)
    for place, index in np.ndenumerate(indices):
        grad[place] = store.gradients.get((source, int(index)), 0)
    return grad


ADD_GRADIENT = OpType(
    "TensorArrayGradWrite",
    takes="handle indices:int32 grad",
    infer=lambda *_, source: _FLOW,
    kernel=_add_gradient,
    effect=Effect.MUTATES,
    sentence="adds {2} to the gradient at place {1} of the array.",
    unread=1,
    cells=lambda store, indices, *_, source: indices,
)
TAKE_GRADIENT = OpType(
    "TensorArrayGradRead",
    takes="handle indices:int32 shape:int32 flow_in",
    infer=lambda _, __, shape, ___, source, dtype: Spec(dtype, shape.as_shape()),
    kernel=_take_gradient,
    effect=Effect.INSPECTS,
    sentence="takes the gradient that has reached place {1} of the array: {out}.",
    unread=1,
    cells=lambda store, indices, *_, **__: indices,
)
