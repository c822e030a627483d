"""Repairs for state that is used while it is empty: run its initializer, and only once."""

import ast
from collections.abc import Iterator
from functools import partial

from minigraph.analysis.causes.failures import Empty
from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit
from minigraph.analysis.repairs.run_call import InsertionPoint, setup_places
from minigraph.analysis.repairs.syntax import called_name
from minigraph.analysis.resources import target_of
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.checkpoints import SAVE
from minigraph.engine.ops.op_def import Role

_COLLECTIONS = {"variables": "global_variables", "local_variables": "local_variables"}


def for_uninitialized(found: Finding, _: Recording) -> Iterator[Proposal]:
    store, run = found.culprits[0], found.evidence.run
    for place in setup_places(run, [store], in_loops=store.kind.role is Role.ITERATOR):
        if isinstance(found.evidence, Empty):
            for by_name in True, False:
                edit = partial(initialize, found.evidence, place, by_name)
                yield Proposal("initialize what is empty", edit)
        elif len(found.evidence.initializers) == 1:  # of several datasets, we cannot choose one
            edit = partial(start, found.evidence.initializers[0], place)
            yield Proposal("initialize it first", edit)


def initialize(empty: Empty, place: InsertionPoint, by_name: bool, draft: Draft) -> str:
    """Initialize the empty variables, and leave the others with the values that they have."""
    earlier = draft.recording.runs[: draft.recording.runs.index(empty.run)]
    saves = [op for run in earlier for op in run.request.as_written.plan.ops if op.kind is SAVE]
    saved = {op.name for op in ancestors(saves)}
    if any(op.name in saved or op.is_imported for op in empty.variables):
        raise CannotEdit  # the program more likely lacks a `restore`
    graph, tf = empty.run.request.as_written.graph, draft.editor(place.site).tf
    for key, function in _COLLECTIONS.items():
        members = [x.op for x in graph.get_collection(key) if x.op.number < empty.run.graph_size]
        lacking = [op for op in members if op in empty.variables]
        if lacking and lacking == members and by_name:
            place.run_once(f"{tf}.{function}_initializer()", draft)
        elif lacking:
            is_empty = f"not {place.session_name(draft)}.run({tf}.is_variable_initialized(v))"
            listed = f"[v for v in {tf}.{function}() if {is_empty}]"
            listed = _names_of(lacking, place, draft) if by_name else listed
            place.run_once(f"{tf}.variables_initializer({listed})", draft)
    return f"run an initializer {place}"


def _names_of(variables: list[Operation], place: InsertionPoint, draft: Draft) -> str:
    """Return an expression that lists the variables: their names, or their optimizer's list."""
    sites = {draft.site(draft.op(op)) for op in variables}
    calls = {called_name(site.expression) for site in sites}
    if len(sites) == len(variables) and calls <= {"Variable", "get_variable"}:
        return f"[{', '.join(place.name_for(op, draft) for op in variables)}]"
    if len(sites) == 1 and calls <= {"minimize", "apply_gradients"}:
        (site,) = sites
        match site.expression:
            case ast.Call(func=ast.Attribute(value=ast.Name() | ast.Attribute() as optimizer)):
                return f"{ast.unparse(optimizer)}.variables()"
    raise CannotEdit


def start(initializer: Operation, place: InsertionPoint, draft: Draft) -> str:
    """Run the initializer of an iterator or a table."""
    store, name = target_of(initializer), f"{draft.editor(place.site).tf}.tables_initializer()"
    if store.kind.role is Role.ITERATOR and store.origin == initializer.origin:
        name = f"{place.name_for(store, draft)}.initializer"  # one call built both
    elif store.kind.role is Role.ITERATOR:
        name = place.name_for(initializer, draft)
    place.run_once(name, draft)
    return f"run {name} {place}"
