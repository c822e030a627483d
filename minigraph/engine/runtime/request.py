"""A call of `session.run`: checking its fetches and feeds, and returning its results."""

import copy
from collections.abc import Iterator
from itertools import islice
from typing import Any, cast

import numpy as np

from minigraph.engine.graph.defaults import advice_for_a_thread
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.nodes import Element, Operation, Tensor, op_of
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.rewriting import Change, RewrittenGraph
from minigraph.engine.runtime.executor import Execution, Feeds
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.values import nest, shapes
from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.dtypes import bool_, string
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.engine.values.literals import coerce

Plans = dict[tuple[tuple[Element, ...], tuple[Tensor, ...]], Plan]


class Request:
    """The checked fetches and feeds of one run, with the plan that computes them."""

    def __init__(
        self, graph: Graph, fetches: Any, feed_dict: Any, plans: Plans, turned_off: frozenset[str]
    ) -> None:
        """Check the fetches and feeds, and find their plan in `plans` or add it there."""
        if not graph.version:
            advice = "The ops went to another graph. Build them inside `with graph.as_default():`."
            raise RuntimeError(
                teaching("The Session graph is empty.", advice + advice_for_a_thread())
            )
        leaves = nest.flatten(fetches)
        for leaf in leaves:  # a rewritten graph runs on its original's state
            if (own := getattr(leaf, "graph", graph)) is not graph and isinstance(own, Graph):
                graph = own if own.original is graph else graph
        self.graph = graph
        self.feeds: Feeds = {}
        # A fed string that is fetched comes back as it was given, and so not as bytes.
        self._texts: dict[Tensor, Value] = {}
        for tensor, data in _feeds(graph, feed_dict) if feed_dict else ():
            self.feeds[tensor] = _feed_value(tensor, data)
            if tensor.dtype is string:
                self._texts[tensor] = allocate(data, string.numpy)
        if IndexedSlices in map(type, leaves):
            parts = [x.parts() if isinstance(x, IndexedSlices) else x for x in leaves]
            fetches, leaves = nest.pack(fetches, parts), nest.flatten(parts)
        self.elements = tuple([_fetch(graph, leaf) for leaf in leaves])
        self.fetches = nest.pack(fetches, self.elements)
        key = self.elements, tuple(self.feeds)
        plan = plans.get(key)
        if plan is None or plan.is_stale:
            plan = plans[key] = Plan(*key)
        self.plan = plan
        self.turned_off = turned_off  # the parts of the optimizer that its session turns off
        self._source: Request | None = None

    @property
    def as_written(self) -> "Request":
        """The request as the program made it, before any optimization."""
        return self._source or self

    def on(self, graph: RewrittenGraph, plan: Plan | None = None) -> "Request":
        """The same request, for a rewritten copy of its graph."""
        moved, counterpart = copy.copy(self), cast(Any, graph.counterpart)
        moved.graph, moved.elements = graph, tuple(map(counterpart, self.elements))
        moved.fetches = nest.pack(self.fetches, moved.elements)
        moved.feeds = {counterpart(tensor): value for tensor, value in self.feeds.items()}
        moved._texts = {counterpart(tensor): value for tensor, value in self._texts.items()}
        moved.plan = plan or Plan(moved.elements, tuple(moved.feeds))
        return moved

    def optimized(self, fuel: int | None = None) -> "Request":
        """The request after graph optimization, which stops after `fuel` rewrites if given."""
        from minigraph.engine.optimizer.grappler import optimize  # most programs never ask
        from minigraph.engine.optimizer.rewriter import Rewriter

        if fuel not in self.plan.optimized:
            graph = Rewriter(self.graph, self.elements, tuple(self.feeds))
            is_changed = list(islice(optimize(graph, self.turned_off), fuel))
            graph.renumber()
            self.plan.optimized[fuel] = (graph, self.on(graph).plan) if is_changed else None
        if (found := self.plan.optimized[fuel]) is None:
            return self
        moved = self.on(*found)
        moved._source = self
        return moved

    @property
    def rewrites(self) -> list[Change]:
        """The changes that the optimizer made to this request's graph."""
        return cast(RewrittenGraph, self.graph).log if self._source else []

    def result(self, execution: Execution) -> Any:
        """Return copies of the fetched values, or raise the run's error.

        The copies are made when the run ends, so a fetch sees every earlier write to its buffer.
        """
        if execution.error:
            raise execution.error
        return nest.pack(self.fetches, [self._export(x, execution) for x in self.elements])

    def _export(self, element: Element, execution: Execution) -> Any:
        if isinstance(element, Operation):
            return None
        token = self._texts.get(element, execution.fetched.get(self.plan.fetches[element]))
        if isinstance(token, np.ndarray):
            return token.copy() if token.ndim or element in self.feeds else token[()]
        if token is None:
            what = f"Retval[{list(self.plan.fetches).index(element)}] does not have value"
            advice = "It depends on a branch that was not taken. Fetch the cond's own result."
            raise InvalidArgumentError.saying(what, advice, element.op)
        what = f"'{element.name}' is a handle, which cannot be fetched"
        raise InvalidArgumentError.saying(what, "Fetch a read or a dequeue.", element.op)


def _fetch(graph: Graph, fetch: Any) -> Element:
    try:
        element = graph.as_graph_element(fetch)
    except TypeError as error:
        what = (
            f"Fetch argument {fetch!r} has invalid type {type(fetch)}, "
            f"must be a string or Tensor. ({error})"
        )
        advice = (
            "Only tensors, variables and ops can be fetched. Has a result taken its tensor's name?"
        )
        if fetch is None:
            advice = (
                "Either a gradient is missing, or an op's result, None, has taken the op's name."
            )
        raise TypeError(teaching(what, advice)) from None
    except (KeyError, ValueError) as error:
        what = f"Fetch argument {fetch!r} cannot be interpreted as a Tensor."
        raise ValueError(f"{what} {error.args[0]}") from None
    op = op_of(element)
    if not op.context and not op.graph.is_fetchable(op):
        what = f"Operation {op.name!r} has been marked as not fetchable."
        advice = "The program called prevent_fetching on it."
        if op in graph.private_ops:
            advice = "It comes from inside a tf.function. Return it, and use the call's result."
        raise ValueError(teaching(what, advice))
    if op.context:
        advice = (
            f"It is inside '{op.context.name}', so a run may give it no value, or many. "
            "Return it from the branch or the body, and fetch that result."
        )
        raise ValueError(
            teaching(f"Operation '{op.name}' has been marked as not fetchable.", advice)
        )
    return element


def _feeds(graph: Graph, feed_dict: Any) -> Iterator[tuple[Tensor, Any]]:
    if not hasattr(feed_dict, "items"):
        advice = "The second argument is feed_dict: {placeholder: value}. Fetches go in one list."
        raise TypeError(teaching("input must be a dictionary", advice))
    for key, data in feed_dict.items():
        if isinstance(key, tuple):
            yield from _feeds(graph, dict(zip(key, data, strict=True)))
        else:
            yield _feed_key(graph, key), data


def _feed_key(graph: Graph, key: Any) -> Tensor:
    try:
        tensor = graph.as_graph_element(key, allow_operation=False)
    except (KeyError, TypeError, ValueError) as error:
        what = f"Cannot interpret feed_dict key as Tensor: {error.args[0]}"
        advice = "A key is a tensor of this session's graph. Has a result taken its Python name?"
        raise TypeError(teaching(what, advice)) from None
    assert isinstance(tensor, Tensor)
    if not graph.is_feedable(tensor):
        advice = (
            "It is inside a loop, with a value for each iteration. Build the placeholder outside."
            if tensor.op.context
            else "The program called prevent_feeding on it."
        )
        raise ValueError(teaching(f"Tensor {tensor} may not be fed.", advice))
    return tensor


def _feed_value(tensor: Tensor, data: Any) -> Value:
    advice = "A feed is data: numbers, lists or arrays. Run the tensor first, or use it directly."
    if isinstance(data, Tensor):
        raise TypeError(teaching("The value of a feed cannot be a tf.Tensor object.", advice))
    if isinstance(data, Operand):
        raise ValueError(teaching("setting an array element with a sequence.", advice))
    try:
        value = coerce(data, tensor.dtype)
        if tensor.dtype is bool_ and isinstance(data, int) and data not in (0, 1):
            raise OverflowError(f"{data} is not a bool")
    except NotImplementedError:  # a tensor inside a list
        raise ValueError(teaching("setting an array element with a sequence.", advice)) from None
    except OverflowError as error:
        what = f"Type of feed value is not compatible with Tensor type {tensor.dtype.name}: {error}"
        raise TypeError(teaching(what, "Give the placeholder a larger type.")) from None
    except (TypeError, ValueError) as error:
        kind = ValueError if isinstance(error, ValueError) else TypeError
        advice = (
            f"The feed for '{tensor.name}' must make a rectangular array of {tensor.dtype.name}."
        )
        raise kind(teaching(str(error), advice)) from None
    if not shapes.compatible(tensor.spec.shape, value.shape):
        what = (
            f"Cannot feed value of shape {value.shape} for Tensor '{tensor.name}', "
            f"which has shape '{tensor.shape}'"
        )
        advice = "A feed is never reshaped or broadcast. Reshape it, or declare that size as None."
        raise ValueError(teaching(what, f"{advice}\n\n{tensor.op.whereabouts}"))
    return value
