"""Tracks the state of each op during a run."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from minigraph.analysis.replay import Fired
from minigraph.engine.ops.op_def import Flow
from minigraph.engine.ops.sources import FETCH
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.frames import Tag, Task
from minigraph.engine.values.errors import OpError
from minigraph.pictures.presenters.memory.holders import MAX_TASKS
from minigraph.pictures.view_models.trace import OpState

States = dict[str, OpState]


class RunStates:
    """The states to show on a graph's ops during one run.

    An op is ready, blocked or firing only for a short time. Its other states, such as done, last
    for the rest of the iteration. The graph shows one iteration of each loop: the current step's
    iteration or, if the step is outside the loop, the latest in which the body ran.
    """

    def __init__(self, execution: Execution, ops: list[str]) -> None:
        needed = {node.op.name for node in execution.plan.nodes if node.kind is not FETCH}
        self._at_first: States = {op: "waiting" if op in needed else "pruned" for op in ops}
        self._lasting: dict[Tag, States] = defaultdict(dict)
        self._momentary: States = {}
        self._latest: dict[Tag, dict[str, Tag]] = defaultdict(dict)  # by outer iteration and loop
        self.in_view: tuple[Tag, ...] = ((),)

    def everything(self) -> States:
        states = self._at_first.copy()
        for tag in reversed(self.in_view):
            states |= self._lasting[tag]
        return states | self._momentary

    def update(self, execution: Execution, fired: Fired | None = None) -> States:
        """Move on by one step, and return the states that may have changed."""
        was_in_view, before = self.in_view, self._momentary
        own = self._record(fired) if fired else {}
        ready = [task for task in islice(execution.ready, MAX_TASKS) if not task.dead]
        self._momentary = self._all(ready, "ready") | self._all(execution.blocked, "blocked") | own
        if self.in_view != was_in_view:
            return self.everything()
        return {op: self._lasting_state(op) for op in before} | self._momentary

    def _record(self, fired: Fired) -> States:
        task, op, tag = fired.task, fired.task.node.op, tag_of(fired.task)
        self.in_view = tuple(self._iterations_within((), tag))
        if fired.result is None or task.node.kind is FETCH:
            return {}
        state: OpState = "failed" if isinstance(fired.result, OpError) else "done"
        self._lasting[tag][op.name] = state = "dead" if task.dead else state
        if state == "failed" or (task.node.flow is Flow.NEXT and not task.dead):
            for depth, (loop, _) in enumerate(tag):
                self._latest[tag[:depth]][loop] = tag[: depth + 1]
        return {op.name: "firing" if state == "done" else state}

    def _iterations_within(self, outer: Tag, own: Tag) -> Iterator[Tag]:
        yield outer
        loops = self._latest[outer]
        if len(own) > len(outer) and own[: len(outer)] == outer:
            loop, inner = own[len(outer)][0], own[: len(outer) + 1]
            loops.setdefault(loop, inner)
            loops = loops | {loop: inner}
        for inner in loops.values():
            yield from self._iterations_within(inner, own)

    def _all(self, tasks: Iterable[Task], state: OpState) -> States:
        shown = (task for task in tasks if task.iteration.tag in self.in_view)
        return {task.node.op.name: state for task in shown if task.node.kind is not FETCH}

    def _lasting_state(self, op: str) -> OpState:
        known = (self._lasting[tag][op] for tag in self.in_view if op in self._lasting[tag])
        return next(known, self._at_first.get(op, "waiting"))


def tag_of(task: Task) -> Tag:
    """Return the task's iteration. A value that leaves a loop belongs to the outer iteration."""
    leaves = task.node.flow is Flow.EXIT and not task.dead
    return task.iteration.tag[:-1] if leaves else task.iteration.tag
