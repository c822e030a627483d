"""`tf.function`: builds a Python function's ops, with control edges to keep them in order.

    @tf.function
    def swap():
        kept = left.read_value(); left.assign(right); right.assign(kept)

Each op on a variable waits for the previous op on that variable, and the results wait for the
last one. So every op runs, in the order of the lines.

To "trace" the function is to call it and record the ops that it builds. That is done once for each
"signature": the dtypes and shapes of the tensor arguments, and the values of the others. A later
call with the same signature copies the recorded ops.
"""

import functools
import inspect
from collections.abc import Callable, Hashable
from types import MethodType
from typing import Any, NamedTuple

import numpy as np

from minigraph.engine.graph.graph import Graph, get_default_graph, graph_of
from minigraph.engine.graph.nodes import Operation, Tensor, op_of
from minigraph.engine.graph.structure import Loop, Part, outward
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Spec
from minigraph.engine.values import nest
from minigraph.engine.values.dtypes import as_dtype
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.tensor_shape import TensorShape
from minigraph.tf._control_flow.program_order import order_effects, private_collections
from minigraph.tf._core.building import refuse
from minigraph.tf._core.control_edges import group, no_op, with_dependencies
from minigraph.tf._core.sources import identity
from minigraph.tf._state.templates import OpTemplate
from minigraph.tf._state.variable_scope import get_variable_scope

__all__ = ["TensorSpec", "function"]


class TensorSpec:
    def __init__(self, shape: Any, dtype: Any = "float32", name: str | None = None) -> None:
        self.shape, self.dtype, self.name = TensorShape(shape), as_dtype(dtype), name

    def is_compatible_with(self, other: Any) -> bool:
        return self.dtype is other.dtype.base_dtype and self.shape.is_compatible_with(other.shape)


def function(
    func: Any = None,
    input_signature: Any = None,
    autograph: bool = True,
    experimental_autograph_options: Any = None,
    experimental_relax_shapes: bool = False,
    experimental_compile: bool | None = None,
) -> Any:
    """Make a function that is traced. There is no AutoGraph: use tf.cond and tf.while_loop."""
    refuse("function", experimental_relax_shapes=experimental_relax_shapes)
    if func is None:
        return functools.partial(Function, input_signature=input_signature)
    return Function(func, input_signature)


class _Call(NamedTuple):
    """The arguments of one call."""

    structure: Any  # the positional arguments and the keyword arguments, as a pair
    leaves: list[Any]
    specs: list[TensorSpec | None]  # what the input signature says about each leaf


class _Trace(NamedTuple):
    template: OpTemplate
    results: Any  # the structure of the first call's results, which later calls also return
    call: _Call  # kept so that the id of an argument is not used again


class Function:
    def __init__(self, func: Callable[..., Any], input_signature: Any) -> None:
        functools.update_wrapper(self, func, updated=())
        self._func = func
        self._input_signature = None if input_signature is None else tuple(input_signature)
        self._traces: dict[Hashable, _Trace] = {}
        self._methods: dict[int, Function] = {}

    def __get__(self, instance: Any, owner: Any = None) -> "Function":
        """Bind the function as a method, with separate traces for each instance."""
        if instance is None:
            return self
        if id(instance) not in self._methods:
            method = MethodType(self._func, instance)
            self._methods[id(instance)] = Function(method, self._input_signature)
        return self._methods[id(instance)]

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        graph = graph_of(args, kwargs)
        call = self._bind(graph, args, kwargs)
        outline = repr(nest.map_leaves(lambda _: None, call.structure))
        signature = graph, outline, *map(_signature, call.leaves, call.specs)
        name = getattr(self._func, "__name__", "").strip("<_>") or "function"
        with graph.as_default(), graph.name_scope(name) as scope:
            if trace := self._traces.get(signature):
                tensors = [leaf for leaf in call.leaves if isinstance(leaf, Tensor)]
                results = trace.template.paste(no_op("called"), scope, tensors)
                return nest.pack(trace.results, results)
            gate, arguments, results = self._trace_without_new_variables(graph, call)
        if not _is_in_backward_loop(graph):  # else some of the traced ops are in the forward loop
            template = OpTemplate(gate, scope, arguments, nest.flatten(results))
            self._traces[signature] = _Trace(template, nest.map_leaves(id, results), call)
        _make_private(gate, nest.flatten(results))
        return results

    def _bind(self, graph: Graph, args: Any, kwargs: Any) -> _Call:
        """Put the arguments in one form, whether they came by position, by name or by default."""
        bound = inspect.signature(self._func).bind(*args, **kwargs)
        given = len(bound.args) + len(bound.kwargs)
        bound.apply_defaults()
        if self._input_signature is None:
            structure = bound.args, bound.kwargs
            leaves = nest.flatten(structure)
            leaves = [graph.convert(x) if isinstance(x, np.ndarray) else x for x in leaves]
            return _Call(structure, leaves, [None] * len(leaves))
        if given > len(self._input_signature):
            what = "When input_signature is provided, only pass arguments covered by it."
            raise TypeError(teaching(what, "Add a TensorSpec for each other argument."))
        covered = bound.args[: len(self._input_signature)]
        specs = nest.flatten(self._input_signature)
        pairs = zip(nest.flatten_up_to(self._input_signature, covered), specs, strict=True)
        return _Call((self._input_signature, {}), [_as_tensor(graph, *x) for x in pairs], specs)

    def _trace_without_new_variables(
        self, graph: Graph, call: _Call
    ) -> tuple[Operation, list[Tensor], Any]:
        """Trace the function, and trace it again if that created variables.

        Only the very first trace may create variables.
        """
        before, variables = graph.version, len(graph.variables)
        traced = _trace(self._func, call)
        if len(graph.variables) > variables and not self._traces:
            _make_private(traced[0], [])
            for op in graph.built_since(before):
                op.part = op.part or Part.TEMPLATE
            variables = len(graph.variables)
            traced = _trace(self._func, call)
        if len(graph.variables) > variables:
            what = "tf.function-decorated function tried to create variables on non-first call."
            advice = "Create them outside the function, or only if they do not exist yet."
            raise ValueError(teaching(what, advice))
        return traced


def _make_private(gate: Operation, results: list[Any]) -> None:
    """Mark a call's ops as not fetchable, except its results and the ops that initializers need."""
    inside = {gate}
    for op in gate.graph.built_since(gate.number + 1):
        if not inside.isdisjoint(op.sources):
            inside.add(op)
    initializers = [op for op in inside if op.part is Part.INITIALIZER]
    returned = {op_of(result) for result in results if result is not None}
    gate.graph.private_ops |= inside - returned - ancestors(initializers)


def _is_in_backward_loop(graph: Graph) -> bool:
    return any(isinstance(context, Loop) and context.recall for context in outward(graph.context))


def _as_tensor(graph: Graph, argument: Any, spec: TensorSpec) -> Tensor:
    is_array = isinstance(argument, np.ndarray)
    tensor = graph.convert(argument, spec.dtype if is_array else None, prefer=spec.dtype)
    if not spec.is_compatible_with(tensor):
        what = f"Python inputs incompatible with input_signature: {tensor!r}"
        raise ValueError(teaching(what, f"It should be {spec.dtype.name}, of shape {spec.shape}."))
    return tensor


def _signature(leaf: Any, spec: TensorSpec | None) -> Hashable:
    """The key that selects a trace: a tensor's dtype and shape, or a Python value."""
    if isinstance(leaf, Tensor):
        return None if spec else (leaf.dtype.base_dtype, leaf.spec.shape)
    return leaf if isinstance(leaf, Hashable) else ("id", id(leaf))


def _trace(func: Callable[..., Any], call: _Call) -> tuple[Operation, list[Tensor], Any]:
    """Call `func`. Return an op that all its ops wait for, its tensor arguments and its results."""
    graph, variable_scope = get_default_graph(), get_variable_scope()
    gate = no_op("called")
    with graph.inside(graph.context, ()), graph.control_dependencies([gate]):
        leaves = list(map(_argument, call.leaves, call.specs))
        args, kwargs = nest.pack(call.structure, leaves)
        saved, variable_scope.use_resource = variable_scope.use_resource, True
        try:
            with private_collections(graph):
                returned = func(*args, **kwargs)
        finally:
            variable_scope.use_resource = saved
        returned = nest.map_leaves(_converted, returned)
        effects = order_effects(graph.built_since(gate.number + 1), graph.context)
        with graph.control_dependencies(effects):
            results = group() if returned is None else nest.map_leaves(_result, returned)
    if effects:
        for result in nest.flatten(results):
            if isinstance(result, Tensor):
                result.op.gradient = _gradient_after_call
    return gate, [leaf for leaf in leaves if isinstance(leaf, Tensor)], results


def _argument(leaf: Any, spec: TensorSpec | None) -> Any:
    """The argument that the traced function receives.

    A tensor's constant value is hidden, since a later call passes another value.
    """
    if not isinstance(leaf, Tensor):
        return leaf
    argument = identity(leaf, "argument")
    argument.spec = Spec(argument.dtype, spec.shape.sizes if spec else argument.spec.shape)
    return argument


def _converted(leaf: Any) -> Any:
    is_value = leaf is not None and not isinstance(leaf, Operation)
    return get_default_graph().convert(leaf) if is_value else leaf


def _result(leaf: Any) -> Any:
    """A new op for a returned value, so that it can wait for the function's effects."""
    if isinstance(leaf, Operation):
        return group(leaf)
    return leaf if leaf is None else identity(leaf)


def _gradient_after_call(result: Operation, grad: Any) -> Tensor:
    """Make the gradient wait for the whole function, so that its effects happen too."""
    return with_dependencies([identity(result.outputs[0])], result.graph.convert(grad))
