"""The open problem of lab 15: graphs whose buffers differ in size, and the cost of a plan.

A plan is a list of steps. Each step fires a node, or frees the buffer that a node has computed.
"""

from functools import partial
from random import Random
from typing import Any

import numpy as np

from minigraph import small_engine
from minigraph.course.expectations import Failure, expect, shown
from minigraph.small_engine import Edge, Execution, Graph, Node, Token

Sizes = dict[str, int]  # the bytes that each node allocates
Problem = tuple[Graph, list[Edge], Sizes]

SMALL, MEDIUM, LARGE = (100, 200), (300, 400, 500), (800, 1200, 1600)


def memory_graphs() -> dict[str, Problem]:
    """Return the problem's graphs by name, each with its fetches and the sizes of its buffers."""
    families = {"tree": _tree, "heads": _heads, "tangle": _tangle}
    problems = {}
    for family, build in families.items():
        for number in 1, 2, 3:
            builder = _Builder(Random(f"{family} {number}"))
            fetches = [(name, 0) for name in build(builder)]
            problems[f"{family} {number}"] = builder.graph, fetches, builder.sizes
    return problems


def peak_bytes(graph: Graph, fetches: list[Edge], plan: list[tuple[str, str]]) -> int:
    """Run a plan, and return the most bytes that its tokens held at one moment.

    Each step is `("fire", name)` or `("free", name)`. A step that cannot be done is an error.
    """
    expect(isinstance(plan, list), f"A plan is a list, and yours is {shown(plan)}.")
    execution, peak = small_engine.begin(graph, fetches, {}), 0
    for place, step in enumerate(plan):
        if fault := _fault_of(step, execution):
            raise Failure(f"`plan[{place}]` is `{step!r}`, but {fault}.")
        action, name = step
        if action == "fire":
            small_engine.fire_task(execution, (name, ()))
        else:
            del execution.sent[name, ()]
        buffers = {id(token): token.nbytes for (token,) in execution.sent.values()}
        peak = max(peak, sum(buffers.values()))
    for name, _ in fetches:
        expect((name, ()) in execution.fired, f"The plan never fires the fetch `{name}`.")
        expect((name, ()) in execution.sent, f"The plan frees `{name}`, which is a fetch.")
    return peak


def _fault_of(step: Any, execution: Execution) -> str | None:
    """Return why a step cannot be done now, or None if it can."""
    match step:
        case ["fire" | "free" as action, str(name)]:
            if name not in execution.graph:
                return f"the graph has no node `{name}`"
            if action == "free":
                return _why_not_held(name, execution)
            if (name, ()) in execution.fired:
                return "that node has already fired"
            for source, _ in execution.graph[name].inputs:
                if why := _why_not_held(source, execution):
                    return f"its input {why}"
            return None
    return 'a step must be `("fire", name)` or `("free", name)`'


def _why_not_held(name: str, execution: Execution) -> str | None:
    if (name, ()) not in execution.fired:
        return f"`{name}` has not fired yet"
    if (name, ()) not in execution.sent:
        return f"`{name}` has already been freed"
    return None


class _Builder:
    def __init__(self, random: Random) -> None:
        self.random = random
        self.graph: Graph = {}
        self.sizes: Sizes = {}

    def layer(self, sizes: tuple[int, ...], *inputs: str) -> str:
        """Add a node that allocates a buffer with one of these sizes, and return its name."""
        size = self.random.choice(sizes)
        return self._add("Layer" if inputs else "Const", inputs, partial(_layer, size), size)

    def identity(self, source: str) -> str:
        return self._add("Identity", (source,), lambda token: token, 0)

    def _add(self, type_: str, inputs: tuple[str, ...], kernel: Any, size: int) -> str:
        name = f"n{len(self.graph)}"
        self.graph[name] = Node(name, type_, tuple((x, 0) for x in inputs), (), kernel)
        self.sizes[name] = size
        return name


def _layer(size: int, *inputs: Token) -> Token:
    output = np.ones(size, np.uint8)
    for token in inputs:
        output += np.resize(token, size)
    return output


def _tree(builder: _Builder) -> list[str]:
    """Build a graph in which every value is used once."""
    random = builder.random

    def subtree(leaves: int) -> str:
        if leaves == 1:
            return builder.layer(SMALL + MEDIUM + LARGE)
        left = random.randint(1, max(1, leaves // 3))
        inputs = subtree(left), subtree(leaves - left)
        return builder.layer(SMALL + MEDIUM + LARGE[:1], *inputs)

    return [subtree(18)]


def _heads(builder: _Builder) -> list[str]:
    """Build a graph in which several results each need a summary of the same large values."""
    random = builder.random
    shared = [builder.layer(LARGE, builder.layer(SMALL)) for _ in range(5)]
    heads = []
    for _ in range(3):
        total = builder.layer(SMALL)
        for value in shared:
            source = builder.identity(value) if random.random() < 0.3 else value
            total = builder.layer(SMALL, total, source)
        heads.append(total)
    return heads


def _tangle(builder: _Builder) -> list[str]:
    """Build a graph with random edges, in which many values are used several times."""
    random, names = builder.random, list[str]()
    for _ in range(32):
        count = min(len(names), random.choice([0, 1, 1, 2, 2]))
        names.append(builder.layer(SMALL * 2 + LARGE, *random.sample(names[-10:], count)))
    used = {source for node in builder.graph.values() for source, _ in node.inputs}
    ends = [builder.layer(SMALL[:1], name) for name in names if name not in used]
    random.shuffle(ends)
    return [builder.layer(SMALL, *ends)]
