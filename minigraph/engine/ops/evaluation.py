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
    """Infer an op's output shapes, and the values of short integer outputs that may be shapes.

    If x has the shape [None, 3], then tf.shape(x) is known to be [None, 3], its element 1 is known
    to be 3, and so tf.zeros([tf.shape(x)[1]]) has the shape [3].
    """
    outputs = _apply_rule(kind, inputs, attrs)
    if not (kind.pure and outputs and all(map(_may_be_a_shape, outputs))):
        return outputs
    # Data that is only rearranged may have unknown elements. An index or an axis may not.
    values = [
        _with_gaps(spec) if kind.rearranges and parameter.type in ("", "T") else spec.known
        for spec, parameter in zip(inputs, kind.parameters_of(len(inputs)), strict=True)
    ]
    if any(value is None for value in values):
        return outputs
    try:
        with np.errstate(all="ignore"):
            results = _as_sequence(kind.kernel(*values, **attrs))
        return [_with_value(spec, result) for spec, result in zip(outputs, results, strict=True)]
    except (OpError, ArithmeticError, LookupError, TypeError, ValueError):
        return outputs  # if the error is real, the run will report it


def bind(kind: OpType, inputs: Sequence[Spec], outputs: Sequence[Spec], attrs: Attrs) -> Compute:
    """Make the function that the executor calls to compute an op's outputs from its inputs.

    It wraps the kernel, so that each output is copied or shared as `kind.effect` declares. It also
    checks shapes and sizes that were not known when the graph was built.
    """
    kernel = partial(kind.kernel, **attrs) if attrs else kind.kernel
    if kind.kernel is first_input:
        return itemgetter(slice(1))
    if kind.role is Role.CONSTANT or kind.kernel is no_outputs:
        fixed = _as_sequence(kernel())
        return lambda _: fixed
    if kind.effect not in (Effect.ALLOCATES, Effect.MAY_SHARE):
        return lambda tokens: _as_sequence(kernel(*tokens))

    place = allocate if kind.effect is Effect.ALLOCATES else share_if_in_order
    types = [spec.dtype.numpy for spec in outputs]

    def compute(values: Sequence[Any]) -> Sequence[Token]:
        result = kernel(*values)
        if type(result) is np.ndarray:
            is_new = result.base is None
            for value in values:
                is_new = is_new and value is not result
        else:  # NumPy gives a scalar in place of an array of rank 0
            is_new = isinstance(result, np.generic)
        if is_new:  # the kernel has allocated it, so it needs no copy
            return (np.asarray(result, types[0], "C"),)
        if isinstance(result, _SEQUENCES):
            return list(map(place, result, types))
        return (place(result, types[0]),)

    if kind.recheck and not all(map(_is_within_limit, (*inputs, *outputs))):
        return _checked_each_run(compute, kind, inputs, attrs)
    if all(map(_is_within_limit, outputs)) or _stays_within_limit(kind, inputs, attrs):
        return compute
    checked = _checked_each_run(compute, kind, inputs, attrs)
    return checked if kind.needs_context or not inputs else _checked_if_large(compute, checked)


def cells(kind: OpType, inputs: Sequence[Any], attrs: Attrs) -> Value | None:
    """The positions in its first input that an op will read or write, or None for all."""
    if kind.cells is None:
        return None
    values = [token.value if isinstance(token, Slot) else token for token in inputs]
    try:
        places = kind.cells(*values, **attrs)
    except Exception:  # the kernel is about to fail too, and may write anything first
        return None
    return None if places is None else np.asarray(places).ravel()


def diagnose(kind: OpType, inputs: Sequence[Token], attrs: Attrs, fault: Exception) -> OpError:
    """Turn a kernel's exception into an OpError, by applying the shape rule to the real inputs.

    If the rule accepts the inputs, the kernel has a bug, and EngineFault is raised.
    """
    if isinstance(fault, MemoryError):
        return ResourceExhaustedError.saying("OOM when allocating tensor", "Try smaller tensors.")
    values = [token.value if isinstance(token, Slot) else token for token in inputs]
    try:
        if all(isinstance(value, np.ndarray) for value in values):
            _check_against_rule(kind, values, attrs)
    except OpError as error:
        return error
    raise EngineFault(f"the kernel of {kind.name}") from fault


_SEQUENCES = (tuple, list)


def _as_sequence(result: Any) -> Any:
    return result if isinstance(result, _SEQUENCES) else (result,)


def _apply_rule(kind: OpType, inputs: Sequence[Spec], attrs: Attrs) -> Sequence[Spec]:
    outputs = kind.infer(*inputs, **attrs)
    return (outputs,) if isinstance(outputs, Spec) else outputs


def _checked_each_run(
    compute: Compute, kind: OpType, inputs: Sequence[Spec], attrs: Attrs
) -> Compute:
    """Wrap `compute` so that it first checks the real inputs' shapes and the size limit."""
    may_be_shapes = [
        at for at, spec in enumerate(inputs) if spec.dtype.is_integer or not spec.shape
    ]
    passed = None  # the shapes and short values of the last inputs that passed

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
    """A function that calls `checked` if the output could exceed the size limit, or `compute`."""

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
    """Whether the outputs are within the size limit even for the largest possible inputs."""
    try:
        return all(map(_is_within_limit, _apply_rule(kind, list(map(_largest, inputs)), attrs)))
    except (OpError, ValueError):  # the largest inputs do not fit each other, so they prove nothing
        return False


def _largest(spec: Spec) -> Spec:
    """The spec with each unknown size set to the largest that the size limit allows."""
    if spec.shape is None or spec.dtype.is_integer:  # its length may be another tensor's rank
        return spec
    room = MAX_ELEMENTS // math.prod(filter(None, spec.shape))
    return spec._replace(shape=tuple(room if size is None else size for size in spec.shape))


def _may_be_a_shape(spec: Spec) -> bool:
    if not spec.dtype.is_integer or spec.constant is not None or not shapes.is_known(spec.shape):
        return False
    return math.prod(spec.shape) <= _LONGEST_CONSTANT


def _with_gaps(spec: Spec) -> Value | None:
    """The spec's constant value, with None for each element that is unknown."""
    if spec.constant is None and _may_be_a_shape(spec):
        return np.full(spec.shape or (), None)
    return spec.constant


def _with_value(spec: Spec, result: Any) -> Spec:
    """The spec with a computed value, as far as its elements are known."""
    value = np.array(result)
    gaps = value.ravel().tolist().count(None)
    if not gaps:
        return spec._replace(constant=value.astype(spec.dtype.numpy))
    return spec if gaps == value.size else spec._replace(constant=value)
