"""graph-grows: one line keeps adding ops between runs."""

import bisect
from collections import Counter, defaultdict
from collections.abc import Mapping

from minigraph.analysis.causes.finding import Finding, Note, finding
from minigraph.analysis.recording import Recording
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.origin import Origin

TIMES = 3  # twice may just be two experiments

# The ops that one line added, grouped by the two runs between which they were built.
Batches = dict[int, list[Operation]]


def growth(recording: Recording, first_steps: Mapping[Operation, int]) -> list[Finding | Note]:
    found: list[Finding | Note] = []
    for graph in recording.graphs:
        runs = [x for x in recording.runs if x.request.as_written.graph is graph and x.origin.line]
        sizes = sorted({run.graph_size for run in runs})
        built = graph.get_operations()[recording.ops_before.get(graph, 0) : max(sizes, default=0)]
        added: dict[Origin, Batches] = defaultdict(lambda: defaultdict(list))
        for op in built:
            added[op.origin][bisect.bisect(sizes, op.number)].append(op)
        loops: dict[frozenset[int], list[Batches]] = defaultdict(list)
        for batches in added.values():
            if len(batches) >= TIMES:
                loops[frozenset(batches)].append(batches)
        growing = [x for lines in loops.values() if not _visits_old_tensors(lines) for x in lines]
        if growing:
            found.append(_describe([list(batches.values()) for batches in growing], first_steps))
    return found


def _visits_old_tensors(lines: list[Batches]) -> bool:
    """Return whether each iteration of a Python loop uses a different, older tensor.

    An example is a loop that loads one variable after another. Such a loop ends after the last
    variable, so the graph stops growing.
    """
    turns = [[op for batches in lines for op in batches[turn]] for turn in lines[0]]
    start = min(op.number for op in turns[0])
    inputs = [{x for op in ops for x in op.inputs if x.op.number < start} for ops in turns]
    visits = Counter(tensor for tensors in inputs for tensor in tensors)
    return all(any(visits[tensor] == 1 for tensor in tensors) for tensors in inputs)


def _describe(
    growing: list[list[list[Operation]]], first_steps: Mapping[Operation, int]
) -> Finding | Note:
    total = sum(len(batch) for batches in growing for batch in batches)
    examples = [batches[1][-1] for batches in growing]
    turns = [{op.type for op in batch} for batch in growing[0]]
    if len(growing) == 1 and all(turns.count(types) == 1 for types in turns):
        line = examples[0].origin.line
        return f"Line {line} built {len(turns)} different ops in turn. They all stay in the graph."
    first, second = (batch[-1].name for batch in growing[0][:2])
    what = (
        f"The same {'line' if len(growing) == 1 else 'lines'} added ops before {len(growing[0])} "
        f"different runs, {total} in all: '{first}', then '{second}', and so on. "
        "A graph never shrinks, so the program keeps taking more memory."
    )
    fix = (
        "Build the op once, before the Python loop, and keep its run in the loop. Use a "
        "placeholder for whatever changes between turns, and feed it in each run."
    )
    return finding("graph-grows", what, fix, examples, first_steps.get(examples[0]))
