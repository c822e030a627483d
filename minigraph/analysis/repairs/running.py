"""Repairs that make an op run: an assertion, a write or an enqueue that no run needed."""

import ast
from collections import Counter
from collections.abc import Iterator
from functools import partial

from minigraph.analysis.causes.finding import Finding, named
from minigraph.analysis.causes.never_runs import is_an_update_op
from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs import placing
from minigraph.analysis.repairs.copying import add_keyword
from minigraph.analysis.repairs.draft import Draft, Proposal
from minigraph.analysis.repairs.editor import CannotEdit
from minigraph.analysis.repairs.effects import (
    has_effect,
    stores_a_constant,
    stores_used,
    written_by,
)
from minigraph.analysis.repairs.run_call import InsertionPoint, RunCall, opened_above, setup_places
from minigraph.analysis.repairs.syntax import Syntax, called_name
from minigraph.analysis.resources import target_of
from minigraph.analysis.source_map import is_discarded, source_of
from minigraph.engine.graph.nodes import Operation, op_of
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Role
from minigraph.engine.runtime.recorder import Run

_WITH_THE_RESULT = "run it whenever the result is needed"


def for_never_runs(found: Finding, recording: Recording) -> Iterator[Proposal]:
    op = found.culprits[0]
    if op.kind.role is Role.CHECK:
        for edit in (
            placing.fill_the_block,
            placing.make_results_wait,
            placing.guard_the_uses,
            placing.guard_the_value,
        ):
            yield Proposal("check every use", partial(edit, op))
    elif target_of(op).kind.role is Role.ARRAY:
        yield Proposal("keep what it writes", partial(placing.keep_the_array, op))
    elif is_an_update_op(op):
        yield Proposal("run the updates with each step", placing.wait_for_update_ops)
    else:
        yield Proposal(_WITH_THE_RESULT, partial(placing.fill_the_block, op))
        results = _results_beside(op)
        if op.context or results == 1:
            yield Proposal(_WITH_THE_RESULT, partial(placing.make_results_wait, op))
        elif not results:  # with several results, we cannot tell which the write goes with
            yield from _ways_to_run(op, recording.runs)


def for_blocked(found: Finding, recording: Recording) -> Iterator[Proposal]:
    waiting, queue, run = found.culprits[0], target_of(found.culprits[0]), found.evidence
    if waiting.kind.role is Role.WRITE:
        yield Proposal("make room", partial(enlarge, queue))
    elif queue.graph.get_collection("queue_runners"):
        for place in setup_places(run, [queue]):
            yield Proposal("have threads fill the queue", partial(start_runners, place))
    else:
        writes = [op for op in queue.graph.get_operations() if op.kind.role is Role.WRITE]
        enqueues = [op for op in writes if target_of(op) is queue and op.inputs[1:]]
        if len(enqueues) == 1 and enqueues[0].context is None:
            yield from _ways_to_run(enqueues[0], recording.runs[: recording.runs.index(run) + 1])


def _results_beside(op: Operation) -> int:
    """Return how many values the function that builds `op` returns.

    Return 0 if the program keeps the op, if the op stores a constant, or if it is in no function.
    """
    site = source_of(op.origin)
    if site is None or not is_discarded(op.origin) or stores_a_constant(op):
        return 0
    function = Syntax(site.module).function_of(site.expression)
    nodes = () if function is site.module else ast.walk(function)
    returned = [node.value for node in nodes if isinstance(node, ast.Return) and node.value]
    return sum(len(getattr(value, "elts", [value])) for value in returned)


def _ways_to_run(op: Operation, runs: list[Run]) -> Iterator[Proposal]:
    """Propose edits that run the op, if the program makes clear when it should run."""
    runs = [run for run in runs if run.request.as_written.graph is op.graph]
    uses = [run for run in runs if target_of(op) in stores_used(run) and not _initializes(run)]
    # A bare statement is written by someone who expects it to act at once, and so only once.
    acts_once = is_discarded(op.origin) or stores_a_constant(op)
    if acts_once:
        yield Proposal("run it once", partial(run_in_place, op))
        # Writes from the lines above it come first.
        uses = [run for run in uses if not _is_one_earlier_write(run, op, runs)]
        for place in setup_places(uses[0], [op]) if uses else ():
            yield Proposal("run it once", partial(run_once, op, place))
    elif uses:
        yield Proposal("run it before each use", partial(run_before_its_use, op, uses))


def _is_one_earlier_write(run: Run, op: Operation, runs: list[Run]) -> bool:
    fetched = [op_of(element) for element in run.request.as_written.elements]
    is_earlier = all(x.kind.role is Role.WRITE and x.number < op.number for x in fetched)
    return is_earlier and sum(x.request.plan is run.request.plan for x in runs) == 1


def _initializes(run: Run) -> bool:
    return any(op.part is Part.INITIALIZER for op in run.request.as_written.plan.ops)


def _require_no_other_effect(op: Operation, draft: Draft) -> None:
    """Raise CannotEdit if running the op would repeat a side effect that the program has."""
    if any(has_effect(x) and x in draft.recording.needed for x in ancestors([op])):
        raise CannotEdit


def run_in_place(old: Operation, draft: Draft) -> str:
    """Run the op on the line that builds it, if a session is open by then."""
    _require_no_other_effect(old, draft)
    site = draft.site(draft.op(old))
    editor = draft.editor(site)
    earlier = [run for run in draft.runs if run.graph_size <= old.number]
    place = RunCall.of(earlier[-1]).place() if earlier else opened_above(site)
    session = place.session_name(draft)
    if not isinstance(editor.parent[site.expression], ast.Expr):
        name = editor.name(site.expression, "update")
        editor.insert(site.expression, f"{session}.run({name})", after=True)
    else:
        editor.wrap(site.expression, lambda text: f"{session}.run({text})")
    draft.can_replay, draft.adds_a_run = False, True
    return f"run {named(old)} at once"


def run_once(old: Operation, place: InsertionPoint, draft: Draft) -> str:
    _require_no_other_effect(old, draft)
    place.run_once(place.name_for(old, draft), draft)
    return f"run {named(old)} {place}"


def run_before_its_use(old: Operation, uses: list[Run], draft: Draft) -> str:
    """Run the op before the one call that looks at its variable or queue."""
    _require_no_other_effect(old, draft)
    store = target_of(old)
    if store.kind.role is Role.VARIABLE:
        uses = [run for run in uses if store not in written_by(run)]
    times = Counter((run.origin.code, run.origin.instruction) for run in draft.runs)
    callers = {(run.origin.code, run.origin.instruction) for run in uses}
    # A use after a loop of other runs does not tell how often the op was meant to run.
    if len(callers) != 1 or times[callers.pop()] < max(times.values()):
        raise CannotEdit
    call = RunCall.of(uses[0])
    editor = draft.editor(call.site)
    if not editor.is_evaluated_once(call.site.expression):
        raise CannotEdit
    place = call.place()
    arguments = [place.name_for(old, draft)]
    if any(op.kind.role is Role.PLACEHOLDER for op in ancestors([old])):
        if not call.feeds or not draft.is_pure(call.site, call.feeds):
            raise CannotEdit
        arguments.append(editor.text(call.feeds))
    place.insert(f"{place.session_name(draft)}.run({', '.join(arguments)})", draft)
    return f"run {named(old)} {place}"


def start_runners(place: InsertionPoint, draft: Draft) -> str:
    tf = draft.editor(place.site).tf
    place.insert(f"{tf}.train.start_queue_runners({place.session_name(draft)})", draft)
    return f"start the queue runners {place}"


def enlarge(old: Operation, draft: Draft) -> str:
    queue = draft.op(old)
    site, capacity = draft.site(queue), 10 ** (len(str(queue.attrs["capacity"])) + 1)
    call = site.expression
    if not called_name(call).endswith("Queue"):
        raise CannotEdit
    if isinstance(call, ast.Call) and call.args:
        draft.editor(site).replace(call.args[0], str(capacity))
    else:
        add_keyword(site, "capacity", str(capacity), draft)
    queue.attrs = queue.attrs | {"capacity": capacity}
    draft.graph.rewire(queue, [], queue.control_inputs)
    return f"give {named(old)} a capacity of {capacity}"
