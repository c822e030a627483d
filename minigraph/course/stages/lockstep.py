"""Runs a student's engine and the real engine together, task by task, until the two differ.

A task is one node in one loop iteration, written `(name, tag)`. To fire a task is to run it. A task
in a branch that was not taken is "dead", and every other task is "live".
"""

from collections import Counter
from random import Random
from typing import Any, NoReturn

import numpy as np

from minigraph import small_engine
from minigraph.analysis.recording import Recording
from minigraph.analysis.search.rehearsal import Rehearsal, TrialEnvironment
from minigraph.course.expectations import Failure, same, shown
from minigraph.course.stages.engine import Engine
from minigraph.course.stages.patches import Patches
from minigraph.course.stages.plain_graph import edge_of, initialized, plain
from minigraph.course.stages.wording import task_text, tokens_text
from minigraph.engine.graph.origin import Origin
from minigraph.engine.ops.sources import FETCH
from minigraph.engine.values.queues import Queue
from minigraph.engine.values.slots import Slot
from minigraph.small_engine import DEAD, Edge, Execution, Node, Task, Token

MAX_REPEATS = 100  # calls of `ready_tasks` with no firing between them


class Lockstep:
    """Runs an engine's `ready_tasks` and `fire_task`, and compares each step with the real engine.

    `recording` holds the real engine's runs, in the order in which the tasks were chosen. With no
    seed, the first ready task is always chosen.
    """

    def __init__(self, engine: Engine, any_fetch: Any, seed: int | None) -> None:
        self._engine, self._random = engine, None if seed is None else Random(seed)
        self._graph, _, self._state = plain(any_fetch)
        self._session = initialized(any_fetch.graph)
        self._real_state = self._session._fork()
        self.recording = Recording()

    def run(self, fetches: list[Any]) -> None:
        """Do one run. If the engines differ, raise a Failure that names the step."""
        request = self._session._request(fetches, None, False)
        self._real = Rehearsal(
            request, self._real_state, TrialEnvironment(request), Origin(), self.recording
        )
        self._steps: dict[Task, int] = {}  # when the real engine fired each task of this run
        try:
            got = self._run_students_engine([*map(edge_of, fetches)])
        except Failure:
            raise
        except Exception as error:
            self._differ(self._engine.crash_report(error))
        self._real.finish()
        wanted: list[Any] = [[] if value is None else value for value in self._real.run.value]
        if not same(got, wanted):
            self._differ(f"Your run returns {shown(got)}, and should return {shown(wanted)}.")
        self._compare_state("At the end of the run")

    def _run_students_engine(self, fetches: list[Edge]) -> Any:
        execution = self._engine.begin(self._graph, fetches, self._state)
        while tasks := self._checked_ready_tasks(execution):
            self._checked_fire(execution, self._choose(tasks))
        return self._engine.results(execution)

    def _choose(self, tasks: list[Task]) -> Task:
        return self._random.choice(tasks) if self._random else tasks[0]

    def _checked_ready_tasks(self, execution: Execution) -> list[Task]:
        # The real engine fires dead tasks at other times, so the small engine says which are ready.
        dead = [x for x in small_engine.ready_tasks(execution) if _is_dead(execution, x)]
        wanted = [*self._live(), *dead]
        tasks = self._engine.ready_tasks(execution)
        if not isinstance(tasks, list):
            self._differ(f"`ready_tasks` should return a list, and returns {shown(tasks)}.")
        for task in tasks:
            self._require_a_task(task, "Your engine's ready tasks include")
            if task in execution.fired:
                self._differ(f"Your engine lists {task_text(task)} as ready, but it has fired.")
            if task not in wanted:
                what = _with_tokens(execution, task)
                self._differ(f"{what} It is not ready, but your engine lists it as ready.")
            if tasks.count(task) > 1:
                self._differ(f"Your engine lists {task_text(task)} as ready more than once.")
        for task in wanted:
            if task not in tasks:
                what = _with_tokens(execution, task)
                self._differ(f"{what} It is ready, but your engine does not list it as ready.")
        return tasks

    def _checked_fire(self, execution: Execution, task: Task) -> None:
        node, is_live = self._graph[task[0]], task in self._live()
        keys_before, fired_before = set(execution.sent), list(execution.fired)
        shared = _buffer_to_pass_on(node, small_engine.arrived(execution, task), self._state)
        outputs = self._fire_real(task) if is_live else [None, None]
        try:
            self._engine.fire_task(execution, task)
        except Failure:
            raise
        except Exception as error:
            report = self._engine.crash_report(error)
            self._differ(f"Your engine fails to fire {task_text(task)}. {report}", task)

        if execution.fired != [*fired_before, task]:
            rule = "should be added once to the end of `execution.fired`, and nothing else"
            added = execution.fired[len(fired_before) :]
            self._differ(f"The task `{task}` {rule}. Your engine adds `{added}`.", task)
        tokens = [DEAD if x is None else _contents(x) for x in outputs or [small_engine.NOTHING]]
        wanted = {}
        if is_live or node.type not in ("NextIteration", "Exit"):
            count = 2 if node.type == "Switch" else 1
            wanted[node.name, small_engine.next_tag(node, task[1])] = tokens[:count]
        sent = {
            key: value
            for key, value in execution.sent.items()
            if key not in keys_before or key in wanted
        }
        subject = f"The {node.type} {task_text(task)}"
        if not same(sent, wanted) or not all(isinstance(x, list | tuple) for x in sent.values()):
            yours = f"In your engine it sends {_sent_text(sent)}."
            self._differ(f"{subject} should send {_sent_text(wanted)}. {yours}", task)
        self._compare_state(f"After {task_text(task)} has fired", task)
        if is_live and shared is not None:
            holders = [x for tokens in sent.values() for x in tokens]
            if node.type == "Enqueue":
                holders = small_engine.arrived(execution, task)[0][-1:]  # type: ignore[index]
            if not any(holder is shared for holder in holders):
                rule = "should pass on the buffer itself"
                self._differ(f"{subject} {rule}. Yours passes on a different array.", task)

    def _require_a_task(self, task: Any, context: str) -> None:
        match task:
            case tuple([str(name), tuple()]) if name in self._graph:
                return
        self._differ(f"{context} `{task!r}`, which is not a task: a tuple `(name, tag)`.")

    def _compare_state(self, when: str, task: Task | None = None) -> None:
        for name, resource in self._real_state.resources.items():
            if not same(held := self._state[name], real := _contents(resource)):
                what = f"`state[{name!r}]` should hold {shown(real)}, and holds {shown(held)}"
                self._differ(f"{when}, {what}.", task)

    def _live(self) -> dict[Task, int]:
        """Return the real engine's live tasks that can fire, each with its index in `ready`.

        The real engine's dead tasks and fetches are fired first, because the student's engine does
        not choose when they fire.
        """
        ready = self._real.execution.ready
        while places := [n for n, x in enumerate(ready) if x.dead or x.node.kind is FETCH]:
            self._fire_at(places[0])
        return {
            (task.node.name, task.iteration.tag): place
            for place, task in enumerate(ready)
            if self._graph[task.node.name].type != "Dequeue" or _contents(task.inputs[0])
        }

    def _fire_real(self, task: Task) -> Any:
        return self._fire_at(self._live()[task])

    def _fire_at(self, place: int) -> Any:
        task = self._real.execution.ready[place]
        outputs = self._real.fire(place)
        self._steps.setdefault((task.node.name, task.iteration.tag), self.recording.tape.steps)
        return outputs

    def _differ(self, how: str, task: Task | None = None) -> NoReturn:
        """Raise a Failure at the step that fired `task`. If there is none, use the latest step."""
        step, run = self.recording.tape.steps, len(self.recording.runs)
        if task is not None and task in self._steps:
            step = self._steps[task]
            where = f"at step {step}, in run {run}"
        elif self._steps:
            where = f"after step {step}, in run {run}"
        else:
            where = f"after step {step}, as run {run} begins"
        heading = f"Your engine differs from the real one {where}. The stepper shows the real one."
        raise Failure(f"{heading}\n{how}", self.recording, step) from None


class LoopLockstep(Lockstep):
    """Checks a student's `run_graph`, by watching its calls of `choose` and `fire_task`.

    The student's loop may call the student's own `fire_task`, which is not watched. In that case, a
    chosen task counts as fired when the loop calls `choose` again, or ends.
    """

    def _run_students_engine(self, fetches: list[Edge]) -> Any:
        self._chosen: Task | None = None  # picked by `choose`, and not yet fired
        self._sees_firing = False
        self._ready_calls: Counter[int] = Counter()  # by the number of tasks fired
        with Patches() as patches:
            self._fire_task = patches.redirect(small_engine.fire_task, self._on_fire_task)
            self._ready_tasks = patches.redirect(small_engine.ready_tasks, self._on_ready_tasks)
            self._results = patches.redirect(small_engine.results, self._on_results)
            got = self._engine.run_graph(self._graph, fetches, self._state, self._on_choose)
        self._catch_up([])
        for task in self._live():
            self._differ(f"Your loop ends, but {task_text(task)} is ready and has not fired.")
        return got

    def _on_choose(self, tasks: list[Task]) -> Task:
        tasks = list(tasks)
        if self._chosen in tasks:
            picked = f"`choose` picked `{self._chosen}`, and is called again"
            self._differ(f"{picked} with that task. Fire it, and then ask for the ready tasks.")
        self._catch_up(tasks)
        for task in tasks:
            self._require_ready(task, "Your loop gives `choose`")
        for task in self._live():
            if task not in tasks:
                self._differ(f"{task_text(task)} is ready, but your loop hides it from `choose`.")
        if not tasks:
            self._differ("Your loop calls `choose` with no tasks. None is ready, so it should end.")
        self._chosen = self._choose(tasks)
        return self._chosen

    def _on_fire_task(self, execution: Execution, task: Task) -> None:
        self._sees_firing = True
        self._require_ready(task, "Your loop calls `fire_task` with")
        if task != self._chosen and len(self._live()) > 1:
            self._differ(f"Your loop fires {task_text(task)}, which `choose` has not picked.")
        self._chosen = None
        self._fire_real(task)
        self._fire_task(execution, task)

    def _on_ready_tasks(self, execution: Execution) -> Any:
        self._ready_calls[len(execution.fired)] += 1
        if self._ready_calls[len(execution.fired)] > MAX_REPEATS:
            self._differ(f"Your loop calls `ready_tasks` {MAX_REPEATS} times, and fires nothing.")
        return self._ready_tasks(execution)

    def _on_results(self, execution: Execution) -> Any:
        for task in self._ready_tasks(execution):
            self._differ(f"You call `results`, but {task_text(task)} is ready and has not fired.")
        return self._results(execution)

    def _catch_up(self, offered: list[Task]) -> None:
        """Fire in the real engine the tasks that the student's loop fired without our `fire_task`.

        The first is the task that `choose` last picked. A loop may also skip `choose` when just one
        task is ready, so each such task is fired too. `offered` holds the tasks that the loop is
        now giving to `choose`, which have not fired yet.
        """
        if self._sees_firing:
            return
        if self._chosen:
            self._fire_real(self._chosen)
            self._chosen = None
        while len(live := [*self._live()]) == 1 and live[0] not in offered:
            self._fire_real(live[0])

    def _require_ready(self, task: Task, context: str) -> None:
        self._require_a_task(task, context)
        if task in self._steps:
            self._differ(f"{context} {task_text(task)}, but that task has already fired.", task)
        if task not in self._live():
            self._differ(f"{context} {task_text(task)}, but that task is not ready.")


def _is_dead(execution: Execution, task: Task) -> bool:
    enough = all if execution.graph[task[0]].type == "Merge" else any
    return enough(token is DEAD for token in small_engine.arrived(execution, task))


def _buffer_to_pass_on(node: Node, tokens: list[Token], state: small_engine.State) -> Token | None:
    """Return the buffer that a node must send or enqueue without a copy, if there is one."""
    live = [token for token in tokens if token is not None and token is not DEAD]
    match node.type, live:
        case "Variable" | "FIFOQueue", _:
            return state[node.name]
        case "Enqueue", [_, item, *_]:
            return item
        case "Dequeue", [[item, *_], *_]:
            return item
        case "Assign" | "AssignAdd" | "ScatterUpdate" | "Switch" | "Merge", [buffer, *_]:
            return buffer
    return None


def _contents(token: Any) -> Any:
    """Return a copy of what one of the real engine's tokens holds, as plain data."""
    if isinstance(token, Queue):
        return [np.array(item) for (item,) in token.items]
    return np.array(token.value if isinstance(token, Slot) else token)


def _with_tokens(execution: Execution, task: Task) -> str:
    tokens = tokens_text(small_engine.arrived(execution, task))
    return f"The {execution.graph[task[0]].type} {task_text(task)} has the tokens {tokens}."


def _sent_text(sent: dict[Task, Any]) -> str:
    parts = [f"{tokens_text(tokens)} under the key `{key!r}`" for key, tokens in sent.items()]
    return " and ".join(parts) or "nothing"
