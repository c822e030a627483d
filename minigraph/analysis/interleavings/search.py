"""Every result of a program with threads, found by running it again and again.

Python's stacks cannot be copied, so the program starts from its beginning each time, as in CHESS
and loom. Each trial teaches the model some moves. The search walks the model's states, and runs the
program only to learn a move that the model does not know.

It tries the orders with the fewest preemptions first. A preemption is a switch away from a thread
that could have gone on. Most races need only one or two, so a search that is cut short still says
something exact: the number of preemptions up to which it has tried every order.
"""

import time
from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import NamedTuple

from minigraph.analysis.interleavings.conflicts import Conflicts
from minigraph.analysis.interleavings.model import (
    STALL,
    Effect,
    Model,
    Move,
    Special,
    State,
    changed,
)
from minigraph.analysis.interleavings.results import Program, Result, Runner
from minigraph.analysis.interleavings.trial import MAX_MOVES, Trial

MAX_SECONDS = 60.0
MAX_STATES = 2_000_000
_STATES_BETWEEN_REPORTS = 2_000
_NOT_REPEATABLE = (
    "the program did different things on the same order of threads. Its threads may share Python "
    "data with no lock, or it may keep something from one trial to the next"
)

Schedule = tuple[Move, "Schedule"] | None  # last move first
_Step = tuple[State, Hashable, Schedule]  # a state, the thread that moved last, and the way there


class Progress(NamedTuple):
    seconds: float
    trials: int
    results: int
    preemptions: int | None


@dataclass(frozen=True)
class ProgramExploration:
    outcomes: list[Result]  # those that end normally, then errors, then deadlocks
    why_incomplete: str | None
    preemptions: int | None  # if incomplete: every order with at most this many was tried
    assumptions: list[str]
    trials: int  # how many times the program was run
    has_threads: bool
    was_interrupted: bool = False

    @property
    def complete(self) -> bool:
        return self.why_incomplete is None


class _Stop(Exception):
    """Raised when the search reaches a limit. The argument says which limit."""


class _NewConflict(Exception):
    """Raised when an op becomes contested, so the model no longer describes where threads pause."""


def explore_program(
    program: Program,
    max_seconds: float = MAX_SECONDS,
    max_states: float = MAX_STATES,
    optimize: bool = False,
    report: Callable[[Progress], object] | None = None,
    conflicts: Conflicts | None = None,
) -> ProgramExploration:
    """Search the orders of a program's threads, and return its different results."""
    runner = Runner(program, optimize)
    search = _Search(runner, conflicts or Conflicts(), max_seconds, max_states, report)
    why, was_interrupted = None, False
    try:
        with runner.installed():
            search.run()
    except _Stop as stop:
        why = str(stop)
    except KeyboardInterrupt:
        why, was_interrupted = "it was interrupted", True
    if search.model.has_contradiction or search.has_gaps:
        why, search.preemptions = why or search.has_gaps or _NOT_REPEATABLE, None
    return ProgramExploration(
        sorted(search.results.values(), key=Result.in_order),
        why,
        search.preemptions if why else None,
        sorted(search.assumptions),
        search.trials,
        search.has_threads,
        was_interrupted,
    )


class _Search:
    def __init__(
        self,
        runner: Runner,
        conflicts: Conflicts,
        max_seconds: float,
        max_states: float,
        report: Callable[[Progress], object] | None,
    ) -> None:
        self._runner, self._conflicts, self._report = runner, conflicts, report
        self._max_seconds, self._max_states = max_seconds, max_states
        self._began = time.monotonic()
        self.model = Model()
        self.results: dict[Hashable, Result] = {}
        self.assumptions: set[str] = set()
        self.preemptions: int | None = None
        self.trials = 0
        self.has_threads = False
        self.has_gaps: str | None = None  # why some orders could not be followed

    def run(self) -> None:
        while True:
            try:
                self._try(None)
                self._walk()
                return
            except _NewConflict:
                self.model, self.preemptions = Model(), None

    def _walk(self) -> None:
        """Visit every state of the model, in order of the preemptions needed to reach it."""
        model, level = self.model, 0
        if model.start is None:  # the program never paused
            return
        pending: deque[tuple[int, State, Hashable, Schedule]] = deque([(0, model.start, (), None)])
        reached_by: dict[State, tuple[Hashable, ...]] = {}  # the threads that moved last
        while pending:
            preemptions, state, last_thread, schedule = pending.popleft()
            if preemptions > level:
                self.preemptions, level = level, preemptions
            earlier = reached_by.get(state, ())
            if last_thread in earlier:
                continue
            reached_by[state] = (*earlier, last_thread)
            if not earlier:
                self._count_states(len(reached_by))
            moves = list(model.moves(state))
            own = self._steps(
                state, [x for x in moves if model.thread_of(x) == last_thread], schedule
            )
            pending.extendleft((preemptions, *step) for step in own if step)
            if own and earlier:
                continue  # the other threads' moves are pending already, at no greater cost
            moves = [move for move in moves if model.thread_of(move) != last_thread]
            others = self._steps(state, moves, schedule)
            if own:
                pending.extend((preemptions + 1, *step) for step in others if step)
            else:
                others = others or self._steps(state, [STALL], schedule)
                pending.extendleft((preemptions, *step) for step in others if step)

    def _steps(self, state: State, moves: list[Move], schedule: Schedule) -> list[_Step | None]:
        """Return where each move that is not blocked leads, or None if it ends the program."""
        steps: list[_Step | None] = []
        for move in moves:
            effect = self._effect(state, move, schedule)
            if isinstance(effect, tuple):
                steps.append((changed(state, effect), self.model.thread_of(move), (move, schedule)))
            elif effect is not Special.BLOCKED:
                steps.append(None)
        return steps

    def _count_states(self, count: int) -> None:
        if count > self._max_states:
            raise _Stop(f"it reached its limit of {self._max_states:,} states")
        if not count % _STATES_BETWEEN_REPORTS:
            self._check_time()

    def _effect(self, state: State, move: Move, schedule: Schedule) -> Effect | None:
        """Return what a move does. If the model does not know, run the program to find out."""
        effect = self.model.effect(state, move)
        if effect is None:
            self._try((move, schedule))
            effect = self.model.effect(state, move)
        if effect is None:
            self.has_gaps = self.has_gaps or _NOT_REPEATABLE
        return effect

    def _try(self, schedule: Schedule) -> None:
        moves = []
        while schedule:
            move, schedule = schedule
            moves.append(move)
        trial = Trial(self.model, self._conflicts, moves[::-1])
        self.trials += 1
        result = self._runner.run(trial, self._check_time)
        self.assumptions |= trial.assumptions
        self.has_threads |= len(trial.workers) > 1
        if result:
            self.results.setdefault(result.key, result)
        else:
            self.has_gaps = f"one order took more than {MAX_MOVES:,} moves, and may never end"
        # The first trial also loads modules and fills caches, so later trials will not repeat it.
        if self._conflicts.update() or (self.trials == 1 and self.model.start):
            raise _NewConflict
        self._check_time()

    def _check_time(self) -> None:
        seconds = time.monotonic() - self._began
        if seconds > self._max_seconds:
            raise _Stop(f"it reached its limit of {self._max_seconds:g} seconds")
        if self._report:
            self._report(Progress(seconds, self.trials, len(self.results), self.preemptions))
