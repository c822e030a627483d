"""A note on a moving average that starts at zero, so that its early values are too small."""

from minigraph.analysis.causes.finding import Note, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import target_of
from minigraph.engine.graph.structure import Part


def averages_from_zero(recording: Recording) -> list[Note]:
    """Return a note for each line with such an average, if the runs update it and also read it."""
    averages = [op for op in recording.needed if op.part is Part.AVERAGE_FROM_ZERO]
    if not averages:
        return []
    updated = map(target_of, recording.updates())
    used = recording.ops_behind_results().intersection(averages, updated)
    by_line = {op.origin.line: op for op in sorted(used, key=lambda op: -op.number)}
    return [
        f"The moving average {named(op)} (line {line}) starts at 0, so its early values are too "
        "close to 0. For the average of a tensor, zero_debias=True corrects this."
        for line, op in sorted(by_line.items())
    ]
