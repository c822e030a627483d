"""built-outside: an op with an effect that only one branch or loop body wants, but is not in it."""

from collections.abc import Iterator, Mapping

from minigraph.analysis.causes.finding import Finding, finding
from minigraph.analysis.recording import Recording
from minigraph.graph.contexts import Branch, Context, Loop
from minigraph.graph.nodes import Operation, Tensor
from minigraph.ops.declaration import Effect, Flow, Role
from minigraph.runtime.request import Request


def built_outside(recording: Recording, first_steps: Mapping[Operation, int]) -> list[Finding]:
    found: dict[Operation, Finding] = {}
    for request in {run.request.plan: run.request for run in recording.runs}.values():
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
    kind = op.kind
    if kind.role in (Role.RANDOM, Role.CHECK):
        return True
    if kind.effect in (Effect.OVERWRITES, Effect.MUTATES):
        return not kind.name.startswith("TensorArray")  # a loop's inputs are stored so
    return kind.needs_firing and kind.role is Role.COMPUTE and op.attrs.get("stateful", True)


def _needed_without(request: Request, context: Context) -> set[Operation]:
    """What the run would need if the context took nothing from outside but its starting values."""
    needed: set[Operation] = set()
    frontier = [x.op if isinstance(x, Tensor) else x for x in request.elements]
    while frontier:
        op = frontier.pop()
        if op not in needed and op in request.plan.ops:
            needed.add(op)
            frontier += _sources_kept(op, context)
    return needed


def _sources_kept(op: Operation, context: Context) -> Iterator[Operation]:
    starts_it = op is context.pivot or op.attrs.get("is_constant") is False
    steering = context.predicate.op if isinstance(context, Branch) else None
    for source in [*(tensor.op for tensor in op.inputs), *op.control_inputs]:
        comes_in = context.contains(op.context) and not context.contains(source.context)
        if starts_it or not comes_in or source is steering:
            yield source


def _is_misplaced(op: Operation, context: Context, request: Request) -> bool:
    """A branch wastes any effect. A loop may well want a value that was made once, beforehand."""
    if not isinstance(context, Loop):
        return op.kind.role is not Role.RANDOM
    users = [
        (edge.consumer, edge.input)
        for entry in request.plan.ops[op].edges
        if entry.consumer.flow is Flow.ENTER and entry.consumer.op.context is context
        for edge in entry.consumer.edges
    ]
    if op.kind.role is Role.WRITE:  # unless the body only goes on writing to what it set up
        is_setup = (user.kind.effect is Effect.OVERWRITES and place == 0 for user, place in users)
        return not users or not all(is_setup)
    in_body = [user for user, _ in users if user.op.number > context.pivot.number]
    return op.kind.role is not Role.CHECK and bool(in_body)


def _describe(op: Operation, context: Context, step: int | None) -> Finding:
    where, part = f"the body of '{context.name}'", "body"
    so = "it runs only once, and not in each iteration"
    if isinstance(context, Branch):
        where, part = f"the {str(context.side).lower()} branch of '{context.name}'", "branch"
        so = "it runs whichever branch is taken"
    what = f"Only {where} uses '{op.name}' ({op.type}). But it was built outside, so {so}."
    fix = f"Move the line that builds it into the {part}'s function."
    return finding("built-outside", what, fix, [op], step, context.pivot.origin)
