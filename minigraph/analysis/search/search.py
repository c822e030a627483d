"""Stateful model checking with dynamic partial-order reduction (DPOR): depth first over schedules.

Of three ready ops `v.assign(1)`, `v * 2` and `w + 1`, only the first two conflict. So `w + 1` just
fires, and the search branches on the other two: two schedules stand for all six.

Conflicts are learned by running. The first pass knows of none, so it is a single run. Each later
pass branches on those found so far. When a pass finds no new ones, no schedule that it left out
can end differently from one that it tried. A state that was reached before is not searched again.
"""

import copy
import time
from collections.abc import Callable, Collection, Hashable
from typing import NamedTuple

import numpy as np

from minigraph.analysis.resources import resource_name
from minigraph.analysis.search.accesses import Access, Footprint, Owners, touching_state
from minigraph.analysis.search.dependence import (
    MAX_ACCESSES,
    Dependence,
    Facts,
    TooManyAccesses,
    members,
)
from minigraph.analysis.search.fingerprints import Fingerprints, of_contents, of_result
from minigraph.analysis.search.outcomes import Outcome, Path, Setting
from minigraph.analysis.search.rehearsal import Move
from minigraph.engine.ops.datasets import GET_NEXT
from minigraph.engine.ops.messages import PRINTS
from minigraph.engine.ops.op_def import Effect
from minigraph.engine.runtime.deadlock import deadlock
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.forking import Checkpoint, fork
from minigraph.engine.runtime.frames import Instance, Task
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.values.errors import BUG_ERRORS, EngineFault, OpError
from minigraph.engine.values.queues import ShuffleQueue
from minigraph.engine.values.resources import State

MAX_SECONDS = 30.0
MAX_STATES = 200_000
MAX_RUN_STEPS = 300_000
MOST_CELLS = 1000  # an access to more elements counts as one to all, which is safe and quicker
_STEPS_BETWEEN_CHECKS = 1000
_NO_ACCESSES: frozenset[Access] = frozenset()


class Progress(NamedTuple):
    seconds: float
    steps: int
    states: int
    outcomes: int


class Limits(NamedTuple):
    seconds: float = MAX_SECONDS
    states: int = MAX_STATES
    outcomes: int | None = None


class _Stop(Exception):
    """A limit was reached. The argument says which."""


class _ExecutionPastErrors(Execution):
    """A run that continues after an op fails, to find which other ops could have failed first."""

    def cancel(self, error: OpError) -> None:
        pass


class _ScheduleSoFar(NamedTuple):
    path: Path
    fired: int  # a set of firings, with one bit for each
    failed: bool
    printed: int  # the sum of the printed lines' hashes, so their order does not count


class _Branch(NamedTuple):
    checkpoint: Checkpoint
    position: _ScheduleSoFar
    task: Task
    picks: tuple[int, ...] = ()


class Search:
    def __init__(
        self,
        setting: Setting,
        limits: Limits,
        every_pick: bool = True,
        also_compare: Collection[str] = (),
        report: Callable[[Progress], object] | None = None,
    ) -> None:
        """Prepare a search.

        Two outcomes are different if they differ in their value, in their printed lines, or in a
        resource that is named in `also_compare`.
        """
        self._setting, self._limits, self._report = setting, limits, report
        self._every_pick, self._also_compare = every_pick, also_compare
        plan, feeds = setting.request.plan, setting.request.feeds
        state, _ = fork(_only_what_is_used(setting.start, plan))
        self._execution = _ExecutionPastErrors(plan, feeds, state, setting.environment)
        self._owners = Owners(state)
        self._fingerprints = Fingerprints(self._owners)
        self.touching = touching_state(plan)
        self._path: Path = None
        self._fired, self._failed, self._printed = 0, False, 0
        self._branches: list[_Branch] = []
        self._seen: set[Hashable] = set()
        self._began, self.steps = time.monotonic(), 0
        self._deadline = self._began + limits.seconds
        self._last_tried: Path = None
        self.facts: Facts = {}
        self.dependence = Dependence(self.facts)
        self.states = 0
        self.outcomes: dict[object, Outcome] = {}
        # One outcome for each final state. It is filled only while a single result is known.
        self.left_behind: dict[Hashable, Outcome] = {}
        self.default: Outcome | None = None
        self.tried_before: dict[Outcome, Path] = {}  # the nearest schedule that ended otherwise
        self.why_incomplete: str | None = None

    def run(self) -> None:
        start = Checkpoint(self._execution)
        try:
            with np.errstate(all="ignore"):
                while True:
                    self._search_once(start)
                    guide, self.dependence = self.dependence, Dependence(self.facts)
                    if self.dependence.gives_same_choices(guide):
                        return
        except TooManyAccesses:
            self.why_incomplete = f"the run touches its state more than {MAX_ACCESSES:,} times"
        except _Stop as stop:
            self.why_incomplete = str(stop)
        except BUG_ERRORS as fault:
            raise EngineFault("the search") from fault

    def _search_once(self, start: Checkpoint) -> None:
        start.restore()
        self._path, self._fired, self._failed, self._printed = _ScheduleSoFar(None, 0, False, 0)
        self._seen = set()
        self._advance()
        while self._branches:
            branch = self._branches.pop()
            branch.checkpoint.restore()
            self._path, self._fired, self._failed, self._printed = branch.position
            self._take(branch)
            self._advance()

    def _advance(self) -> None:
        """Fire tasks until the run ends, or until a choice could change the result."""
        while choices := self._fire_what_cannot_matter():
            if len(choices) == 1 and not self._may_pick(choices[0]):
                self._fire(self._execution.ready.index(choices[0]))
                continue
            state = self._failed, self._printed, self._fingerprints.of_execution(self._execution)
            if state not in self._seen:
                self._seen.add(state)
                self.states += 1
                if self.states > self._limits.states:
                    raise _Stop(f"it reached its limit of {self._limits.states:,} states")
                checkpoint = Checkpoint(self._execution)
                position = _ScheduleSoFar(self._path, self._fired, self._failed, self._printed)
                self._branches += [_Branch(checkpoint, position, x) for x in reversed(choices)]
            return
        if not self._failed:
            self._note_ending()

    def _fire_what_cannot_matter(self) -> list[Task]:
        """Fire the ready tasks that have no conflict, and return those to choose between."""
        ready, dependence = self._execution.ready, self.dependence
        contested: dict[int, Task] = {}
        while len(contested) < len(ready):
            task = ready[len(contested)]
            if task.node not in self.touching:
                self._fire(len(contested))
            elif (number := dependence.contested_number(task, self._fired)) is not None:
                contested[number] = task
            elif self._may_pick(task):
                return [task]
            else:
                self._fire(len(contested))
        if not contested:
            return []
        group = dependence.persistent_set(sum(1 << number for number in contested), self._fired)
        return [contested[number] for number in members(group)]

    def _may_pick(self, task: Task) -> bool:
        return self._every_pick and may_pick(task)

    def _take(self, branch: _Branch) -> None:
        """Fire the branch's task. If it picks from a shuffle queue, plan the other picks."""
        environment = self._setting.environment
        environment.script, environment.options = branch.picks if self._every_pick else None, []
        self._fire(self._execution.ready.index(branch.task))
        picks = list(self._picks_made())
        while picks and picks[-1] == environment.options[len(picks) - 1] - 1:
            picks.pop()
        if picks:
            self._branches.append(branch._replace(picks=(*picks[:-1], picks[-1] + 1)))
        environment.options = []

    def _picks_made(self) -> tuple[int, ...]:
        script, options = self._setting.environment.script or (), self._setting.environment.options
        return script + (0,) * (len(options) - len(script)) if options else ()

    def _fire(self, choice: int) -> None:
        task = self._execution.ready[choice]
        instance = task.node, task.iteration.tag
        if not task.dead:
            self.facts.setdefault(instance, _NO_ACCESSES)
        if task.node in self.touching:
            result = self._step_and_learn(choice, instance)
            path = Move(*instance, self._picks_made(), self._note_printed(task)), self._path
        else:
            result = self._execution.step(choice)
            path = Move(*instance), self._path
        if isinstance(result, OpError):
            self._note_failure(path, result)
        else:
            self._path = path
        self.steps += 1
        if time.monotonic() > self._deadline:
            raise _Stop(f"it reached its limit of {self._limits.seconds:g} seconds")
        if not self.steps % _STEPS_BETWEEN_CHECKS:
            self._check_limits()

    def _step_and_learn(self, choice: int, instance: Instance) -> object:
        task = self._execution.ready[choice]
        is_new = not task.dead and task.answer is None
        footprint = Footprint(task, self._owners, MOST_CELLS) if is_new else None
        result = self._execution.step(choice)
        if footprint and (accesses := footprint.finish(result)):
            self.facts[instance] = self.facts[instance].union(accesses)
        self._fired |= self.dependence.as_set(task)
        return result

    def _note_printed(self, task: Task) -> str:
        """Return the text that the task has just printed, and add its hash to `_printed`."""
        if task.dead or task.node.kind not in PRINTS:
            return ""
        text = self._setting.environment.printed_by(task.node, task.iteration.tag)
        self._printed += hash(text)
        return text

    def _check_limits(self) -> None:
        seconds = time.monotonic() - self._began
        if self._report:
            self._report(Progress(seconds, self.steps, self.states, len(self.outcomes)))
        if len(self.facts) > MAX_RUN_STEPS:
            raise _Stop(f"one run takes more than {MAX_RUN_STEPS:,} steps, and may never end")

    # Outcomes. Errors of one class are one outcome.

    def _note_ending(self) -> None:
        execution = self._execution
        try:
            if execution.blocked:
                raise deadlock(execution)
            value = self._setting.request.result(execution)
        except OpError as error:
            self._note(type(error), Outcome(self._setting, self._path, None, error))
        else:
            resources = execution.state.resources
            left = [resources[name] for name in self._also_compare if name in resources]
            key = of_result(value), self._printed, *map(self._fingerprints.of_resource, left)
            outcome = Outcome(self._setting, self._path, value, None)
            self._note(key, outcome)
            if len(self.outcomes) == 1 and self.states:
                lasting = [x for x in resources.values() if not isinstance(x, ShuffleQueue)]
                state = frozenset((x.name, *map(of_contents, x.held())) for x in lasting)
                self.left_behind.setdefault(state, outcome)

    def _note_failure(self, path: Path, error: OpError) -> None:
        outcome = Outcome(self._setting, path, None, error)
        # Its path leaves out earlier failures, so check that it fails like this without them.
        is_second, self._failed = self._failed, True
        if not is_second or (type(error) not in self.outcomes and _fails_as_claimed(outcome)):
            self._note(type(error), outcome)

    def _note(self, key: object, outcome: Outcome) -> None:
        if key not in self.outcomes:
            if outcome.error:
                outcome.error.__traceback__ = None
            self.outcomes[key] = outcome
            self.tried_before[outcome] = self._last_tried
            if len(self.outcomes) == 1 and not self.states:
                self.default = outcome  # no choice has been made, nor any pick
            if len(self.outcomes) == self._limits.outcomes:
                raise _Stop("it had found enough")
        self._last_tried = outcome.path


def may_pick(task: Task) -> bool:
    """Return whether firing the task may pick items from a shuffle queue."""
    if not (task.inputs and isinstance(task.inputs[0], ShuffleQueue)):
        return False
    return task.node.kind.effect is Effect.MUTATES and not task.dead and task.answer is None


def _fails_as_claimed(outcome: Outcome) -> bool:
    try:
        return type(outcome.rehearse().run.error) is type(outcome.error)
    except LookupError:
        return False


def resource_names(plan: Plan) -> list[str]:
    """Return the names of all the resources that a run of the plan could open."""
    return [resource_name(op) for op in plan.ops if op.kind.stateful]


def _only_what_is_used(state: State, plan: Plan) -> State:
    if any(op.kind is GET_NEXT for op in plan.ops):
        return state  # a dataset can use resources that are not in the plan
    part = copy.copy(state)
    names = resource_names(plan)
    part.resources = {name: state.resources[name] for name in names if name in state.resources}
    return part
