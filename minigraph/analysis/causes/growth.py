"""graph-grows: one line keeps adding ops between runs."""

import bisect
from collections.abc import Mapping

from minigraph.analysis.causes.finding import Finding, finding
from minigraph.analysis.recording import Recording
from minigraph.graph.nodes import Operation
from minigraph.graph.origin import Origin

TIMES = 3  # twice may just be two experiments


def growth(recording: Recording, first_steps: Mapping[Operation, int]) -> list[Finding]:
    found = []
    for graph in recording.graphs:
        runs = [run for run in recording.runs if run.request.graph is graph and run.origin.line]
        sizes = sorted({run.graph_size for run in runs})
        # For each line, the ops that it added, by how many runs there had been.
        added: dict[Origin, dict[int, list[Operation]]] = {}
        for op in graph.get_operations()[
            recording.ops_before.get(graph, 0) : max(sizes, default=0)
        ]:
            added.setdefault(op.origin, {}).setdefault(bisect.bisect(sizes, op.number), []).append(
                op
            )
        growing = [list(batches.values()) for batches in added.values() if len(batches) >= TIMES]
        if growing:
            found.append(_describe(growing, first_steps))
    return found


def _describe(
    growing: list[list[list[Operation]]], first_steps: Mapping[Operation, int]
) -> Finding:
    total = sum(len(batch) for batches in growing for batch in batches)
    examples = [batches[1][-1] for batches in growing]
    first, second = (batch[-1].name for batch in growing[0][:2])
    what = (
        f"The same {'line' if len(growing) == 1 else 'lines'} added ops before {len(growing[0])} "
        f"different runs, {total} in all: '{first}', then '{second}', and so on. "
        "A graph never shrinks, so each run is slower than the last."
    )
    fix = (
        "Build the op once, before the Python loop, and feed what changes through a placeholder. "
        "graph.finalize() turns any further growth into an error."
    )
    return finding("graph-grows", what, fix, examples, first_steps.get(examples[0]))
