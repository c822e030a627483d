"""Applying an op type: to Specs while a graph is built, and to values when it runs."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import Effect, OpType, Role, Spec, first_input, no_outputs
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import (
    MAX_ELEMENTS,
    Value,
    allocate,
    check_size,
    share_if_in_order,
)
from minigraph.engine.values.errors import (
    EngineFault,
    InvalidArgumentError,
    OpError,
    ResourceExhaustedError,
)
from minigraph.engine.values.resources import Token
from minigraph.engine.values.slots import Slot

Attrs = Mapping[str, Any]
Compute = Callable[[Sequence[Any]], Sequence[Token]]

_LONGEST_CONSTANT = 32
_SHAPE = attrgetter("shape")


def infer(kind: OpType, inputs: Sequence[Spec], attrs: Attrs) -> Sequence[Spec]:
    """Shape inference, with constant propagation for short integer vectors, which may be shapes.

    If x has the shape [None, 3], then tf.shape(x) is known to be [None, 3], its element 1 is known
    to be 3, and so tf.zeros([tf.shape(x)[1]]) has the shape [3].
    """
    outputs = _apply_rule(kind, inputs, attrs)
    if not (kind.pure and outputs and all(map(_may_be_a_shape, outputs))):
        return outputs
    # Only what is moved may have gaps. An index or an axis must be known.
    values = [
        _with_gaps(spec) if kind.rearranges and parameter.type in ("", "T") else spec.known
        for spec, parameter in zip(inputs, kind.parameters_of(len(inputs)), strict=True)
    ]
    if any(value is None for value in values):
        return outputs
    try:
        with np.errstate(all="ignore"):
            results = _several(kind.kernel(*values, **attrs))
        return [_with_value(spec, result) for spec, result in zip(outputs, results, strict=True)]
    except (OpError, ArithmeticError, LookupError, TypeError, ValueError):
        return outputs  # if the fault is real, the run will report it


def bind(kind: OpType, inputs: Sequence[Spec], outputs: Sequence[Spec], attrs: Attrs) -> Compute:
    """The kernel as a function from inputs to outputs, which has the declared effect on buffers."""
    kernel = partial(kind.kernel, **attrs) if attrs else kind.kernel
    if kind.kernel is first_input:
        return itemgetter(slice(1))
    if kind.role is Role.CONSTANT or kind.kernel is no_outputs:
        fixed = _several(kernel())
        return lambda _: fixed
    if kind.effect not in (Effect.ALLOCATES, Effect.MAY_SHARE):
        return lambda tokens: _several(kernel(*tokens))

    place = allocate if kind.effect is Effect.ALLOCATES else share_if_in_order
    types = [spec.dtype.numpy for spec in outputs]

    def compute(values: Sequence[Any]) -> Sequence[Token]:
        result = kernel(*values)
        if isinstance(result, np.generic):  # NumPy gives a scalar in place of an array of rank 0
            return (np.asarray(result, types[0]),)
        is_new = type(result) is np.ndarray and result.base is None
        for value in values:
            is_new = is_new and value is not result
        if is_new:  # the kernel has allocated it, so it needs no copy
            return (np.asarray(result, types[0], "C"),)
        if isinstance(result, _SEVERAL):
            return list(map(place, result, types))
        return (place(result, types[0]),)

    if kind.recheck and not all(map(_is_within_limit, (*inputs, *outputs))):
        return _checked_each_run(compute, kind, inputs, attrs)
    if all(map(_is_within_limit, outputs)) or _stays_within_limit(kind, inputs, attrs):
        return compute
    checked = _checked_each_run(compute, kind, inputs, attrs)
    return checked if kind.needs_context or not inputs else _checked_if_large(compute, checked)


def cells(kind: OpType, inputs: Sequence[Any], attrs: Attrs) -> Value | None:
    """The places in its first input that an op is about to read or write. None: all of them."""
    if kind.cells is None:
        return None
    values = [token.value if isinstance(token, Slot) else token for token in inputs]
    try:
        places = kind.cells(*values, **attrs)
    except Exception:  # the kernel is about to fail too, and may write anything first
        return None
    return None if places is None else np.asarray(places).ravel()


def diagnose(kind: OpType, inputs: Sequence[Token], attrs: Attrs, fault: Exception) -> OpError:
    """The error to report when a kernel crashes. If the shape rule finds none, the bug is ours."""
    if isinstance(fault, MemoryError):
        return ResourceExhaustedError.saying("OOM when allocating tensor", "Try smaller tensors.")
    values = [token.value if isinstance(token, Slot) else token for token in inputs]
    try:
        if all(isinstance(value, np.ndarray) for value in values):
            _check_against_rule(kind, values, attrs)
    except OpError as error:
        return error
    raise EngineFault(f"the kernel of {kind.name}") from fault


_SEVERAL = (tuple, list)


def _several(result: Any) -> Any:
    return result if isinstance(result, _SEVERAL) else (result,)


def _apply_rule(kind: OpType, inputs: Sequence[Spec], attrs: Attrs) -> Sequence[Spec]:
    outputs = kind.infer(*inputs, **attrs)
    return (outputs,) if isinstance(outputs, Spec) else outputs


def _checked_each_run(
    compute: Compute, kind: OpType, inputs: Sequence[Spec], attrs: Attrs
) -> Compute:
    """`compute`, after applying the shape rule and the size limit to the real inputs."""
    may_be_shapes = [
        at for at, spec in enumerate(inputs) if spec.dtype.is_integer or not spec.shape
    ]
    passed = None  # the last inputs that passed: their shapes, and their values if they are few

    def checked(tokens: Sequence[Any]) -> Sequence[Token]:
        nonlocal passed
        values = tokens[1:] if kind.needs_context else tokens
        seen = list(map(_SHAPE, values))
        for at in may_be_shapes:
            seen.append(values[at].size <= _LONGEST_CONSTANT and values[at].tobytes())
        if seen != passed:
            _check_against_rule(kind, values, attrs)
            passed = seen
        return compute(tokens)

    return checked


def _checked_if_large(compute: Compute, checked: Compute) -> Compute:
    """`compute`, or `checked` if the inputs are so large that the output could pass the limit."""

    def choose(values: Sequence[Any]) -> Sequence[Token]:
        at_most = 1
        for value in values:
            at_most *= value.size or math.prod(filter(None, value.shape))
        return checked(values) if at_most > MAX_ELEMENTS else compute(values)

    return choose


def _check_against_rule(kind: OpType, values: Sequence[Any], attrs: Attrs) -> None:
    inputs = [Spec(dtypes.as_dtype(value.dtype), value.shape, value) for value in values]
    try:
        outputs = _apply_rule(kind, inputs, attrs)
    except ValueError as fault:
        raise InvalidArgumentError(None, None, str(fault)) from None
    for spec in outputs:
        if shapes.is_known(spec.shape):
            check_size(spec.shape)


def _is_within_limit(spec: Spec) -> bool:
    return shapes.is_known(spec.shape) and math.prod(spec.shape) <= MAX_ELEMENTS


def _stays_within_limit(kind: OpType, inputs: Sequence[Spec], attrs: Attrs) -> bool:
    """Whether the outputs are within the limit even for the largest inputs that there can be."""
    try:
        return all(map(_is_within_limit, _apply_rule(kind, list(map(_largest, inputs)), attrs)))
    except (OpError, ValueError):  # the largest inputs do not fit each other, so they prove nothing
        return False


def _largest(spec: Spec) -> Spec:
    if spec.shape is None or spec.dtype.is_integer:  # its length may be another tensor's rank
        return spec
    room = MAX_ELEMENTS // math.prod(filter(None, spec.shape))
    return spec._replace(shape=tuple(room if size is None else size for size in spec.shape))


def _may_be_a_shape(spec: Spec) -> bool:
    if not spec.dtype.is_integer or spec.constant is not None or not shapes.is_known(spec.shape):
        return False
    return math.prod(spec.shape) <= _LONGEST_CONSTANT


def _with_gaps(spec: Spec) -> Value | None:
    if spec.constant is None and _may_be_a_shape(spec):
        return np.full(spec.shape or (), None)
    return spec.constant


def _with_value(spec: Spec, result: Any) -> Spec:
    value = np.array(result)
    gaps = value.ravel().tolist().count(None)
    if not gaps:
        return spec._replace(constant=value.astype(spec.dtype.numpy))
    return spec if gaps == value.size else spec._replace(constant=value)
