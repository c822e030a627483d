"""Constant folding, and the algebraic simplifications that come with it.

`v + (2 - 2)` becomes `v + 0` by folding, and then `v` by the neutral element. The numbers are the
same. But the sum had a buffer of its own, and `v` has the variable's.
"""

import math
from typing import TypeGuard

import numpy as np

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.arithmetic import ADD_V2, MUL, NEG, SUB
from minigraph.engine.ops.elementwise import RECIPROCAL
from minigraph.engine.ops.passing import SNAPSHOT
from minigraph.engine.ops.sources import IDENTITY
from minigraph.engine.optimizer.rewriter import (
    build,
    constant,
    in_place,
    is_preserved,
    readers_of,
    rewriter_of,
    value_of,
    waits_of,
)
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.errors import OpError

LARGEST_FOLDED = 2**20  # elements
SUMS = ("Add", "AddV2")

# For each op type, its neutral element, and whether that works on the left as well.
_NEUTRAL = {
    "Add": (0, True), "AddV2": (0, True), "BiasAdd": (0, False), "Sub": (0, False),
    "Mul": (1, True), "RealDiv": (1, False), "FloorDiv": (1, False),
    "LogicalAnd": (1, True), "LogicalOr": (0, True),
}  # fmt: skip


@in_place
def constant_folding(op: Operation) -> Tensor | None:
    """All of its inputs are constants, so it is computed before the run."""
    if not op.kind.pure or not op.inputs or len(op.outputs) != 1:
        return None
    values, shape = list(map(value_of, op.inputs)), op.outputs[0].spec.shape
    if any(value is None for value in values) or not _is_small(shape):
        return None
    try:
        with np.errstate(all="ignore"):
            return constant(op.compute(values)[0], op.outputs[0], after=waits_of(*op.inputs))
    except (OpError, ArithmeticError, LookupError, TypeError, ValueError):
        return None  # the run will report it


@in_place
def shape_folding(op: Operation) -> Tensor | None:
    """The result depends only on shapes, which are known."""
    if op.type not in ("Shape", "Size", "Rank", "ZerosLike", "StridedSlice", "Slice"):
        return None
    x, result = op.inputs[0], op.outputs[0]
    if not shapes.is_known(shape := x.spec.shape):
        return None
    if op.type.endswith("Slice"):
        is_whole = result.spec.shape == shape and all(map(_is_constant, op.inputs[1:]))
        is_forwards = op.type == "Slice" or is_uniformly(1, op.inputs[3])
        return (
            build(IDENTITY, x, after=waits_of(*op.inputs[1:])) if is_whole and is_forwards else None
        )
    like_x = np.broadcast_to(np.zeros((), x.dtype.numpy), shape)
    if op.type == "ZerosLike" and (x.dtype.base_dtype is dtypes.string or not _is_small(shape)):
        return None
    return constant(op.compute([like_x])[0], result, after=waits_of(x))


@in_place
def neutral_element(op: Operation) -> Tensor | None:
    """Adding 0 or multiplying by 1 changes no number, so the other operand is passed on."""
    if op.type not in _NEUTRAL:
        return None
    neutral, commutes = _NEUTRAL[op.type]
    orders = [op.inputs, op.inputs[::-1]] if commutes else [op.inputs]
    for x, other in orders:
        if is_uniformly(neutral, other) and keeps_shape(x, other):
            # If this run writes in place, the copy is kept. Writes in other runs are ignored.
            return build(
                SNAPSHOT if rewriter_of(op).has_ref_ops else IDENTITY, x, after=waits_of(other)
            )
    return None


@in_place
def inverse_element(op: Operation) -> Tensor | None:
    """0 - x is a negation, and 1 / x a reciprocal."""
    if op.type not in ("Sub", "RealDiv", "FloorDiv"):
        return None
    (first, x), (neutral, kind) = op.inputs, (0, NEG) if op.type == "Sub" else (1, RECIPROCAL)
    applies = (kind is NEG or x.dtype.is_floating) and is_uniformly(neutral, first)
    return build(kind, x, after=waits_of(first)) if applies and keeps_shape(x, first) else None


@in_place
def multiplication_by_zero(op: Operation) -> Tensor | None:
    """A product with zero is taken to be zero, though infinity times zero is not."""
    if op.type not in ("Mul", "MatMul"):
        return None
    for x, zero in op.inputs, op.inputs[::-1]:
        if is_uniformly(0, zero) and _is_small(shape := op.outputs[0].spec.shape):
            return constant(np.zeros(shape), op.outputs[0], after=waits_of(x, zero))
        if op.type == "Mul" and _is_zeros_like(x, zero):
            return build(IDENTITY, zero, after=waits_of(x))
    return None


@in_place
def division_to_reciprocal(op: Operation) -> Tensor | None:
    """Dividing by a constant becomes multiplying by its reciprocal, which rounds differently."""
    if op.type != "RealDiv" or not op.outputs[0].dtype.is_floating:
        return None
    x, divisor = op.inputs
    if not _is_constant(divisor) or _is_constant(x):
        return None
    return build(MUL, x, build(RECIPROCAL, divisor))


@in_place
def constant_push_down(op: Operation) -> Tensor | None:
    """(x + y) + c becomes x + (y + c), so that constants can be folded. Products do the same."""
    family = ("Mul",) if op.type == "Mul" else (*SUMS, "Sub")
    if op.type not in family or sum(map(_is_constant, op.inputs)) != 1:
        return None
    (c, c_sign), (middle, sign) = _constant_first(op)
    inner, dtype = middle.op, middle.dtype
    if inner.type not in family or is_preserved(inner) or len(readers_of(inner)) > 1:
        return None
    is_exact = dtype.is_integer and "Sub" not in (op.type, inner.type)
    if not (is_exact or dtype.is_floating) or all(map(_is_constant, inner.inputs)):
        return None
    if inner in ancestors([c]):
        return None
    terms = _constant_first(inner)
    (y, y_sign), (x, x_sign) = terms if _is_constant(terms[0][0]) else terms[::-1]
    lower, lower_sign = _combined(op, c, c_sign, y, y_sign * sign)
    rewriter_of(op).overwrite(inner, lower.op)
    return _combined(op, x, x_sign * sign, middle, lower_sign)[0]


def _constant_first(op: Operation) -> list[tuple[Tensor, int]]:
    """Return the operands with their signs. If the right one is a constant, it comes first."""
    terms = [(op.inputs[0], 1), (op.inputs[1], -1 if op.type == "Sub" else 1)]
    return terms[::-1] if _is_constant(op.inputs[1]) else terms


def _combined(
    like: Operation, a: Tensor, a_sign: int, b: Tensor, b_sign: int
) -> tuple[Tensor, int]:
    """Combine two signed terms into one, whose sign is negative only if both signs are."""
    if a_sign == b_sign:
        return build(MUL if like.type == "Mul" else ADD_V2, a, b), a_sign
    return build(SUB, *((a, b) if a_sign > 0 else (b, a))), 1


def is_uniformly(number: int, tensor: Tensor) -> bool:
    """Whether every element of the tensor is known to equal the number."""
    if tensor.op.type == "ZerosLike":
        return number == 0
    value = value_of(tensor.op.inputs[1] if tensor.op.type == "Fill" else tensor)
    return value is not None and value.size > 0 and bool((value == number).all())


def keeps_shape(x: Tensor, other: Tensor) -> bool:
    """Whether broadcasting x against the other tensor is known to keep x's shape."""
    shape, against = x.spec.shape, other.spec.shape
    if shape is None or not shapes.is_known(against) or len(against) > len(shape):
        return _is_zeros_like(x, other)
    return all(size in (1, own) for size, own in zip(against[::-1], shape[::-1], strict=False))


def _is_zeros_like(x: Tensor, other: Tensor) -> bool:
    return other.op.type == "ZerosLike" and other.op.inputs[0] is x and x.spec.shape is not None


def _is_constant(tensor: Tensor) -> bool:
    return value_of(tensor) is not None


def _is_small(shape: shapes.Shape) -> TypeGuard[tuple[int, ...]]:
    return shapes.is_known(shape) and math.prod(shape) <= LARGEST_FOLDED


RULES = [
    constant_folding, shape_folding, multiplication_by_zero, neutral_element, inverse_element,
    division_to_reciprocal, constant_push_down,
]  # fmt: skip
