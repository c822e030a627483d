"""The ways to change an array in place. Ref variables and resource variables both use them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from minigraph.engine.ops import slicing
from minigraph.engine.ops.op_def import Spec
from minigraph.engine.values import shapes
from minigraph.engine.values.buffers import Value, positions
from minigraph.engine.values.dtypes import NUMBERS, DType
from minigraph.engine.values.errors import InvalidArgumentError, UnimplementedError, teaching
from minigraph.engine.values.shapes import Shape, brackets

Combine = Callable[[Any, Any], Any]  # from the old elements and the given ones, the new ones


@dataclass(frozen=True)
class Write:
    """One way to update an array. variables.py makes an op of it for each kind of variable."""

    takes: str  # the parameters after the variable
    apply: Callable[..., None]  # changes its first argument
    check: Callable[..., object]  # raises ValueError unless the static shapes fit
    does: str
    cells: Callable[..., Any] | None = None
    accumulates: bool = False
    allows: tuple[DType, ...] | None = NUMBERS


def _replace(old: Any, given: Any) -> Any:
    return given


def _allowed(combine: Combine) -> tuple[DType, ...] | None:
    return None if combine is _replace else NUMBERS


def whole(combine: Combine, does: str) -> Write:
    """Make a write that combines every element with a value of the same shape."""

    def apply(target: Value, value: Value) -> None:
        if target.shape != value.shape:
            raise InvalidArgumentError.saying(
                f"Cannot update variable with shape {brackets(target.shape)} using a Tensor with "
                f"shape {brackets(value.shape)}. Parameters and update must be the same size.",
                "An update does not broadcast. Give it the variable's own shape.",
            )
        target[...] = combine(target, value)

    def check(shape: Shape, value: Spec) -> None:
        shapes.merge(shape, value.shape)

    return Write("value:T", apply, check, does, accumulates=True)


def _out_of_range(what: str) -> InvalidArgumentError:
    advice = "A scatter cannot grow a variable, and its indices do not count from the end."
    return InvalidArgumentError.saying(what, advice)


def _check_updates(expected: tuple[int, ...], updates: Value) -> None:
    if updates.shape != expected:
        raise InvalidArgumentError.saying(
            "Must have updates.shape = indices.shape + params.shape[1:], "
            f"got updates.shape {brackets(updates.shape)} where {brackets(expected)} is needed",
            "Each index picks a whole row, so give one whole row for each index.",
        )


def rows(combine: Combine, does: str) -> Write:
    """Make a write that updates the rows at given indices.

    Rows are updated one at a time. So a repeated index is applied twice, and the rows before a bad
    index stay updated.
    """

    def apply(target: Value, indices: Value, updates: Value) -> None:
        if not target.ndim:
            advice = "A scalar has no rows to pick. Use assign."
            raise InvalidArgumentError.saying("params must be at least 1-D, got shape []", advice)
        expected = indices.shape + target.shape[1:]
        updates = updates.copy() if updates.ndim else np.broadcast_to(updates, expected)
        _check_updates(expected, updates)
        for place, row in np.ndenumerate(indices.copy()):
            if not 0 <= row < len(target):
                which = brackets(place) if place else ""
                raise _out_of_range(f"indices{which} = {row} is not in [0, {len(target)})")
            target[row, ...] = combine(target[row, ...], updates[(*place, ...)])

    def check(shape: Shape, indices: Spec, updates: Spec) -> None:
        if updates.shape != ():
            shapes.merge(updates.shape, shapes.join(indices.shape, shapes.rest(shape)))

    def cells(target: Value, indices: Value, _: Value) -> Value:
        return positions(target)[indices]

    return Write("indices:index updates:T", apply, check, does, cells, allows=_allowed(combine))


def points(combine: Combine, does: str) -> Write:
    """Make a write like `rows`, in which each index is a list of coordinates."""

    def apply(target: Value, indices: Value, updates: Value) -> None:
        if not indices.ndim or indices.shape[-1] > target.ndim:
            what = f"Indices of shape {brackets(indices.shape)} do not fit {brackets(target.shape)}"
            advice = "Each index is a list of coordinates. Write [[i]] for one element."
            raise InvalidArgumentError.saying(what, advice)
        _check_updates(indices.shape[:-1] + target.shape[indices.shape[-1] :], updates)
        indices, updates = indices.copy(), updates.copy()
        for place in np.ndindex(indices.shape[:-1]):
            point = indices[place].tolist()
            if not all(0 <= i < size for i, size in zip(point, target.shape, strict=False)):
                where = f"indices{brackets(place)} = {point}"
                raise _out_of_range(f"{where} does not index into shape {brackets(target.shape)}")
            target[(*point, ...)] = combine(target[(*point, ...)], updates[(*place, ...)])

    def check(shape: Shape, indices: Spec, updates: Spec) -> None:
        if shape is None or not indices.shape or indices.shape[-1] is None:
            return
        expected = indices.shape[:-1] + shape[indices.shape[-1] :]
        if indices.shape[-1] > len(shape) or not shapes.compatible(expected, updates.shape):
            outer, found = indices.shape[:-1], updates.shape or ()
            what = (
                f"The outer {len(outer)} dimensions of indices.shape={brackets(indices.shape)} "
                f"must match the outer {len(outer)} dimensions"
            )
            if shapes.compatible(outer, found[: len(outer)]):
                what = (
                    f"The inner {len(expected) - len(outer)} dimensions of output.shape="
                    f"{brackets(shape)} must match the inner {len(found) - len(outer)} dimensions"
                )
            what += f" of updates.shape={brackets(updates.shape)}"
            raise ValueError(teaching(what, "Each row of the indices takes one update."))

    def cells(target: Value, indices: Value, _: Value) -> Any:
        return positions(target)[tuple(np.moveaxis(indices, -1, 0))]

    return Write("indices:index updates:T", apply, check, does, cells, allows=_allowed(combine))


def _assign_slice(target: Value, *inputs: Value, layout: slicing.Layout) -> None:
    begin, end, strides, value = inputs
    part = slicing.view(target, begin, end, strides, layout)
    if part.shape != value.shape:
        raise UnimplementedError.saying(
            f"sliced l-value shape {brackets(part.shape)} does not match "
            f"r-value shape {brackets(value.shape)}. Automatic broadcasting not yet implemented.",
            "Give the value the slice's own shape.",
        )
    part[...] = value


SLICE = Write(
    takes="begin:index end:index strides:index value:T",
    apply=_assign_slice,
    check=lambda *_, layout: None,
    does="writes {4} into a slice of {0}",
    cells=lambda target, begin, end, strides, _, layout: slicing.view(
        positions(target), begin, end, strides, layout
    ),
    allows=None,
)


def _descend(target: Value, rate: Value, gradient: Value) -> None:
    """Take one step of gradient descent, in place."""
    if rate.ndim or target.shape != gradient.shape:
        raise InvalidArgumentError.saying(
            "var and delta do not have the same shape, or alpha is not a scalar: "
            f"{brackets(target.shape)} {brackets(gradient.shape)} {brackets(rate.shape)}",
            "A gradient has its variable's shape, and a learning rate is one number.",
        )
    target -= rate * gradient


DESCENT = Write(
    takes="alpha:T delta:T",
    apply=_descend,
    check=lambda shape, rate, gradient: (
        shapes.with_rank(rate.shape, 0),
        shapes.merge(shape, gradient.shape),
    ),
    does="takes {1} times the gradient {2} from {0}",
)

# Each write, by the name of its op for ref variables.
WRITES = {
    "AssignAdd": whole(np.add, "adds {1} to {0}"),
    "AssignSub": whole(np.subtract, "takes {1} from {0}"),
    "ApplyGradientDescent": DESCENT,
    "StridedSliceAssign": SLICE,
    "ScatterUpdate": rows(_replace, "writes {2} at index {1} of {0}"),
    "ScatterAdd": rows(np.add, "adds {2} at index {1} of {0}"),
    "ScatterSub": rows(np.subtract, "subtracts {2} at index {1} of {0}"),
    "ScatterMul": rows(np.multiply, "multiplies by {2} at index {1} of {0}"),
    "ScatterDiv": rows(np.true_divide, "divides by {2} at index {1} of {0}"),
    "ScatterMin": rows(np.minimum, "keeps at most {2} at index {1} of {0}"),
    "ScatterMax": rows(np.maximum, "keeps at least {2} at index {1} of {0}"),
    "ScatterNdUpdate": points(_replace, "writes {2} at {1} of {0}"),
    "ScatterNdAdd": points(np.add, "adds {2} at {1} of {0}"),
    "ScatterNdSub": points(np.subtract, "subtracts {2} at {1} of {0}"),
}
