"""`tf.function`: trace once for each signature, and infer the control edges that the body implies.

    @tf.function
    def swap():
        kept = left.read_value(); left.assign(right); right.assign(kept)

Each op on a variable waits for the one before it on that variable, and the results wait for the
last. So everything runs, in the order of the lines. A later call pastes a copy of the traced ops.
"""

import functools
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

import numpy as np

from minigraph.engine.graph.copying import paste
from minigraph.engine.graph.graph import Graph, get_default_graph, graph_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import STORES, Role, Spec
from minigraph.engine.values import nest
from minigraph.engine.values.dtypes import as_dtype
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.tensor_shape import TensorShape
from minigraph.tf._core.control_edges import group, no_op
from minigraph.tf._core.sources import identity
from minigraph.tf._state.variable_scope import get_variable_scope

__all__ = ["TensorSpec", "function"]


class TensorSpec:
    def __init__(self, shape: Any, dtype: Any = "float32", name: str | None = None) -> None:
        self.shape, self.dtype, self.name = TensorShape(shape), as_dtype(dtype), name

    def is_compatible_with(self, other: Any) -> bool:
        return self.dtype is other.dtype.base_dtype and self.shape.is_compatible_with(other.shape)


class _Trace(NamedTuple):
    scope: str
    gate: Operation  # all the rest wait for it, and it waits as the call does
    arguments: list[Tensor]
    ops: list[Operation]
    results: Any


def function(
    func: Any = None, input_signature: Any = None, autograph: bool = True, **experimental: Any
) -> Any:
    """There is no AutoGraph: write tf.cond and tf.while_loop, and not `if` and `while`."""
    if func is None:
        return functools.partial(function, input_signature=input_signature)
    traces: dict[Hashable, _Trace] = {}

    @functools.wraps(func)
    def call(*args: Any, **kwargs: Any) -> Any:
        graph = graph_of(args, kwargs)
        given = nest.flatten((args, kwargs))
        specs = [None] * (len(given) - len(nest.flatten(input_signature or ()))) + nest.flatten(
            input_signature or ()
        )
        leaves = [_as_argument(graph, leaf, spec) for leaf, spec in zip(given, specs, strict=True)]
        outline = repr(nest.map_leaves(lambda _: None, (args, kwargs)))
        signature = graph, outline, *map(_signature, leaves, specs)
        with (
            graph.as_default(),
            graph.name_scope(getattr(func, "__name__", "function").strip("<_>")) as scope,
        ):
            if signature in traces and graph.context is None:
                return _pasted(
                    traces[signature], scope, [x for x in leaves if isinstance(x, Tensor)]
                )
            trace = _traced(
                lambda x: func(*x[0], **x[1]), nest.pack((args, kwargs), leaves), specs, scope
            )
        if graph.context is None:
            traces[signature] = trace
        return trace.results

    return call


def _as_argument(graph: Graph, leaf: Any, spec: TensorSpec | None) -> Any:
    if spec is None:
        return graph.convert(leaf) if isinstance(leaf, np.ndarray) else leaf
    tensor = graph.convert(leaf, prefer=spec.dtype)
    if not spec.is_compatible_with(tensor):
        what = f"Python inputs incompatible with input_signature: {tensor!r}"
        raise ValueError(teaching(what, f"It should be {spec.dtype.name}, of shape {spec.shape}."))
    return tensor


def _signature(leaf: Any, spec: TensorSpec | None) -> Hashable:
    """A tensor counts by its type and shape. Any Python value is a signature of its own."""
    if isinstance(leaf, Tensor):
        return None if spec else (leaf.dtype.base_dtype, leaf.spec.shape)
    return (type(leaf), leaf) if isinstance(leaf, Hashable) else id(leaf)


def _traced(body: Callable[[Any], Any], given: Any, specs: list[Any], scope: str) -> _Trace:
    graph, variable_scope = get_default_graph(), get_variable_scope()
    before, gate = graph.version, no_op("called")
    with graph.inside(graph.context, ()), graph.control_dependencies([gate]):
        leaves = [
            identity(x, "argument") if isinstance(x, Tensor) else x for x in nest.flatten(given)
        ]
        for leaf, spec in zip(leaves, specs, strict=True):
            if spec:
                leaf.spec = Spec(leaf.dtype, spec.shape.sizes)
            elif isinstance(leaf, Tensor):
                leaf.spec = leaf.spec._replace(constant=None)  # a later call brings another value
        wish, variable_scope.use_resource = variable_scope.use_resource, True
        try:
            returned = body(nest.pack(given, leaves))
        finally:
            variable_scope.use_resource = wish
        made = [x for op, x in graph.variables.items() if op.number >= before]
        once = ancestors(
            x for variable in made for x in (variable.initializer, variable._as_element())
        )
        ops = [op for op in graph.built_since(before) if op not in once]
        with graph.control_dependencies(infer_control_edges(ops, graph.context)):
            results = group() if returned is None else nest.map_leaves(_waiting, returned)
    ops = [op for op in graph.built_since(before) if op not in once]
    return _Trace(scope, gate, [x for x in leaves if isinstance(x, Tensor)], ops, results)


def infer_control_edges(ops: list[Operation], context: Any) -> list[Operation]:
    """Chain the ops on each resource, and those that print or call Python. Gives the last ones."""
    latest: dict[Operation | None, Operation] = {}
    for op in ops:
        if (
            op.context is context
            and op.stateful
            and op.kind.role not in (*STORES, Role.RANDOM)
            and op.part is None
        ):
            resource = op.inputs[0].op if op.kind.effect.on_resource else None
            while resource and resource.inputs and resource.kind.role not in STORES:
                resource = resource.inputs[0].op
            if resource in latest and latest[resource] not in op.sources:
                op.control_inputs.append(latest[resource])
            latest[resource] = op
    return list(latest.values())


def _waiting(result: Any) -> Any:
    if isinstance(result, Operation):
        return group(result)
    return result if result is None else identity(result)


def _pasted(trace: _Trace, scope: str, arguments: list[Tensor]) -> Any:
    graph, gate = trace.gate.graph, no_op("called")
    inside = set(trace.ops) - {trace.gate}
    outside = {x: x for op in graph.get_operations() if op not in inside for x in (op, *op.outputs)}
    copies = paste(
        [op for op in trace.ops if op in inside],
        graph,
        scope,
        outside | {trace.gate: gate},
        trace.scope,
    ).copies
    for old, new in zip(trace.arguments, arguments, strict=True):
        copies[old.op].inputs = [new]
    return nest.map_leaves(lambda result: copies.get(result), trace.results)
