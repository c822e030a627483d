"""A Session owns the state, and shares it among the threads that run the graph."""

import _thread
import math
import sys
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import Any, Self

import numpy as np

from minigraph.engine.graph import defaults
from minigraph.engine.graph.graph import Graph, GraphDef, get_default_graph
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime import deadlock, events
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.forking import fork
from minigraph.engine.runtime.head_start import HeadStarts
from minigraph.engine.runtime.kernel_context import Call, Environment, Ticket
from minigraph.engine.runtime.options import ConfigProto, RunOptions
from minigraph.engine.runtime.partial_run import PartialRun
from minigraph.engine.runtime.request import Plans, Request
from minigraph.engine.runtime.turns import current
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import (
    BUG_ERRORS,
    AbortedError,
    CancelledError,
    DeadlineExceededError,
    EngineFault,
    OpError,
    teaching,
)
from minigraph.engine.values.queues import ENQUEUE_CANCELLED
from minigraph.engine.values.resources import State

STEPS_PER_TURN = 200  # then other threads get a turn, and the clock is read
LOOK_AROUND_SECONDS = 0.05
SILENT_SECONDS = 10.0  # after this long, a run prints why it is waiting
LOOKS_BEFORE_DEADLOCK = 6  # a single check could miss a thread that is just waking up


class Session:
    """Runs a graph. Each op is atomic: one thread at a time has its turn at the state."""

    def __init__(
        self, target: str = "", graph: Graph | None = None, config: ConfigProto | None = None
    ) -> None:
        _check_type("target", target, str, "a string")
        _check_type("graph", graph, Graph | None, "a tf.Graph")
        _check_type("config", config, ConfigProto | None, "a tf.ConfigProto")
        if target:
            advice = "minigraph runs in this process only. Leave the target out."
            raise NotImplementedError(teaching(f"Cannot connect to {target!r}.", advice))
        self.graph = graph or get_default_graph()
        self._config = config or ConfigProto()
        self._turned_off = self._config.graph_options._turned_off() if config else frozenset()
        self._closed = False
        self._state = State(next(defaults.process.session_numbers))
        self._plans: Plans = {}
        self._head_starts = HeadStarts()
        self._under_way: dict[Execution, Request] = {}
        self._turn = threading.Condition(_thread.RLock())  # no scheduler replaces this lock
        self._environment = _OutOfTurn(self._turn, self._state, self._under_way)
        self._as_default = ExitStack()

    def run(
        self,
        fetches: Any,
        feed_dict: Any = None,
        options: RunOptions | None = None,
        run_metadata: object = None,
    ) -> Any:
        """Run only the ops that the fetches need, and return the values in the same containers."""
        if run_metadata is not None:
            what = "minigraph's Session.run does not support `run_metadata`."
            raise NotImplementedError(teaching(what, "To see what a run does, use mg.watch()."))
        if current.scheduled:
            current.scheduled.begin_run(self, sys._getframe(1))
        milliseconds = (options and options.timeout_in_ms) or self._config.operation_timeout_in_ms
        deadline = time.monotonic() + milliseconds / 1000 if milliseconds > 0 else math.inf
        try:
            with np.errstate(all="ignore"):
                return self._execute(self._request(fetches, feed_dict), deadline)
        except (KeyboardInterrupt, OpError, RuntimeError, TypeError, ValueError) as error:
            # The message says where the op was built, so hide the engine's frames.
            raise error.with_traceback(None) from error.__cause__

    @property
    def graph_def(self) -> GraphDef:
        return self.graph.as_graph_def()

    def make_callable(self, fetches: Any, feed_list: Sequence[Any] = ()) -> Callable[..., Any]:
        """A function that runs the fetches, and takes one value for each tensor in `feed_list`."""
        return lambda *values: self.run(fetches, dict(zip(feed_list or (), values, strict=True)))

    def partial_run_setup(self, fetches: Any, feeds: Any = None) -> PartialRun:
        return PartialRun(self.graph, fetches, feeds)

    def partial_run(self, handle: PartialRun, fetches: Any, feed_dict: Any = None) -> Any:
        shared, feeds = handle.next_run(fetches, feed_dict)
        result, values = self.run([fetches, shared], feeds)
        handle.keep(shared, values)
        return result

    def _request(self, fetches: Any, feed_dict: Any, optimize: bool | None = None) -> Request:
        if self._closed:
            advice = (
                "Leaving a `with` block closes its session. Run inside the block, or open another."
            )
            raise RuntimeError(teaching("Attempted to use a closed Session.", advice))
        request = Request(self.graph, fetches, feed_dict, self._plans, self._turned_off)
        is_wanted = events.optimizing[-1] if optimize is None else optimize
        return request.optimized() if is_wanted else request

    def _fork(self) -> State:
        """A separate state, as it would be if all runs under way were stopped."""
        with self._turn:
            state, others = fork(self._state, list(self._under_way))
        for other in others:
            other.abort(_interrupted())
        return state

    @classmethod
    def _resumed(cls, graph: Graph, state: State) -> Self:
        session = cls(graph=graph)
        session._state.resources.update(state.resources)
        session._state.runs_begun = state.runs_begun
        session._state.default_seed = state.default_seed
        return session

    def _execute(self, request: Request, deadline: float) -> Any:
        value, error = None, None
        with self._turn:
            events.turn_taken(self._state, self._under_way)
            plan, feeds, begin = request.plan, request.feeds, self._head_starts.begin
            execution = Execution(plan, feeds, self._state, self._environment, begin)
            try:
                self._under_way[execution] = request
                events.run_began(execution, request)
                self._head_starts.learn(execution, feeds)
                if current.scheduled:
                    current.scheduled.drive(self, execution, deadline)
                self._drive(execution, deadline)
                value = request.result(execution)
                return value
            except BaseException as raised:
                error = raised
                if not isinstance(raised, OpError):
                    self._abort(execution, _interrupted())
                if isinstance(raised, BUG_ERRORS):
                    raise EngineFault("the executor") from raised
                raise
            finally:
                self._under_way.pop(execution, None)
                events.run_ended(execution, value, error)
                if self._under_way:
                    self._turn.notify_all()

    def _drive(self, execution: Execution, deadline: float) -> None:
        while True:
            self._take_turn(execution)
            if execution.finished:
                return
            self._turn.notify_all()
            is_stuck = self._wait(execution, deadline)
            events.turn_taken(self._state, self._under_way)
            has_timed_out = time.monotonic() >= deadline or (is_stuck and deadline < math.inf)
            self._abort_if_over(execution, has_timed_out)
            if is_stuck and not execution.finished:
                self._abort(execution, deadlock.deadlock(execution))

    def _abort_if_over(self, execution: Execution, has_timed_out: bool) -> None:
        """End a run that has waited, if the session was closed meanwhile or its time is up."""
        if self._closed:
            advice = "Another thread closed the session under this run. Stop the threads first."
            what = "Session has been closed."
            if any(task.node.kind.role is Role.WRITE for task in execution.blocked):
                what = f"{ENQUEUE_CANCELLED}. {what}"
            self._abort(execution, CancelledError.saying(what, advice))
        elif has_timed_out:
            self._abort(execution, _timed_out(execution))

    def _without_turn(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call a function in the middle of a run, and let other threads' runs go on meanwhile."""
        result = self._environment.without_turn(function, *arguments)
        events.turn_taken(self._state, self._under_way)
        return result

    def _take_turn(self, execution: Execution, most_steps: int = STEPS_PER_TURN) -> None:
        schedule, ready, steps = events.schedules[-1], execution.ready, execution.steps
        try:
            for _ in range(most_steps):
                if not ready:
                    return
                choice = schedule(ready)
                task = ready[choice]
                execution.step(choice)
                steps.append((task.node, task.iteration.tag))
        finally:
            _announce_steps(self._under_way)

    def _wait(self, execution: Execution, deadline: float) -> bool:
        """Let other threads work until this run can continue. Return True if it never can."""
        if execution.ready and threading.active_count() > 1:
            self._environment.without_turn(time.sleep, 0)
        looks, is_main = 0, threading.current_thread() is threading.main_thread()
        speak_at = (
            time.monotonic() + SILENT_SECONDS if is_main and deadline == math.inf else math.inf
        )
        with deadlock.blocked_for_good() if deadline == math.inf else nullcontext():
            while looks < LOOKS_BEFORE_DEADLOCK:
                execution.wake()
                if execution.ready or self._closed or time.monotonic() >= deadline:
                    return False
                woken = self._turn.wait(min(LOOK_AROUND_SECONDS, deadline - time.monotonic()))
                looks = looks + 1 if not woken and deadlock.nobody_can_help() else 0
                if time.monotonic() >= speak_at and not looks:
                    deadlock.say_why_it_waits(execution, SILENT_SECONDS)
                    speak_at = math.inf
        execution.wake()
        return not execution.ready

    def _abort(self, execution: Execution, error: OpError) -> None:
        execution.abort(error)
        events.run_aborted(execution, error)

    def close(self) -> None:
        if current.scheduled:
            current.scheduled.begin_close(self)
        with self._turn:
            self._closed = True
            self._turn.notify_all()

    def as_default(self) -> AbstractContextManager[Self]:
        return defaults.pushed(defaults.stacks.sessions, self)

    def __enter__(self) -> Self:
        self._as_default.enter_context(self.graph.as_default())
        self._as_default.enter_context(self.as_default())
        return self

    def __exit__(self, *_: object) -> None:
        self._as_default.close()
        self.close()

    def __repr__(self) -> str:
        name = f"tf.{type(self).__name__}"
        return f"<{name} (closed)>" if self._closed else f"<{name}>"


class InteractiveSession(Session):
    """The default session from when it is made until it is closed."""

    def __init__(
        self, target: str = "", graph: Graph | None = None, config: ConfigProto | None = None
    ) -> None:
        super().__init__(target, graph, config)
        self._as_default.enter_context(self.as_default())
        if graph:
            self._as_default.enter_context(graph.as_default())

    def close(self) -> None:
        super().close()
        self._as_default.close()


class _OutOfTurn(Environment):
    """Calls Python without the session's lock, because it may wait for another thread's run."""

    def __init__(
        self, turn: threading.Condition, state: State, under_way: Iterable[Execution]
    ) -> None:
        self._turn = turn
        self._state = state
        self._under_way = under_way

    def without_turn(self, function: Callable[..., Any], *arguments: Any) -> Any:
        _announce_steps(self._under_way)
        self._turn.notify_all()
        try:
            self._turn.release()
            return function(*arguments)
        finally:
            self._turn.acquire()

    def call(self, ticket: Ticket, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        result = self.without_turn(function, *arguments)
        events.python_called(self._state, ticket, Call(arguments, result))
        return result


def _announce_steps(executions: Iterable[Execution]) -> None:
    """Report a turn's steps to the observers, before any other thread takes a step."""
    for execution in executions:
        if steps := tuple(execution.steps):
            execution.steps.clear()
            events.steps_taken(execution, steps)


def _check_type(argument: str, given: object, kind: Any, described: str) -> None:
    if not isinstance(given, kind):
        what = f"{argument} must be {described}, but got {type(given)}"
        raise TypeError(teaching(what, "Pass these by name: tf.Session(graph=..., config=...)."))


def _interrupted() -> OpError:
    return AbortedError.saying("The run was interrupted.", "What it had written stays written.")


def _timed_out(execution: Execution) -> OpError:
    what = "Timed out waiting for notification"
    if not execution.blocked:
        return DeadlineExceededError.saying(what, "The run was still going. Does its loop end?")
    if not deadlock.nobody_can_help():
        queue = next(iter(execution.blocked.values()))
        advice = f"It was still waiting on the queue '{queue.name}'. Is another thread just slow?"
        return DeadlineExceededError.saying(what, advice)
    advice = f"{deadlock.why_blocked(execution)}. {deadlock.how_to_serve(execution)}"
    return DeadlineExceededError.saying(what, advice, next(iter(execution.blocked)).node.op)
