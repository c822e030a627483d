"""The side effects of ops and runs, and the ops that an assertion protects.

A store is an op that keeps state between runs: a variable, a queue, an iterator or a table.
"""

from collections.abc import Iterable

from minigraph.analysis.resources import target_of
from minigraph.engine.graph.nodes import Operation, op_of
from minigraph.engine.graph.traversal import ancestors, producers_first, reachable
from minigraph.engine.ops.op_def import Effect, Role
from minigraph.engine.ops.queues import ENQUEUE_MANY
from minigraph.engine.ops.variables import ASSIGN, ASSIGN_VARIABLE
from minigraph.engine.runtime.recorder import Run

_LASTING_STORES = (Role.VARIABLE, Role.QUEUE, Role.ITERATOR, Role.TABLE)


def has_effect(op: Operation) -> bool:
    """Whether running the op changes lasting state, prints, saves or calls Python."""
    if op.kind.effect.writes:
        return target_of(op).kind.role in _LASTING_STORES
    return op.kind.role is Role.MESSAGE or op.kind.effect is Effect.CALLS


def is_assignment(op: Operation) -> bool:
    """Whether the op replaces the whole value of a variable, of either kind."""
    return op.kind in (ASSIGN, ASSIGN_VARIABLE)


def stores_a_constant(op: Operation) -> bool:
    """Whether the op sets a variable, or fills a queue, with values that never change."""
    is_setting = op.kind is ENQUEUE_MANY or is_assignment(op)
    sources = ancestors(op.inputs[1:]) if is_setting else ()
    return is_setting and all(x.kind.pure or x.kind.role is Role.CONSTANT for x in sources)


def stores_used(run: Run) -> set[Operation]:
    """Return the variables, queues, iterators and tables that the run reads or changes."""
    return {op for op in run.request.as_written.plan.ops if op.kind.role in _LASTING_STORES}


def written_by(run: Run) -> set[Operation]:
    """Return the stores that the run changes."""
    ops = run.request.as_written.plan.ops
    return {target_of(op) for op in ops if op.kind.effect.writes and has_effect(op)}


def guarded_by(check: Operation, runs: Iterable[Run]) -> set[Operation]:
    """Return the ops that should not run without an assertion.

    For `assert_positive(x)` they are the ops that take `x`. For `assert_less(x, y)` they are the
    first ops that depend on both. A checked value that is computed and fetched counts too.
    """
    fetched = {op_of(element) for run in runs for element in run.request.as_written.elements}
    useful = reachable(fetched - {check}, lambda op: [x for x in op.sources if x is not check])
    condition = reachable([check.inputs[0].op], lambda op: [] if op in useful else op.sources)
    checked = {op for op in condition & useful if op.kind.role is not Role.CONSTANT}
    depends_on: dict[Operation, set[Operation]] = {}
    uses = {op for op in checked & fetched if op.kind.role is Role.COMPUTE and checked == {op}}
    for op in producers_first(useful):
        through = [depends_on.get(tensor.op, set()) for tensor in op.inputs]
        depends_on[op] = set[Operation]().union(*through, checked & {op})
        takes_it_directly = any(tensor.op in checked for tensor in op.inputs)
        is_first = takes_it_directly or checked not in through
        if (
            op in useful
            and op not in checked
            and checked
            and depends_on[op] == checked
            and is_first
        ):
            uses.add(op)
    return uses
