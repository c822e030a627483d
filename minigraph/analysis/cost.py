"""What one run costs, if each op takes one tick and several workers can fire ops at once.

The run is played on a copy of its session, a tick at a time. With no limit on the workers, each op
fires one tick after the last op that it waits for. Following these waits back from the end gives
the critical path: the chain of ops that no number of workers can shorten.
"""

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from minigraph.analysis.search.outcomes import Setting
from minigraph.analysis.search.search import resource_names
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.op_def import STORES, Role, no_outputs
from minigraph.engine.runtime.deadlock import deadlock
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.forking import fork, tokens_of
from minigraph.engine.runtime.frames import Instance, Task
from minigraph.engine.values.buffers import buffer_of
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.resources import Token

MAX_STEPS = 100_000
_FREE_ROLES = (*STORES, Role.CONSTANT, Role.PLUMBING)


class Firing(NamedTuple):
    instance: Instance
    waited_for: "Firing | None"  # the last of the ops that it had to wait for


@dataclass(frozen=True)
class Cost:
    workers: float
    ticks: list[list[Instance]]  # the ops that fire in each tick
    critical: list[Instance]
    peak_bytes: int

    @property
    def ops(self) -> int:
        return sum(map(len, self.ticks))

    @property
    def critical_path(self) -> int:
        """How many ops are on the longest chain, in which each waits for the one before."""
        return len(self.critical)

    @property
    def time(self) -> int:
        """How many ticks the workers need."""
        return len(self.ticks)


def cost_of(setting: Setting, workers: float) -> Cost:
    firing, critical = _Playing(setting, math.inf).last, []
    while firing:
        critical.append(firing.instance)
        firing = firing.waited_for
    playing = _Playing(setting, workers, urgent=set(critical))
    return Cost(workers, playing.ticks, critical[::-1], playing.peak_bytes)


class _Playing:
    """One run, simulated on some workers. They take the `urgent` ops first, and then the oldest."""

    def __init__(self, setting: Setting, workers: float, urgent: Container[Instance] = ()) -> None:
        request, state = setting.request, fork(setting.start)[0]
        run = self._run = Execution(request.plan, request.feeds, state, setting.environment)
        self._used = resource_names(request.plan)
        self._waited_for: dict[Task, Firing | None] = {}
        self._steps = 0
        self.ticks: list[list[Instance]] = []
        self.last: Firing | None = None
        with np.errstate(all="ignore"):
            self._fire_free_ops()
            self.peak_bytes = self._bytes_alive(())
            while run.ready:
                tasks = sorted(run.ready, key=lambda task: _instance(task) not in urgent)
                self._tick(tasks[: int(min(workers, len(tasks)))])
                self._fire_free_ops()
        if run.error or run.blocked:
            raise run.error or deadlock(run)

    def _tick(self, tasks: list[Task]) -> None:
        tokens = [token for task in tasks for token in task.inputs]  # alive until the tick ends
        for task in tasks:
            self.last = Firing(_instance(task), self._waited_for.pop(task, None))
            tokens += self._fire(task, self.last)
        self.ticks.append(list(map(_instance, tasks)))
        self.peak_bytes = max(self.peak_bytes, self._bytes_alive(tokens))

    def _fire_free_ops(self) -> None:
        while free := [task for task in self._run.ready if _is_free(task)]:
            for task in free:
                self._fire(task, self._waited_for.pop(task, None))

    def _fire(self, task: Task, cause: Firing | None) -> list[Token]:
        """Fire a task and return its outputs. Note that newly ready tasks waited for `cause`."""
        ready = self._run.ready
        older = len(ready) - 1
        outputs = self._run.step(ready.index(task))
        self._waited_for.update((ready[place], cause) for place in range(older, len(ready)))
        self._steps += 1
        if self._steps > MAX_STEPS:
            what = f"This run takes more than {MAX_STEPS:,} steps, and may never end."
            raise ValueError(teaching(what, "Measure a shorter run, such as a few iterations."))
        return list(outputs) if isinstance(outputs, list | tuple) else []

    def _bytes_alive(self, more: Iterable[Token]) -> int:
        resources = self._run.state.resources
        held = [x for name in self._used if name in resources for x in resources[name].held()]
        values = [x for x in (*tokens_of(self._run), *held, *more) if isinstance(x, np.ndarray)]
        return sum({id(buffer): buffer.nbytes for buffer in map(buffer_of, values)}.values())


def _instance(task: Task) -> Instance:
    return task.node, task.iteration.tag


def _is_free(task: Task) -> bool:
    """Return whether the step only passes a value on, as a constant or a loop's Merge does."""
    node = task.node
    if task.dead or task.answer is not None or node.tensor is not None:
        return True
    is_a_read = node.op.part is Part.READ
    return node.kind.role in _FREE_ROLES or is_a_read or node.kind.kernel is no_outputs
