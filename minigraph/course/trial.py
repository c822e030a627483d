"""Trying an answer on a fresh graph, through several runs and on every schedule of each.

A schedule is one order in which the ops of a run can fire.
"""

import math
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any, NoReturn, Self

from minigraph import tf
from minigraph.analysis.explore import explore
from minigraph.analysis.recording import Recording
from minigraph.analysis.search.outcomes import Outcome
from minigraph.course.expectations import Failure, mismatch, same, shown
from minigraph.engine.graph.defaults import fresh_defaults
from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.origin import Origin
from minigraph.engine.runtime.session import Session
from minigraph.engine.values import nest
from minigraph.engine.values.errors import DeadlockError
from minigraph.tools.time_limit import TimeUp, seconds_left

MAX_HISTORIES = 5_000
SEARCH_SHARE = 0.7  # the part of the remaining time for the search; the rest is for the report
ANYTHING: Any = object()


@dataclass(frozen=True)
class _History:
    """One possible sequence of outcomes, with one outcome for each run so far."""

    outcomes: tuple[Outcome, ...] = ()

    @property
    def results(self) -> list[Any]:
        return [outcome.error or outcome.value for outcome in self.outcomes]

    def recording(self) -> Recording:
        """Return one recording that holds all of these runs."""
        whole = Recording()
        for outcome in self.outcomes:
            part = outcome.replay()
            for run in part.runs:
                run.origin = Origin()  # a line of this file would mean nothing to the student
            whole.tape.runs += part.tape.runs
            whole.tape.events += part.tape.events
            whole.tape.steps += part.tape.steps
            whole.tape.stopped = whole.tape.stopped or part.tape.stopped
        return whole


class Trial:
    """`with Trial("x = 2") as trial:` opens a fresh graph. "x = 2" describes the input.

    Variables are initialized before the first run, unless `initialize` is false. With `optimize`,
    each run is tried as a default TensorFlow Session would rewrite it. `hidden` changes nothing:
    files from version 0.1 that use it can be graded, but not handed out.
    """

    def __init__(
        self,
        given: str = "",
        *,
        initialize: bool = True,
        optimize: bool | None = None,
        hidden: bool = False,
    ) -> None:
        self._optimize = optimize
        self._given = given
        self._initialize = initialize
        self._histories = [_History()]
        self._defaults = ExitStack()

    def __enter__(self) -> Self:
        self._defaults.enter_context(fresh_defaults())
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self._defaults.close()
        if error and self._given:
            error.add_note(f"Tried with {self._given}.")

    def run(
        self,
        fetches: Any,
        feed_dict: Any = None,
        *,
        gives: Any = ANYTHING,
        raises: type[Exception] | None = None,
        what: str = "",
        advice: str = "",
    ) -> list[Any]:
        """Run on every schedule, from every state that the earlier runs can have left.

        The answer fails if any of them gives another value than `gives`, or ends in another
        way than `raises` says. `what` names the value in the message, and `advice` ends it.
        Returns the different values that the run can give.
        """
        _refuse_what_cannot_run(fetches)
        number = len(self._histories[0].outcomes) + 1
        what = what or f"the result of run {number}"

        def fault(history: _History) -> str | None:
            outcome = history.outcomes[-1]
            if raises or outcome.error:
                return _wrong_ending(number, outcome.error, raises)
            if gives is not ANYTHING and not same(outcome.value, gives):
                return mismatch(what, outcome.value, gives)
            return None

        try:
            why_incomplete = self._search(fetches, feed_dict)
        except TimeUp:  # on a busy machine, the search may notice its own limit too late
            why_incomplete = "its time ran out"
        self._judge(fault, advice)
        if why_incomplete is not None:
            _give_up(number, why_incomplete, ended=bool(self._histories))
        values = (history.outcomes[-1].value for history in self._histories)
        return list({repr(value): value for value in values}.values())

    def expect(self, holds: Callable[[list[Any]], object], message: str) -> None:
        """Fail the answer unless `holds` is true of the results so far, on every schedule."""

        def fault(history: _History) -> str | None:
            if holds(history.results):
                return None
            return f"{message} The runs gave {shown(history.results)}."

        self._judge(fault, "")

    def follow_at_most(self, count: int) -> None:
        """Keep at most `count` of the states that the runs so far can end in, to save time."""
        stride = math.ceil(len(self._histories) / count)
        self._histories = self._histories[::stride]

    def _search(self, fetches: Any, feed_dict: Any) -> str | None:
        """Extend each history by every outcome of this run. If some are missing, return why."""
        earlier, self._histories = self._histories, []
        for history in earlier:
            session = history.outcomes[-1].session() if history.outcomes else self._new_session()
            seconds = seconds_left() * SEARCH_SHARE
            found = explore(
                session,
                fetches,
                feed_dict,
                max_seconds=seconds,
                whole_state=True,
                optimize=self._optimize,
            )
            self._histories += [_History((*history.outcomes, last)) for last in found.outcomes]
            if not found.complete:
                return found.why_incomplete
            if len(self._histories) > MAX_HISTORIES:
                return f"the runs can go in more than {MAX_HISTORIES:,} different ways"
        return None

    def _new_session(self) -> Session:
        session = Session()
        variables = tf.global_variables() + tf.local_variables()
        if self._initialize:
            for variable in variables:
                session.run(variable.initializer)
        return session

    def _judge(self, fault: Callable[[_History], str | None], advice: str) -> None:
        faults = [fault(history) for history in self._histories]
        for history, message in zip(self._histories, faults, strict=True):
            if message:
                luck = (
                    "Some schedules get it right, but only by luck. This one does not:"
                    if None in faults
                    else ""
                )
                raise Failure(" ".join(filter(None, [luck, message, advice])), history.recording())


def _refuse_what_cannot_run(fetches: Any) -> None:
    for fetch in nest.flatten(fetches):
        if fetch is None:
            raise Failure(
                "The check got None where it needs a tensor or an op. Is a `return` missing?"
            )
        if not isinstance(fetch, Operand | Operation | str):
            raise Failure(
                f"The check got {shown(fetch)} where it needs a tensor or an op. "
                "Build the graph and return its node; the check does the running."
            )
        if not isinstance(fetch, str) and fetch.graph.original is not get_default_graph():
            raise Failure(
                f"{shown(fetch)} belongs to another graph. Each check starts a fresh one, "
                "so use the function's arguments, and build everything else inside it."
            )


def _wrong_ending(
    number: int, error: BaseException | None, raises: type[Exception] | None
) -> str | None:
    if error is None:
        return f"Run {number} should raise {raises.__name__}, but it does not." if raises else None
    if raises and isinstance(error, raises):
        return None
    if isinstance(error, DeadlockError):  # its own advice is for a user who calls session.run
        what = str(error).partition("\n")[0]
        advice = "The check runs only what your answer returns. Does that fill or empty the queue?"
        return f"Run {number} ends in DeadlockError: {what}\n{advice}"
    return f"Run {number} ends in {type(error).__name__}: {error}\n"


def _give_up(number: int, why: str, *, ended: bool) -> NoReturn:
    if not ended:
        raise Failure(f"Run {number} never finished. Does its loop's condition ever become false?")
    raise Failure(
        f"The check could not try every schedule of run {number}, so it cannot pass this answer. "
        f"The search stopped because {why}. "
        "Fewer ops, or more order among them, give fewer schedules."
    )
