"""built-outside: an op with an effect is built outside the only branch or loop that uses it.

A context is one branch of a tf.cond, or one tf.while_loop.
"""

from collections.abc import Iterable, Iterator, Mapping

from minigraph.analysis.causes.finding import Finding, finding, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import target_of
from minigraph.engine.graph.nodes import Operation, Tensor, op_of
from minigraph.engine.graph.structure import Branch, Context, Loop
from minigraph.engine.graph.traversal import ancestors, reachable
from minigraph.engine.ops.op_def import STORES, Effect, Flow, Role
from minigraph.engine.runtime.plan import Edge, PlanNode
from minigraph.engine.runtime.request import Request


def built_outside(recording: Recording, first_steps: Mapping[Operation, int]) -> list[Finding]:
    found: dict[Operation, Finding] = {}
    requests = [run.request.as_written for run in recording.runs]
    for request in {request.plan: request for request in requests}.values():
        effectful = [op for op in request.plan.ops if _has_an_effect(op)]
        contexts = dict.fromkeys(op.context for op in request.plan.ops if op.context)
        for context in contexts if effectful else ():
            needed_anyway = _needed_without(request, context)
            for op in effectful:
                is_only_for_it = op not in needed_anyway and not context.contains(op.context)
                if is_only_for_it and _is_misplaced(op, context, request):
                    found.setdefault(op, _describe(op, context, first_steps.get(op)))
    return list(found.values())


def _has_an_effect(op: Operation) -> bool:
    if op.kind.effect.writes:
        return target_of(op).kind.role is not Role.ARRAY  # a loop stores its inputs in one
    return op.stateful and op.kind.effect is not Effect.INSPECTS and op.kind.role not in STORES


def _needed_without(request: Request, context: Context) -> set[Operation]:
    """Return the ops that the run needs, apart from those that only the context's body uses."""
    fetched = map(op_of, request.elements)
    return reachable(
        fetched, lambda op: _sources_kept(op, context) if op in request.plan.ops else ()
    )


def _sources_kept(op: Operation, context: Context) -> Iterator[Operation]:
    starts_it = op is context.pivot or op.attrs.get("is_constant") is False
    steering = context.predicate.op if isinstance(context, Branch) else None
    for source in op.sources:
        comes_in = context.contains(op.context) and not context.contains(source.context)
        if starts_it or not comes_in or source is steering:
            yield source


def _is_misplaced(op: Operation, context: Context, request: Request) -> bool:
    """Return whether the op belongs in the context. A loop may need a value made only once."""
    if not isinstance(context, Loop):
        return op.kind.role is not Role.RANDOM
    uses = _uses_in(context, request.plan.ops[op])
    if any(map(_is_indexed_by_iteration, uses)):
        return False
    if op.kind.role is Role.WRITE:  # unless it only prepares a variable for the body's writes
        is_setup = (use.consumer.kind.effect is Effect.OVERWRITES and not use.input for use in uses)
        return not uses or not all(is_setup)
    # A value that the condition uses too is a bound, which is meant to stay as it is.
    in_body = {use.consumer.op.number > context.pivot.number for use in uses}
    return op.kind.role is not Role.CHECK and in_body == {True}


def _uses_in(loop: Loop, node: PlanNode) -> list[Edge]:
    """Return the edges in the loop that carry the node's result.

    The result may first have been combined with constants, as in `x + 1`.
    """
    derived = reachable(
        [node], lambda x: [e.consumer for e in x.edges if _adds_only_constants(e.consumer.op, x.op)]
    )
    users = {edge.consumer for source in derived for edge in source.edges}
    return [use for x in users if x.flow is Flow.ENTER and x.op.context is loop for use in x.edges]


def _adds_only_constants(user: Operation, source: Operation) -> bool:
    others = [tensor for tensor in user.inputs if tensor.op is not source]
    is_pure = user.kind.role is Role.COMPUTE and user.kind.effect is Effect.ALLOCATES
    reads_it = len(others) < len(user.inputs) and not user.kind.unread
    return is_pure and reads_it and not any(map(_can_vary, ancestors(others)))


def _can_vary(op: Operation) -> bool:
    return op.kind.role not in (Role.CONSTANT, Role.COMPUTE) or op.kind.stateful


def _is_indexed_by_iteration(use: Edge) -> bool:
    """Return whether each iteration picks a part of its own, as in `batch[i]`."""
    user = use.consumer.op
    picks_from_it = use.input == 0 and user.kind.cells is not None
    return picks_from_it and _any_changes_by_iteration(user.inputs[1:])


def _any_changes_by_iteration(tensors: Iterable[Tensor]) -> bool:
    ops = reachable(
        [tensor.op for tensor in tensors],
        lambda op: [x.op for x in op.inputs if op.kind.flow is not Flow.ENTER],
    )
    return any(op.kind.flow is Flow.MERGE for op in ops)


def _describe(op: Operation, context: Context, step: int | None) -> Finding:
    construct = named(context.pivot)
    where, part = f"the body of {construct}", "body"
    so = "it runs only once, and not in each iteration"
    if isinstance(context, Branch):
        where, part = f"the {str(context.side).lower()} branch of {construct}", "branch"
        so = "it runs whichever branch is taken"
    what = f"Only {where} uses {named(op)}. But it was built outside, so {so}."
    fix = f"Build it inside the {part}'s function. Keep the outer one only if other runs use it."
    return finding("built-outside", what, fix, [op], step, context.pivot.origin, evidence=context)
