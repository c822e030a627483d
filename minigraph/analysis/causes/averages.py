"""A note on a moving average that starts at zero, so that its early values are too small."""

from minigraph.analysis.causes.finding import Note, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import target_of
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import Role


def averages_from_zero(recording: Recording) -> list[Note]:
    """Return a note for each line with such an average, if the runs update it and also read it."""
    averages = [op for op in recording.needed if op.part is Part.AVERAGE_FROM_ZERO]
    if not averages:
        return []
    updates = [op for op in recording.needed if op.kind.role is Role.WRITE and op.part is None]
    plans = {run.request.as_written.plan for run in recording.runs}
    read = ancestors(tensor for plan in plans for tensor in plan.fetches)
    used = read.intersection(averages, map(target_of, updates))
    by_line = {op.origin.line: op for op in sorted(used, key=lambda op: -op.number)}
    return [
        f"The moving average {named(op)} (line {line}) starts at 0, so its early values are too "
        "close to 0. For the average of a tensor, zero_debias=True corrects this."
        for line, op in sorted(by_line.items())
    ]
