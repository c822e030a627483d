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


class Progress(NamedTuple):
    seconds: float
    trials: int
    results: int
    preemptions: int | None


@dataclass(frozen=True)
class ProgramExploration:
    results: list[Result]  # those that end normally, then errors, then deadlocks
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
    """A limit was reached. The argument says which."""


class _NewConflict(Exception):
    """An op has become contested, so the model no longer describes where threads pause."""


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
        seen: set[tuple[State, Hashable]] = set()
        while pending:
            preemptions, state, last_thread, schedule = pending.popleft()
            if preemptions > level:
                self.preemptions, level = level, preemptions
            if (state, last_thread) in seen:
                continue
            seen.add((state, last_thread))
            if len(seen) > self._max_states:
                raise _Stop(f"it reached its limit of {self._max_states:,} states")
            if not len(seen) % _STATES_BETWEEN_REPORTS:
                self._check_time()
            effects = self._open_moves(state, schedule)
            could_go_on = any(model.thread_of(move) == last_thread for move in effects)
            for move, effect in effects.items():
                if isinstance(effect, tuple):
                    thread = model.thread_of(move)
                    following = changed(state, effect), thread, (move, schedule)
                    if could_go_on and thread != last_thread:
                        pending.append((preemptions + 1, *following))
                    else:
                        pending.appendleft((preemptions, *following))

    def _open_moves(self, state: State, schedule: Schedule) -> dict[Move, Effect | None]:
        effects = {move: self._effect(state, move, schedule) for move in self.model.moves(state)}
        if all(effect is Special.BLOCKED for effect in effects.values()):
            return {STALL: self._effect(state, STALL, schedule)}
        return {move: effect for move, effect in effects.items() if effect is not Special.BLOCKED}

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
