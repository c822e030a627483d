"""One way in which a run can end, with a schedule that leads to it."""

from collections import Counter
from collections.abc import Sequence
from functools import reduce
from operator import and_
from typing import Any, NamedTuple

from minigraph.analysis.exact_text import told_apart
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import resource_name
from minigraph.analysis.search.fingerprints import of_result
from minigraph.analysis.search.rehearsal import Move, Rehearsal, TrialEnvironment
from minigraph.analysis.source_map import python_name
from minigraph.engine.graph.origin import Origin
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.request import Request
from minigraph.engine.runtime.session import Session
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.resources import State

_STATES_LISTED = 8
_LINES_LISTED = 3

# A schedule, last move first. It is a linked list, so schedules can share their first moves.
Path = tuple[Move, "Path"] | None


def moves_of(path: Path) -> list[Move]:
    moves = []
    while path:
        move, path = path
        moves.append(move)
    return moves[::-1]


class Setting(NamedTuple):
    """What every schedule of one run starts from: the request, the state and the environment."""

    request: Request
    start: State
    environment: TrialEnvironment
    origin: Origin = Origin()  # the user's line, which recordings show as the run's call


class Outcome:
    """One ending of a run: the `value` that it gave, or the `error` that it raised."""

    def __init__(self, setting: Setting, path: Path, value: Any, error: OpError | None) -> None:
        self._setting = setting
        self.path = path
        self.value = value
        self.error = error

    @property
    def printed(self) -> list[str]:
        """The lines that tf.Print and tf.print show on this schedule."""
        return [move.printed for move in moves_of(self.path) if move.printed]

    def replay(self) -> Recording:
        return self.rehearse().recording

    def session(self) -> Session:
        """A new session, in the state that this outcome leaves behind."""
        return Session._resumed(self._setting.request.graph.original, self.rehearse().state)

    def rehearse(self) -> Rehearsal:
        rehearsal = Rehearsal(*self._setting)
        for move in moves_of(self.path):
            rehearsal.play(move)
        rehearsal.finish()
        return rehearsal

    def __repr__(self) -> str:
        return f"<outcome: {type(self.error).__name__ if self.error else repr(self.value)}>"


def results_apart(outcomes: Sequence[Outcome]) -> list[str]:
    """Describe each outcome that is not an error: its value, and the printed lines that vary."""
    given = [outcome for outcome in outcomes if not outcome.error]
    values = told_apart([outcome.value for outcome in given])
    return [
        f"{value} (printing {lines})" if lines else value
        for value, lines in zip(values, lines_apart(given), strict=True)
    ]


def lines_apart(outcomes: Sequence[Outcome]) -> list[str]:
    """Quote, for each outcome, the first printed lines that some other outcome does not print."""
    printed = [Counter(outcome.printed) for outcome in outcomes]
    common = reduce(and_, printed) if printed else Counter()
    return [", ".join(map(repr, list(lines - common)[:_LINES_LISTED])) for lines in printed]


def states_apart(outcomes: Sequence[Outcome]) -> str:
    """Return a sentence on the first variable or queue whose final value differs by outcome."""
    states = [outcome.rehearse().state.resources for outcome in outcomes[:_STATES_LISTED]]
    for op in outcomes[0]._setting.request.plan.ops:
        if op.kind.role in (Role.VARIABLE, Role.QUEUE):
            held = [list(state[resource_name(op)].held()) for state in states]
            values = {
                of_result(x): x[0] if op.kind.role is Role.VARIABLE and x else x for x in held
            }
            if len(values) > 1:
                more = ", among others" if len(outcomes) > _STATES_LISTED else ""
                listed = " or ".join(sorted(told_apart(list(values.values()))))
                return f"'{python_name(op)}' can end up as {listed}{more}."
    return "They differ in what the session keeps."
