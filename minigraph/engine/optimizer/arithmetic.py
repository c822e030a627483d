"""Common subexpression elimination, and algebraic identities that look at several ops.

In `new + -v`, the negation reads v early and keeps a copy. As `new - v`, it reads v late. None of
these rules asks whether something may write to v in between.
"""

from collections import Counter
from collections.abc import Hashable
from itertools import product

import numpy as np

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops.arithmetic import ADD_V2, MAT_MUL, SUB
from minigraph.engine.ops.elementwise import ADD_N, EXPM1, LOG1P
from minigraph.engine.ops.slicing import INDEX
from minigraph.engine.ops.sources import CONST, IDENTITY
from minigraph.engine.optimizer.constant_folding import SUMS, is_uniformly, keeps_shape
from minigraph.engine.optimizer.rewriter import (
    build,
    in_place,
    is_preserved,
    readers_of,
    rewriter_of,
    value_of,
    waits_of,
)
from minigraph.engine.values import shapes

_COMMUTATIVE = (*SUMS, "Mul", "Maximum", "Minimum", "Equal", "NotEqual", "AddN")


def common_subexpression_elimination(op: Operation) -> Tensor | None:
    """An earlier op computes the same value, so that op is used for both."""
    varying = [x.op for x in op.inputs if x.op.kind is not CONST]
    if not op.kind.pure or not varying or len(op.outputs) != 1:
        return None
    alike = (x for x in rewriter_of(op).users[varying[0]] if x.kind is op.kind and x is not op)
    earlier = (x for x in alike if x.number < op.number and _signature(x) == _signature(op))
    return next((other.outputs[0] for other in earlier), None)


def _signature(op: Operation) -> tuple[object, ...]:
    operands = list(map(_value_number, op.inputs))
    inputs = Counter(operands) if op.type in _COMMUTATIVE else operands
    return inputs, set(op.control_inputs), op.context, op.attrs


def _value_number(tensor: Tensor) -> Hashable:
    """Return a key that is equal for the same tensor, and for equal constants."""
    if tensor.op.kind is not CONST:
        return tensor
    value = tensor.op.attrs["value"]
    contents = tuple(value.flat) if value.dtype.hasobject else value.tobytes()
    return tensor.dtype, value.shape, contents, frozenset(tensor.op.control_inputs)


@in_place
def power_of_one(op: Operation) -> Tensor | None:
    """x ** 1 is x, and is passed on without a copy even if the run has a write."""
    if op.type == "Pow" and is_uniformly(1, op.inputs[1]) and keeps_shape(*op.inputs):
        return build(IDENTITY, op.inputs[0], after=waits_of(op.inputs[1]))
    return None


def involution(op: Operation) -> Tensor | None:
    """Two negations cancel, and so do two reciprocals."""
    if op.type not in ("Neg", "LogicalNot", "Reciprocal"):
        return None
    inner = op.inputs[0].op
    if inner.type == "Reshape" and (first := inner.inputs[0].op).type == op.type:
        return build(inner.kind, first.inputs[0], inner.inputs[1], after=inner.control_inputs)
    return inner.inputs[0] if inner.type == op.type else None


def inverse_transposes(op: Operation) -> Tensor | None:
    """The second transpose undoes the first."""
    if (outer := _permutation(op)) is None:
        return None
    x = op.inputs[0]
    if (inner := _permutation(x.op)) is not None:
        return x.op.inputs[0] if outer == np.argsort(inner).tolist() else None
    return x if outer == list(range(len(outer))) else None


def _permutation(op: Operation) -> list[int] | None:
    order = value_of(op.inputs[1]) if op.type == "Transpose" else None
    return None if order is None else list(order.ravel())


def stack_then_index(op: Operation) -> Tensor | None:
    """Indexing a stack picks only one of the stacked tensors, so the others are not needed."""
    if op.type != "StridedSlice" or (stack := op.inputs[0].op).type != "Pack":
        return None
    begin, shape, axis = value_of(op.inputs[1]), stack.inputs[0].spec.shape, stack.attrs["axis"]
    if begin is None or shape is None or not 0 <= axis < len(shape):
        return None
    layout = op.attrs["layout"]
    picks_on_axis = layout[axis : axis + 1] == (INDEX,) and layout.count(":") == len(layout) - 1
    if not picks_on_axis or not is_uniformly(1, op.inputs[3]):
        return None
    if not -len(stack.inputs) <= begin[axis] < len(stack.inputs):
        return None
    return build(
        IDENTITY, stack.inputs[begin[axis]], after=op.control_inputs + stack.control_inputs
    )


@in_place
def negation_absorption(op: Operation) -> Tensor | None:
    """a + -b becomes a - b, which reads b later than the negation did."""
    if op.type not in (*SUMS, "Sub"):
        return None
    orders = [op.inputs, op.inputs[::-1]] if op.type in SUMS else [op.inputs]
    for a, b in orders:
        if b.op.type == "Neg":
            kind = SUB if op.type in SUMS else ADD_V2
            return build(kind, a, b.op.inputs[0], after=b.op.control_inputs)
    return None


def transpose_absorption(op: Operation) -> Tensor | None:
    """MatMul can transpose its own input, and reads it later than the transpose did."""
    flipped = [_permutation(x.op) == [1, 0] for x in op.inputs] if op.kind is MAT_MUL else []
    if not any(flipped):
        return None
    inputs, flags, after = [], {}, list(op.control_inputs)
    for x, is_flipped, flag in zip(op.inputs, flipped, ("transpose_a", "transpose_b"), strict=True):
        inputs.append(x.op.inputs[0] if is_flipped else x)
        flags[flag] = op.attrs.get(flag, False) != is_flipped
        after += x.op.control_inputs if is_flipped else []
    return build(MAT_MUL, *inputs, after=after, **flags)


@in_place
def log1p_and_expm1(op: Operation) -> Tensor | None:
    """log(1 + x) and exp(x) - 1 each become one op, which keeps the digits of a tiny x."""
    if op.type == "Log" and (inner := op.inputs[0].op).type in SUMS:
        pairs, kind = [inner.inputs, inner.inputs[::-1]], LOG1P
    elif op.type == "Sub" and (inner := op.inputs[0].op).type == "Exp":
        pairs, kind = [[inner.inputs[0], op.inputs[1]]], EXPM1
    else:
        return None
    for x, one in pairs:
        if is_uniformly(1, one) and keeps_shape(x, one):
            return build(kind, x, after=inner.control_inputs + waits_of(one))
    return None


def common_factor_hoisting(op: Operation) -> Tensor | None:
    """k * a + k * b becomes k * (a + b). So does a sum with a common divisor."""
    if op.type not in (*SUMS, "AddN") or len(op.inputs) != 2:
        return None
    left, right = (x.op for x in op.inputs)
    if left.kind is not right.kind or left.type not in ("Mul", "RealDiv"):
        return None
    places = (0, 1) if left.type == "Mul" else (1,)
    for i, j in product(places, places):
        if _value_number(k := left.inputs[i]) == _value_number(right.inputs[j]):
            after = left.control_inputs + right.control_inputs + op.control_inputs
            total = build(ADD_V2, left.inputs[1 - i], right.inputs[1 - j], after=after)
            return build(left.kind, total, k)
    return None


def add_to_add_n(op: Operation) -> Tensor | None:
    """A tree of additions becomes one AddN, which ignores the brackets."""
    if not _is_plain_sum(op):
        return None
    terms, unopened = [], op.inputs[::-1]
    while unopened:
        x = unopened.pop()
        if _is_plain_sum(x.op) and len(readers_of(x.op)) == 1:
            unopened += x.op.inputs[::-1]
        else:
            terms.append(x)
    return build(ADD_N, *terms) if len(terms) > len(op.inputs) else None


def _is_plain_sum(op: Operation) -> bool:
    """Whether the op is a sum that does not broadcast, is not fetched, and has no control edges."""
    if op.type not in (*SUMS, "AddN") or is_preserved(op) or op.outputs[0].dtype.numpy.hasobject:
        return False
    shape, users = op.outputs[0].spec.shape, rewriter_of(op).users[op]
    has_control_edges = op.control_inputs or any(op in user.control_inputs for user in users)
    is_one_shape = shapes.is_known(shape) and all(x.spec.shape == shape for x in op.inputs)
    return is_one_shape and not has_control_edges


RULES = [
    add_to_add_n, transpose_absorption, common_factor_hoisting, inverse_transposes, involution,
    negation_absorption, power_of_one, log1p_and_expm1, stack_then_index,
]  # fmt: skip
