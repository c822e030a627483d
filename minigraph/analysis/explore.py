"""Every result that one run can give."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from minigraph.analysis.search.outcomes import Outcome, Setting
from minigraph.analysis.search.rehearsal import TrialEnvironment
from minigraph.analysis.search.search import (
    MAX_SECONDS,
    MAX_STATES,
    Limits,
    Progress,
    Search,
    resource_names,
)
from minigraph.engine.graph.origin import here
from minigraph.engine.ops.op_def import Effect, Role
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.runtime.request import Request
from minigraph.engine.runtime.session import Session
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching

_ELEMENTS_SORTED_BY = 100


@dataclass(frozen=True)
class Exploration:
    outcomes: list[Outcome]  # values in order, then errors
    default: Outcome | None  # the one that `session.run` would give
    why_incomplete: str | None
    assumptions: list[str]  # what was held fixed
    states: int
    request: Request
    left_behind: list[Outcome]  # if there is one result, a schedule for each final state

    @property
    def complete(self) -> bool:
        return self.why_incomplete is None


def explore(
    session: Session,
    fetches: Any,
    feed_dict: Any = None,
    *,
    max_seconds: float = MAX_SECONDS,
    max_states: int = MAX_STATES,
    whole_state: bool = False,
    optimize: bool | None = None,
    report: Callable[[Progress], object] | None = None,
) -> Exploration:
    """Search every schedule of one run, and return its outcomes.

    With `whole_state`, schedules that leave the session in different states are different outcomes.
    """
    setting = setting_for(session, fetches, feed_dict, optimize)
    plan = setting.request.plan
    compared = resource_names(plan) if whole_state else ()
    search = Search(setting, Limits(max_seconds, max_states), also_compare=compared, report=report)
    search.run()
    why = search.why_incomplete
    if not why and search.dependence.has_unordered_calls:
        why = (
            "nothing orders two py_func calls, and their order may matter to Python "
            "(pass stateful=False if it does not)"
        )
    left = list(search.left_behind.values()) if len(search.outcomes) == 1 else []
    outcomes = sorted(search.outcomes.values(), key=in_order)
    notes = _assumptions(plan)
    if search.dependence.unordered_prints:
        notes.append("Printed lines can come in another order. That is not counted as a result.")
    return Exploration(outcomes, search.default, why, notes, search.states, setting.request, left)


def in_order(outcome: Outcome) -> Any:
    """Return a key that sorts outcomes by value, with the errors last."""
    leaves = [np.ravel(leaf) for leaf in nest.flatten(outcome.value) if leaf is not None]
    error = type(outcome.error).__name__ if outcome.error else ""
    elements = [np.real(leaf[:_ELEMENTS_SORTED_BY]).tolist() for leaf in leaves]
    return error, elements, sorted(outcome.printed)


def setting_for(
    session: Session, fetches: Any, feed_dict: Any, optimize: bool | None = None
) -> Setting:
    if not isinstance(session, Session):
        what = f"Expected a tf.Session, got {session!r}."
        raise TypeError(teaching(what, "The session comes first, then what session.run would get."))
    request = session._request(fetches, feed_dict, optimize)
    return Setting(request, session._fork(), TrialEnvironment(request), here())


def _assumptions(plan: Plan) -> list[str]:
    notes = []
    if any(op.kind.role is Role.RANDOM for op in plan.ops):
        notes.append("Random ops keep the numbers that the session would draw next.")
    if any(op.kind.effect is Effect.CALLS for op in plan.ops):
        notes.append("Each py_func was called once for each input, and taken to answer the same.")
    return notes
