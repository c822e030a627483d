"""The table of gradient rules. Each rule is defined next to the `tf` function that builds its op.

A rule takes the op and the gradient of each output, and returns the gradient of each input. It
returns None for an input that has no gradient, and may omit such inputs at the end.
"""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import Any, TypeVar

from minigraph.engine.ops.op_def import OpType

Rule = Callable[..., Sequence[Any]]
AnyRule = TypeVar("AnyRule", bound=Rule)

RULES: dict[OpType, Rule] = {}

current_pass: ContextVar[str] = ContextVar("current_pass")  # the scope of the call of tf.gradients


def gradient_of(*kinds: OpType) -> Callable[[AnyRule], AnyRule]:
    """A decorator that registers a function as the gradient rule of these op types."""

    def register(rule: AnyRule) -> AnyRule:
        RULES.update(dict.fromkeys(kinds, rule))
        return rule

    return register


def unchanged(op: Any, grad: Any) -> list[Any]:
    return [grad]


def passes_gradient(*kinds: OpType) -> None:
    """Register that these ops pass the gradient to their first input unchanged."""
    gradient_of(*kinds)(unchanged)


def stops_gradient(*kinds: OpType) -> None:
    """Register that these ops give no gradient to any input."""
    gradient_of(*kinds)(lambda op, *grads: [])
