"""built-too-early: a line read a collection, and something was added to the collection later."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from minigraph.analysis.causes.finding import Finding, finding, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import target_of
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.origin import Origin
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.checkpoints import SAVE
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.sources import NO_OP
from minigraph.engine.runtime.recorder import Run

VARIABLES, SUMMARIES, UPDATE_OPS = ("variables", "local_variables"), "summaries", "update_ops"


class Reading(NamedTuple):
    origin: Origin
    built: list[Operation]  # the ops that the line built from the collection
    missed: list[Operation]


def built_too_early(recording: Recording, empty: list[Operation]) -> list[Finding]:
    """Return the findings. `empty` has the variables that a failed run found uninitialized."""
    found = []
    for graph in recording.graphs:
        ops = graph.get_operations()[: recording.ops_after.get(graph)]
        for (key, origin), version in list(graph.readings.items()):
            if key not in (*VARIABLES, SUMMARIES, UPDATE_OPS):
                continue
            later = [op for op in _members(graph, key) if version <= op.number < len(ops)]
            built = [op for op in ops[version:] if op.origin == origin] if later else []
            reading = Reading(origin, built, later)
            for missed, what in _harm(recording, key, reading, empty) if later else ():
                if missed:
                    found.append(_describe(reading._replace(missed=missed), what))
    return found


def _members(graph: Graph, key: Any) -> list[Operation]:
    return [graph.op_behind(member) for member in graph._collections.get(key, ())]


def _harm(
    recording: Recording, key: str, reading: Reading, empty: list[Operation]
) -> Iterator[tuple[list[Operation], str]]:
    runs = [
        x
        for x in recording.runs
        if any(op in x.request.as_written.plan.ops for op in reading.built)
    ]
    there = [op for op in reading.missed if runs and op.number < runs[-1].graph_size]
    idle = [op for op in reading.missed if op not in recording.needed]
    if key == SUMMARIES:
        yield [op for op in there if op in idle], "is never logged"
    elif key == UPDATE_OPS:
        trains = any(op.forward for op in recording.needed)
        yield idle if trains else [], "never runs"
    elif any(op.kind is SAVE for op in reading.built):
        yield _lost_on_restoring(recording, runs, there), "was neither saved nor restored"
    elif any(map(_is_an_initializer, reading.built)):
        yield [op for op in there if op in empty], "stays empty"


def _is_an_initializer(op: Operation) -> bool:
    """Return whether the op is a group of initializers. The group may be empty."""
    is_a_group = op.kind is NO_OP
    return is_a_group and all(x.part is Part.INITIALIZER for x in op.control_inputs)


def _lost_on_restoring(
    recording: Recording, saves_and_restores: list[Run], unsaved: list[Operation]
) -> list[Operation]:
    """Return the unsaved variables that had changed before the restore, and are used after it."""
    restores = [run for run in saves_and_restores if _written_by(run)]
    if not restores:
        return []
    place = recording.runs.index(restores[-1])
    changed = {op for run in recording.runs[:place] for op in _written_by(run)}
    after = [run for run in recording.runs[place + 1 :] if run.session == restores[-1].session]
    # An optimizer's slots may start again from zero. What the program fetches should not.
    fetched = {x.op for run in after for x in run.request.as_written.plan.fetches}
    seen = ancestors(fetched)
    return [op for op in unsaved if op in changed and op in seen]


def _written_by(run: Run) -> set[Operation]:
    writes = (op for op in run.request.as_written.plan.ops if op.kind.role is Role.WRITE)
    return {target_of(op) for op in writes if op.part is not Part.INITIALIZER}


def _describe(reading: Reading, harm: str) -> Finding:
    first, others = reading.missed[0], len(reading.missed) - 1
    what = (
        f"Line {reading.origin.line} covers only what had been built by then. "
        f"{named(first)} came later, so it {harm}."
    )
    if others:
        what += f" The same is true of {others} more."
    advice = f"Build everything that line {reading.origin.line} should cover before that line."
    return finding("built-too-early", what, advice, [first], None, reading.origin, evidence=reading)
