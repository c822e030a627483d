"""Live-variable analysis, over runs: what a run leaves behind that a later result can show.

In `run(race); run(reset); run(v)`, v is dead after the race if `reset` assigns all of it.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from minigraph.analysis.resources import resource_name, target_of
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.queues import DEQUEUE, DEQUEUE_MANY, DEQUEUE_UP_TO
from minigraph.engine.ops.variables import ASSIGN, ASSIGN_VARIABLE
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.runtime.recorder import Run

Names = frozenset[str]

_WHOLE_WRITES = (ASSIGN, ASSIGN_VARIABLE)


def seen_after(runs: Sequence[Run]) -> dict[Run, Names]:
    """Worked out from the last run back, as a compiler finds its live variables."""
    seen_before = cache(_seen_before)
    by_session: dict[int, Names] = defaultdict(frozenset)
    after = {}
    for run in reversed(runs):
        after[run] = by_session[run.session]
        by_session[run.session] = seen_before(run.request.plan, after[run])
    return after


def _seen_before(plan: Plan, after: Names) -> Names:
    if plan.fetches:
        return after | _looked_into(plan.ops)
    targets = {op: resource_name(target_of(op)) for op in plan.ops if op.kind.role is Role.WRITE}
    writes = [op for op, target in targets.items() if target in after]
    replaced = {targets[op] for op in writes if op.kind in _WHOLE_WRITES and not op.context}
    return after - replaced | _looked_into(ancestors(x for op in writes for x in op.inputs[1:]))


def _looked_into(ops: Iterable[Operation]) -> Names:
    """Counting a queue's items shows none of them."""
    stateful = [op for op in ops if op.kind.stateful]
    takes_items = any(op.kind in (DEQUEUE, DEQUEUE_MANY, DEQUEUE_UP_TO) for op in stateful)
    return frozenset(
        resource_name(op) for op in stateful if takes_items or op.kind.role is not Role.QUEUE
    )
