"""A thread in a trial, and a record of everything that it has seen.

A thread's Python variables cannot be compared between trials. But they follow from what the thread
has seen: the results of its runs, and what other threads had seen when they handed it a lock or an
item. That history is kept as one number, and stands for the thread's state.
"""

import math
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from types import FrameType
from typing import Any

from minigraph.analysis.interleavings.driving import RunDriver
from minigraph.analysis.interleavings.polling import position_in_while_loop
from minigraph.analysis.interleavings.sections import only_runs_the_graph
from minigraph.analysis.interleavings.trial import Stopped, Trial
from minigraph.analysis.search.accesses import ADD, READ, WRITE, Access
from minigraph.analysis.threads.frames import discards_result, is_tensorflows, program_frames
from minigraph.analysis.threads.scheduler import GO_ON, Guard, Worker, unscheduled
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.session import Session

CONSOLE = ("the printed text",)
TIMEOUTS = "A timeout expires only when no thread can do anything else."
POLLING = "A loop that only polls goes round again when what it reads has changed."
_STOPS_IGNORED = 1000  # a thread that catches `Stopped` this often is left waiting, to save CPU


class TracedWorker(Worker):
    def __init__(
        self, trial: Trial, thread: threading.Thread, parent: "TracedWorker | None" = None
    ) -> None:
        super().__init__(trial, thread)
        self.trial = trial
        self.name: tuple[int, ...] = (*parent.name, len(parent.children)) if parent else ()
        self.children: list[TracedWorker] = []
        self.seen_to_end: set[TracedWorker] = set()
        self.history: int = trial.model.numbers[self.name, parent.history if parent else 0]
        self.runs: list[RunDriver] = []  # in progress; a py_func can begin a second one
        self.pause_number = self.ops_since_pause = 0
        self.clock: float = parent.clock if parent else 0.0  # only sleeps and timeouts advance it
        self.deadline = math.inf
        self.is_polling = False
        target = getattr(thread, "_target", None)
        self.is_a_runner = getattr(target, "__module__", "") == "minigraph.tf.train._queue_runner"
        self.error: BaseException | None = None
        self._things_made = self._stops = self._line_begun_at = 0
        self._discards_result = False
        self._last_ending: Hashable = None  # of its latest run, or its own error
        self._sections: dict[object, tuple[FrameType, int]] = {}  # where it took each of its locks
        self._positions: set[Hashable] = set()  # in `while` loops, since it last made progress
        self._polled: dict[Hashable, int] = {}  # what it has read since then, by name
        trial.name(thread, ("end of", self.name))

    def summary(self) -> Hashable:
        """Return everything on which the thread's later behavior depends."""
        return self.history, frozenset(self._polled.items()), *(x.summary() for x in self.runs)

    @property
    def is_alone(self) -> bool:
        """Whether this is the main thread, and it has joined every other thread."""
        return not self.name and len(self.seen_to_end) == len(self.trial.workers) - 1

    # Starting and ending

    def new_worker(self, thread: threading.Thread) -> "TracedWorker":
        self._stop_if_over()
        self.learn("start")
        self.children.append(child := TracedWorker(self.trial, thread, self))
        self.made_progress()
        return child

    def start(self, child: Worker, start_thread: Callable[[threading.Thread], None]) -> None:
        # Python does not wait for a daemon when it exits, in case the thread cannot be stopped.
        flags, is_daemon = vars(child.thread), child.thread.daemon
        flags["_daemonic"] = True
        super().start(child, start_thread)
        self.trial.not_begun.append(child)
        flags["_daemonic"] = is_daemon

    def live(self, run: Callable[[], object]) -> None:
        def run_to_the_end() -> None:
            try:
                run()
            except Stopped:
                raise
            except BaseException as error:
                self.error = None if isinstance(error, SystemExit) else error
                self._last_ending = type(error).__name__
                self.learn(self._last_ending)
            self._before_giving_up(self.thread)
            self.send(self.thread)

        with suppress(Stopped):
            super().live(run_to_the_end)

    def joined(self, other: "TracedWorker") -> None:
        self.receive(other.thread)
        self.seen_to_end |= {other, *other.seen_to_end}

    def has_joined(self, thread: threading.Thread) -> bool:
        return self.trial.workers[thread] in self.seen_to_end

    def exit(self) -> None:
        """Wait for the threads that are not daemons, as Python does, and end the trial."""
        awaited = self.children.copy()
        for worker in awaited:
            if worker not in self.seen_to_end and not worker.thread.daemon:
                worker.thread.join()
            if worker in self.seen_to_end:
                awaited += worker.children
        self.wait(Guard(things=[CONSOLE]))
        self.touch(CONSOLE, READ)
        self.has_ended = True
        self.trial.finish()

    # Pausing

    def pause(self, moves: dict[Hashable, Guard]) -> Hashable:
        self._stop_if_over()
        self.ops_since_pause = 0
        return super().pause(moves)

    def sleep_until_chosen(self) -> None:
        self.baton.acquire()
        self._stop_if_over()

    def _stop_if_over(self) -> None:
        if self.trial.is_over:
            self._stops += 1
            if self._stops > _STOPS_IGNORED:
                unscheduled(lambda: threading.Event().wait())
            raise Stopped

    def pause_with_timeout(self, moves: dict[Hashable, Guard], timeout: float) -> Hashable:
        """Pause, and return the chosen move, or None if the timeout expired."""
        self.deadline = self.clock + timeout
        if timeout < math.inf and not any(guard.is_open() for guard in moves.values()):
            self.trial.assumptions.add(TIMEOUTS)
        move = self.pause(moves)
        if move is None:
            self.clock = self.deadline
        self.deadline = math.inf
        return move

    def wait(self, guard: Guard, timeout: float = math.inf) -> bool:
        self._stop_if_over()
        self._wait_if_polling()
        self.learn(timeout)
        if timeout == 0:
            for thing in guard.things:
                self._note(("holder of", self.trial.name_of(thing)), READ)
        if not self.is_alone or not guard.is_open():
            pause_until = Guard(things=guard.things) if timeout == 0 else guard
            self.pause_with_timeout({GO_ON: pause_until}, timeout or math.inf)
        for thing in guard.things:
            self.note_read(thing)
        is_open = bool(guard.is_open())
        self.learn(is_open)
        return is_open

    def touch(self, name: tuple[Hashable, ...], mode: Hashable) -> None:
        """Note an access that cannot block, and pause before it if it is contested."""
        if self._note(name, mode) and not self.trial.is_over:
            self.learn(mode)
            self.pause({GO_ON: Guard()})

    def _note(self, name: tuple[Hashable, ...], mode: Hashable) -> bool:
        if self.is_alone:
            return False
        site, place = (self.name, name, mode), self.trial.name_of(name)
        self.trial.conflicts.note(site, Access(place, mode))  # type: ignore[arg-type]
        return site in self.trial.conflicts.between_threads

    def _before_giving_up(self, thing: object) -> None:
        # Releasing later makes no difference, unless some thread tests `thing` without waiting.
        self.touch(("holder of", self.trial.name_of(thing)), ADD)

    def sleep(self, seconds: float) -> None:
        self._stop_if_over()
        self._wait_if_polling()
        self.clock += seconds

    # Loops that poll

    def _wait_if_polling(self) -> None:
        if self.locks_held or self.runs or (position := position_in_while_loop()) is None:
            return
        if position in self._positions:
            trial, polled = self.trial, self._polled
            places = {trial.model.places[name]: number for name, number in polled.items()}
            guard = Guard(
                lambda: any(trial.peek(place) != number for place, number in places.items()),
                list(polled),
            )
            trial.assumptions.add(POLLING)
            self.learn("poll")
            self.is_polling = True
            self.pause({GO_ON: guard})
            self.is_polling, self._positions, self._polled = False, set(), {}
        self._positions.add(position)

    def note_read(self, thing: object) -> None:
        number = self.trial.read(thing)
        if self._positions:
            self._polled.setdefault(self.trial.name_of(thing), number)

    def made_progress(self) -> None:
        self._positions, self._polled, self.trial.idle_rounds = set(), {}, 0

    def read_clock(self) -> float:
        """Return the seconds since the program began."""
        self._positions, self._polled = set(), {}  # a loop that watches the clock will end
        return self.clock

    # What the thread sees and changes

    def learn(self, fact: Hashable) -> None:
        self.history = self.trial.model.numbers[self.history, fact]

    def made(self, thing: object) -> None:
        self._things_made += 1
        self.trial.name(thing, (self.name, self._things_made))

    def receive(self, thing: object) -> None:
        self.learn(self.trial.read(thing))

    def send(self, thing: object) -> None:
        self.learn("send")
        self.trial.write(thing, (self.trial.read(thing), self._news))
        self.made_progress()

    @property
    def _news(self) -> Hashable:
        """What another thread can learn from this one. From a queue runner, only how it failed."""
        return self._last_ending if self.is_a_runner else self.history

    def acquired(self, lock: object) -> None:
        self.learn(self.trial.on_locks.get(lock))
        self._note_lock(lock, is_held=True)
        if frame := next(program_frames(), None):
            self._sections[lock] = frame, frame.f_lineno

    def releasing(self, lock: object) -> None:
        self._before_giving_up(lock)
        self.learn("release")
        frame, line = self._sections.pop(lock, (None, 0))
        is_same_frame = frame is next(program_frames(), None)
        if not (frame and is_same_frame and only_runs_the_graph(frame, line)):
            news = self.trial.on_locks.get(lock), self._news
            self.trial.on_locks[lock] = self.trial.model.numbers["lock", news]
        self._note_lock(lock, is_held=False)

    def _note_lock(self, lock: object, is_held: bool) -> None:
        """Record a lock's state. This is not progress, since a polling loop may take a lock."""
        self.trial.write(lock, (self.trial.on_locks.get(lock), is_held))
        if (name := self.trial.name_of(lock)) in self._polled:
            self._polled[name] = self.trial.read(lock)

    def put(self, queue: object, item: object) -> None:
        self.trial.in_queues.setdefault(id(queue), []).append((item, self.history))
        self._note_items(queue)

    def got(self, queue: Any, item: object) -> None:
        items = self.trial.in_queues.setdefault(id(queue), [])
        places = [place for place, (other, _) in enumerate(items) if other is item]
        self.learn(items.pop(places[0])[1] if places else None)
        self._note_items(queue)

    def _note_items(self, queue: Any) -> None:
        senders = tuple(sender for _, sender in self.trial.in_queues[id(queue)])
        self.trial.write(queue, (senders, queue.unfinished_tasks))
        self.trial.read(queue.mutex)
        self.made_progress()

    def print(self, text: str) -> None:
        if self.trial.is_over or not text:
            return
        if self._line_begun_at != self.history:  # one `print` writes several pieces
            self.touch(CONSOLE, WRITE)
        self.trial.printed.append(text)
        self.trial.write(CONSOLE, (self.trial.read(CONSOLE), text))
        self.learn("print")
        self._line_begun_at = 0 if text.endswith("\n") else self.history
        self.made_progress()

    # Sessions

    def begin_run(self, session: Session, caller: FrameType) -> None:
        self._stop_if_over()
        if self.is_a_runner:  # it remembers nothing of its earlier runs
            self.history = self.trial.model.numbers[self.name, caller.f_code, self.clock]
            self._last_ending = None
        if self._sections:  # a section that calls a function of the user's may store anything
            user = next((x for x in program_frames() if not is_tensorflows(x)), None)
            self._sections = {lock: x for lock, x in self._sections.items() if x[0] is user}
        self._wait_if_polling()
        self.touch(closing := ("closing of", session._state.default_seed), READ)
        self.trial.read(closing)
        self.learn(session._closed)
        self._discards_result = discards_result(caller)

    def begin_close(self, session: Session) -> None:
        self.touch(closing := ("closing of", session._state.default_seed), WRITE)
        self.trial.write(closing, True)

    def drive(self, session: Session, execution: Execution, deadline: float) -> None:
        self.runs.append(driver := RunDriver(self, session, execution))
        try:
            ending = driver.drive(deadline, not self._discards_result)
        finally:
            self.runs.pop()
        self._last_ending = ending
        self.learn(ending)
