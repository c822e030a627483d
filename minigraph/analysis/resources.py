"""From an op to the variable, queue or other store behind it."""

from minigraph.engine.graph.nodes import Operation
from minigraph.engine.ops.op_def import STORES


def target_of(op: Operation) -> Operation:
    """The op that stands for the resource which this one works on."""
    while op.inputs and op.kind.role not in STORES:
        op = op.inputs[0].op
    return op


def resource_name(op: Operation) -> str:
    """The name under which a session keeps the resource that this op opens."""
    return str(op.attrs.get("shared_name") or op.name)
