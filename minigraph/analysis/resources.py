"""What an op does with state and data, and the variable, queue or other store behind it."""

from minigraph.engine.graph.nodes import Operation
from minigraph.engine.ops.op_def import STORES, Effect, OpType, Role


def target_of(op: Operation) -> Operation:
    """Return the op that stands for the resource which this one works on."""
    while op.inputs and op.kind.role not in STORES:
        op = op.inputs[0].op
    return op


def resource_name(op: Operation) -> str:
    """Return the name under which a session keeps the resource that this op opens."""
    return str(op.attrs.get("shared_name") or op.name)


def is_a_source(op: Operation) -> bool:
    """Return whether the op gives new data in each run: a random draw, a dequeue or a get_next."""
    takes = op.kind.effect.writes and op.kind.role is Role.COMPUTE and bool(op.outputs)
    if takes and target_of(op).kind.role in (Role.QUEUE, Role.ITERATOR):
        return True
    return op.kind.role is Role.RANDOM


def uses_only_shapes(kind: OpType) -> bool:
    """Return whether an op of this type ignores its input's elements, as tf.shape does."""
    return kind.effect is Effect.ALLOCATES and kind.unread > 0
