"""Live-variable analysis over a list of runs.

A resource, such as a variable or a queue, is live if its contents can affect a later result. In
`run(race); run(reset); run(v)`, v is not live after the race if `reset` assigns all of v.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache

from minigraph.analysis.resources import resource_name, target_of
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.messages import PRINTS
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.queues import DEQUEUE, DEQUEUE_MANY, DEQUEUE_UP_TO
from minigraph.engine.ops.variables import ASSIGN, ASSIGN_VARIABLE
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.runtime.recorder import Run

Names = frozenset[str]

_WHOLE_WRITES = (ASSIGN, ASSIGN_VARIABLE)


def seen_after(runs: Sequence[Run]) -> dict[Run, Names]:
    """Return the names of the live resources after each run. Work from the last run back."""
    seen_before = cache(_seen_before)
    by_session: dict[int, Names] = defaultdict(frozenset)
    after = {}
    for run in reversed(runs):
        after[run] = by_session[run.session]
        by_session[run.session] = seen_before(run.request.plan, after[run])
    return after


def _seen_before(plan: Plan, after: Names) -> Names:
    if plan.fetches:
        return after | _resources_read(plan.ops)
    targets = {op: resource_name(target_of(op)) for op in plan.ops if op.kind.role is Role.WRITE}
    writes = [op for op, target in targets.items() if target in after]
    replaced = {targets[op] for op in writes if op.kind in _WHOLE_WRITES and not op.context}
    used = [x for op in writes for x in op.inputs[1:]]
    used += [x for op in plan.ops if op.kind in PRINTS for x in op.inputs]
    return after - replaced | _resources_read(ancestors(used))


def _resources_read(ops: Iterable[Operation]) -> Names:
    """Return the names of the resources that these ops read. A queue needs a dequeue to count."""
    stateful = [op for op in ops if op.kind.stateful]
    takes_items = any(op.kind in (DEQUEUE, DEQUEUE_MANY, DEQUEUE_UP_TO) for op in stateful)
    return frozenset(
        resource_name(op) for op in stateful if takes_items or op.kind.role is not Role.QUEUE
    )
