"""never-runs: a write, an enqueue or an Assert that no run needed."""

from collections.abc import Mapping

from minigraph.analysis.causes.finding import Finding, Note, finding, named
from minigraph.analysis.causes.skipped_code import has_unreached_use
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import target_of
from minigraph.analysis.source_map import is_discarded
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Context, Loop, outward
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.sources import PLACEHOLDER
from minigraph.engine.values.errors import OpError

_NOUNS = {Role.WRITE: "write", Role.CHECK: "check"}


def never_runs(recording: Recording, first_steps: Mapping[Operation, int]) -> list[Finding | Note]:
    """Return a finding for each line with an op that never ran, or a note if it seems intended."""
    needed = recording.needed or {op for plan in recording.plans for op in plan.ops}
    by_line: dict[object, list[Operation]] = {}
    for graph in dict.fromkeys(run.request.as_written.graph for run in recording.runs):
        for op in _idle_ops(recording, graph, needed):
            by_line.setdefault((graph, op.origin), []).append(op)
    fed = {tensor.op for plan in recording.plans for tensor in plan.feeds}
    found: list[Finding | Note] = []
    for ops in by_line.values():
        if ops[0] not in fed and (why := _why_optional(ops, recording, needed)):
            found.append(f"{named(ops[0])} never ran{why}.")
        else:
            found.append(_describe(ops, first_steps, ops[0] in fed))
    return list(dict.fromkeys(found))


def _idle_ops(recording: Recording, graph: Graph, needed: set[Operation]) -> list[Operation]:
    """Return the writes and checks that the program itself built, and that no run needed."""
    built = graph.get_operations()[: recording.ops_after.get(graph, 0)]
    excused = needed | _meant_for_others(graph)
    excused |= _built_again(built[: recording.ops_before.get(graph, 0)], needed)
    # A write to a TensorArray is a mistake only if no read depends on it.
    readers = [op for op in built if _reads_an_array(op)]
    excused |= {op for op in ancestors(readers) if _writes_to_an_array(op)}
    running = {op.context for op in needed}
    return [
        op
        for op in built
        if op.kind.role in _NOUNS and op.part is None and not op.is_imported and op not in excused
        if _had_its_chance(op, running, recording.error)
    ]


def _why_optional(ops: list[Operation], recording: Recording, needed: set[Operation]) -> str:
    """Return why a correct program may skip these ops, as the end of a sentence, or ""."""
    op = ops[0]
    if op.context in {x.context for x in needed if x.context} or _writes_to_an_array(op):
        return ""  # its branch or loop ran without it
    origins = [x.origin for x in [*op.graph.get_operations(), *recording.runs]]
    reached = {(origin.file, origin.line) for origin in origins}
    if not is_an_update_op(op) and has_unreached_use(op.origin, reached):
        return ", since the program never came to the line that uses it"
    if op.kind.role is Role.CHECK:
        return ", and no run fed what it checks" if _checks_unused_input(op, recording) else ""
    targets = set(map(target_of, ops))
    writes = recording.updates()
    training = [x for x in writes if x.is_training and x.graph is op.graph]
    if not training and not targets.isdisjoint(recording.restored(after=op.number + 1)):
        return ". Its variables were restored from a checkpoint instead"
    if is_an_update_op(op):
        return ""
    if op.is_training and not targets.isdisjoint(map(target_of, training)):
        return ". Another op trains the same variables"
    if not is_discarded(op.origin) and any(_is_from_another_call(x, op) for x in writes):
        return f" for one of the models that line {op.origin.line} builds"
    # A metric makes its own variables. If nothing reads them, then the whole metric is unused.
    read = recording.ops_behind_results()
    if not op.is_training and all(x.origin == op.origin and x not in read for x in targets):
        return ", and no run reads the variables that it would update"
    return ""


def _checks_unused_input(op: Operation, recording: Recording) -> bool:
    """Return whether the check needs a placeholder that no run fed."""
    fed = {tensor for plan in recording.plans for tensor in plan.feeds}
    return any(x.kind is PLACEHOLDER for x in ancestors([op], but_not=fed))


def _is_from_another_call(other: Operation, op: Operation) -> bool:
    """Return whether one expression built both ops for two models, such as a net and its copy."""
    one, two = other.origin, op.origin
    if (one.code, one.instruction) != (two.code, two.instruction) or not two.callers:
        return False
    is_in_a_method = two.code is not None and two.code.co_varnames[:1] == ("self",)
    return one.callers != two.callers or other.graph is not op.graph or is_in_a_method


def _built_again(old: list[Operation], needed: set[Operation]) -> set[Operation]:
    """Return the ops in `old` that were replaced when their notebook cell was run again."""
    latest = {_spot(op): op for op in sorted(needed, key=lambda op: op.number) if op.origin.text}
    return {
        op
        for op in old
        if (again := latest.get(_spot(op))) and again.number > op.number
        if again.origin != op.origin or again.origin.code is not op.origin.code  # not a Python loop
    }


def _spot(op: Operation) -> tuple[str, str]:
    return op.type, op.origin.text


def _meant_for_others(graph: Graph) -> set[Operation]:
    """Return the ops that a program need not run itself: initializers and queue runners' ops."""
    ops = [variable.initializer for variable in graph.variables.values()]
    for runner in graph.get_collection("queue_runners"):
        ops += map(graph.op_behind, runner.enqueue_ops)
    return ancestors(ops)


def _had_its_chance(op: Operation, running: set[Context | None], error: object) -> bool:
    """Return False if an error may have ended the program before the run that needs the op."""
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
        what += f" The same is true of {others} more from this line."
    fix = (
        "Pass it to `session.run` at the point in the program where it should happen. If it has to "
        "use the same batch as another run, add it to that run's fetches instead."
    )
    if is_fed:
        fix = "A feed takes the place of the op behind it. Feed one of the op's inputs instead."
    elif _writes_to_an_array(op):
        fix = "write() returns the array to use next. Keep it: `array = array.write(i, x)`."
        if op.context:
            fix += f" After {named(op.context.pivot)}, use the array that it returns."
    elif is_an_update_op(op):
        what = (
            f"{named(op)} left ops in UPDATE_OPS, but nothing that was fetched depends on them, "
            "so those updates never happened."
        )
        updates = "tf.get_collection(tf.GraphKeys.UPDATE_OPS)"
        fix = (
            f"Build the training op, and nothing else, inside `with tf.control_dependencies("
            f"{updates})`. If the graph has several models, pass get_collection this one's scope."
        )
    elif op.context:
        part = "body" if isinstance(op.context, Loop) else "branch"
        fix = f"Build the {part}'s result inside `with tf.control_dependencies([the {noun}])`."
    elif _was_dropped_by_a_loop(op):
        fix = (
            "A loop body drops a dependency on an outside op with no output. If it should run in "
            "every iteration, build it in the body. If only once, run it before the loop's run."
        )
    elif op.kind.role is Role.CHECK:
        fix = (
            "Make a checked value with tf.identity inside `with tf.control_dependencies([the "
            "check])`, and use that in every place that needs the check."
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
