"""Initial values that use other variables, which may not be initialized yet."""

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.traversal import topological_order
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.sources import IDENTITY
from minigraph.engine.ops.variables import READ_VARIABLE


def safe_to_initialize_from(value: Tensor, suffix: str) -> Tensor:
    """Rebuild a computation so that it uses `initialized_value()` of each variable it reads."""
    graph = value.graph
    swapped: dict[Tensor, Tensor] = {}
    for op in topological_order([value.op], _computed_from):
        kind, attrs = op.kind, op.attrs
        inputs = [swapped.get(tensor, tensor) for tensor in op.inputs]
        if kind in (IDENTITY, READ_VARIABLE) and inputs and inputs[0].op in graph.variables:
            kind, attrs = IDENTITY, {}
            inputs = [graph.variables[inputs[0].op].initialized_value()]
        if inputs != op.inputs:
            with graph.name_scope(None):
                rebuilt = graph.add_op(
                    kind, inputs, f"{op.name}_{suffix}", attrs, op.control_inputs
                )
            swapped.update(zip(op.outputs, rebuilt.outputs, strict=True))
    return swapped.get(value, value)


def _computed_from(op: Operation) -> list[Operation]:
    """The ops that give this op its inputs. Control-flow ops are not followed."""
    return [] if op.kind.role is Role.PLUMBING else [tensor.op for tensor in op.inputs]
