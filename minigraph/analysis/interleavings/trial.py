"""One run of a whole program under the search's scheduler. Each move is recorded in the model."""

import _thread
import ctypes
import math
import threading
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, cast

from minigraph.analysis.interleavings.conflicts import Conflicts
from minigraph.analysis.interleavings.model import STALL, Model, Move, Special, State, changed
from minigraph.analysis.threads.scheduler import Scheduler, Worker
from minigraph.engine.runtime import deadlock

MAX_MOVES = 20_000  # in one trial
MOVES_PER_TURN = 40  # after this many, a thread that never waits lets the others move
IDLE_ROUNDS = 10  # for each loop that polls, before it counts as waiting for ever
SECONDS_TO_END = 2.0  # for a thread that has been told to stop


class Stopped(BaseException):
    """Raised in each thread that is still there when its trial is over."""


class Trial(Scheduler):
    """Makes the moves of `schedule`, and then prefers moves that the model does not know yet."""

    def __init__(self, model: Model, conflicts: Conflicts, schedule: Sequence[Move]) -> None:
        super().__init__()
        self.model, self.conflicts = model, conflicts
        self.printed: list[str] = []
        self.assumptions: set[str] = set()
        self.sessions: dict[object, Any] = {}
        self.plans: dict[object, Any] = {}
        self.threads_named = 0
        self.on_locks: dict[object, int] = {}  # the histories of the threads that released each
        self.in_queues: dict[int, list[tuple[object, int]]] = {}  # each item, with its sender
        self.not_begun: list[Worker] = []
        self.idle_rounds = 0  # of loops that poll, since any thread made progress
        self.is_over = self.is_deadlocked = self.is_too_long = False
        self.ended = _thread.allocate_lock()  # it is released when the trial is over
        self.ended.acquire()
        self._schedule = list(reversed(schedule))
        self._names: dict[int, tuple[Hashable, object]] = {}  # holding the thing keeps its id
        self._state: State = ()
        self._move: Move | None = None
        self._moves = self._moves_in_turn = 0
        # What the present move has done so far.
        self._touched: set[int] = set()
        self._written: dict[int, int] = {}
        self._to_measure: dict[int, Callable[[], Hashable]] = {}

    # Places

    def name(self, thing: object, name: Hashable) -> None:
        """Give a thing a name that is the same in every trial."""
        self._names[id(thing)] = name, thing

    def name_of(self, thing: object) -> Hashable:
        if isinstance(thing, tuple):
            return thing
        return self._names.setdefault(id(thing), ((id(thing),), thing))[0]

    def place(self, thing: object) -> int:
        return self.model.places[self.name_of(thing)]

    def peek(self, place: int) -> int:
        if place in self._written:
            return self._written[place]
        return self._state[place] if place < len(self._state) else 0

    def read(self, thing: object) -> int:
        self._touched.add(place := self.place(thing))
        return self.peek(place)

    def write(self, thing: object, contents: Hashable) -> None:
        self._touched.add(place := self.place(thing))
        self._written[place] = self.model.numbers["contents", contents]

    def write_later(self, thing: object, contents: Callable[[], Hashable]) -> None:
        """Note a write. The contents are computed only once, when the move ends."""
        self._touched.add(place := self.place(thing))
        self._to_measure[place] = contents

    def note_pause(self, worker: Any, moves: Iterable[Hashable]) -> None:
        """Record where a worker has paused, and which moves it has there."""
        moves = tuple(moves)
        worker.pause_number = self.model.numbers["paused", worker.summary(), moves]
        self.model.paused[worker.pause_number] = worker.name, moves
        self._written[self.model.places["thread", worker.name]] = worker.pause_number

    # Choosing

    def next_worker(self, last: Any) -> Worker | None:
        if self.is_over:
            return None
        self.note_pause(last, last.moves)
        if self.not_begun:  # a new thread does nothing contested before its first pause
            return self.not_begun.pop(0)
        self._finish_move()
        self._moves += 1
        if self._moves > MAX_MOVES:
            self.is_too_long = True
            self.end()
            return None
        open_moves = {(x.pause_number, move): x for x, move in self.open_moves()}
        self._learn_blocked_moves(open_moves)
        wanted = self._schedule.pop() if self._schedule else None
        if not open_moves:
            return self._stall()
        if len(set(open_moves.values())) > 1:
            self.idle_rounds = 0
        self._move = wanted if wanted in open_moves else self._free_choice(open_moves, last)
        worker: Worker = open_moves[self._move]
        worker.chosen = self._move[1]
        self._touched.update(map(self.place, worker.moves[worker.chosen].things))
        return worker

    def _free_choice(self, open_moves: dict[Move, Any], last: Worker) -> Move:
        workers = list(self.workers.values())
        first = workers.index(last) + (self._moves_in_turn >= MOVES_PER_TURN)
        moves = sorted(
            open_moves, key=lambda x: (workers.index(open_moves[x]) - first) % len(workers)
        )
        unknown = (move for move in moves if self.model.effect(self._state, move) is None)
        move = moves[0] if self._moves_in_turn >= MOVES_PER_TURN else next(unknown, moves[0])
        self._moves_in_turn = self._moves_in_turn + 1 if open_moves[move] is last else 0
        return move

    def _stall(self) -> Worker | None:
        """Let the earliest timeout expire, or a polling loop repeat, or report a deadlock."""
        self._move = STALL
        waiting = [worker for worker in self.workers.values() if worker.moves]
        timed = [worker for worker in waiting if worker.deadline < math.inf]
        polling = [worker for worker in waiting if worker.is_polling]
        if timed:
            worker = min(timed, key=lambda worker: worker.deadline)
        elif self.idle_rounds < IDLE_ROUNDS * len(polling):
            worker = polling[self.idle_rounds % len(polling)]
            self.idle_rounds += 1
        else:
            self.is_deadlocked = True
            self.finish()
            return None
        worker.chosen = None
        return cast(Worker, worker)

    def _finish_move(self) -> None:
        for place, contents in self._to_measure.items():
            self._written[place] = self.model.numbers["contents", contents()]
        changes = tuple(sorted(self._written.items()))
        if self._move:
            self.model.learn(self._state, self._move, self._touched, changes)
        self._state = changed(self._state, changes)
        if not self._move:
            self.model.start = self.model.start or self._state
            self.model.has_contradiction |= self.model.start != self._state
        self._touched, self._written, self._to_measure = set(), {}, {}

    def _learn_blocked_moves(self, open_moves: dict[Move, Any]) -> None:
        for worker in self.workers.values():
            for name, guard in worker.moves.items():
                if (move := (worker.pause_number, name)) not in open_moves:
                    places = set(map(self.place, guard.things))
                    self.model.learn(self._state, move, places, Special.BLOCKED)

    # Ending

    def finish(self) -> None:
        """End the trial because the program has ended, or never will."""
        if self._move:
            self.model.learn(self._state, self._move, self._touched, Special.END)
        self.end()

    def end(self) -> None:
        if not self.is_over:
            self.is_over = True
            self.ended.release()

    def stop_threads(self) -> None:
        """End the threads that are left, by raising `Stopped` in each."""
        self.is_over = True
        for thread, worker in reversed(list(self.workers.items())):
            if thread.ident is None:
                continue
            if not worker.moves and not worker.has_ended:  # it is running, and may never pause
                _raise_in(thread)
            worker.wake()
        for thread in list(self.workers):
            if thread.ident is not None:
                thread.join(SECONDS_TO_END)
            if thread.is_alive():  # it waits on something that is not ours, or ignores every error
                _raise_in(thread)
                deadlock.abandoned.add(thread)


def _raise_in(thread: threading.Thread) -> None:
    identity = ctypes.c_ulong(thread.ident or 0)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(identity, ctypes.py_object(Stopped))
