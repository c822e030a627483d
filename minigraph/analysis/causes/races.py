"""race: a recorded run has several possible results, because two accesses are in no order."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from minigraph.analysis.causes.finding import Finding, brief, finding
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Fired, Moment, Opening
from minigraph.analysis.search.accesses import BINDING, READ, Access
from minigraph.analysis.search.outcomes import Outcome, Path, Setting, moves_of
from minigraph.analysis.search.rehearsal import StandIn, Unknowable
from minigraph.analysis.search.rivalry import Instance, members
from minigraph.analysis.search.search import Limits, Search, resource_names
from minigraph.ops.declaration import Flow, Role
from minigraph.ops.queues import DEQUEUE, DEQUEUE_MANY, DEQUEUE_UP_TO
from minigraph.runtime.firing import Ticket
from minigraph.runtime.plan import Plan
from minigraph.runtime.tape import Run
from minigraph.values.buffers import Value
from minigraph.values.errors import DeadlockError, OpError

RUNS_SEARCHED = 10  # of those with the same fetches and feed keys
LIMITS = Limits(seconds=5, states=5_000, outcomes=2)


class _OtherArguments(OpError):
    """Ends a schedule that hands Python something that the recorded run did not."""


class _RecordedPython(StandIn):
    """What a py_func is given is as much a result of the run as what is fetched."""

    def call(self, ticket: Ticket, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        try:
            return super().call(ticket, function, arguments)
        except Unknowable:
            return _OtherArguments(None, None, f"a call of '{ticket[1]}' with {brief(arguments)}")


class Races:
    def __init__(self, recording: Recording) -> None:
        self.unsettled: list[str] = []  # why some search ended with no answer
        self._searched: Counter[Plan] = Counter()
        self._found: dict[Plan, tuple[Run, Search, Instance, Instance]] = {}
        self._steps: dict[tuple[Run, Instance], int] = {}
        self._has_threads = any(not run.origin.line for run in recording.runs)
        # A race may show only later, in what a run leaves behind for another that looks.
        self._last_look = {
            (run.session, name): number
            for number, run in enumerate(recording.runs)
            if run.request.plan.fetches
            for name in _looked_into(run.request.plan)
        }
        self._numbers = {run: number for number, run in enumerate(recording.runs)}

    def see(self, moment: Moment) -> None:
        plan = moment.run.request.plan
        if isinstance(moment, Opening) and not moment.midway and plan not in self._found:
            self._searched[plan] += 1
            if self._searched[plan] <= RUNS_SEARCHED:
                self._search(moment)
        elif isinstance(moment, Fired) and plan in self._found:
            run, _, *pair = self._found[plan]
            instance = moment.task.node, moment.task.iteration.tag
            if run is moment.run and instance in pair:
                self._steps.setdefault((run, instance), moment.step)

    def _search(self, moment: Opening) -> None:
        run, plan = moment.run, moment.run.request.plan
        seen_later = [
            name
            for name in resource_names(plan)
            if self._last_look.get((run.session, name), -1) > self._numbers[run]
        ]
        setting = Setting(run.request, moment.execution.state, _RecordedPython(run.request, run))
        search = Search(setting, LIMITS, every_pick=False, also_compare=seen_later)
        search.run()
        outcomes = list(search.outcomes.values())
        # Searched alone, a run may seem to wait for ever where another thread would serve it.
        if self._has_threads and any(isinstance(o.error, DeadlockError) for o in outcomes):
            return
        if len(outcomes) > 1:
            self._found[plan] = run, search, *_culprits(search, outcomes[1])
        elif search.why_incomplete:
            self._searched[plan] = RUNS_SEARCHED
            self.unsettled.append(f"The run at {run.origin}: {search.why_incomplete}.")

    def findings(self) -> list[Finding]:
        by_ops: dict[tuple[str, ...], Finding] = {}
        for run, search, first, second in self._found.values():
            steps = [self._steps.get((run, instance)) for instance in (first, second)]
            step = min(filter(None, steps), default=None)
            found = _describe(search, first, second, step)
            by_ops.setdefault(found.ops, found)
        return list(by_ops.values())


def _looked_into(plan: Plan) -> list[str]:
    """The resources whose contents a run can show. Counting a queue's items shows none."""
    takes_items = any(op.kind in (DEQUEUE, DEQUEUE_MANY, DEQUEUE_UP_TO) for op in plan.ops)
    queues = [op for op in plan.ops if op.kind.role is Role.QUEUE and not takes_items]
    unseen = {op.attrs.get("shared_name") or op.name for op in queues}
    return [name for name in resource_names(plan) if name not in unseen]


def _culprits(search: Search, outcome: Outcome) -> tuple[Instance, Instance]:
    """The first two rivals that swapped places between this schedule and the one tried before."""
    new, old = _times(outcome.path), _times(search.tried_before[outcome])
    instances = list(search.rivalry.number)

    def swapped() -> Iterator[tuple[Instance, Instance]]:
        for early in new:
            number = search.rivalry.number.get(early)
            for rival in () if number is None else members(search.rivalry.rivals[number]):
                late = instances[rival]
                was_first = old.get(late, math.inf) < old.get(early, math.inf)
                if was_first and new[early] < new.get(late, math.inf):
                    yield early, late

    # With no such pair, two ops fail, and the race is over which is first.
    failing = [list(_times(each.path))[-1] for each in search.outcomes.values()]
    first, second = sorted(next(swapped(), failing), key=_as_written)
    return first, second


def _times(path: Path) -> dict[Instance, int]:
    times: dict[Instance, int] = {}
    for time, move in enumerate(moves_of(path)):
        times.setdefault((move.node, move.tag), time)
    return times


def _as_written(instance: Instance) -> tuple[object, ...]:
    """The order in which a reader of the program would expect two firings."""
    node, tag = instance
    return node.flow is Flow.FETCH, node.op.number if not tag else 0, tag, node.op.number


def _describe(search: Search, first: Instance, second: Instance, step: int | None) -> Finding:
    clashes = (
        (a, b)
        for a in _sorted(search, first)
        for b in _sorted(search, second)
        if a.conflicts_with(b)
    )
    clash = next(clashes, None)
    one, other = (_ending(outcome) for outcome in search.outcomes.values())
    endings = f"The run can give {one} or {other}."
    if one == other:
        endings = "The run gives the same either way, but leaves other values for a later run."
    both = f"{_name(first)} and {_name(second)} can both fail"
    if clash:
        both = f"{_name(first)} {_does(clash[0])}, and {_name(second)} {_does(clash[1])}"
    what = f"{both}. No edge puts one before the other. {endings}"
    return finding("race", what, _fix(first, second, clash), [first[0].op, second[0].op], step)


def _sorted(search: Search, instance: Instance) -> list[Access]:
    return sorted(
        search.facts[instance], key=lambda a: (a.place[1] == BINDING, a.mode == READ, str(a))
    )


def _name(instance: Instance) -> str:
    node, tag = instance
    name = f"the fetch of '{node.op.name}'" if node.flow is Flow.FETCH else f"'{node.name}'"
    return f"{name} in iteration {tag[-1][1]}" if tag else name


def _does(access: Access) -> str:
    cells = sorted(access.cells or ())
    part = f"element {cells[0]} of " if len(cells) == 1 else ""
    return f"{'reads' if access.mode == READ else 'changes'} {part}'{access.place[0]}'"


def _ending(outcome: Outcome) -> str:
    if isinstance(outcome.error, _OtherArguments):
        return outcome.error.message
    return type(outcome.error).__name__ if outcome.error else brief(outcome.value)


def _fix(first: Instance, second: Instance, clash: tuple[Access, Access] | None) -> str:
    (early, early_tag), (late, late_tag) = first, second
    if early_tag and late_tag and early_tag != late_tag and early_tag[-1][0] == late_tag[-1][0]:
        return (
            f"Make the next iteration wait for '{early.name}': build the body's new counter inside "
            "`with tf.control_dependencies([...])` on it. Or pass parallel_iterations=1."
        )
    if clash and clash[0].place[1] == BINDING:
        return (
            "A variable's own `read` node obeys no later block. Inside `with "
            "tf.control_dependencies([the assignment])`, use variable.read_value()."
        )
    awaited = (
        f"the result of '{early_tag[0][0]}'" if early_tag and not late_tag else f"'{early.name}'"
    )
    waiter = f"the loop '{late_tag[0][0]}'" if late_tag and not early_tag else f"'{late.op.name}'"
    return (
        f"Add a control edge from {awaited} to {waiter}: build the second inside "
        "`with tf.control_dependencies([the first])`."
    )
