"""both-sides: tf.where was used as a branch, but it only picks among values already computed.

The two sides of `tf.where(condition, x, y)` are `x` and `y`.
"""

from functools import cache

import numpy as np

from minigraph.analysis.causes.finding import Finding, finding, named
from minigraph.analysis.replay import Ending, Fired, Moment
from minigraph.analysis.resources import target_of
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.traversal import ancestors, reachable
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.plan import Plan
from minigraph.engine.values.errors import InvalidArgumentError

_USE_COND = "Use tf.cond, which takes one boolean, and build each side inside its own function."
_MAKE_SAFE = (
    "Make the input harmless first, with an inner tf.where on the same condition, "
    "so that the side that is not picked is computed from safe values."
)


class BothSides:
    def __init__(self) -> None:
        self._found: dict[Operation, Finding] = {}
        self._suspected: dict[Operation, Finding] = {}  # reported only if a NaN remains at the end
        self._sides = cache(_only_for_one_side)

    def findings(self) -> list[Finding]:
        return list(self._found.values())

    def see(self, moment: Moment) -> None:
        sides = self._sides(moment.run.request.plan)
        if sides and isinstance(moment, Fired) and not moment.task.dead:
            self._look_at(moment, sides)
        elif sides and isinstance(moment, Ending):
            state = [x for slot in moment.execution.state.resources.values() for x in slot.held()]
            if self._suspected and _has_nan([*moment.execution.fetched.values(), *state]):
                self._found = self._suspected | self._found
            self._suspected = {}

    def _look_at(self, fired: Fired, sides: dict[Operation, Operation]) -> None:
        op, result = fired.task.node.op, fired.result
        if (where := sides.get(op)) and op.kind.role is not Role.PLACEHOLDER:
            if isinstance(result, InvalidArgumentError):
                advice = _USE_COND if where.inputs[0].spec.shape == () else _MAKE_SAFE
                harm = "is computed whichever is picked, and it failed"
                self._found.setdefault(where, _describe(where, op, harm, advice, fired))
            elif op.kind.effect.writes and target_of(op).kind.role is not Role.ARRAY:
                harm = "acts whichever is picked"
                self._found.setdefault(where, _describe(where, op, harm, _USE_COND, fired))
        where = sides.get(op.forward) if op.forward else None
        if op.forward and where and _is_zero_times_infinity(fired):
            harm = "has no finite gradient where it is not picked, and 0 times that is NaN"
            self._suspected.setdefault(where, _describe(where, op.forward, harm, _MAKE_SAFE, fired))


def _only_for_one_side(plan: Plan) -> dict[Operation, Operation]:
    """Return {op: tf.where} for the ops that are needed by only one side of a tf.where."""
    # A run of a gradient may not need the op itself.
    ops = list(dict.fromkeys(op.forward or op for op in plan.ops))
    wheres = [op for op in ops if op.type in ("Select", "SelectV2")]
    fetched = [tensor.op for tensor in plan.fetches]
    return {op: where for where in wheres[::-1] for op in _one_sided(where, ops, fetched)}


def _one_sided(where: Operation, ops: list[Operation], fetched: list[Operation]) -> set[Operation]:
    _, picked, other = (ancestors([x]) for x in where.inputs)
    either = picked | other

    def needs(op: Operation) -> list[Operation]:
        """Return the ops that `op` needs, without a gradient's inputs or the two sides."""
        return [] if op.forward else [where.inputs[0].op] if op is where else op.sources

    rest = [op for op in ops if op not in either] + fetched
    return (picked ^ other) - reachable(rest, needs)


def _is_zero_times_infinity(fired: Fired) -> bool:
    """Return whether the step made a NaN from the gradient 0 of a side that was not picked."""
    if not isinstance(fired.result, tuple | list) or not _has_nan(fired.result):
        return False
    lost = np.isnan(np.asarray(fired.result[0]))
    inputs = [x for x in fired.task.inputs if isinstance(x, np.ndarray) and x.shape == lost.shape]
    return any((x[lost] == 0).all() for x in inputs)


def _has_nan(tokens: object) -> bool:
    arrays = (
        [x for x in tokens if isinstance(x, np.ndarray)] if isinstance(tokens, list | tuple) else []
    )
    return any(x.dtype.kind == "f" and np.isnan(x).any() for x in arrays)


def _describe(where: Operation, op: Operation, harm: str, advice: str, fired: Fired) -> Finding:
    what = f"{named(where)} picks between two results, and needs both. So {named(op)} {harm}."
    return finding("both-sides", what, advice, [where, op], fired.step)
