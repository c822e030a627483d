"""Running a tape of recorded runs again, on copies, so that each step can be inspected.

A moment is one event of the replay, such as the start of a run or the firing of a task.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.forking import fork
from minigraph.engine.runtime.frames import Tag, Task
from minigraph.engine.runtime.kernel_context import Environment, Ticket
from minigraph.engine.runtime.plan import PlanNode
from minigraph.engine.runtime.recorder import Abort, Begin, Run, Snapshot, Tape
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.resources import State, Token


class Opening(NamedTuple):
    """A run is about to start. A run that another thread had begun earlier starts `midway`."""

    run: Run
    execution: Execution
    midway: bool = False


class Upcoming(NamedTuple):
    """A task is about to fire. Steps count from 1, across all runs."""

    step: int
    run: Run
    execution: Execution
    task: Task


class Fired(NamedTuple):
    step: int
    run: Run
    execution: Execution
    task: Task
    result: Sequence[Token] | OpError | None  # its outputs, its error, or None if it has to wait


class Aborting(NamedTuple):
    """A run is about to be stopped by a deadlock, a timeout, a closed session or an interrupt."""

    run: Run
    execution: Execution
    error: OpError


class Ending(NamedTuple):
    """A run has nothing left to do, and its fetches are about to be copied out."""

    run: Run
    execution: Execution


Moment = Opening | Upcoming | Fired | Aborting | Ending


class AsRecorded(Environment):
    def __init__(self, run: Run) -> None:
        self._calls = run.calls
        self._picks = {task: iter(picks) for task, picks in run.picks.items()}

    def pick(self, ticket: Ticket, options: int, drawn: int) -> int:
        return next(self._picks.get(ticket[1:], iter(())), drawn)

    def call(self, ticket: Ticket, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        return self._calls[ticket[1:]].result


def replay(tape: Tape) -> Iterator[Moment]:
    """Yield each moment of the tape. A moment's `execution` changes at the next moment."""
    states: dict[int, State] = {}
    executions: dict[Run, Execution] = {}
    step = 0
    for event in tape.events:
        if isinstance(event, Snapshot):
            states[event.session], forks = fork(event.state, list(event.under_way.values()))
            for run, execution in zip(event.under_way, forks, strict=True):
                execution.environment = AsRecorded(run)
                is_new, executions[run] = run not in executions, execution
                if is_new:
                    yield Opening(run, execution, midway=True)
            continue
        run = event[0]
        if isinstance(event, Begin):
            plan, feeds = run.request.plan, run.request.feeds
            executions[run] = Execution(plan, feeds, states[run.session], AsRecorded(run))
            yield Opening(run, executions[run])
        elif isinstance(event, Abort):
            if run not in executions:
                continue  # interrupted while its results were being copied out
            yield Aborting(run, executions[run], event.error)
            executions[run].abort(event.error)
        else:
            for node, tag in event.taken:
                step += 1
                yield from _fire(step, run, executions[run], node, tag)
        if executions[run].finished:
            yield Ending(run, executions.pop(run))


def place_in_ready(execution: Execution, node: PlanNode, tag: Tag) -> int:
    execution.wake()
    for place, task in enumerate(execution.ready):
        if task.node is node and task.iteration.tag == tag:
            return place
    raise LookupError(f"{node.name} is not ready")


def _fire(step: int, run: Run, execution: Execution, node: PlanNode, tag: Tag) -> Iterator[Moment]:
    choice = place_in_ready(execution, node, tag)
    task = execution.ready[choice]
    yield Upcoming(step, run, execution, task)
    with np.errstate(all="ignore"):
        result = execution.step(choice)
    yield Fired(step, run, execution, task, result)
