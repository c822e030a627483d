"""The executor's bookkeeping. A frame is one pass through a loop, from its Enters to its Exits."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

from minigraph.engine.runtime.plan import LoopPlan, PlanNode
from minigraph.engine.values.queues import Answer
from minigraph.engine.values.resources import Token

Tag = tuple[tuple[str, int], ...]  # each enclosing loop, with the number of its iteration
Instance = tuple[PlanNode, Tag]  # one op in one iteration
Sending = tuple[PlanNode, Sequence[Token]]  # a node's outputs, kept to be sent later


class Task:
    """One node in one iteration, with the tokens that have reached it."""

    __slots__ = ("answer", "dead", "inputs", "iteration", "missing", "node")

    def __init__(
        self, node: PlanNode, iteration: Iteration, inputs: list[Token], missing: int = 0
    ) -> None:
        self.node = node
        self.iteration = iteration
        self.inputs = inputs
        self.missing = missing  # how many tokens are still to come
        self.dead = False
        self.answer: Answer | None = None  # from the queue that it had to wait for

    def copy(self) -> Task:
        task = Task(self.node, self.iteration, self.inputs.copy(), self.missing)
        task.dead = self.dead
        return task

    def __repr__(self) -> str:
        return f"<Task {self.node.name} {self.iteration.tag}>"


class Iteration:
    """One iteration of a loop. The graph outside all loops is an iteration too, with no frame."""

    __slots__ = ("busy", "frame", "frames", "tag", "waiting")

    def __init__(self, frame: Frame | None, tag: Tag, busy: int) -> None:
        self.frame = frame
        self.tag = tag
        # The iteration is done when this reaches 0. It counts the four things that may still bring
        # work: its tasks that are ready or blocked, its inner frames, the iteration before it, and,
        # in a first iteration, the Enters that are still to come.
        self.busy = busy
        self.waiting: dict[PlanNode, Task] = {}  # tasks that have some of their tokens
        self.frames: dict[LoopPlan, Frame] = {}

    def walk(self) -> Iterator[Iteration]:
        """Yield this iteration, and all the open ones inside it."""
        yield self
        for frame in self.frames.values():
            for iteration in frame.open:
                yield from iteration.walk()

    def save(self) -> tuple[Any, ...]:
        return self.busy, [task.copy() for task in self.waiting.values()], self.frames.copy()

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.busy, waiting, frames = saved
        self.waiting = {task.node: task.copy() for task in waiting}
        self.frames = frames.copy()


class Frame:
    """One execution of a loop, with the iterations that are open at the moment."""

    def __init__(self, loop: LoopPlan, parent: Iteration) -> None:
        self.loop = loop
        self.parent = parent
        self.open: deque[Iteration] = deque()
        self.begun = 0
        self.invariants: tuple[Sending, ...] = ()  # what every iteration gets from outside
        self.deferred: tuple[Sending, ...] = ()  # for the next iteration, once there is room
        self.unused_exits = tuple(loop.exits)
        self.begin_iteration(busy=loop.enters)

    def begin_iteration(self, busy: int) -> Iteration:
        self.open.append(Iteration(self, (*self.parent.tag, (self.loop.name, self.begun)), busy))
        self.begun += 1
        return self.open[-1]

    def save(self) -> tuple[Any, ...]:
        return tuple(self.open), self.begun, self.invariants, self.deferred, self.unused_exits

    def restore(self, saved: tuple[Any, ...]) -> None:
        open_, self.begun, self.invariants, self.deferred, self.unused_exits = saved
        self.open = deque(open_)
