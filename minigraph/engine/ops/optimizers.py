"""Optimizer ops. Each updates a variable and its slots at once, by the published formula."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from minigraph.engine.ops.op_def import Effect, OpType, Role, Spec, no_outputs
from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import InvalidArgumentError
from minigraph.engine.values.slots import RefSlot

Formula = Callable[..., None]  # of the variable, its slots, the gradient and the settings


class Update(NamedTuple):
    """The four op types of one optimizer: dense or sparse, for ref or resource variables."""

    for_refs: OpType
    for_resources: OpType
    sparse_for_refs: OpType
    sparse_for_resources: OpType


def _update(name: str, slots: str, settings: str, formula: Formula, does: str) -> Update:
    """Declare an optimizer's ops. A sparse one takes indices, and updates only those rows."""
    written = ["var", *slots.split()]
    count = len(written)

    def dense(*inputs: Any, **attrs: Any) -> Any:
        values = [slot.writable() for slot in inputs[:count]]
        _apply(formula, values, inputs[count], inputs[count + 1 :], attrs)
        return inputs[0] if isinstance(inputs[0], RefSlot) else ()

    def sparse(*inputs: Any, **attrs: Any) -> Any:
        values = [slot.writable() for slot in inputs[:count]]
        grad, rows, *numbers = inputs[count:]
        parts = [_rows_of(value, rows) for value in values]
        _apply(formula, parts, grad, numbers, attrs)
        for value, part in zip(values, parts, strict=True):
            value[rows] = part
        return inputs[0] if isinstance(inputs[0], RefSlot) else ()

    def declared(prefix: str, gradient: str, kernel: Callable[..., Any]) -> OpType:
        is_resource = prefix.startswith("Resource")
        return OpType(
            f"{prefix}Apply{name}",
            " ".join([*(x if is_resource else f"&{x}" for x in written), gradient, settings]),
            no_outputs if is_resource else lambda ref, *_, **__: Spec(ref.dtype, ref.shape),
            kernel,
            Effect.MUTATES if is_resource else Effect.OVERWRITES,
            f"moves {{0}} by {does}, given the gradient {{{count}}}.",
            Role.WRITE,
            written=count,
        )

    return Update(
        declared("", "grad", dense),
        declared("Resource", "grad", dense),
        declared("Sparse", "grad indices", sparse),
        declared("ResourceSparse", "grad indices", sparse),
    )


def _apply(
    formula: Formula, values: list[Value], grad: Value, settings: Sequence[Value], attrs: Any
) -> None:
    numbers = [setting[()] for setting in settings if not setting.ndim]
    if values[0].shape != grad.shape or len(numbers) < len(settings):
        what = f"var and grad do not have the same shape: {values[0].shape} {grad.shape}"
        raise InvalidArgumentError.saying(what, "And each setting, such as a rate, is a scalar.")
    formula(*values, grad, *numbers, **attrs)


def _rows_of(value: Value, rows: Value) -> Value:
    if rows.size and not 0 <= rows.min() <= rows.max() < len(value):
        what = f"Index {rows.max()} in indices is out of range"
        raise InvalidArgumentError.saying(what, f"The variable has {len(value)} rows.")
    return allocate(value[rows])


def _blend(average: Value, new: Value, decay: Any) -> None:
    """Update a moving average in place."""
    average += (new - average) * (1 - decay)


def _momentum(
    var: Value, velocity: Value, grad: Value, rate: Any, momentum: Any, use_nesterov: bool
) -> None:
    velocity *= momentum
    velocity += grad
    var -= rate * (grad + momentum * velocity if use_nesterov else velocity)


def _adagrad(var: Value, squares: Value, grad: Value, rate: Any) -> None:
    squares += grad * grad
    var -= rate * grad / np.sqrt(squares)


def _adadelta(
    var: Value, squares: Value, steps: Value, grad: Value, rate: Any, rho: Any, epsilon: Any
) -> None:
    _blend(squares, grad * grad, rho)
    step = np.sqrt(steps + epsilon) / np.sqrt(squares + epsilon) * grad
    _blend(steps, step * step, rho)
    var -= rate * step


def _rms_prop(
    var: Value,
    squares: Value,
    velocity: Value,
    grad: Value,
    rate: Any,
    decay: Any,
    momentum: Any,
    epsilon: Any,
) -> None:
    _blend(squares, grad * grad, decay)
    velocity *= momentum
    velocity += rate * grad / np.sqrt(squares + epsilon)
    var -= velocity


def _adam(
    var: Value,
    mean: Value,
    squares: Value,
    grad: Value,
    rate: Any,
    beta1: Any,
    beta2: Any,
    epsilon: Any,
    power1: Any,
    power2: Any,
) -> None:
    """Apply Adam's update. It reuses one scratch array, since training spends its time here."""
    scratch = np.asarray(grad - mean)
    scratch *= 1 - beta1
    mean += scratch
    np.square(grad, out=scratch)
    scratch -= squares
    scratch *= 1 - beta2
    squares += scratch
    np.sqrt(squares, out=scratch)
    scratch += epsilon
    np.divide(mean, scratch, out=scratch)
    scratch *= rate * (1 - power2) ** 0.5 / (1 - power1)
    var -= scratch


MOMENTUM = _update("Momentum", "accum", "lr momentum", _momentum, "its velocity")
ADAGRAD = _update("Adagrad", "accum", "lr", _adagrad, "a step that shrinks over time")
ADADELTA = _update("Adadelta", "accum accum_update", "lr rho epsilon", _adadelta, "Adadelta's step")
RMS_PROP = _update("RMSProp", "ms mom", "lr rho momentum epsilon", _rms_prop, "RMSProp's step")
ADAM = _update(
    "Adam", "m v", "lr beta1 beta2 epsilon beta1_power beta2_power", _adam, "Adam's step"
)
