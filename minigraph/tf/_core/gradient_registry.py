"""The table of gradient rules. Each rule stands beside the `tf` function that builds its op.

A rule takes the op and the gradient of each output, and gives the gradient of each input.
It gives None for an input that has none, and may leave out such inputs at the end.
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
    def register(rule: AnyRule) -> AnyRule:
        RULES.update(dict.fromkeys(kinds, rule))
        return rule

    return register


def unchanged(op: Any, grad: Any) -> list[Any]:
    return [grad]


def passes_gradient(*kinds: OpType) -> None:
    """These ops give their first input as it is, and so does their gradient."""
    gradient_of(*kinds)(unchanged)


def stops_gradient(*kinds: OpType) -> None:
    gradient_of(*kinds)(lambda op, *grads: [])
