"""The learner as scheduler: one run, in which someone chooses between the ops that matter."""

from typing import Any

from minigraph.analysis.explore import setting_for
from minigraph.analysis.recording import Recording
from minigraph.analysis.search.rehearsal import Move, Rehearsal
from minigraph.analysis.search.search import Limits, Search
from minigraph.engine.runtime.frames import Task
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.runtime.session import Session
from minigraph.engine.values.errors import DeadlineExceededError

MAX_GAME_STEPS = 5_000
_SCOUTING = Limits(seconds=2, states=1_000)


class Game:
    """It plays on a copy, so the session stays as it was."""

    def __init__(self, session: Session, fetches: Any, feed_dict: Any = None) -> None:
        self._setting = setting_for(session, fetches, feed_dict)
        self._scout = Search(self._setting, _SCOUTING, every_pick=False)
        self._scout.run()
        self.moves: list[Move] = []  # the learner's own
        self.reset()

    @property
    def choices(self) -> list[Task]:
        """The ready tasks, whose order may change the result. There are none once the run ends."""
        return list(self._rehearsal.execution.ready)

    @property
    def outcome(self) -> Run | None:
        """The run, with its `value` and `error`, once it has ended."""
        return None if self.choices else self._rehearsal.run

    @property
    def recording(self) -> Recording:
        """The run so far."""
        return self._rehearsal.recording

    def choose(self, choice: int) -> None:
        """Fire `choices[choice]`, and then all that cannot matter."""
        task = self.choices[choice]
        self.moves.append(Move(task.node, task.iteration.tag))
        self._fire(choice)
        self._settle()

    def undo(self) -> None:
        kept = self.moves[:-1]
        self.reset()
        for move in kept:
            self.choose([Move(task.node, task.iteration.tag) for task in self.choices].index(move))

    def reset(self) -> None:
        self._rehearsal = Rehearsal(*self._setting)
        self._fired = 0
        self.moves = []
        self._settle()

    def _settle(self) -> None:
        ready = self._rehearsal.execution.ready
        while ready and self.recording.tape.steps < MAX_GAME_STEPS:
            idle = (place for place, task in enumerate(ready) if not self._matters(task))
            choice = 0 if len(ready) == 1 else next(idle, None)
            if choice is None:
                return
            self._fire(choice)
        what = f"The game stopped after {MAX_GAME_STEPS:,} steps."
        too_long = DeadlineExceededError.saying(what, "Try a shorter loop.") if ready else None
        self._rehearsal.finish(too_long)

    def _matters(self, task: Task) -> bool:
        if task.dead or task.answer is not None:
            return False
        instance, dependence = (task.node, task.iteration.tag), self._scout.dependence
        if (
            self._scout.why_incomplete
        ):  # some conflicts may be unknown, so offer all that touch state
            is_unknown = instance not in self._scout.facts
            return instance in dependence.number or (
                is_unknown and task.node in self._scout.touching
            )
        number = dependence.number.get(instance)
        return number is not None and bool(dependence.conflicts[number] & ~self._fired)

    def _fire(self, choice: int) -> None:
        task = self._rehearsal.execution.ready[choice]
        number = self._scout.dependence.number.get((task.node, task.iteration.tag))
        self._fired |= 0 if number is None else 1 << number
        self._rehearsal.fire(choice)
