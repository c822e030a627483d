"""Converts a graph of `tf` ops to the dicts and tuples that the small engine works on."""

import re
from typing import Any

import numpy as np

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.op_def import Flow, Role
from minigraph.engine.runtime.session import Session
from minigraph.small_engine import NOTHING, Edge, Graph, Node, State, Token

_STATEFUL = {"Variable", "FIFOQueue", "Assign", "AssignAdd", "ScatterUpdate", "Enqueue", "Dequeue"}


def plain(*fetches: Any) -> tuple[Graph, list[Edge], State]:
    """Return the fetches' graph, an edge for each fetch, and the state after initialization."""
    if not fetches or not all(hasattr(fetch, "graph") for fetch in fetches):
        raise TypeError("Give plain some tensors or ops, not in a list: plain(push, pop).")
    ops = fetches[0].graph.get_operations()
    session, state = initialized(fetches[0].graph), State()
    for op in ops:
        if op.kind.role is Role.VARIABLE:
            state[op.name] = np.array(session.run(op.outputs[0]))
        elif op.kind.role is Role.QUEUE:
            state[op.name] = []
    for_initializers = _only_for_initializers(ops)
    graph = {op.name: _node(op) for op in ops if op not in for_initializers}
    return graph, [edge_of(fetch) for fetch in fetches], state


def initialized(graph: Any) -> Session:
    """Return a new session in which every variable of the graph is initialized."""
    session = Session(graph=graph)
    for op in graph.get_operations():
        if op.part is Part.INITIALIZER:
            session.run(op)
    return session


def edge_of(fetch: Any) -> Edge:
    element = fetch.graph.as_graph_element(fetch)
    return (
        (element.op.name, element.value_index) if isinstance(element, Tensor) else (fetch.name, 0)
    )


def _only_for_initializers(ops: list[Operation]) -> set[Operation]:
    found = {op for op in ops if op.part is Part.INITIALIZER}
    users = {op: [user for user in ops if op in user.sources] for op in ops}
    for op in reversed(ops):
        if users[op] and found.issuperset(users[op]):
            found.add(op)
    return found


def _node(op: Operation) -> Node:
    type_ = re.sub("^Ref|^Queue|V2$", "", op.type)
    is_arithmetic = (op.kind.pure or op.kind.role is Role.CONSTANT) and len(op.outputs) < 2
    has_components = len(op.attrs.get("dtypes", ())) > 1
    is_known = is_arithmetic or op.kind.role is Role.PLUMBING or type_ in (*_STATEFUL, "NoOp")
    if not is_known or has_components:
        raise NotImplementedError(
            f"The small engine cannot run the {op.type} '{op.name}'. It has constants, arithmetic, "
            "tf.Variable, assign, assign_add, scatter_update, a FIFOQueue of one component, "
            "cond and while_loop. tf.reset_default_graph() clears what earlier cells built."
        )

    def kernel(*inputs: Token) -> Token:
        if len(inputs) != len(op.inputs):
            counts = f"{len(op.inputs)} inputs, and got {len(inputs)}"
            raise TypeError(f"This {type_} takes {counts}. A control edge's token is not an input.")
        if type_ in (*_STATEFUL, "Switch", "Merge"):
            raise NotImplementedError(f"{type_} has no kernel: the executor does its work.")
        if type_ in ("Identity", "Enter", "Exit", "NextIteration"):
            return inputs[0]
        return op.compute(inputs)[0] if op.outputs else NOTHING

    loop = op.context.name if op.context and op.kind.flow is Flow.ENTER else ""
    inputs, after = tuple(map(edge_of, op.inputs)), tuple(x.name for x in op.control_inputs)
    return Node(op.name, type_, inputs, after, kernel, loop, op.attrs.get("is_constant", False))
