"""A note on an iterator that is initialized again and again before it reaches its end."""

from collections import Counter

from minigraph.analysis.causes.finding import Note, named
from minigraph.analysis.replay import Moment, Opening
from minigraph.analysis.rerun import RecordedAnswers
from minigraph.analysis.resources import is_a_source, target_of
from minigraph.analysis.search.rehearsal import Rehearsal
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.datasets import FILTER
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.runtime.request import Request

RESTARTS_NEEDED = 2
RESTARTS_TRIED = 6  # for each iterator, since each costs a trial run


class EarlyRestarts:
    """Watches a replay, and before each restart asks a copy of the iterator for an element."""

    def __init__(self) -> None:
        self._last_take: dict[tuple[int, Operation], tuple[Run, Operation]] = {}
        self._tried: Counter[Operation] = Counter()
        self._early: Counter[Operation] = Counter()
        self._lines: dict[Operation, int] = {}

    def see(self, moment: Moment) -> None:
        if not isinstance(moment, Opening) or moment.midway:
            return
        run = moment.run
        ops = [op for op in run.request.as_written.plan.ops if op.kind.effect.writes]
        for op in ops:
            if (iterator := target_of(op)).kind.role is not Role.ITERATOR:
                continue
            if is_a_source(op) and not op.context:
                self._last_take[run.session, iterator] = run, op
            elif op.part is Part.INITIALIZER:
                take = self._last_take.pop((run.session, iterator), None)
                if take and not take[0].error and self._tried[iterator] < RESTARTS_TRIED:
                    self._tried[iterator] += 1
                    if _has_more(moment, *take):
                        self._early[iterator] += 1
                        self._lines[iterator] = run.origin.line

    def notes(self) -> list[Note]:
        return [
            f"Line {self._lines[iterator]} initializes {named(iterator)} again and again before "
            "it has reached its end. Each time it starts from the beginning, and the remaining "
            "elements are not read."
            for iterator, times in self._early.items()
            if times >= RESTARTS_NEEDED
        ]


def _has_more(moment: Opening, last: Run, get_next: Operation) -> bool:
    """Return whether the iterator is known to have another element."""
    if any(op.kind is FILTER for op in get_next.graph.get_operations()):
        return False  # a filter may look for its next element for ever
    request = Request(get_next.graph, get_next, None, {}, frozenset())
    trial = Rehearsal(request, moment.execution.state, RecordedAnswers(request), last.origin)
    trial.finish()
    return trial.run.error is None
