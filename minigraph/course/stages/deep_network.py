"""The open problem of lab 16: a deep network, and the cost of an order for its gradients."""

from copy import deepcopy
from functools import cache
from typing import Any

import numpy as np

from minigraph import small_engine, tf
from minigraph.course.expectations import Failure, expect, expect_equal, shown
from minigraph.course.stages.gradients import fire_node
from minigraph.course.stages.plain_graph import plain
from minigraph.engine.graph.defaults import fresh_defaults
from minigraph.small_engine import Edge, Graph, State, Token

LAYERS = 40
TRAINING_STEPS, LEARNING_RATE = 8, 0.02


def deep_network() -> tuple[Graph, Edge, list[str], State]:
    """Return the network's graph, the edge of its loss, the names of its weights, and its state."""
    graph, (loss,), state = _built_once()
    return dict(graph), loss, [f"w{layer}" for layer in range(LAYERS)], deepcopy(state)


@cache
def _built_once() -> tuple[Graph, list[Edge], State]:
    random = np.random.default_rng(16)
    with fresh_defaults():
        h: Any = tf.Variable(random.uniform(0.5, 1.5, (4, 3)), name="x")
        for layer in range(LAYERS):
            w = tf.Variable(random.uniform(-0.5, -0.2, (3, 3)), name=f"w{layer}")
            z = tf.matmul(h, w, name=f"z{layer}")
            h = tf.add(h, tf.exp(z, name=f"e{layer}"), name=f"h{layer}")
        error = tf.subtract(h, tf.Variable(np.full((4, 3), 3.0), name="target"), name="error")
        return plain(tf.multiply(error, error, name="loss"))


def peak_values(graph: Graph, gradients: dict[str, Edge], order: list[str]) -> int:
    """Return the most values that are alive at one moment, when the nodes fire in this order.

    A value is alive from the step that computes it to the last step that reads it. Variables,
    their reads and the finished gradients are not counted: every order needs room for those.
    """
    _require_a_legal_order(graph, gradients, order)
    results = {name for name, _ in gradients.values()}
    needed_later: set[str] = set()
    peak = 0
    for name in reversed(order):
        inputs = {source for source, _ in graph[name].inputs}
        alive = (needed_later | inputs | {name}) - results
        peak = max(peak, sum(graph[x].type not in ("Variable", "Identity") for x in alive))
        needed_later = (needed_later - {name}) | inputs
    return peak


def _require_a_legal_order(graph: Graph, gradients: dict[str, Edge], order: list[str]) -> None:
    """Raise a Failure unless each node comes after its inputs, and every gradient is computed."""
    expect(isinstance(order, list), f"The order should be a list, and yours is {shown(order)}.")
    fired = set()
    for place, name in enumerate(order):
        step = f"`order[{place}]` is `{name!r}`"
        expect(isinstance(name, str) and name in graph, f"{step}, which is not a node's name.")
        for source, _ in graph[name].inputs:
            expect(source in fired, f"{step}, but its input `{source}` has not fired yet.")
        fired.add(name)
    for weight, (name, _) in gradients.items():
        expect(name in fired, f"The order never fires `{name}`, your gradient for `{weight}`.")


def with_our_kernels(graph: Graph, forward: Graph) -> Graph:
    """Return `graph`, with each node that is not in `forward` built again by `add_node`.

    A student's own kernel could do the work of several ops in one node.
    """
    expect(forward.items() <= graph.items(), "Add nodes to the graph, but change or remove none.")
    rebuilt = dict(forward)
    for name in graph.keys() - forward.keys():
        scratch: Graph = {}
        try:
            made, _ = small_engine.add_node(scratch, graph[name].type, *graph[name].inputs)
        except (TypeError, ValueError) as error:
            raise Failure(f"`{name}` is not a node that `add_node` makes. {error}") from None
        rebuilt[name] = scratch[made]._replace(name=name)
    return rebuilt


def train(graph: Graph, gradients: dict[str, Edge], order: list[str]) -> list[float]:
    """Do gradient descent with these gradients, and return the loss before each step.

    Raises a Failure if a gradient differs from the one that reverse mode gives.
    """
    our_graph, loss, weights, state = deep_network()
    ours = small_engine.reverse_mode(our_graph, loss)
    losses = []
    for _ in range(TRAINING_STEPS):
        got = _fire_in_order(graph, order, state)
        wanted = _fire_in_order(our_graph, list(our_graph), state)
        for weight in reversed(weights):
            gradient = got[gradients[weight][0]]
            expect_equal(gradient, wanted[ours[weight][0]], f"your gradient for `{weight}`")
            state[weight] = state[weight] - LEARNING_RATE * gradient
        losses.append(float(wanted[loss[0]].sum()))
    return losses


def _fire_in_order(graph: Graph, order: list[str], state: State) -> dict[str, Token]:
    """Compute the nodes in this order, and return the latest value of each."""
    values: dict[str, Token] = {}
    for name in order:
        values[name] = fire_node(graph[name], [values[x] for x, _ in graph[name].inputs], state)
    return values
