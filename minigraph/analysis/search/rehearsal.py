"""Running on a private copy of a session, one chosen task at a time."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np

from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import place_in_ready
from minigraph.analysis.search.fingerprints import of_contents
from minigraph.engine.graph.origin import Origin
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.deadlock import deadlock
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.forking import fork
from minigraph.engine.runtime.frames import Tag
from minigraph.engine.runtime.kernel_context import Call, Environment, Ticket
from minigraph.engine.runtime.plan import PlanNode
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.runtime.request import Request
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import DeadlineExceededError, OpError
from minigraph.engine.values.resources import State


class Move(NamedTuple):
    node: PlanNode
    tag: Tag
    picks: tuple[int, ...] = ()  # where a shuffle queue takes items from, if not as drawn
    printed: str = ""


class TrialEnvironment(Environment):
    """The environment of a trial run, which prints nothing and saves nothing.

    A py_func is called at most once for the same arguments.
    """

    def __init__(self, request: Request, recorded: Run | None = None) -> None:
        ops = [*request.plan.ops, *request.as_written.graph.get_operations()]
        self._silent = {op.name for op in ops if op.kind.role is Role.MESSAGE}
        calls = recorded.calls.items() if recorded else ()
        self._results = {_question(task, call.arguments): call.result for task, call in calls}
        self._muted = {task for task, call in calls if call.result is False}  # by `first_n`
        self.latest: dict[tuple[str, Tag], Call] = {}
        self.script: tuple[int, ...] | None = None  # the next step's picks; 0 past its end
        self.options: list[int] = []  # the number of items on offer at each of those picks

    def pick(self, ticket: Ticket, options: int, drawn: int) -> int:
        if self.script is None:
            return drawn
        self.options.append(options)
        return self.script[len(self.options) - 1] if len(self.options) <= len(self.script) else 0

    def call(self, ticket: Ticket, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        question = _question(ticket[1:], arguments)
        if ticket[1] not in self._silent and question not in self._results:
            self._results[question] = self._first_call(ticket[1], function, arguments)
        self.latest[ticket[1:]] = Call(arguments, self._results.get(question))
        return self._results.get(question)

    def printed_by(self, node: PlanNode, tag: Tag) -> str:
        """Return the text that the latest firing of a print op would have shown."""
        call = self.latest.get((node.name, tag))
        return "" if call is None or (node.name, tag) in self._muted else printed_text(call)

    def _first_call(self, op: str, function: Callable[..., Any], arguments: Sequence[Value]) -> Any:
        return function(*arguments)


def printed_text(call: Call) -> str:
    """Return the text in a print op's call to Python."""
    return str(call.arguments[0].item().decode()).removesuffix("\n")


def _question(task: tuple[str, Tag], arguments: Sequence[Value]) -> Hashable:
    return task, *map(of_contents, arguments)


class Rehearsal:
    """One recorded run whose tasks the caller fires one at a time.

    It runs on a copy of `start`. If `recording` is given, it changes `start` itself, and is added
    to that recording.
    """

    def __init__(
        self,
        request: Request,
        start: State,
        environment: TrialEnvironment,
        origin: Origin,
        recording: Recording | None = None,
    ) -> None:
        self.state = start if recording else fork(start)[0]
        self._may_be_endless = recording is not None  # no search has seen it end
        self.recording = recording or Recording()
        self._tape, self._environment = self.recording.tape, environment
        self._tape.follow(self.state, {})
        self.execution = Execution(request.plan, request.feeds, self.state, environment)
        self._tape.begin(self.execution, request)
        self.run = self._tape.runs[-1]
        self.run.origin, self.run.in_a_thread = origin, False

    def play(self, move: Move) -> None:
        self.fire(place_in_ready(self.execution, move.node, move.tag), move.picks)

    def fire(self, choice: int, picks: tuple[int, ...] = ()) -> Any:
        """Fire one ready task, and return what `Execution.step` returns."""
        task, environment = self.execution.ready[choice], self._environment
        environment.script, environment.options = picks or None, []
        environment.latest = self.run.calls
        if picks:
            self.run.picks[task.node.name, task.iteration.tag] = picks
        with np.errstate(all="ignore"):
            outputs = self.execution.step(choice)
        environment.latest = {}
        self._tape.note(self.execution, ((task.node, task.iteration.tag),))
        return outputs

    def finish(self, error: OpError | None = None) -> None:
        """Let the run go on to its end by the default schedule, or stop it with an error."""
        execution = self.execution
        while execution.ready and not error:
            self.fire(0)
            if self._tape.stopped and self._may_be_endless:
                error = DeadlineExceededError.saying("The run did not end.", self._tape.stopped)
        if not execution.finished:
            error = error or deadlock(execution)
            execution.abort(error)
            self._tape.abort(execution, error)
        try:
            self._tape.end(execution, self.run.request.result(execution), None)
        except OpError as failure:
            self.recording.error = failure.with_traceback(None)
            self._tape.end(execution, None, failure)
