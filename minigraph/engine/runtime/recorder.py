"""Record and replay. A tape holds just enough to run everything again.

That is a snapshot of where each session began, which task fired when, and what Python answered.
The executor is deterministic in all else, so no intermediate value is kept.

A training loop repeats one run thousands of times. The tape groups such repeats into stretches,
each with a snapshot of its own, and drops a stretch when the next begins. It keeps the first runs,
the last runs, and any run that fails or is the first to take its route through the branches.
"""

import copy
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from minigraph.engine.graph.origin import Origin, here
from minigraph.engine.ops.control_flow import SWITCH
from minigraph.engine.runtime import events
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.forking import fork
from minigraph.engine.runtime.frames import Instance, Tag
from minigraph.engine.runtime.kernel_context import Call, Ticket
from minigraph.engine.runtime.plan import Plan, PlanNode
from minigraph.engine.runtime.request import Request
from minigraph.engine.values import nest
from minigraph.engine.values.buffers import buffer_of
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.resources import State
from minigraph.engine.values.slots import RefSlot

MAX_STEPS = 100_000
MAX_BYTES = 2**28  # of feeds and results
FIRST_KEPT = 10  # of the runs that are alike
STRETCH_STEPS, STRETCH_BYTES = 4_000, 2**23


class Route(NamedTuple):
    """Which ops of a plan a run carried out. Runs with one route touch the same resources."""

    plan: Plan
    entered: frozenset[tuple[PlanNode, bool]]  # each branch or loop body, and whether it ran again
    error: type[BaseException] | None


@dataclass(eq=False, repr=False)
class Run:
    """One call of `session.run`, and how it ended."""

    request: Request
    session: int  # which of the tape's sessions, from 0
    origin: Origin
    graph_size: int  # how many ops the graph had by then
    in_a_thread: bool = False
    thread: threading.Thread | None = None  # None if it was under way when the tape began
    is_skipped: bool = False  # it was a repeat, and only its result is kept
    value: Any = None
    error: BaseException | None = None
    route: Route | None = None  # known once the run has ended
    calls: dict[tuple[str, Tag], Call] = field(default_factory=dict)
    picks: dict[tuple[str, Tag], Sequence[int]] = field(default_factory=dict)  # if not as drawn

    @property
    def was_interrupted(self) -> bool:
        """Whether something outside the graph stopped the run. If run again, it may never end."""
        return self.error is not None and not isinstance(self.error, OpError)

    def __repr__(self) -> str:
        ending = f"raised {type(self.error).__name__}" if self.error else f"gave {self.value!r}"
        return f"<run that {ending}>"


class Snapshot(NamedTuple):
    """A session when the tape first saw it, with any runs that other threads had under way."""

    session: int
    state: State
    under_way: dict[Run, Execution]


class Begin(NamedTuple):
    run: Run


class Steps(NamedTuple):
    run: Run
    taken: tuple[Instance, ...]


class Abort(NamedTuple):
    run: Run
    error: OpError


Entry = Snapshot | Begin | Steps | Abort


class _Mark(NamedTuple):
    """How much a tape held at some moment."""

    events: int = 0
    runs: int = 0
    steps: int = 0
    bytes: int = 0


class Tape:
    def __init__(self) -> None:
        self.events: list[Entry] = []
        self.runs: list[Run] = []
        self.steps = 0
        self.stopped: str | None = None  # why no more steps are kept
        self._thread = threading.get_ident()
        self._is_live = False
        self.skipped = 0  # repeated runs
        self.routes: Counter[Route] = Counter()  # how many runs took each, skipped ones included
        self._markers: dict[Plan, frozenset[PlanNode]] = {}
        self._marker_steps: dict[
            Execution, Counter[PlanNode]
        ] = {}  # of the open runs, dead or live
        self._bytes = 0
        self._alike: Counter[object] = Counter()
        self._stretch: _Mark | None = None  # where the latest repeats begin, if they can go
        self._since = _Mark()  # the latest snapshot
        self._skipped_bytes = 0
        self._sessions: dict[State, int] = {}
        self._followed: set[State] = set()
        self._open: dict[Execution, Run] = {}
        self._latest_steps: tuple[Instance, ...] = ()  # runs that repeat them share one copy
        self._latest_unkept: Run | None = None

    def observe(self, until: ExitStack) -> None:
        """Record every session until the stack is closed."""
        self._is_live, self._thread = True, threading.get_ident()
        until.callback(self._release_sessions)
        until.enter_context(events.turn_taken.observed_by(self.follow))
        until.enter_context(events.run_began.observed_by(self.begin))
        until.enter_context(events.steps_taken.observed_by(self.note))
        until.enter_context(events.python_called.observed_by(self.called))
        until.enter_context(events.run_aborted.observed_by(self.abort))
        until.enter_context(events.run_ended.observed_by(self.end))

    def follow(
        self, state: State, under_way: Mapping[Execution, Request], session: int | None = None
    ) -> None:
        """Take a snapshot of a session, unless the tape has all that it did since the last."""
        if state in self._followed:
            return
        self._followed.add(state)
        session = self._sessions.setdefault(
            state, len(self._sessions) if session is None else session
        )
        runs = [self._open.get(x) or self._add(x, under_way[x], Origin()) for x in under_way]
        if not self.stopped:
            start, executions = fork(state, list(under_way))
            self.events.append(Snapshot(session, start, dict(zip(runs, executions, strict=True))))

    def begin(self, execution: Execution, request: Request) -> None:
        if execution.state in self._followed:
            if self._is_live and not self.stopped:
                self._drop_repeats(execution.state, request)
            run = self._add(execution, request, here())
            run.thread = threading.current_thread()
            if not self.stopped:
                self.events.append(Begin(run))

    def run_of(self, execution: Execution) -> Run | None:
        """Return the recorded run of an execution that is under way."""
        return self._open.get(execution)

    def note(self, execution: Execution, steps: tuple[Instance, ...]) -> None:
        if not self.stopped and (run := self._open.get(execution)):
            if markers := self._markers[execution.plan]:
                self._marker_steps[execution].update([node for node, _ in steps if node in markers])
            kept = steps[: MAX_STEPS - self.steps]
            self._latest_steps = self._latest_steps if kept == self._latest_steps else kept
            self.events.append(Steps(run, self._latest_steps))
            self.steps += len(kept)
            if self.steps >= MAX_STEPS:
                self.stopped = f"Recording stopped after {MAX_STEPS:,} steps; the program went on."

    def called(self, state: State, ticket: Ticket, call: Call) -> None:
        for execution, run in list(self._open.items()):
            if execution.state is state and execution.number == ticket[0] and not self.stopped:
                run.calls[ticket[1:]] = call
                self._count(nest.flatten(call))

    def abort(self, execution: Execution, error: OpError) -> None:
        if not self.stopped and (run := self._open.get(execution)):
            self.events.append(Abort(run, error))

    def end(self, execution: Execution, value: Any, error: BaseException | None) -> None:
        if error and not isinstance(error, OpError):
            self._followed.discard(execution.state)  # an interrupt may have cut a step in two
        if error or len(self._open) > 1:
            self._stretch = None
        if run := self._open.pop(execution, None):
            leaves = nest.flatten(value)
            run.value = nest.pack(value, map(copy.copy, leaves))  # the program may change its own
            run.error = error
            self._note_route(run, execution)
            self._count([*leaves, *run.request.feeds.values()])

    def _note_route(self, run: Run, execution: Execution) -> None:
        """Record which branches the run took, and keep its steps if no run took them before."""
        steps = self._marker_steps.pop(execution, Counter())
        if self.stopped:
            return
        live = {node: times - execution.times_dead.get(node, 0) for node, times in steps.items()}
        entered = frozenset((node, times > 1) for node, times in live.items() if times > 0)
        run.route = Route(execution.plan, entered, type(run.error) if run.error else None)
        self.routes[run.route] += 1
        # A program may have very many routes, so leave half of the tape for what comes later.
        if (
            self.routes[run.route] == 1
            and self.steps < MAX_STEPS // 2
            and self._bytes < MAX_BYTES // 2
        ):
            self._stretch = None

    def _drop_repeats(self, state: State, request: Request) -> None:
        """Drop the previous stretch of repeats, if the run about to begin starts a new one."""
        key = state, request.plan, *[value.shape for value in request.feeds.values()]
        self._alike[key] += 1
        is_another_session = self.runs and self.runs[-1].session != self._sessions[state]
        if self._alike[key] <= FIRST_KEPT or self._open or is_another_session:
            self._stretch = None
            return
        is_full = (
            self.steps - self._since.steps >= STRETCH_STEPS
            or self._bytes - self._since.bytes >= STRETCH_BYTES
        )
        if is_full and not _keeps_a_variables_buffer(state):
            if self._stretch:
                self._drop(self._stretch)
            self._stretch = self._since = _Mark(
                len(self.events), len(self.runs), self.steps, self._bytes
            )
            self.events.append(Snapshot(self._sessions[state], fork(state)[0], {}))

    def _drop(self, start: _Mark) -> None:
        dropped = self.runs[start.runs :]
        for run in dropped:
            run.is_skipped, run.calls, run.request.feeds = True, {}, {}
        self.skipped += len(dropped)
        self._skipped_bytes += _size(nest.flatten([run.value for run in dropped]))
        if self._skipped_bytes > MAX_BYTES or self.skipped > MAX_STEPS:
            del self.runs[start.runs :]
        del self.events[start.events :]
        self.steps, self._bytes = start.steps, start.bytes

    def _release_sessions(self) -> None:
        self._sessions, self._followed, self._open = {}, set(), {}
        self._alike.clear()

    def _add(self, execution: Execution, request: Request, origin: Origin) -> Run:
        session = self._sessions[execution.state]
        run = self._open[execution] = Run(
            request, session, origin, request.as_written.graph.version
        )
        if execution.plan not in self._markers:
            self._markers[execution.plan] = _markers_of(execution.plan)
        if self._markers[execution.plan]:
            self._marker_steps[execution] = Counter()
        run.in_a_thread = not origin.line or threading.get_ident() != self._thread
        # Past the limit only the latest run is kept, so that `runs[-1]` is still the last.
        if self.runs and self.runs[-1] is self._latest_unkept:
            self.runs.pop()
        self._latest_unkept = run if self.stopped else None
        self.runs.append(run)
        return run

    def _count(self, values: list[Any]) -> None:
        self._bytes += _size(values)
        if self._bytes > MAX_BYTES and not self.stopped:
            size = f"{MAX_BYTES >> 20} MiB of feeds and results"
            self.stopped = f"Recording stopped after {size}; the program went on."


def _markers_of(plan: Plan) -> frozenset[PlanNode]:
    """Return nodes that show, by being live or dead, which branches and loop bodies ran.

    These are the consumers of the Switches, since only a Switch can make a live token dead.
    """
    switches = [node for node in plan.ops.values() if node.kind is SWITCH]
    return frozenset(edge.consumer for switch in switches for edge in switch.edges)


def _size(values: list[Any]) -> int:
    return sum([x.nbytes for x in values if isinstance(x, np.ndarray)])


def _keeps_a_variables_buffer(state: State) -> bool:
    """Return whether a resource, such as a queue, holds the buffer of a ref variable.

    If so, the steps since it was stored are needed to tell which value was meant.
    """
    slots = [x for x in state.resources.values() if isinstance(x, RefSlot)]
    buffers = {id(buffer_of(value)) for slot in slots for value in slot.held()}
    others = [x for x in state.resources.values() if not isinstance(x, RefSlot)]
    return any(id(buffer_of(value)) in buffers for other in others for value in other.held())
