"""The scheduling game: one run, in which the player chooses the order of the ops that conflict.

A task is an op that is ready to fire (execute). A pick is a shuffle queue's choice of one item.
"""

from typing import Any, NamedTuple

from minigraph.analysis.explore import setting_for
from minigraph.analysis.recording import Recording
from minigraph.analysis.search.fingerprints import of_contents, of_result
from minigraph.analysis.search.rehearsal import Rehearsal
from minigraph.analysis.search.search import Limits, Search, may_pick
from minigraph.engine.runtime.forking import Checkpoint
from minigraph.engine.runtime.frames import Task
from minigraph.engine.runtime.kernel_context import Environment, Ticket
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.runtime.session import Session
from minigraph.engine.values.errors import DeadlineExceededError
from minigraph.engine.values.queues import Item, Queue

MAX_GAME_STEPS = 5_000
_SEARCH_LIMITS = Limits(seconds=2, states=1_000)


class Option(NamedTuple):
    """A move that the player can make: a task to fire, and what a shuffle queue then picks."""

    task: Task
    picks: tuple[int, ...] = ()  # places in the queue
    items: tuple[Item, ...] = ()  # the items at those places


class Game:
    """A run on a copy of a session's state. A short search first finds which ops conflict."""

    moves: list[int]  # the number of each option that the player chose
    chosen_step: int | None  # the latest step that the player fired
    options: list[Option]  # there are none once the run has ended

    def __init__(self, session: Session, fetches: Any, feed_dict: Any = None) -> None:
        self._setting = setting_for(session, fetches, feed_dict)
        self._search = Search(self._setting, _SEARCH_LIMITS)
        self._search.run()
        self.reset()

    @property
    def outcome(self) -> Run | None:
        """The run, with its `value` and `error`, once it has ended."""
        return None if self.options else self._rehearsal.run

    @property
    def recording(self) -> Recording:
        """The run so far."""
        return self._rehearsal.recording

    @property
    def possible_values(self) -> list[Any]:
        """The different values that the search saw the run return."""
        outcomes = self._search.outcomes.values()
        return list({of_result(x.value): x.value for x in outcomes if not x.error}.values())

    @property
    def knows_every_value(self) -> bool:
        return not self._search.why_incomplete

    def choose(self, number: int) -> None:
        """Make the move `options[number]`, and then fire every task whose order cannot matter."""
        option = self.options[number]
        self.moves.append(number)
        self.options = self._next_picks(option)
        if not self.options:
            self.chosen_step = self.recording.tape.steps + 1
            self._fire(option)
            self._advance()

    def undo(self) -> None:
        earlier_moves = self.moves[:-1]
        self.reset()
        for number in earlier_moves:
            self.choose(number)

    def reset(self) -> None:
        self._rehearsal = Rehearsal(*self._setting)
        self._fired = 0  # a bit set of what has fired; see `Dependence`
        self.moves, self.chosen_step, self.options = [], None, []
        self._advance()

    def _advance(self) -> None:
        """Fire tasks until the player has a choice to make, or the run ends."""
        execution = self._rehearsal.execution
        while execution.ready and self.recording.tape.steps < MAX_GAME_STEPS:
            options = []
            for task in list(execution.ready):
                picks = self._next_picks(Option(task))
                if not picks and (len(execution.ready) == 1 or not self._has_conflict(task)):
                    self._fire(Option(task))
                    break
                options += picks or [Option(task)]
            else:
                self.options = options
                return
        error = None
        if execution.ready:
            what = f"The game stopped after {MAX_GAME_STEPS:,} steps."
            error = DeadlineExceededError.saying(what, "Try a shorter loop.")
        self._rehearsal.finish(error)

    def _has_conflict(self, task: Task) -> bool:
        search = self._search
        if self.knows_every_value:
            return search.dependence.contested_number(task, self._fired) is not None
        # Some conflicts may be unknown, so offer every task that may touch changing state.
        if task.dead or task.answer is not None:
            return False
        if (task.node, task.iteration.tag) in search.facts:
            return bool(search.dependence.as_set(task))
        return task.node in search.touching

    def _fire(self, option: Option) -> None:
        self._fired |= self._search.dependence.as_set(option.task)
        self._rehearsal.fire(self._rehearsal.execution.ready.index(option.task), option.picks)

    def _next_picks(self, option: Option) -> list[Option]:
        """Return an option for each item that the task could pick next, or [] if no choice."""
        queue = option.task.inputs[0] if may_pick(option.task) else None
        if not isinstance(queue, Queue):
            return []
        # Fire the task to see its picks, and then take that back.
        execution, probe = self._rehearsal.execution, _PickProbe(queue, option.picks)
        checkpoint, environment = Checkpoint(execution), execution.environment
        execution.environment = probe
        execution.step(execution.ready.index(option.task))
        execution.environment = environment
        checkpoint.restore()
        picks = option.picks
        for items in probe.offered[len(picks) :]:
            # Equal items are one option.
            places = {tuple(map(of_contents, item)): at for at, item in enumerate(items)}.values()
            if len(places) > 1:
                return [
                    Option(option.task, (*picks, at), (*option.items, items[at])) for at in places
                ]
            picks += (0,)
        return []


class _PickProbe(Environment):
    """An environment that records which items each pick could take.

    It makes the given picks, and after those it always picks the first item.
    """

    def __init__(self, queue: Queue, picks: tuple[int, ...]) -> None:
        self._queue, self._picks = queue, iter(picks)
        self.offered: list[list[Item]] = []

    def pick(self, ticket: Ticket, options: int, drawn: int) -> int:
        self.offered.append(list(self._queue.items))
        return next(self._picks, 0)
