"""The values that a loop saves in each iteration, for the loop that computes its gradient."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import Effect, KernelContext, OpType, Role, Spec, no_outputs
from minigraph.engine.values import dtypes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.resources import Resource, Token


class History(Resource):
    """The values that one tensor had in each iteration of a loop, during one run."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.items: dict[tuple[int, ...], Token] = {}  # by the number of each loop's iteration

    def held(self) -> Iterator[Value]:
        return (item for item in self.items.values() if isinstance(item, np.ndarray))

    def save(self) -> tuple[Any, ...]:
        return tuple(sorted(self.items.items()))

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.items = dict(saved)


def _create(context: KernelContext) -> History:
    history = History(context.name + "".join(f"[{iteration}]" for _, iteration in context.tag))
    context.keep_for_run(history)
    return history


def _key(iterations: tuple[Value, ...]) -> tuple[int, ...]:
    return tuple(map(int, iterations))


def _push(history: History, value: Token, *iterations: Value) -> tuple[()]:
    history.items[_key(iterations)] = value
    return ()


CREATE = OpType(
    "StackV2",
    takes="",
    infer=lambda: Spec(dtypes.resource, ()),
    kernel=_create,
    effect=Effect.SHARES,
    sentence="makes room to keep a value from each iteration, for the gradient.",
    role=Role.ARRAY,
    needs_context=True,
)
PUSH = OpType(
    "StackPushV2",
    takes="handle elem *iterations",
    infer=no_outputs,
    kernel=_push,
    effect=Effect.MUTATES,
    sentence="keeps {1} for the gradient: the buffer itself, not a copy.",
    unread=2,
    cells=lambda history, value, *iterations: [hash(_key(iterations))],
)
POP = OpType(
    "StackPopV2",
    takes="handle *iterations",
    infer=lambda *_, dtype, shape: Spec(dtype, shape),
    kernel=lambda history, *iterations, **_: history.items[_key(iterations)],
    effect=Effect.INSPECTS,
    sentence="takes {out}, which the forward loop kept in iteration {1}.",
    unread=1,
    cells=lambda history, *iterations, **_: [hash(_key(iterations))],
)
