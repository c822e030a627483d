"""Gradient rules that a program brings along, in place of those in the table."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from minigraph.graph.graph import graph_of
from minigraph.graph.nodes import Operation
from minigraph.ops.picking import RESOURCE_GATHER
from minigraph.ops.variables import READ_VARIABLE
from minigraph.tf._derivatives import RULES, Rule
from minigraph.tf._passing import identity_n
from minigraph.tf._sources import convert_to_tensor
from minigraph.values import nest
from minigraph.values.errors import teaching

__all__ = ["RegisterGradient", "custom_gradient"]

Function = Callable[..., Any]

_REGISTERED: dict[str, Function] = {}


def RegisterGradient(op_type: str) -> Callable[[Function], Function]:
    """Name a rule for `gradient_override_map`. Naming it again replaces it, so a cell can rerun."""
    if any(kind.name == op_type for kind in RULES):
        advice = "Choose a new name, and ask for it with graph.gradient_override_map."
        raise KeyError(f"Registering two gradient with name '{op_type}'! {advice}")

    def register(rule: Function) -> Function:
        _REGISTERED[op_type] = rule
        return rule

    return register


def custom_gradient(f: Function) -> Function:
    """`f` gives its result, and a function from that result's gradient to its arguments'."""

    @wraps(f)
    def decorated(*args: Any) -> Any:
        inputs = [convert_to_tensor(arg) for arg in args]
        graph = graph_of(inputs)
        first = graph.version
        result, backward = f(*inputs)
        built = graph.get_operations()[first:]
        if any(op.kind in (READ_VARIABLE, RESOURCE_GATHER) for op in built):
            what = "minigraph's custom_gradient does not support a function that uses variables."
            raise NotImplementedError(teaching(what, "Pass each variable in as an argument."))
        outputs = nest.flatten(result)
        count = len(outputs)
        # One op takes both, and sends the gradient straight to the inputs, past the ops of `f`.
        passed = identity_n(outputs + inputs)
        passed[0].op.gradient = lambda _, *grads: [
            *[None] * count,
            *nest.flatten(backward(*grads[:count])),
        ]
        return nest.pack(result, passed[:count])

    return decorated


def own_rule(op: Operation) -> Rule | None:
    """The rule that the program chose for this op, if it chose one."""
    chosen = op.gradient or _REGISTERED.get(op.type)
    if isinstance(chosen, str):
        by_name = {kind.name: rule for kind, rule in RULES.items()}
        if chosen in by_name:
            return by_name[chosen]
        if chosen not in _REGISTERED:
            what = f"No gradient defined for operation '{op.name}' (op type: {op.type})"
            raise LookupError(teaching(what, f'Define it with @tf.RegisterGradient("{chosen}").'))
        chosen = _REGISTERED[chosen]
    return None if chosen is None else _checked(chosen)


def _checked(function: Function) -> Rule:
    def rule(op: Operation, *grads: Any) -> list[Any]:
        results = nest.flatten(function(op, *grads))
        if len(results) != len(op.inputs):
            what = (
                f"Num gradients {len(results)} generated for op '{op.name}' "
                f"do not match num inputs {len(op.inputs)}"
            )
            raise ValueError(teaching(what, "Give one for each input, or None where it has none."))
        return results

    return rule
