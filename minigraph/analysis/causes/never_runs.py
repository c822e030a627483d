"""never-runs: a write, an enqueue or an Assert that no run needed."""

import ast
from collections.abc import Mapping

from minigraph.analysis.causes.finding import Finding, Note, finding, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import target_of
from minigraph.analysis.source_map import source_of
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Context, Loop, outward
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Role
from minigraph.engine.values.errors import OpError

_NOUNS = {Role.WRITE: "write", Role.CHECK: "check"}


def never_runs(recording: Recording, first_steps: Mapping[Operation, int]) -> list[Finding | Note]:
    by_line: dict[object, list[Operation]] = {}
    for graph in dict.fromkeys(run.request.as_written.graph for run in recording.runs):
        needed = recording.needed or {
            op for run in recording.runs for op in run.request.as_written.plan.ops
        }
        built = graph.get_operations()[: recording.ops_after.get(graph, 0)]
        excused = needed | _meant_for_others(graph)
        excused |= _built_again(built[: recording.ops_before.get(graph, 0)], needed)
        # A TensorArray's write is like a sum: it matters only if its result is lost.
        readers = [op for op in built if _reads_an_array(op)]
        excused |= {op for op in ancestors(readers) if _writes_to_an_array(op)}
        running = {op.context for op in needed}
        for op in built:
            is_idle = op.kind.role in _NOUNS and op not in excused and op.part is None
            if is_idle and _had_its_chance(op, running, recording.error):
                by_line.setdefault(op.origin, []).append(op)
    fed = {tensor.op for run in recording.runs for tensor in run.request.as_written.feeds}
    return [
        f"{named(ops[0])} never ran, since the program never came to the line that runs it."
        if _has_a_line_to_run_it(ops[0]) and ops[0] not in fed
        else _describe(ops, first_steps, ops[0] in fed)
        for ops in by_line.values()
    ]


def _has_a_line_to_run_it(op: Operation) -> bool:
    """As a reset has, behind an `if` that did not fire."""
    source = source_of(op.origin)
    if not source or not source.name:
        return False
    guarded = [x for x in ast.walk(source.module) if isinstance(x, ast.If | ast.ExceptHandler)]
    return any(
        source.name in map(ast.unparse, ast.walk(call))
        for block in guarded
        if "__name__" not in ast.unparse(getattr(block, "test", block))
        if source.expression not in ast.walk(block)
        for call in ast.walk(block)
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") in ("run", "eval")
    )


def _built_again(old: list[Operation], needed: set[Operation]) -> set[Operation]:
    """A cell that is run twice leaves its first ops in the graph, with nobody to want them."""
    latest = {_spot(op): op for op in sorted(needed, key=lambda op: op.number) if op.origin.text}
    return {
        op
        for op in old
        if (again := latest.get(_spot(op))) and again.number > op.number
        if again.origin != op.origin or again.origin.code is not op.origin.code  # so no Python loop
    }


def _spot(op: Operation) -> tuple[str, str]:
    return op.type, op.origin.text


def _meant_for_others(graph: Graph) -> set[Operation]:
    """A program need not use a variable's initializer, nor run a queue runner's ops itself."""
    ops = [variable.initializer for variable in graph.variables.values()]
    for runner in graph.get_collection("queue_runners"):
        ops += map(graph.op_behind, runner.enqueue_ops)
    return ancestors(ops)


def _had_its_chance(op: Operation, running: set[Context | None], error: object) -> bool:
    """Where an error cut the program short, the run that needs the op may have been to come."""
    if error is None or (op.context and op.context in running):
        return True
    if not isinstance(error, OpError) or error.op is None:
        return False
    return target_of(op).kind.role is not Role.VARIABLE and target_of(error.op) is target_of(op)


def _writes_to_an_array(op: Operation) -> bool:
    return op.kind.role is Role.WRITE and _is_on_an_array(op)


def _is_on_an_array(op: Operation) -> bool:
    return target_of(op).kind.role is Role.ARRAY


def _reads_an_array(op: Operation) -> bool:
    return op.kind.role is Role.COMPUTE and op.kind.effect.on_resource and _is_on_an_array(op)


def _describe(ops: list[Operation], first_steps: Mapping[Operation, int], is_fed: bool) -> Finding:
    op, others = ops[0], len(ops) - 1
    noun = _NOUNS[op.kind.role]
    why = "its output was fed" if is_fed else "nothing that was fetched depends on it"
    what = f"{named(op)} was built, but {why}, so the {noun} never happened."
    if others:
        what += f" The same goes for {others} more from this line."
    fix = (
        "Fetch it, or build what you fetch inside `with tf.control_dependencies([...])`. "
        "Only new ops obey that block, so wrap an old tensor in tf.identity."
    )
    if is_fed:
        fix = "A feed takes the place of the op behind it. Feed one of the op's inputs instead."
    elif _writes_to_an_array(op):
        fix = "write() gives back the array to go on with. Keep it: `array = array.write(i, x)`."
        if op.context:
            fix += f" After {named(op.context.pivot)}, use the array that it gives back."
    elif is_an_update_op(op):
        what = (
            f"{named(op)} left ops in UPDATE_OPS, but nothing that was fetched depends on them, "
            "so those updates never happened."
        )
        updates = "tf.get_collection(tf.GraphKeys.UPDATE_OPS)"
        fix = f"Build the training op inside `with tf.control_dependencies({updates})`."
    elif op.context:
        part = "body" if isinstance(op.context, Loop) else "branch"
        fix = f"Build the {part}'s result inside `with tf.control_dependencies([the {noun}])`."
    elif _was_dropped_by_a_loop(op):
        fix = (
            "A loop body drops a dependency on an outside op with no output. Build it in the body."
        )
    # Show the moment at which its loop or branch ran without it.
    steps = (first_steps.get(context.pivot) for context in outward(op.context))
    last_run = max(first_steps.values(), default=None)
    return finding("never-runs", what, fix, ops, next(filter(None, steps), last_run))


def is_an_update_op(op: Operation) -> bool:
    return op in ancestors(map(op.graph.op_behind, op.graph._collections.get("update_ops", ())))


def _was_dropped_by_a_loop(op: Operation) -> bool:
    loops = {other.context.loop for other in op.graph.get_operations() if other.context}
    return any(op in ancestors(loop.dropped) for loop in loops if loop)
