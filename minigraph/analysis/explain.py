"""Finding the causes of what a recording shows, and saying what was not checked."""

from typing import NamedTuple

from minigraph.analysis.causes.averages import averages_from_zero
from minigraph.analysis.causes.both_sides import BothSides
from minigraph.analysis.causes.built_outside import built_outside
from minigraph.analysis.causes.endless import EndlessLoops
from minigraph.analysis.causes.failures import Empty, Failures, refused_writes
from minigraph.analysis.causes.finding import Finding, Note
from minigraph.analysis.causes.growth import growth
from minigraph.analysis.causes.lost_updates import LostUpdates
from minigraph.analysis.causes.never_runs import never_runs
from minigraph.analysis.causes.no_gradient import no_gradient
from minigraph.analysis.causes.not_shared import not_shared
from minigraph.analysis.causes.optimizer import optimizer_changes
from minigraph.analysis.causes.races import Races
from minigraph.analysis.causes.restarts import EarlyRestarts
from minigraph.analysis.causes.shared_buffer import SharedBuffers
from minigraph.analysis.causes.taken_again import listed_twice, taken_again
from minigraph.analysis.causes.too_early import built_too_early
from minigraph.analysis.recording import Recording
from minigraph.analysis.replay import Fired, replay
from minigraph.analysis.rerun import rerun
from minigraph.engine.graph.nodes import Operation


class Explanation(NamedTuple):
    findings: list[Finding]
    notes: list[Note]
    unchecked: list[str]  # what was not searched, and why
    searched: int  # how many runs were tried on every schedule


def explain(recording: Recording, briefly: bool = False) -> Explanation:
    """Return the findings and notes for a recording. With `briefly`, a race lists two results.

    The checks that need to see each step all watch one replay. The other checks read the graph.
    """
    failures, races = Failures(recording), Races(recording, lists_results=not briefly)
    buffers, sides = SharedBuffers(), BothSides()
    loops, restarts = EndlessLoops(), EarlyRestarts()
    updates = LostUpdates(recording)
    first_steps: dict[Operation, int] = {}
    for moment in replay(recording.tape):
        for observer in failures, races, buffers, sides, loops, restarts, updates:
            observer.see(moment)
        if isinstance(moment, Fired):
            first_steps.setdefault(moment.task.node.op, moment.step)
    empties = [x.evidence for x in failures.findings() if isinstance(x.evidence, Empty)]
    too_early = built_too_early(recording, [op for x in empties for op in x.variables])
    duplicates = not_shared(recording, first_steps)
    missed = {op for found in too_early for op in found.evidence.missed}
    # Initializing a variable that should have been shared would only hide that fault.
    unwanted = {op for found in duplicates for op in found.evidence}
    idle = never_runs(recording, first_steps)
    found: list[Finding | Note] = [
        *refused_writes(recording),
        *no_gradient(recording),
        *too_early,
        *duplicates,
        *(x for x in failures.findings() if unwanted.isdisjoint(x.culprits)),
        *built_outside(recording, first_steps),
        *sides.findings(),
        *taken_again(recording, first_steps),
        *races.findings(),
        *updates.findings(),
        *buffers.findings(),
        *(x for x in idle if isinstance(x, Note) or missed.isdisjoint(x.culprits)),
        *growth(recording, first_steps),
        *listed_twice(recording),
        *averages_from_zero(recording),
        *(note for x in (failures, races, buffers, loops, restarts) for note in x.notes()),
    ]
    findings = [x for x in found if isinstance(x, Finding)]
    notes = [x for x in found if isinstance(x, Note)]
    unchecked = races.unchecked()
    if any(run.was_interrupted for run in recording.runs):
        unchecked.append("The optimizer was not checked, because a run was interrupted.")
    if recording.tape.stopped:
        unchecked.append(recording.tape.stopped)
    return Explanation(_with_optimizer(recording, findings), notes, unchecked, races.searched)


def _with_optimizer(recording: Recording, findings: list[Finding]) -> list[Finding]:
    """Return the findings, or the optimizer's changes if the program is right as written."""
    if any(run.was_interrupted for run in recording.runs):
        return findings
    if any(run.request.rewrites for run in recording.runs):  # the optimizer may be the cause
        again, _ = rerun(recording, lambda run: run.request.as_written)
        as_written = explain(again, briefly=True).findings
        is_the_cause = [x.kind for x in as_written] == ["optimizer"]
        return as_written if is_the_cause and not recording.has_threads else findings
    if findings or recording.has_threads or recording.tape.stopped:
        return findings
    return optimizer_changes(recording)
