"""taken-again: two runs in a row each fetch a part of what one op hands out, and it moves on."""

from collections.abc import Mapping
from functools import cache
from itertools import pairwise

from minigraph.analysis.causes.finding import Finding, finding, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import target_of
from minigraph.engine.graph.nodes import Operation, Tensor, op_of
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.plan import CONTROL, Plan

_SOURCES = (Role.QUEUE, Role.ITERATOR)


def taken_again(recording: Recording, first_steps: Mapping[Operation, int]) -> list[Finding]:
    found: dict[Operation, Finding] = {}
    parted_by = cache(_parted_by)
    for one, other in pairwise(run for run in recording.runs if not run.in_a_thread):
        requests = one.request.as_written, other.request.as_written
        if one.session != other.session or one.error or other.error:
            continue
        if (source := parted_by(requests[0].plan, requests[1].plan)) and source not in found:
            first, second = (named(op_of(request.elements[0])) for request in requests)
            anew = "draws anew" if source.kind.role is Role.RANDOM else "takes the next element"
            ways = f" by way of {first}, and the next by way of {second}"
            if first == second:
                ways = ", and so did the next, for another part"
            what = (
                f"One run fetched from {named(source)}{ways}. "
                f"But it {anew} in each run, so the two results do not belong together."
            )
            found[source] = finding(
                "taken-again", what, "Fetch both in one run: `session.run([a, b])`.", [source],
                first_steps.get(source), one.origin, other.origin, evidence=(one, other),
            )  # fmt: skip
    return list(found.values())


def _parted_by(one: Plan, other: Plan) -> Operation | None:
    if not one.fetches or not other.fetches or not one.fetches.keys().isdisjoint(other.fetches):
        return None
    for source in one.ops:
        if source in other.ops and not source.context and _hands_out(source):
            parts, other_parts = _outputs_used(one, source), _outputs_used(other, source)
            # Two measures of a model, each on a batch of its own, are no mistake.
            is_data = _is_only_data(one) or _is_only_data(other)
            is_looked_at = not _trains(one) and not _trains(other)
            if (
                parts
                and other_parts
                and (parts.isdisjoint(other_parts) or (is_data and is_looked_at))
            ):
                return source
    return None


def _hands_out(op: Operation) -> bool:
    takes = op.kind.effect.writes and op.kind.role is Role.COMPUTE and bool(op.outputs)
    return op.kind.role is Role.RANDOM or (takes and target_of(op).kind.role in _SOURCES)


def _outputs_used(plan: Plan, op: Operation) -> set[Tensor]:
    return {op.outputs[edge.output] for edge in plan.ops[op].edges if edge.output != CONTROL}


def _is_only_data(plan: Plan) -> bool:
    return not plan.feeds and not any(op.kind.role is Role.VARIABLE for op in plan.ops)


def _trains(plan: Plan) -> bool:
    return any(op.kind.role is Role.WRITE for op in plan.ops)
