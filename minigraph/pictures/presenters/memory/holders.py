"""Lists everything that holds a value at one moment of a run."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from minigraph.analysis.source_map import clip
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.op_def import Flow
from minigraph.engine.ops.tables import Table
from minigraph.engine.runtime.executor import Execution
from minigraph.engine.runtime.forking import resources_of
from minigraph.engine.runtime.frames import Task
from minigraph.engine.values.buffers import Value, buffer_of
from minigraph.engine.values.iterators import DatasetIterator
from minigraph.engine.values.queues import Queue
from minigraph.engine.values.resources import Resource
from minigraph.engine.values.slots import Slot
from minigraph.engine.values.tensor_arrays import ArrayStore
from minigraph.pictures.presenters.abbreviation import element
from minigraph.pictures.presenters.graph.labels import LONGEST_NAME, Labels
from minigraph.pictures.view_models.trace import ShelfRole
from minigraph.pictures.view_models.words import counted

MAX_TASKS = 200  # how many ready or waiting tasks are looked at in each step


class Holding(NamedTuple):
    key: str
    label: str
    value: Value | None
    stands_for: str = ""  # the variable's name, if this is the output of its read op


class Group(NamedTuple):
    """The holders of one kind, such as all variables, or the items of one queue.

    `holdings` is an iterator, because a queue may have very many items.
    """

    role: ShelfRole
    name: str
    title: str
    size: int
    holdings: Iterator[Holding]
    all_values: Iterable[Value] = ()  # a queue's values, to count them without naming each


def groups_of(execution: Execution, labels: Labels) -> Iterator[Group]:
    named = labels.folding.named
    resources = [x for x in resources_of(execution) if named.get(x.name) not in labels.left_out]
    resources = [x for x in resources if named.get(x.name) not in labels.slots]
    slots = [slot for slot in resources if isinstance(slot, Slot)]
    variables = (Holding(slot.name, name_of(slot, labels), slot.value) for slot in slots)
    yield Group("variable", "", "variables", len(slots), variables)
    for resource in resources:
        if isinstance(resource, Queue):
            yield _queue(resource, name_of(resource, labels))
        elif isinstance(resource, ArrayStore) and (array := _array(resource, labels)).size:
            yield array
        elif isinstance(resource, DatasetIterator):
            yield _iterator(resource, name_of(resource, labels))
        elif isinstance(resource, Table):
            yield _table(resource, name_of(resource, labels))
    live = [] if labels.slots else _live_tensors(execution, labels)
    yield Group("tensor", "", "tensors", len(live), iter(live))
    fetched = [
        Holding(node.name, clip(fetch_label(node.op, labels), LONGEST_NAME), value)
        for node, value in execution.fetched.items()
        if isinstance(value, np.ndarray)
    ]
    yield Group("fetch", "", "fetched", len(fetched), iter(fetched))


def name_of(resource: Resource, labels: Labels) -> str:
    name, bracket, iterations = resource.name.partition("[")  # an array made inside a loop
    op = labels.folding.named.get(name)
    return clip(labels.short(op) if op else name, LONGEST_NAME) + bracket + iterations


def _queue(queue: Queue, name: str) -> Group:
    components = len(queue.dtypes)
    holdings = (
        Holding(f"{at} {part}", f"item {at + 1}" + (f"[{part}]" if components > 1 else ""), value)
        for at, item in enumerate(queue.items)
        for part, value in enumerate(item)
    )
    title = f"{name}: {len(queue.items)} of {queue.capacity}" + (", closed" if queue.closed else "")
    all_values = chain.from_iterable(queue.items)
    return Group("queue", name, title, len(queue.items) * components, holdings, all_values)


def _array(array: ArrayStore, labels: Labels) -> Group:
    name = name_of(array, labels)
    filled = sorted(at for at, value in array.items.items() if value is not None)
    holdings = (Holding(str(at), f"place {at}", array.items[at]) for at in filled)
    return Group("queue", name, name, len(filled), holdings, array.held())


def _iterator(iterator: DatasetIterator, name: str) -> Group:
    latest = list(iterator.held())
    title = f"{name}: {iterator.cursor.taken} taken" if iterator.cursor else f"{name}: not started"
    holdings = (
        Holding(str(part), f"latest[{part}]" if len(latest) > 1 else "latest", value)
        for part, value in enumerate(latest)
    )
    return Group("queue", name, title, len(latest), holdings, latest)


def _table(table: Table, name: str) -> Group:
    entries = table.entries or {}
    state = "not initialized" if table.entries is None else counted(len(entries), "key")
    title = f"{name}: {state}"
    holdings = (
        Holding(str(key), clip(element(key), LONGEST_NAME), x) for key, x in entries.items()
    )
    return Group("queue", name, title, len(entries), holdings, table.held())


def _live_tensors(execution: Execution, labels: Labels) -> list[Holding]:
    """List the values that wait at an op's input. References to variables are left out."""
    waiting = (task for each in execution.root.walk() for task in each.waiting.values())
    live: dict[str, Holding] = {}
    for task in islice(chain(execution.blocked, execution.ready, waiting), MAX_TASKS):
        for tensor, value in zip(input_tensors(task), task.inputs, strict=False):
            if isinstance(value, np.ndarray) and (op := labels.folding.carrier(tensor)):
                key = f"{op.name} {id(buffer_of(value))}"
                variable = op.inputs[0].op.name if op.part is Part.READ else ""
                live[key] = Holding(key, labels.holder(op), value, variable)
    return list(live.values())


def input_tensors(task: Task) -> list[Tensor]:
    """Return the graph's tensor for each of the task's inputs."""
    node = task.node
    if node.tensor is not None:
        return [node.tensor]
    return node.op.outputs if node.flow is Flow.MERGE else node.op.inputs


def fetch_label(op: Operation, labels: Labels) -> str:
    name = labels.short(labels.folding.host.get(op, op))
    return f"final {name}" if op.kind.flow is Flow.EXIT else name
