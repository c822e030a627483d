"""Helpers that every `tf` function uses to build ops."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from minigraph.engine.graph.graph import get_default_graph, graph_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values.errors import teaching


def build_op(kind: OpType, *inputs: Any, name: str | None = None, **attrs: Any) -> Operation:
    """Add an op to the graph of its inputs, which may be tensors, variables or plain data."""
    return graph_of(*inputs).apply(kind, *inputs, name=name, **attrs)


def build(kind: OpType, *inputs: Any, name: str | None = None, **attrs: Any) -> Tensor:
    """Add an op, and return its first output."""
    return graph_of(*inputs).apply(kind, *inputs, name=name, **attrs).outputs[0]


def of_one(kind: OpType) -> Callable[..., Tensor]:
    """Make the `tf` function for an op with one input."""

    def function(x: Any, name: str | None = None) -> Tensor:
        return build(kind, x, name=name)

    return function


def of_two(kind: OpType) -> Callable[..., Tensor]:
    """Make the `tf` function for an op with two inputs."""

    def function(x: Any, y: Any, name: str | None = None) -> Tensor:
        return build(kind, x, y, name=name)

    return function


@contextmanager
def name_scope(
    name: str | None, default_name: str | None = None, values: Any = None
) -> Iterator[str]:
    """Open a name scope in the graph of `values`.

    Yields the scope's full name. An op that is given it as its `name` is named like the scope.
    """
    graph = graph_of(values)
    with graph.as_default(), graph.name_scope(default_name if name is None else name) as scope:
        yield scope


def seed_attr(op_seed: int | None) -> tuple[int, int] | None:
    """The `seed` attribute for the next random op. With None, each session draws other numbers."""
    graph = get_default_graph()
    if graph.seed is None and op_seed is None:
        return None
    return int(graph.seed or 0), int(graph.version if op_seed is None else op_seed)


def refuse(function: str, **arguments: Any) -> None:
    """Raise NotImplementedError if any of these unsupported arguments was given."""
    for argument, value in arguments.items():
        if value is not None and value is not False:
            what = f"minigraph's {function} does not support `{argument}`."
            raise NotImplementedError(teaching(what, "Ignoring it could change the result."))


def either(**spellings: Any) -> Any:
    """Return the value of an argument that has two names, or None. Giving both is an error."""
    given = {name: value for name, value in spellings.items() if value is not None}
    if len(given) > 1:
        what = "Cannot specify both '{1}' and '{0}'".format(*given)
        raise ValueError(teaching(what, "They are the old and the new name of one argument."))
    return next(iter(given.values()), None)
