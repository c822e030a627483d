"""Naming the causes of what a recording shows, and saying how far the search for them went."""

from typing import NamedTuple

from minigraph.analysis.causes.both_sides import BothSides
from minigraph.analysis.causes.built_outside import built_outside
from minigraph.analysis.causes.endless import EndlessLoops
from minigraph.analysis.causes.failures import Empty, Failures, refused_writes
from minigraph.analysis.causes.finding import Finding, Note
from minigraph.analysis.causes.growth import growth
from minigraph.analysis.causes.never_runs import never_runs
from minigraph.analysis.causes.no_gradient import no_gradient
from minigraph.analysis.causes.optimizer import optimizer_changes
from minigraph.analysis.causes.races import Races
from minigraph.analysis.causes.shared_buffer import SharedBuffers
from minigraph.analysis.causes.taken_again import taken_again
from minigraph.analysis.causes.too_early import built_too_early
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Fired, replay
from minigraph.analysis.rerun import rerun
from minigraph.engine.graph.nodes import Operation


class Explanation(NamedTuple):
    findings: list[Finding]
    notes: list[Note]
    unchecked: list[str]  # what a limit kept it from looking at
    searched: int  # how many runs were tried on every schedule


def explain(recording: Recording, briefly: bool = False) -> Explanation:
    """One replay serves all the causes that need to see steps. The rest read the graph."""
    failures, races = Failures(recording), Races(recording, lists_results=not briefly)
    buffers, sides, loops = SharedBuffers(), BothSides(), EndlessLoops()
    first_steps: dict[Operation, int] = {}
    for moment in replay(recording.tape):
        for witness in failures, races, buffers, sides, loops:
            witness.see(moment)
        if isinstance(moment, Fired):
            first_steps.setdefault(moment.task.node.op, moment.step)
    empties = [x.evidence for x in failures.findings() if isinstance(x.evidence, Empty)]
    empty = [op for evidence in empties for op in evidence.variables]
    too_early = built_too_early(recording, empty)
    explained = {op for found in too_early for op in found.evidence.missed}
    idle = never_runs(recording, first_steps)
    found = [
        *refused_writes(recording),
        *no_gradient(recording),
        *too_early,
        *failures.findings(),
        *built_outside(recording, first_steps),
        *sides.findings(),
        *taken_again(recording, first_steps),
        *races.findings(),
        *buffers.findings(),
        *(x for x in idle if isinstance(x, Note) or explained.isdisjoint(x.culprits)),
        *growth(recording, first_steps),
    ]
    findings = [x for x in found if isinstance(x, Finding)]
    notes = (
        [x for x in found if isinstance(x, Note)]
        + failures.notes()
        + buffers.notes()
        + loops.notes()
    )
    unchecked = [f"Races were not ruled out. {why}" for why in races.unsettled]
    unchecked += filter(None, [recording.tape.stopped])
    return Explanation(_with_optimizer(recording, findings), notes, unchecked, races.searched)


def _with_optimizer(recording: Recording, findings: list[Finding]) -> list[Finding]:
    """The optimizer is blamed only for a program that is right as written."""
    rewritten = {change.op for run in recording.runs for change in run.request.rewrites}
    if rewritten:  # then what was found may be the optimizer's own doing
        as_written = explain(rerun(recording, lambda run: [run.request.as_written])[0], True)
        is_to_blame = [x.kind for x in as_written.findings] == ["optimizer"]
        return as_written.findings if is_to_blame and not recording.has_threads else findings
    if findings or recording.has_threads or recording.tape.stopped:
        return findings
    return optimizer_changes(recording)
