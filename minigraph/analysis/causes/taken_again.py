"""taken-again: two runs expect parts of one element, but each run gets a new element.

For example, `run(image)` and then `run(label)` give an image and a label that do not match.

A source is an op that gives a new element in each run: a dequeue, an iterator's `get_next` or a
random draw. Its parts are its outputs. One of the two runs may belong to a queue runner.
"""

import ast
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations

import numpy as np

from minigraph.analysis.causes.finding import Finding, Note, finding, named
from minigraph.analysis.recording import Recording
from minigraph.analysis.resources import is_a_source, target_of, uses_only_shapes
from minigraph.analysis.source_map import is_discarded, source_of
from minigraph.engine.graph.nodes import Operation, Tensor, op_of
from minigraph.engine.graph.origin import Origin
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import STORES, Role
from minigraph.engine.runtime.plan import CONTROL, Plan
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values import nest

_FETCH_TOGETHER = "Fetch both in one run, `session.run([a, b])`, with the feeds that each needs."
_BATCH_TOGETHER = (
    "Pass all parts of the element through one queue, as in `tf.train.batch([a, b], size)`, "
    "and fetch only what comes out of that queue."
)


def taken_again(recording: Recording, first_steps: Mapping[Operation, int]) -> list[Finding]:
    found: dict[Operation, Finding] = {}
    clashes = [
        (_FETCH_TOGETHER, _in_two_runs(recording)),
        (_BATCH_TOGETHER, _by_runners(recording)),
    ]
    for advice, pairs in clashes:
        for source, one, other, what in pairs:
            if source not in found:
                step, origins = first_steps.get(source), (one.origin, other.origin)
                found[source] = finding(
                    "taken-again", what, advice, [source], step, *origins, evidence=(one, other)
                )
    return list(found.values())


def listed_twice(recording: Recording) -> list[Note]:
    """Return a note for each fetch that lists one random or dequeued tensor several times."""
    notes: dict[Operation, Note] = {}
    for run in {run.request.plan: run for run in recording.runs}.values():
        request = run.request.as_written
        for tensor in request.plan.fetches:
            if (times := request.elements.count(tensor)) == 1:
                continue
            sources = list(filter(is_a_source, ancestors([tensor], but_not=request.plan.feeds)))
            if sources:
                source = min(sources, key=lambda op: op.number)
                does = "draws" if source.kind.role is Role.RANDOM else "takes an element"
                notes[tensor.op] = (
                    f"The run at line {run.origin.line} lists {named(tensor.op)} {times} times, "
                    f"and gets the same value each time: {named(source)} {does} only once in a "
                    "run. For different values, use separate runs."
                )
    return list(notes.values())


Clash = tuple[Operation, Run, Run, str]  # the source, the two runs, and what happened


def _plan(run: Run) -> Plan:
    return run.request.as_written.plan


def _in_two_runs(recording: Recording) -> Iterator[Clash]:
    """Yield the pairs of runs that use one source in turn, with no write to their state between."""
    sources_of, written_by, stores_of = cache(_sources), cache(_written), cache(_stores)
    are_apart = cache(_are_apart)
    # A program that feeds a source knows that it changes, and is holding it fixed.
    fed = {tensor.op for plan in recording.plans for tensor in plan.feeds}
    last_use: dict[tuple[int, Operation], tuple[int, Run]] = {}
    last_write: dict[tuple[int, Operation], int] = {}
    for time, run in enumerate(x for x in recording.runs if not x.in_a_thread):
        plan = _plan(run)
        for source in sources_of(plan):
            then, earlier = last_use.get((run.session, source), (0, run))
            last_use[run.session, source] = time, run
            if source in fed or not are_apart(source, _plan(earlier), plan):
                continue
            stores = stores_of(plan) | stores_of(_plan(earlier))
            is_disturbed = any(last_write.get((run.session, x), 0) > then for x in stores)
            if not is_disturbed and _belong_together(source, earlier, run):
                yield source, earlier, run, _describe_two_runs(source, earlier, run)
        for store in written_by(plan):
            last_write[run.session, store] = time


def _are_apart(source: Operation, one: Plan, other: Plan) -> bool:
    """Return whether the two plans fetch separately what should come from one element."""
    if one is other or not one.fetches.keys().isdisjoint(other.fetches):
        return False
    if _parts_used(one, source).isdisjoint(_parts_used(other, source)):
        return bool(one.fetches or other.fetches) and not (_trains(one) and _trains(other))
    # Two results of a model, each on a batch of its own, are no mistake.
    shows_data = _is_only_data(one) or _is_only_data(other)
    return shows_data and all(plan.fetches and not _trains(plan) for plan in (one, other))


def _belong_together(source: Operation, one: Run, other: Run) -> bool:
    """Return whether the program seems to need both runs' results to be from one element.

    It does not if a run failed, only skipped an element, or only measured a model.
    """
    if one.error or other.error:
        return False
    same_parts = _parts_used(_plan(one), source) & _parts_used(_plan(other), source)
    if same_parts and any(_measures_a_model(source, run) for run in (one, other)):
        return False
    return not any(_is_value_unused(x.origin) and not _trains(_plan(x)) for x in (one, other))


def _is_value_unused(origin: Origin) -> bool:
    """Return whether the program drops the run's result, or looks only at its shape."""
    source = source_of(origin)
    nodes = ast.walk(source.module) if source else ()
    shapes = [x.value for x in nodes if isinstance(x, ast.Attribute) and x.attr == "shape"]
    return is_discarded(origin) or (source is not None and source.expression in shapes)


def _measures_a_model(source: Operation, run: Run) -> bool:
    """Return whether the run reduces a batch to scalars, as a loss or an accuracy does."""
    is_a_batch = any(tensor.spec.shape != () for tensor in source.outputs)
    gives_scalars = not any(map(np.ndim, nest.flatten(run.value)))
    return is_a_batch and gives_scalars and not _is_only_data(_plan(run))


def _describe_two_runs(source: Operation, one: Run, other: Run) -> str:
    first, second = (named(op_of(run.request.as_written.elements[0])) for run in (one, other))
    anew = "draws new numbers" if source.kind.role is Role.RANDOM else "takes the next element"
    ways = f" through {first}, and a later run through {second}"
    if first == second:
        ways = ", and so did a later run, for another part"
    return (
        f"One run fetched from {named(source)}{ways}. "
        f"But it {anew} in each run, so the two results do not belong together."
    )


def _by_runners(recording: Recording) -> Iterator[Clash]:
    """Find the sources that a queue runner shares with the program, or with another runner."""
    runs = {(run.session, _plan(run)): run for run in recording.runs}.values()
    runners = [run for run in runs if _is_a_runners(run)]
    own = [run for run in runs if not run.in_a_thread]
    for runner in runners:
        for run in own:
            for source in _shared_sources(runner, run):
                what = (
                    f"A run fetched from {named(source)}, while a queue runner was taking from "
                    "it too. Each element goes to only one of them, so the fetched values do not "
                    "match what the runner's queue gives."
                )
                if _plan(run).fetches:
                    yield source, run, runner, what
    for one, other in combinations(runners, 2):
        enqueues = _enqueue_of(one), _enqueue_of(other)
        queues = set(map(target_of, enqueues))
        has_other_parts = set(enqueues[0].inputs).isdisjoint(enqueues[1].inputs)
        users = [run for run in own if queues <= _stores(_plan(run))]
        for source in _shared_sources(one, other) if has_other_parts and users else ():
            lines = sorted({op.origin.line for op in enqueues})
            what = (
                f"Two queue runners (line {' and line '.join(map(str, lines))}) each take a part "
                f"of {named(source)}. Each element goes to only one of them, so what their "
                "queues give does not belong together."
            )
            yield source, users[0], one, what


def _is_a_runners(run: Run) -> bool:
    """Return whether the run is a queue runner's enqueue, which has no line in the program."""
    if run.origin.line or len(run.request.elements) != 1:
        return False
    enqueue = _enqueue_of(run)
    return enqueue.kind.role is Role.WRITE and target_of(enqueue).kind.role is Role.QUEUE


def _enqueue_of(run: Run) -> Operation:
    return op_of(run.request.as_written.elements[0])


def _shared_sources(one: Run, other: Run) -> list[Operation]:
    """Return the dequeues and `get_next` ops that both runs use. Random draws are left out."""
    theirs = _sources(_plan(other)) if one.session == other.session else []
    return [op for op in _sources(_plan(one)) if op in theirs and op.kind.role is not Role.RANDOM]


def _sources(plan: Plan) -> list[Operation]:
    return [op for op in plan.ops if is_a_source(op) and not op.context and _parts_used(plan, op)]


def _parts_used(plan: Plan, op: Operation) -> set[Tensor]:
    edges = [edge for edge in plan.ops[op].edges if edge.output != CONTROL]
    return {op.outputs[x.output] for x in edges if not uses_only_shapes(x.consumer.kind)}


def _stores(plan: Plan) -> set[Operation]:
    return {op for op in plan.ops if op.kind.role in STORES}


def _written(plan: Plan) -> set[Operation]:
    return {target_of(op) for op in plan.ops if op.kind.role is Role.WRITE}


def _is_only_data(plan: Plan) -> bool:
    return not plan.feeds and not any(op.kind.role is Role.VARIABLE for op in plan.ops)


def _trains(plan: Plan) -> bool:
    return any(op.kind.role is Role.WRITE for op in plan.ops)
