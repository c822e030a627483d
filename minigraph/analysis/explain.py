"""Naming the causes of what a recording shows."""

from typing import NamedTuple

from minigraph.analysis.causes.built_outside import built_outside
from minigraph.analysis.causes.failures import Failures, refused_writes
from minigraph.analysis.causes.finding import Finding
from minigraph.analysis.causes.growth import growth
from minigraph.analysis.causes.never_runs import never_runs
from minigraph.analysis.causes.races import Races
from minigraph.analysis.causes.shared_buffer import SharedBuffers
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Fired, replay
from minigraph.graph.nodes import Operation


class Explanation(NamedTuple):
    findings: list[Finding]
    unchecked: list[str]  # what a limit kept it from looking at


def explain(recording: Recording) -> Explanation:
    """One replay serves all the causes that need to see steps. The rest read the graph."""
    failures, races, buffers = Failures(), Races(recording), SharedBuffers()
    first_steps: dict[Operation, int] = {}
    for moment in replay(recording.tape):
        for witness in failures, races, buffers:
            witness.see(moment)
        if isinstance(moment, Fired):
            first_steps.setdefault(moment.task.node.op, moment.step)
    findings = [
        *refused_writes(recording),
        *failures.findings(),
        *built_outside(recording, first_steps),
        *races.findings(),
        *buffers.findings(),
        *never_runs(recording, first_steps),
        *growth(recording, first_steps),
    ]
    unchecked = [f"Races were not ruled out. {why}" for why in races.unsettled]
    return Explanation(findings, unchecked + list(filter(None, [recording.tape.stopped])))
