"""uninitialized, blocked and not-a-variable: the causes that end in an error."""

from typing import NamedTuple

from minigraph.analysis.causes.finding import Finding, Note, finding, named
from minigraph.analysis.causes.skipped_code import is_in_an_except_clause
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Aborting, Fired, Moment, Opening
from minigraph.analysis.resources import target_of
from minigraph.engine.graph.mistakes import RefusedWrite
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Flow, Role
from minigraph.engine.ops.tables import Table
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values.errors import (
    CancelledError,
    DeadlineExceededError,
    FailedPreconditionError,
    OpError,
)
from minigraph.engine.values.iterators import DatasetIterator
from minigraph.engine.values.slots import Slot


class Empty(NamedTuple):
    run: Run
    variables: list[Operation]  # every variable that was uninitialized when the run failed


class Unstarted(NamedTuple):
    run: Run
    initializers: list[Operation]  # of an iterator or a table


class Failures:
    def __init__(self, recording: Recording) -> None:
        self._ending = recording.error
        self._notes: dict[Operation, Note] = {}
        self._found: dict[object, Finding] = {}
        self._began_waiting: dict[tuple[Run, Operation], int] = {}
        self._timed_out: set[Operation] = set()  # timed out while another thread was still at work

    def findings(self) -> list[Finding]:
        return list(self._found.values())

    def notes(self) -> list[Note]:
        return list(self._notes.values())

    def see(self, moment: Moment) -> None:
        if isinstance(moment, Fired) and moment.result is None:
            self._began_waiting[moment.run, moment.task.node.op] = moment.step
        elif isinstance(moment, Fired) and isinstance(moment.result, OpError):
            self._look_for_empty_slots(moment)
            self._look_for_unstarted(moment)
        elif isinstance(moment, Fired) and moment.task.node.op in self._timed_out:
            self._found.pop(moment.task.node.op, None)  # a later run of the op succeeded
            self._notes.pop(moment.task.node.op, None)
        elif isinstance(moment, Aborting) and _was_never_served(moment):
            self._note_blocked(moment)
        elif isinstance(moment, Opening) and self._handles_uninitialized(moment.run):
            del self._found["uninitialized"]

    def _handles_uninitialized(self, run: Run) -> bool:
        """Return whether the program caught the error, and this run initializes in response."""
        if not (found := self._found.get("uninitialized")):
            return False
        writes = [op for op in run.request.as_written.plan.ops if op.kind.role is Role.WRITE]
        return found.culprits[0] in map(target_of, writes) and is_in_an_except_clause(run.origin)

    def _look_for_empty_slots(self, moment: Fired) -> None:
        node, plan = moment.task.node, moment.run.request.plan
        for slot in moment.task.inputs:
            if isinstance(slot, Slot) and slot.value is None and "uninitialized" not in self._found:
                (storage,) = (op for op in plan.ops if op.name == slot.name)
                is_own = node.flow is Flow.FETCH or node.op.part is Part.READ
                user = "The run" if is_own else named(node.op)
                self._found["uninitialized"] = finding(
                    "uninitialized",
                    f"{user} needed {named(storage)}, which this session had not initialized.",
                    "Initialize only the variables that are still empty, and do it once: before "
                    "this run, and outside any loop or function that repeats it.",
                    [storage, node.op],
                    moment.step,
                    moment.run.origin,
                    evidence=Empty(moment.run, _empty_variables(moment)),
                )

    def _look_for_unstarted(self, moment: Fired) -> None:
        """Look for an iterator or a table that was used before its initializer ran."""
        tokens = [x for x in moment.task.inputs if isinstance(x, DatasetIterator | Table)]
        empty = [x for x in tokens if not any(x.save())]
        if empty and isinstance(moment.result, FailedPreconditionError):
            op = moment.task.node.op
            store = op.graph.get_operation_by_name(empty[0].name)
            starts = [x for x in store.outputs[0].consumers() if x.part is Part.INITIALIZER]
            self._found["uninitialized"] = finding(
                "uninitialized",
                f"{named(op)} needed {named(store)}, which this session had not initialized.",
                "Run its own initializer before this run, outside the loop that reads from it. "
                "The variables' initializer does not cover it.",
                [store, op],
                moment.step,
                moment.run.origin,
                evidence=Unstarted(moment.run, starts),
            )

    def _note_blocked(self, moment: Aborting) -> None:
        ops = [task.node.op for task in moment.execution.blocked]
        step = self._began_waiting.get((moment.run, ops[0]))
        if moment.error.op is None:
            self._timed_out.add(ops[0])
        queue = target_of(ops[0])
        wants = "room in" if ops[0].kind.role is Role.WRITE else "an item from"
        what = f"{named(ops[0])} waited for {wants} {named(queue)}, and no other run served it."
        is_timeout = type(moment.error) is DeadlineExceededError
        servers = [
            x for x in moment.run.request.plan.ops if x.kind.effect.writes and x is not ops[0]
        ]
        waits_for_itself = ops[0] in ancestors(x for x in servers if target_of(x) is queue)
        if is_timeout and moment.run.error is not self._ending and not waits_for_itself:
            self._notes[ops[0]] = f"{what} The run timed out, and the program went on."
            return
        advice = (
            "Add or remove enough items in an earlier run, or start the threads that do so. "
            "To get OutOfRangeError after the last item, run `queue.close()` after filling it."
        )
        found = finding("blocked", what, advice, ops, step, moment.run.origin, evidence=moment.run)
        self._found.setdefault(ops[0], found)


def _empty_variables(moment: Fired) -> list[Operation]:
    slots, graph = moment.execution.state.resources, moment.run.request.as_written.graph
    built = [op for op in graph.variables if op.number < moment.run.graph_size]
    return [op for op in built if op.name not in slots or not list(slots[op.name].held())]


def _was_never_served(moment: Aborting) -> bool:
    if isinstance(moment.error, CancelledError):
        return False  # closing the session is how a program ends its threads
    return bool(moment.execution.blocked) and not moment.execution.ready


def refused_writes(recording: Recording) -> list[Finding]:
    refused = [write for write in recording.mistakes if isinstance(write, RefusedWrite)]
    return list(dict.fromkeys(map(_describe_refusal, refused)))


def _describe_refusal(write: RefusedWrite) -> Finding:
    op, advice = write.tensor.op, "Make it a tf.Variable, or compute a new tensor in its place."
    what = f"The target of the write is what {named(op)} gives, and that is not a variable."
    if any(x.op.part is Part.READ for x in op.inputs):
        advice = (
            "Write to the variable that it is computed from. If a line such as `v += 1` gave the "
            "variable's name to this tensor, give the tensor another name."
        )
    if write.loop_variable:
        start = write.loop_variable.inputs[0].op.inputs[0].op
        what = (
            f"The target of the write went into the loop as {named(start)}, and came out a value."
        )
        advice = "Write to the variable by its own name, and return something that waits for that."
    return finding("not-a-variable", what, advice, [op], None, write.origin, evidence=write)
