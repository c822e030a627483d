"""Control edges: making one op wait for another."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any

from minigraph.engine.graph.graph import get_default_graph, graph_of
from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.ops.sources import IDENTITY, NO_OP, REF_IDENTITY
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build, name_scope

__all__ = ["control_dependencies", "group", "no_op", "tuple"]


@filter_traceback
def control_dependencies(control_inputs: Iterable[Any] | None) -> AbstractContextManager[None]:
    return get_default_graph().control_dependencies(control_inputs)


def no_op(name: str | None = None) -> Operation:
    return get_default_graph().apply(NO_OP, name=name)


@filter_traceback
def group(*inputs: Any, name: str | None = None) -> Operation:
    """Build an op that waits for all the inputs. It does not order them among themselves."""
    members = nest.flatten(inputs)
    for member in members:
        if not isinstance(member, Operand | Operation):
            what = f"tf.group() expected Tensor arguments not '{member}' with type '{type(member)}'"
            raise TypeError(teaching(what, "Only ops, tensors and variables can be waited for."))
    graph = graph_of(members)
    return graph.apply(NO_OP, name=name or "group_deps", after=map(graph.op_behind, members))


def pass_on(tensor: Tensor, name: str | None = None) -> Tensor:
    """Build an Identity, or a RefIdentity if the tensor is a ref."""
    return build(REF_IDENTITY if tensor.dtype.is_ref else IDENTITY, tensor, name=name)


def with_dependencies(
    dependencies: Iterable[Any], tensor: Tensor, name: str | None = None
) -> Tensor:
    """Return a tensor with the same value, which also waits for the dependencies."""
    with tensor.graph.control_dependencies(dependencies):
        return pass_on(tensor, name or "control_dependency")


def tuple(tensors: Iterable[Any], name: str | None = None, control_inputs: Any = None) -> list[Any]:
    """Return tensors with the same values, each of which waits for all of the tensors."""
    members = list(tensors)
    with name_scope(name, "tuple", members):
        graph = get_default_graph()
        kept_as_is = Operation | IndexedSlices | None
        members = [x if isinstance(x, kept_as_is) else graph.convert(x) for x in members]
        tensors = [x.values if isinstance(x, IndexedSlices) else x for x in members]
        awaited = [x for x in [*tensors, *(control_inputs or [])] if x is not None]
        if not awaited:
            raise ValueError(
                teaching("Must have at least one Tensor", "There is nothing to wait for.")
            )
        gate = group(awaited)
        return [_gated(gate, member) for member in members]


def _gated(gate: Operation, member: Any) -> Any:
    if isinstance(member, Operation):
        return group(gate, member)
    if isinstance(member, IndexedSlices):
        return IndexedSlices(_gated(gate, member.values), member.indices, member.dense_shape)
    return None if member is None else with_dependencies([gate], member)
