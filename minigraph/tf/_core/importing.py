"""Importing one graph into another."""

from collections.abc import Mapping, Sequence
from typing import Any

from minigraph.engine.graph.copying import Copier, paste
from minigraph.engine.graph.graph import GraphDef, get_default_graph
from minigraph.engine.graph.origin import here
from minigraph.engine.values.errors import teaching

__all__ = ["GraphDef", "import_graph_def"]


def import_graph_def(
    graph_def: GraphDef,
    input_map: Mapping[str, Any] | None = None,
    return_elements: Sequence[str] | None = None,
    name: str | None = None,
) -> list[Any] | None:
    """Copy its ops into the default graph, named `import/...`. No collection gains anything."""
    if not isinstance(graph_def, GraphDef):
        advice = "Pass graph.as_graph_def(), or session.graph_def."
        raise TypeError(teaching("graph_def must be a GraphDef proto.", advice))
    known: dict[str, Any] = {op.name: op for op in graph_def._ops}
    known |= {x.name: x for op in graph_def._ops for x in op.outputs}
    wanted = {key if ":" in key else f"{key}:0": x for key, x in (input_map or {}).items()}
    for missing in (key for key in wanted if key not in known):
        what = f"Attempted to map inputs that were not found in graph_def: [{missing}]"
        raise ValueError(teaching(what, "A key of input_map is a tensor's name, such as 'x:0'."))
    for missing in (key for key in return_elements or () if key not in known):
        what = f"Requested return tensor '{missing}' not found in graph def"
        raise ValueError(teaching(what, "Give the names that the ops had in their own graph."))
    graph = get_default_graph()
    inputs = {known[key]: graph.convert(value) for key, value in wanted.items()}
    copies = (
        imported(graph_def, "import" if name is None else name).copies if graph_def._ops else {}
    )
    replaced = {copies[old]: new for old, new in inputs.items()}
    for op in graph_def._ops:
        copies[op].inputs = [replaced.get(tensor, tensor) for tensor in copies[op].inputs]
    return None if return_elements is None else [copies[known[key]] for key in return_elements]


def imported(graph_def: GraphDef, name: str) -> Copier:
    graph = get_default_graph()
    with graph.name_scope(
        name or graph.get_name_scope() + "/" * bool(graph.get_name_scope())
    ) as scope:
        copier = paste(graph_def._ops, graph, scope, {})
    origin = here()
    for op in graph_def._ops:
        copier.copies[op].origin = origin
        if variable := op.graph.variables.get(op):
            graph.variables[copier.copies[op]] = copier(variable)
    return copier
