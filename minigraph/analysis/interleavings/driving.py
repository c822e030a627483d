"""Taking the steps of one `session.run` in a trial. The thread pauses before each contested op."""

from collections.abc import Hashable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from minigraph.analysis.interleavings.conflicts import Conflicts, Site
from minigraph.analysis.search.accesses import (
    CONSOLE,
    CONTENTS,
    PYTHON,
    READ,
    WRITE,
    Access,
    Footprint,
    Owners,
    touching_state,
)
from minigraph.analysis.search.dependence import Facts
from minigraph.analysis.search.fingerprints import Fingerprints, of_contents
from minigraph.analysis.search.search import MOST_CELLS
from minigraph.analysis.threads.scheduler import Guard, is_answered, unscheduled
from minigraph.engine.graph.traversal import reachable
from minigraph.engine.ops.checkpoints import RESTORE, SAVE
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.executor import Execution, dereferenced
from minigraph.engine.runtime.frames import Task
from minigraph.engine.runtime.plan import CONTROL, Plan, PlanNode
from minigraph.engine.runtime.session import Session
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.queues import ShuffleQueue
from minigraph.engine.values.resources import Resource, State

OPS_BETWEEN_PAUSES = 5_000  # at most, so that a loop with no contested op lets others go too
RANDOMNESS = "Random ops and shuffle queues draw the same numbers in every order."
_WAKE, _COPY_OUT, _NEXT_OP = "wake", "copy out", "next op"


class SessionPrints(Fingerprints):
    """Fingerprints of a session's resources that can be compared between trials."""

    def __init__(self, state: State) -> None:
        self.owners = Owners(state)
        super().__init__(self.owners)
        # A ticket names a run and an op, and both names can depend on the order of threads.
        self.tickets: dict[Hashable, Hashable] = {}

    def of(self, thing: object) -> Hashable:
        fingerprint: Hashable = self._of(thing)
        return fingerprint

    def _of(self, thing: Any) -> Any:
        is_ticket = type(thing) is tuple and len(thing) == 3 and type(thing[1]) is str
        if is_ticket and type(thing[0]) is int:
            return self.tickets.get(thing, thing)
        return type(thing) if isinstance(thing, OpError) else super()._of(thing)


class _Survey(NamedTuple):
    """What a thread needs to know of a plan."""

    # A site has the node's place in the plan, since its name can depend on the order of threads.
    sites: dict[PlanNode, Site]
    copy_out: Site  # for copying the results out
    touching: set[PlanNode]  # the nodes that can access state
    varying: set[PlanNode]  # the nodes whose values can depend on state


def _survey(plan: Plan, thread: Hashable, conflicts: Conflicts) -> _Survey:
    def consumers(node: PlanNode) -> list[PlanNode]:
        return [edge.consumer for edge in node.edges if edge.output != CONTROL or node.op.context]

    shape = conflicts.shapes[tuple(node.kind.name for node in plan.nodes)]
    return _Survey(
        {node: (thread, shape, place) for place, node in enumerate(plan.nodes)},
        (thread, shape, _COPY_OUT),
        touching_state(plan),
        reachable([node for node in plan.nodes if node.kind.stateful], consumers),
    )


class RunDriver:
    def __init__(self, worker: Any, session: Session, execution: Execution) -> None:
        self._worker, self._trial = worker, worker.trial
        self._session, self._execution = session, execution
        self._session_number = session._state.default_seed
        self._run_name = worker.name, len(worker.runs)
        if session not in self._trial.sessions:
            self._trial.sessions[session] = SessionPrints(execution.state)
        self._prints: SessionPrints = self._trial.sessions[session]
        if (worker, execution.plan) not in self._trial.plans:
            survey = _survey(execution.plan, worker.name, self._trial.conflicts)
            self._trial.plans[worker, execution.plan] = survey
        self._survey: _Survey = self._trial.plans[worker, execution.plan]
        self._sites = self._survey.sites
        self._facts: Facts = {}
        self._results: set[Hashable] = set()  # of the ops that touched state

    def summary(self) -> Hashable:
        """Return everything on which the rest of the run depends."""
        return frozenset(self._results), type(self._execution.error).__name__

    def drive(self, deadline: float, is_result_used: bool) -> Hashable:
        """Run to the end, and return a fingerprint of what the caller gets."""
        execution = self._execution
        self._facts.update(dict.fromkeys(execution.steps, frozenset()))  # steps already taken
        while not execution.finished:
            moves = self._fire_uncontested()
            if execution.finished:
                break
            if execution.blocked:
                queues = [self._name(queue) for queue in execution.blocked.values()]
                things = [*queues, ("closing of", self._session_number)]
                moves[_WAKE] = Guard(partial(is_answered, self._session, execution), things)
            timeout = deadline - self._worker.clock
            move = self._session._without_turn(self._worker.pause_with_timeout, moves, timeout)
            self._make(move)
        self._trial.conflicts.note_run(self._facts, self._sites)
        if execution.error:
            return type(execution.error).__name__
        return self._copy_results_out() if is_result_used else None

    def _fire_uncontested(self) -> dict[Hashable, Guard]:
        """Fire the ready tasks that are not contested, and return a move for each of the others."""
        ready, conflicts, worker = self._execution.ready, self._trial.conflicts, self._worker
        is_alone, contested = worker.is_alone, 0
        while contested < len(ready):
            task = ready[contested]
            site, is_new = self._sites[task.node], not task.dead and task.answer is None
            is_shared = not is_alone and site in conflicts.between_threads
            if is_new and (is_shared or site in conflicts.within_runs):
                contested += 1
            elif worker.ops_since_pause >= OPS_BETWEEN_PAUSES:
                return {_NEXT_OP: Guard()}
            else:
                self._fire(contested)
        return {move: Guard() for move in sorted(map(self._move_of, ready))}

    def _move_of(self, task: Task) -> tuple[Any, ...]:
        return self._sites[task.node][2], task.iteration.tag

    def _make(self, move: Any) -> None:
        execution = self._execution
        if move == _NEXT_OP:
            self._results.add((_NEXT_OP, len(self._facts), len(self._results)))
        elif move is None or move == _WAKE:
            self._note_waits()
            execution.wake()
            self._results.add((_WAKE, frozenset(map(self._move_of, execution.blocked))))
            self._session._abort_if_over(execution, has_timed_out=move is None)
        else:
            self._fire(list(map(self._move_of, execution.ready)).index(move))

    def _fire(self, choice: int) -> None:
        execution = self._execution
        task = execution.ready[choice]
        node, instance = task.node, (task.node, task.iteration.tag)
        is_new = node in self._survey.touching and not task.dead and task.answer is None
        footprint = Footprint(task, self._prints.owners, MOST_CELLS) if is_new else None
        if not task.dead:
            self._facts.setdefault(instance, frozenset())
        if footprint and node.kind.needs_context:
            self._prints.tickets[execution.ticket(task)] = self._run_name, self._move_of(task)
            for access in footprint.accesses:  # now, because a call of Python can pause the thread
                if access.place == PYTHON:
                    self._note_call(task)
                elif access.place != CONSOLE:
                    self._note(self._sites[node], access)
        self._note_waits()
        is_atomic = node.kind in (SAVE, RESTORE)  # though the code that writes files takes locks
        result = unscheduled(execution.step, choice) if is_atomic else execution.step(choice)
        execution.steps.append(instance)
        self._worker.ops_since_pause += 1
        if footprint:
            accesses = [x for x in footprint.finish(result) if x.place != CONSOLE]
            if node.kind.role is Role.RANDOM:
                self._trial.assumptions.add(RANDOMNESS)
                self._note_draw(node)
            self._facts[instance] = frozenset(self._note(self._sites[node], x) for x in accesses)
        if node in self._survey.touching or node.kind.cancellable:
            self._results.add((self._move_of(task), self._prints.of(result)))
        if isinstance(result, OpError):
            self._note_failure(node)

    def _note_failure(self, node: PlanNode) -> None:
        """Note that an op failed. A failure cancels other ops, so their order matters."""
        self._results.add(self._sites[node])
        others = [x for x in self._sites if x.kind.cancellable and x is not node]
        if others:
            self._trial.conflicts.note_racing(self._sites[x] for x in [node, *others])

    def _note_call(self, task: Task) -> None:
        """Note that an op is about to call Python, which may remember what it is given."""
        # Only inputs that depend on state count. The others follow from the thread's history, and
        # may differ between trials with no effect, as the name of a temporary folder does.
        inputs = zip(task.node.sources, dereferenced(task), strict=False)
        values = [value for source, value in inputs if source in self._survey.varying]
        self._worker.learn(tuple(of_contents(x) for x in values if isinstance(x, np.ndarray)))
        self._worker.is_a_runner = False  # now it runs the user's code too
        self._worker.receive(PYTHON)
        self._worker.send(PYTHON)

    def _note_draw(self, node: PlanNode) -> None:
        name = "draws of", self._session_number, node.name
        self._trial.write(name, (self._trial.read(name), None))
        self._worker.made_progress()
        if not self._worker.is_alone:
            self._trial.conflicts.note(self._sites[node], _access(name, WRITE))

    def _note_waits(self) -> None:
        """Note that the run may take an answer from, or leave, each queue at which it waits."""
        for queue in self._execution.blocked.values():
            self._note_write(queue)

    def _note_write(self, resource: Resource) -> None:
        if isinstance(resource, ShuffleQueue):
            self._trial.assumptions.add(RANDOMNESS)
        self._trial.write_later(self._name(resource), partial(self._prints.of_resource, resource))
        self._worker.made_progress()

    def _note(self, site: Site, access: Access) -> Access:
        """Note an access, and return it with a place that is the same in every trial."""
        name, part = access.place
        place: Any = ("calls of", *PYTHON)
        if access.place != PYTHON:
            resource = access.resource or self._execution.state.resources[name]
            place = self._name(resource), part
            if access.writes:
                self._note_write(resource)
            else:
                self._worker.note_read(self._name(resource))
        renamed = _access(place, access.mode, access.cells)
        if not self._worker.is_alone:
            self._trial.conflicts.note(site, renamed)
        return renamed

    def _name(self, resource: Resource) -> tuple[Hashable, ...]:
        is_scratch = self._execution.scratch.get(resource.name) is resource
        return "resource", self._run_name if is_scratch else self._session_number, resource.name

    def _copy_results_out(self) -> Hashable:
        """Return a fingerprint of the results. A result on a variable's buffer is read here."""
        fetched, owners = self._execution.fetched, self._prints.owners
        fetches = self._execution.plan.fetches.values()
        values = [fetched.get(node) for node in fetches if node in self._survey.varying]
        shared = [owner for value in values if (owner := owners.of(value))]
        is_contested = self._survey.copy_out in self._trial.conflicts.between_threads
        if shared and is_contested and not self._worker.is_alone:
            self._session._without_turn(self._worker.pause, {_COPY_OUT: Guard()})
        for owner in shared:
            self._note(self._survey.copy_out, Access((owner.name, CONTENTS), READ, None, owner))
        return tuple(of_contents(x) if isinstance(x, np.ndarray) else None for x in values)


def _access(place: Any, mode: Hashable, cells: frozenset[int] | None = None) -> Access:
    return Access(place, mode, cells)
