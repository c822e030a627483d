"""One way in which a run can end, with a schedule that ends so."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from minigraph.analysis.exact_text import told_apart
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import resource_name
from minigraph.analysis.search.fingerprints import of_result
from minigraph.analysis.search.rehearsal import Move, Rehearsal, StandIn
from minigraph.analysis.source_map import python_name
from minigraph.engine.graph.origin import Origin
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.request import Request
from minigraph.engine.runtime.session import Session
from minigraph.engine.values.errors import OpError
from minigraph.engine.values.resources import State

_STATES_TOLD = 8

# A schedule, last move first. Schedules that begin alike share their beginnings.
Path = tuple[Move, "Path"] | None


def moves_of(path: Path) -> list[Move]:
    moves = []
    while path:
        move, path = path
        moves.append(move)
    return moves[::-1]


class Setting(NamedTuple):
    """All that the outcomes of one run have in common."""

    request: Request
    start: State
    environment: StandIn
    origin: Origin = Origin()  # the line that asked, which its recordings show as their call


class Outcome:
    """The run gave `value`, or else it raised `error`."""

    def __init__(self, setting: Setting, path: Path, value: Any, error: OpError | None) -> None:
        self._setting = setting
        self.path = path
        self.value = value
        self.error = error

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


def states_apart(outcomes: Sequence[Outcome]) -> str:
    """A sentence on the first variable or queue that these outcomes leave differently."""
    states = [outcome.rehearse().state.resources for outcome in outcomes[:_STATES_TOLD]]
    for op in outcomes[0]._setting.request.plan.ops:
        if op.kind.role in (Role.VARIABLE, Role.QUEUE):
            held = [list(state[resource_name(op)].held()) for state in states]
            values = {
                of_result(x): x[0] if op.kind.role is Role.VARIABLE and x else x for x in held
            }
            if len(values) > 1:
                more = ", among others" * (len(outcomes) > _STATES_TOLD)
                listed = " or ".join(sorted(told_apart(list(values.values()))))
                return f"'{python_name(op)}' can end up as {listed}{more}."
    return "They differ in what the session keeps."
