"""The real executor follows a learner's engine, task by task, until the two part."""

from random import Random
from typing import Any, NoReturn

import numpy as np

from minigraph import small_engine
from minigraph.analysis.recording import Recording
from minigraph.analysis.search.rehearsal import Rehearsal, StandIn
from minigraph.course.expectations import Failure, same, shown
from minigraph.course.stages.plain_graph import edge_of, initialized, plain
from minigraph.course.stages.stage import Engine
from minigraph.engine.graph.origin import Origin
from minigraph.engine.ops.sources import FETCH
from minigraph.engine.values.queues import Queue
from minigraph.engine.values.slots import Slot
from minigraph.small_engine import DEAD, Execution, Task


class Lockstep:
    """Its `recording` has the runs so far, in the order in which the learner's engine fired."""

    def __init__(self, engine: Engine, any_fetch: Any, seed: int | None) -> None:
        """With no seed, the first ready task is chosen."""
        self._engine, self._random = engine, None if seed is None else Random(seed)
        self._graph, _, self._state = plain(any_fetch)
        self._session = initialized(any_fetch.graph)
        self._real_state = self._session._fork()
        self.recording = Recording()

    def run(self, fetches: list[Any]) -> list[Any]:
        """Raises a Failure that says where the two part, if they do."""
        engine, request = self._engine, self._session._request(fetches, None, False)
        self._real = Rehearsal(
            request, self._real_state, StandIn(request), Origin(), self.recording
        )
        self._chosen: Task | None = None
        self._ready, self._fire = engine.ready_tasks, engine.fire_task
        engine.use(ready_tasks=self._checked_ready, fire_task=self._checked_fire)
        try:
            got = engine.run_graph(self._graph, [*map(edge_of, fetches)], self._state, self._choose)
        finally:
            engine.use(ready_tasks=self._ready, fire_task=self._fire)
        if waiting := self._live():
            self._part(f"your run ends, but {_named(next(iter(waiting)))} has yet to fire.")
        self._real.finish()
        wanted: list[Any] = [[] if value is None else value for value in self._real.run.value]
        if not same(got, wanted):
            self._part(f"your run returns {shown(got)}, and the real one {shown(wanted)}.")
        return list(got)

    def _choose(self, tasks: list[Task]) -> Task:
        self._chosen = self._random.choice(tasks) if self._random else tasks[0]
        return self._chosen

    def _checked_ready(self, execution: Execution) -> list[Task]:
        tasks = self._ready(execution)
        if not isinstance(tasks, list):
            self._part(f"`ready_tasks` gives {shown(tasks)}, which is no list.")
        # When a dead token moves on is up to each engine, so there the small one is the judge.
        dead = [x for x in small_engine.ready_tasks(execution) if _is_dead(execution, x)]
        wanted = [*self._live(), *dead]
        for task in wanted:
            if task not in tasks:
                tokens = shown(small_engine.arrived(execution, task))
                self._part(f"{_named(task)} is ready, with {tokens}, but not in your engine.")
        for task in tasks:
            if task not in wanted or tasks.count(task) > 1:
                why = "it has fired already" if task in execution.fired else "it is not"
                self._part(f"your engine takes {_named(task)} to be ready, and {why}.")
        return tasks

    def _checked_fire(self, execution: Execution, task: Task) -> None:
        if task != self._chosen:
            self._part(f"your engine fires {task!r}, which is not what `choose` picked.")
        self._chosen, node, live = None, self._graph[task[0]], self._live()
        before, fired = set(execution.sent), list(execution.fired)
        self._fire(execution, task)
        outputs = self._real.fire(live[task]) if task in live else [None, None]
        wanted = [DEAD if x is None else _contents(x) for x in outputs or [small_engine.NOTHING]]
        wanted = wanted[: 2 if node.type == "Switch" else 1]
        stops = task not in live and node.type in ("NextIteration", "Exit")
        due = {} if stops else {(node.name, small_engine.next_tag(node, task[1])): wanted}
        sent = {key: x for key, x in execution.sent.items() if key not in before or key in due}
        if execution.fired != [*fired, task]:
            self._part(f"{_named(task)} has fired, and should be added to `execution.fired`.")
        if not same(sent, due):
            self._part(f"{_named(task)} sends {_sendings(due)}, and yours {_sendings(sent)}.")
        is_a_write = node.type in small_engine.WRITES and task in live
        if is_a_write and execution.sent[task][0] is not small_engine.arrived(execution, task)[0]:
            self._part(f"{_named(task)} should write in place, and give that very buffer.")
        for name, resource in self._real_state.resources.items():
            if not same(held := self._state[name], real := _contents(resource)):
                what = f"`{name}` holds {shown(real)}, and yours {shown(held)}"
                self._part(f"after {_named(task)} has fired, {what}.")

    def _live(self) -> dict[Task, int]:
        """The real engine's ready tasks and their places, once its own errands are done."""
        ready = self._real.execution.ready
        while errands := [n for n, x in enumerate(ready) if x.dead or x.node.kind is FETCH]:
            self._real.fire(errands[0])
        return {
            (task.node.name, task.iteration.tag): place
            for place, task in enumerate(ready)
            if self._graph[task.node.name].type != "Dequeue" or _contents(task.inputs[0])
        }

    def _part(self, how: str) -> NoReturn:
        where = f"at step {self.recording.tape.steps}, in run {len(self.recording.runs)}"
        raise Failure(f"Your engine and the real one part {where}: {how}", self.recording)


def _is_dead(execution: Execution, task: Task) -> bool:
    enough = all if execution.graph[task[0]].type == "Merge" else any
    return enough(token is DEAD for token in small_engine.arrived(execution, task))


def _contents(token: Any) -> Any:
    if isinstance(token, Queue):
        return [np.array(item) for (item,) in token.items]
    return np.array(token.value if isinstance(token, Slot) else token)


def _named(task: Task) -> str:
    name, tag = task
    return f"`{name}`" + f" at the tag `{tag}`" * bool(tag)


def _sendings(sent: dict[Task, Any]) -> str:
    told = (shown(tokens) + f" to the tag `{tag}`" * bool(tag) for (_, tag), tokens in sent.items())
    return " and ".join(told) or "nothing"
