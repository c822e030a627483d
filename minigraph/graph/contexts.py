"""Where an op was built: inside which loops and branches."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any


class Context:
    def __init__(self, name: str, outer: Context | None) -> None:
        self.name = name
        self.outer = outer
        self.loop: Loop | None = outer.loop if outer else None  # the innermost one
        # An op that is live just when this context runs. Ops with nothing to wait for hang on it.
        self.pivot: Any = None
        self.captured: dict[Any, Any] = {}  # each outside tensor, and what stands for it in here

    def contains(self, other: Context | None) -> bool:
        return self in outward(other)


class Loop(Context):
    def __init__(self, name: str, outer: Context | None, parallel_iterations: int) -> None:
        super().__init__(name, outer)
        self.loop = self
        self.parallel_iterations = parallel_iterations
        self.back_prop = True  # or else its results are constants to a gradient
        self.dropped: list[Any] = []  # outside ops that a control dependency named in vain


class Branch(Context):
    """One side of a cond. Both sides have the cond's name."""

    def __init__(self, name: str, outer: Context | None, predicate: Any, side: bool) -> None:
        super().__init__(name, outer)
        self.predicate = predicate
        self.side = side
        self.captured[predicate] = predicate


def outward(context: Context | None) -> Iterator[Context]:
    """The context and all that enclose it."""
    while context:
        yield context
        context = context.outer


def loop_of(context: Context | None) -> Loop | None:
    return context.loop if context else None
