"""Comparing the gradients that a student's code builds with those of the real engine."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from minigraph import small_engine, tf
from minigraph.course.cells import namespace_after
from minigraph.course.expectations import Failure, expect, same, shown
from minigraph.course.stages.plain_graph import initialized
from minigraph.course.stages.programs import SampleProgram
from minigraph.small_engine import Edge, Graph, Node, State, Token

LONGEST_FORMULA = 400  # characters


def compare_gradients(
    program: SampleProgram, forward: Graph, graph: Graph, built: Any, state: State
) -> None:
    """Raise a Failure about the first wrong gradient, going backwards from the program's `y`.

    `graph` is `forward` with the gradients' nodes added, and `built` has each gradient's edge.
    """
    expect(isinstance(built, dict), f"`reverse_mode` should return a dict, not {shown(built)}.")
    expect(forward.items() <= graph.items(), "Add nodes to the graph, but change or remove none.")
    labels = {name: f"value of {name}" for name in forward}
    values: dict[str, Token] = {}
    for name, real in _real_gradients(program).items():
        expect(name in built, f"Your dict has no gradient for the node `{name}`.")
        require_edges(graph, [built[name]], f"For the node `{name}`, your dict holds")
        if fault := _fault_in(built[name], real, graph, state, values):
            formula = _formula(built[name], graph, labels)
            raise Failure(
                f"Going backwards from `y`, the first wrong gradient is that of `{name}`, "
                f"{_role_of(name, forward)}.\n{fault}\nYour engine builds it as "
                f"`{textwrap.shorten(formula, LONGEST_FORMULA, placeholder=' ...')}`."
            )
        labels.setdefault(built[name][0], f"gradient of {name}")


def require_edges(graph: Graph, edges: Sequence[Any], context: str) -> None:
    """Raise a Failure unless these edges, and the inputs of every node, are edges of the graph."""
    places = [(context, edge) for edge in edges]
    places += [(f"Your {x.type} node has the input", y) for x in graph.values() for y in x.inputs]
    for where, edge in places:
        match edge:
            case [str(name), 0] if name in graph:
                continue
        raise Failure(f"{where} `{edge!r}`, which is not an edge: a pair of a node's name and 0.")


def value_on(edge: Edge, graph: Graph, state: State, known: dict[str, Token] | None = None) -> Any:
    """Compute the value on an edge. `known` keeps the nodes' values from one call to the next."""
    known = {} if known is None else known
    if (name := edge[0]) not in known:
        inputs = [value_on(source, graph, state, known) for source in graph[name].inputs]
        known[name] = fire_node(graph[name], inputs, state)
    return known[name]


def fire_node(node: Node, inputs: list[Token], state: State) -> Token:
    """Return a node's output, or raise a Failure if its inputs' shapes do not fit."""
    try:
        return small_engine.apply_op(node, inputs, state)
    except ValueError:
        shapes = " and ".join(str(np.shape(x)) for x in inputs)
        raise Failure(
            f"Your {node.type} node gets inputs with the shapes {shapes}, which do not fit."
        ) from None


@cache
def _real_gradients(program: SampleProgram) -> dict[str, Token]:
    """Return the gradient of each node that `y` needs, with each node before its inputs."""
    y = namespace_after(program.source)["runs"][0][0]  # on a new graph, because this adds ops
    tensors = {y.op.name: y}
    for op in reversed(y.graph.get_operations()):
        if op.name in tensors:
            tensors[op.name] = tensors.pop(op.name)  # moves it after its consumers
            tensors |= {x.op.name: x for x in op.inputs}
    values = initialized(y.graph).run(tf.gradients(y, list(tensors.values())))
    return {name: np.asarray(value) for name, value in zip(tensors, values, strict=True)}


def _fault_in(
    edge: Edge, real: Token, graph: Graph, state: State, known: dict[str, Token]
) -> str | None:
    """Return how the gradient on an edge differs from the real one, or None if it does not."""
    try:
        got = value_on(edge, graph, state, known)
    except Failure as failure:
        return str(failure)
    if np.shape(got) != real.shape:
        return f"It has the shape {np.shape(got)}, and should have the shape {real.shape}."
    if not same(got, real):
        return f"It is {shown(got)}, and the real engine's is {shown(real)}."
    return None


def _role_of(name: str, forward: Graph) -> str:
    """Describe where a node is used, as in "an input of the Mul node `t0`"."""
    users = [f"the {x.type} node `{x.name}`" for x in forward.values() if (name, 0) in x.inputs]
    return f"an input of {' and '.join(users)}" if users else "the node of `y` itself"


def _formula(edge: Edge, graph: Graph, labels: Mapping[str, str]) -> str:
    node = graph[edge[0]]
    if node.name in labels:
        return labels[node.name]
    return f"{node.type}({', '.join(_formula(x, graph, labels) for x in node.inputs)})"
