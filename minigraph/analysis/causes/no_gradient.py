"""no-gradient: a result depends on a variable, but an op on the way has no derivative."""

from collections import defaultdict

from minigraph.analysis.causes.finding import Finding, finding, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import target_of, uses_only_shapes
from minigraph.engine.graph.mistakes import MissingGradient
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import reachable
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.passing import STOP_GRADIENT


def no_gradient(recording: Recording) -> list[Finding]:
    writes = [op for op in recording.needed if op.kind.role is Role.WRITE]
    moved_otherwise = {target_of(op) for op in writes if op.part is not Part.INITIALIZER}
    by_cut: dict[Operation, dict[Operation, MissingGradient]] = defaultdict(dict)
    for missing in recording.mistakes:
        if isinstance(missing, MissingGradient):
            source = missing.source.op
            variable = source.graph.variables.get(source)
            if variable and variable.trainable and source not in moved_otherwise:
                for cut in _cuts(missing)[:1]:
                    by_cut[cut][source] = missing
    return [_describe(cut, missed) for cut, missed in by_cut.items()]


def _cuts(missing: MissingGradient) -> list[Operation]:
    """Return the first op without a gradient on each path from the variable to the result."""

    def values_used(op: Operation) -> list[Tensor]:
        if op.kind is STOP_GRADIENT:
            return []
        return op.inputs[op.kind.unread :] if uses_only_shapes(op.kind) else op.inputs

    users: dict[Operation, list[Operation]] = defaultdict(list)
    for op in reachable([y.op for y in missing.ys], lambda op: [x.op for x in values_used(op)]):
        for tensor in values_used(op):
            users[tensor.op].append(op)

    def is_cut(op: Operation) -> bool:
        is_discrete = op.kind.role is Role.COMPUTE and not any(
            x.dtype.is_floating for x in op.outputs
        )
        return is_discrete or any(output in missing.reached for output in op.outputs)

    after = reachable([missing.source.op], lambda op: [] if is_cut(op) else users[op])
    return sorted(filter(is_cut, after), key=lambda op: op.number)


def _describe(cut: Operation, missed: dict[Operation, MissingGradient]) -> Finding:
    what = (
        f"The result depends on {' and '.join(map(named, missed))}, but only through "
        f"{named(cut)} ({cut.type}), which passes no gradient back. So the gradient is None, "
        "and an optimizer changes nothing there."
    )
    advice = (
        "In the loss, use a smooth function made of tf ops, such as a softmax for an argmax or a "
        "sigmoid for a threshold. If the variable should not change, make it with trainable=False."
    )
    if cut.kind.role is Role.WRITE:
        advice = (
            "Compute the result from the value that was assigned, and fetch the assignment too."
        )
    origin = next(iter(missed.values())).origin
    return finding("no-gradient", what, advice, [cut, *missed], None, origin)
