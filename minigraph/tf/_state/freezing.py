"""Freezing: a pass that replaces each variable with a constant."""

from collections.abc import Collection, Sequence

from minigraph.engine.graph.graph import GraphDef
from minigraph.engine.graph.rewriting import RewrittenGraph
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors, producers_first
from minigraph.engine.ops.gather_and_scatter import GATHER, RESOURCE_GATHER
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.sources import IDENTITY
from minigraph.engine.ops.variables import READ_VARIABLE
from minigraph.engine.runtime.session import Session
from minigraph.engine.values import dtypes
from minigraph.engine.values.buffers import allocate
from minigraph.engine.values.errors import teaching


def extract_sub_graph(graph_def: GraphDef, dest_nodes: Sequence[str]) -> GraphDef:
    return GraphDef(_needed_for(graph_def, dest_nodes).get_operations())


def convert_variables_to_constants(
    sess: Session,
    input_graph_def: GraphDef,
    output_node_names: Sequence[str],
    variable_names_whitelist: Collection[str] | None = None,
    variable_names_blacklist: Collection[str] = (),
) -> GraphDef:
    graph = _needed_for(input_graph_def, output_node_names)
    for op in graph.get_operations():
        is_wanted = variable_names_whitelist is None or op.name in variable_names_whitelist
        if (
            op.kind.role is Role.VARIABLE
            and is_wanted
            and op.name not in (variable_names_blacklist or ())
        ):
            value = sess.run(sess.graph.variables[sess.graph.get_operation_by_name(op.name)])
            with graph.beside(op):
                frozen = graph.constant(allocate(value, op.attrs["dtype"].numpy))
            graph.overwrite(op, frozen.op)
            del graph.variables[op]
    for op in producers_first(graph.get_operations()):
        op.part = (
            None if op.part is Part.READ and op.inputs[0].op not in graph.variables else op.part
        )
        takes_handle = op.kind.effect.on_resource or dtypes.resource in [
            x.dtype for x in op.outputs
        ]
        is_frozen = takes_handle and op.inputs and op.inputs[0].dtype is not dtypes.resource
        if is_frozen and op.kind.role is Role.PLUMBING:  # it passed a handle into a loop or branch
            for output in op.outputs:
                output.spec, output.dtype = (
                    op.inputs[0].spec._replace(constant=None),
                    op.inputs[0].dtype,
                )
        elif is_frozen and op.kind in (READ_VARIABLE, RESOURCE_GATHER):
            with graph.beside(op):
                kind, axis = (IDENTITY, []) if op.kind is READ_VARIABLE else (GATHER, [0])
                model = graph.apply(kind, *op.inputs, *axis)
            graph.overwrite(op, model)
    graph.renumber()
    return GraphDef(graph.get_operations())


def _needed_for(graph_def: GraphDef, names: Sequence[str]) -> RewrittenGraph:
    ops = {op.name: op for op in graph_def._ops}
    for missing in (name for name in names if name not in ops):
        raise AssertionError(teaching(f"{missing} is not in graph", "Name ops, with no ':0'."))
    return RewrittenGraph(graph_def._ops[0].graph, only=ancestors(ops[name] for name in names))
