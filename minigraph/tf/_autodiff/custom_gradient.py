"""Gradient rules that a program defines, in place of the built-in ones."""

import inspect
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Any

from minigraph.engine.graph.graph import graph_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.values import dtypes, nest
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.gradient_registry import RULES, Rule
from minigraph.tf._core.passing import identity_n
from minigraph.tf._core.sources import convert_to_tensor

__all__ = ["RegisterGradient", "custom_gradient"]

Function = Callable[..., Any]

_REGISTERED: dict[str, Function] = {}


def RegisterGradient(op_type: str) -> Callable[[Function], Function]:
    """Register a rule for `gradient_override_map`. A later rule of that name replaces it."""
    if op_type in _built_in_rules():
        advice = "Choose a new name, and ask for it with graph.gradient_override_map."
        raise KeyError(f"Registering two gradient with name '{op_type}'! {advice}")

    def register(rule: Function) -> Function:
        _REGISTERED[op_type] = rule
        return rule

    return register


def custom_gradient(f: Function) -> Function:
    """Give `f` its own gradient. `f` must return its result and a gradient function.

    The gradient function takes the result's gradient, and returns the gradients of the arguments.
    If `f` uses trainable variables, the gradient function also takes `variables`, and returns a
    pair: the arguments' gradients and the variables' gradients.
    """

    @wraps(f)
    def decorated(*args: Any, **keywords: Any) -> Any:
        if keywords:
            what = (
                "custom_gradient supports keywords arguments only when eager execution is enabled."
            )
            raise ValueError(teaching(what, "Pass them by position. Each becomes a tensor."))
        inputs = [convert_to_tensor(arg) for arg in args]
        result, backward = f(*inputs)
        outputs = [convert_to_tensor(output) for output in nest.flatten(result)]
        variables = _variables_between(inputs, outputs)
        if variables and not _takes_variables(backward):
            what = "grad_fn must accept a keyword argument 'variables'."
            advice = f"The function uses '{variables[0].name}', which needs a gradient too."
            raise TypeError(teaching(what, advice))
        count, extra = len(outputs), {"variables": variables} if variables else {}
        # All these tensors go through one IdentityN, whose gradient skips the ops of `f`.
        passed = identity_n(outputs + inputs + variables)
        passed[0].op.gradient = lambda _, *grads: [
            [None] * count,
            backward(*grads[:count], **extra),
        ]
        return nest.pack(result, passed[:count])

    return decorated


def _variables_between(inputs: list[Tensor], outputs: list[Tensor]) -> list[Any]:
    """The trainable variables that the outputs depend on, other than through the inputs."""
    used = ancestors(outputs, but_not=set(inputs))
    variables = graph_of(outputs).variables
    return [variable for op, variable in variables.items() if op in used and variable.trainable]


def _takes_variables(backward: Function) -> bool:
    spec = inspect.getfullargspec(backward)
    return "variables" in spec.args + spec.kwonlyargs or spec.varkw is not None


def own_rule(op: Operation) -> Rule | None:
    """Return the gradient function that the user's program set for this op, or None."""
    chosen = op.gradient or _REGISTERED.get(op.type)
    if isinstance(chosen, str):
        by_name = _built_in_rules()
        if chosen in by_name:
            return by_name[chosen]
        if chosen not in _REGISTERED:
            what = f"No gradient defined for operation '{op.name}' (op type: {op.type})"
            raise LookupError(teaching(what, f'Define it with @tf.RegisterGradient("{chosen}").'))
        chosen = _REGISTERED[chosen]
    return None if chosen is None else _checked(chosen)


def _built_in_rules() -> dict[str, Rule]:
    import_module("minigraph.tf.nn")  # it has rules too, and is not loaded until it is used
    return {kind.name: rule for kind, rule in RULES.items()}


def _checked(function: Function) -> Rule:
    """Wrap a user's gradient function, to check the number and the shapes of its results."""

    def rule(op: Operation, *grads: Any) -> list[Any]:
        results = nest.flatten(function(op, *grads))
        if len(results) != len(op.inputs):
            what = (
                f"Num gradients {len(results)} generated for op '{op.name}' "
                f"do not match num inputs {len(op.inputs)}"
            )
            raise ValueError(teaching(what, "Give one for each input, or None where it has none."))
        for tensor, result in zip(op.inputs, results, strict=True):
            is_dense = isinstance(result, Tensor) and tensor.dtype is not dtypes.resource
            if is_dense and not result.shape.is_compatible_with(tensor.shape):
                what = "Incompatible shapes between op input and calculated input gradient."
                advice = f"'{tensor.name}' is {tensor.shape}, and its gradient is {result.shape}."
                raise ValueError(teaching(what, advice))
        return results

    return rule
