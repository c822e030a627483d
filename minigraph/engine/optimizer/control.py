"""Dead branch removal, and the dependency optimizer, which drops ops that only pass things on.

With a control dependency on `tf.gather(v, 99)`, nothing reads what is gathered. So the gather
becomes a NoOp, and the error that it was there to raise goes with it.
"""

import numpy as np

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Branch, Part
from minigraph.engine.ops.op_def import Flow, Role
from minigraph.engine.ops.sources import IDENTITY, NO_OP
from minigraph.engine.optimizer.rewriter import (
    build,
    build_op,
    in_place,
    is_preserved,
    readers_of,
    rewriter_of,
    value_of,
    waits_of,
)


@in_place
def dead_branch_removal(op: Operation) -> Tensor | None:
    """The predicate is a constant, so the other branch and what only it needs are removed."""
    if op.kind.flow is not Flow.MERGE or op.part is Part.LOOP_VARIABLE or is_preserved(op):
        return None
    branch = op.inputs[0].op.context
    if not isinstance(branch, Branch) or (predicate := value_of(branch.predicate)) is None:
        return None
    return None if predicate.ndim else build(IDENTITY, op.inputs[int(predicate)])


@in_place
def dead_loop_removal(op: Operation) -> Tensor | None:
    """The loop's condition is false at once, so its body and what only it needs are removed."""
    if op.kind.flow is not Flow.EXIT:
        return None
    if op.inputs[0].op.control_inputs:  # its Switch waits for effects in the condition
        return None
    merged, go_on = op.inputs[0].op.inputs
    test = go_on.op.inputs[0].op
    if test.type not in ("Less", "LessEqual", "Greater", "GreaterEqual", "Equal"):
        return None
    values = [value_of(_first_value(x)) for x in test.inputs]
    if any(value is None for value in values) or np.asarray(test.compute(values)[0]).any():
        return None
    return build(IDENTITY, _first_value(merged), after=merged.op.inputs[0].op.control_inputs)


def _first_value(tensor: Tensor) -> Tensor:
    is_loop_variable = tensor.op.part is Part.LOOP_VARIABLE
    return tensor.op.inputs[0].op.inputs[0] if is_loop_variable else tensor


@in_place
def conversion_to_no_op(op: Operation) -> Operation | None:
    """Nothing reads its value, so it only waits, and no longer computes."""
    if not op.kind.pure or not op.inputs or readers_of(op) or is_preserved(op) or _must_stay(op):
        return None
    return build_op(NO_OP, after=waits_of(*op.inputs))


def identity_removal(op: Operation) -> Tensor | None:
    """An Identity computes nothing, so its users take its input."""
    if op.kind is not IDENTITY or is_preserved(op) or _must_stay(op):
        return None
    graph, users = rewriter_of(op), list(rewriter_of(op).users[op])
    adds_edges = len(op.sources) * len(users) > len(op.sources) + len(users)
    if adds_edges or any(user.kind.flow is Flow.MERGE for user in users):
        return None
    for user in users:
        graph.rewire(user, user.inputs, user.control_inputs + op.control_inputs)
    return op.inputs[0]


def _must_stay(op: Operation) -> bool:
    """Whether an Identity is needed: to fix when a variable is read, or to select a branch."""
    return op.kind is IDENTITY and op.inputs[0].op.kind.role in (Role.VARIABLE, Role.PLUMBING)


LOOP_RULES = [dead_branch_removal, dead_loop_removal]
DEPENDENCY_RULES = [conversion_to_no_op, identity_removal]
