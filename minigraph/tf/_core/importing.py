"""Importing one graph into another."""

from collections.abc import Mapping, Sequence
from typing import Any

from minigraph.engine.graph.copying import paste
from minigraph.engine.graph.graph import Graph, GraphDef, get_default_graph
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.origin import here
from minigraph.engine.ops.variables import VAR_HANDLE
from minigraph.engine.values.errors import teaching

__all__ = ["GraphDef", "import_graph_def"]


def import_graph_def(
    graph_def: GraphDef,
    input_map: Mapping[str, Any] | None = None,
    return_elements: Sequence[str] | None = None,
    name: str | None = None,
) -> list[Any] | None:
    """Copy the ops into the default graph, named `import/...`. Collections are not copied."""
    if not isinstance(graph_def, GraphDef):
        advice = "Pass graph.as_graph_def(), or session.graph_def."
        raise TypeError(teaching("graph_def must be a GraphDef proto.", advice))
    known: dict[str, Any] = {op.name: op for op in graph_def._ops}
    known |= {x.name: x for op in graph_def._ops for x in op.outputs}
    replacements = {}
    for key, value in (input_map or {}).items():
        if (old := known.get(key if ":" in key else f"{key}:0")) is None:
            what = f"Attempted to map inputs that were not found in graph_def: [{key}]"
            advice = "A key of input_map is a tensor's name, such as 'x:0'."
            raise ValueError(teaching(what, advice))
        replacements[old] = get_default_graph().convert(value, old.dtype.base_dtype)
    for key in return_elements or ():
        if key not in known:
            what = f"Requested return tensor '{key}' not found in graph def"
            raise ValueError(teaching(what, "Give the names that the ops had in their own graph."))
    _, copies = import_ops(graph_def, "import" if name is None else name)
    copies |= replacements
    for op in graph_def._ops:
        copies[op].inputs = [copies.get(tensor, tensor) for tensor in op.inputs]
    return None if return_elements is None else [copies[known[key]] for key in return_elements]


def import_ops(graph_def: GraphDef, name: str) -> tuple[str, dict[Any, Any]]:
    """Copy the ops into the default graph. Returns their name scope, and each thing's copy."""
    graph, ops = get_default_graph(), graph_def._ops
    current = graph.get_name_scope()
    with graph.name_scope(name or (current and f"{current}/")) as scope:
        if not ops:
            return scope, {}
        _refuse_shared_storage(ops, graph)
        copier = paste(ops, graph, scope, {})
    origin = here()
    for op in ops:
        copier.copies[op].origin = origin
        copier.copies[op].is_imported = True
        if op in op.graph.variables:
            graph.variables[copier.copies[op]] = copier(op.graph.variables[op])
    return scope, copier.copies


_IMPORTED_STORAGE = ("imported resource variables",)  # a private collection of their first names


def _refuse_shared_storage(ops: list[Operation], graph: Graph) -> None:
    """Reject an import in which TensorFlow would give two resource variables one storage."""
    names = [op.name for op in ops if op.kind is VAR_HANDLE]
    imported = graph.get_collection_ref(_IMPORTED_STORAGE) if names else []
    taken = {*imported, *(op.name for op in graph.variables if op.kind is VAR_HANDLE)}
    if clashes := taken.intersection(names):
        what = f"minigraph cannot import a second resource variable named '{min(clashes)}'."
        advice = "In TensorFlow the two would share one value. Import into a new tf.Graph()."
        raise NotImplementedError(teaching(what, advice))
    imported += names
