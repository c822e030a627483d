"""The structure that builders record, such as loops and branches, so no code guesses by name."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple


class Part(Enum):
    """The purpose of a helper op in the construct that built it. The user's own ops have none."""

    READ = auto()  # the op through which all arithmetic reads a variable
    INITIALIZER = auto()
    INITIALIZED_CHECK = auto()  # every resource variable builds one
    LOOP_VARIABLE = auto()  # the Merge of a loop variable
    STEERING = auto()  # passes a cond's predicate to its branches
    ON_DEMAND = auto()  # the program need not run it: a case's own Assert, a Saver's assignment
    TEMPLATE = auto()  # in a traced function, which runs separately from the graph
    AVERAGE_FROM_ZERO = auto()  # a moving average that starts at 0, with no bias correction


class VariableRequest(NamedTuple):
    """How the program asked for a variable. The graph may have given it another name."""

    name: str  # with its variable scopes, and with no number added to make it unique
    is_named: bool  # False if the name is the default, "Variable"
    scope: Any  # the variable scope. Each `with` block has an object of its own
    reuses: bool  # the scope had reuse=True or reuse=tf.AUTO_REUSE at that moment


class Context:
    """A loop or a branch: ops that run together, many times or not at all."""

    def __init__(self, name: str, outer: Context | None) -> None:
        self.name = name
        self.outer = outer
        self.loop: Loop | None = outer.loop if outer else None  # the innermost one
        # An op that is live if and only if this context runs. Ops with no inputs wait for it.
        self.pivot: Any = None
        self.captured: dict[Any, Any] = {}  # each outside tensor, and its version in here

    def contains(self, other: Context | None) -> bool:
        return self in outward(other)


@dataclass(eq=False)
class LoopVariable:
    """The cycle of ops that carries one loop variable, as far as it has been built."""

    enter: Any
    merge: Any
    switch: Any = None
    current: Any = None  # the Identity that passes it to the body
    next: Any = None
    exit: Any = None


@dataclass(eq=False)
class FunctionalOp:
    """A call of map_fn, scan or a fold: a loop, counters and arrays around the user's function."""

    scope: str
    ops: list[Any]  # the ops that the call built, without those of the function
    accumulators: list[Any]  # the Merges of what the function carries from row to row


class Loop(Context):
    """The context of one while_loop."""

    def __init__(self, name: str, outer: Context | None, parallel_iterations: int) -> None:
        super().__init__(name, outer)
        self.loop = self
        self.parallel_iterations = parallel_iterations
        self.back_prop = True  # if False, a gradient treats its results as constants
        self.variables: list[LoopVariable] = []
        self.added: list[LoopVariable] = []  # the variables that a gradient added later
        # A backward loop uses its forward loop's tensors, each as it was in the matching iteration.
        self.forward: Loop | None = None
        self.recall: Callable[[Any], Any] | None = None
        self.has_counter = False  # the first variable only counts, for `maximum_iterations`
        self.functional_op: FunctionalOp | None = None  # the call that built it
        self.dropped: list[Any] = []  # outside ops whose control edges could not enter


class Branch(Context):
    """One side of a cond. Both sides have the cond's name."""

    def __init__(self, name: str, outer: Context | None, predicate: Any, side: bool) -> None:
        super().__init__(name, outer)
        self.predicate = predicate
        self.side = side
        self.other: Branch = self  # the cond's other side
        self.captured[predicate] = predicate


def outward(context: Context | None) -> Iterator[Context]:
    """Yield the context and all that enclose it."""
    while context:
        yield context
        context = context.outer


def loop_of(context: Context | None) -> Loop | None:
    """The innermost loop that is or encloses the context, if any."""
    return context.loop if context else None
