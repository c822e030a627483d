"""shared-buffer: a value that the program kept was overwritten before the program used it.

A ref variable is TensorFlow 1's default kind: a write changes its buffer (its memory) in place.
During the replay, each value taken from such a buffer gets its own NumPy view. The view passes
through ops and queues like any value, and its id tells what the buffer held when it was taken.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from minigraph.analysis.causes.finding import Finding, Note, finding, named, resource_named
from minigraph.analysis.exact_text import told_apart
from minigraph.analysis.replay import Ending, Fired, Moment, Opening, Upcoming
from minigraph.analysis.resources import target_of
from minigraph.analysis.search.fingerprints import of_contents
from minigraph.analysis.source_map import is_discarded
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.op_def import Effect, Flow, Role
from minigraph.engine.runtime.frames import Tag, Task
from minigraph.engine.runtime.plan import PlanNode
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.values.buffers import Value, buffer_of, span
from minigraph.engine.values.queues import Queue
from minigraph.engine.values.resources import Resource, Token
from minigraph.engine.values.slots import RefSlot


class _Version(NamedTuple):
    """A buffer's contents between two writes."""

    variable: str
    contents: Value
    ended_by: list[tuple[Operation, int]]  # the next write and its step, once there is one


class _Taken(NamedTuple):
    view: Value
    version: _Version
    by: Operation
    place: int | None  # which of its inputs; None if it is a write, and this is its result
    stored_by: Operation | None = None


class Sharing(NamedTuple):
    taken_by: Operation
    place: int | None
    variable: str


class SharedBuffers:
    def __init__(self) -> None:
        self._found: dict[object, Finding] = {}
        self._versions: dict[int, tuple[Value, _Version]] = {}  # by the id of the buffer
        self._written: dict[tuple[Run, Operation, Tag], _Version] = {}  # what each write left
        self._taken: dict[int, _Taken] = {}  # by the id of the view
        self._keepers: set[Resource] = set()  # the resources that were handed such a view
        self._open: set[Run] = set()
        self._notes: dict[Operation, Note] = {}
        self._held_before: list[Value] = []

    def findings(self) -> list[Finding]:
        return list(self._found.values())

    def see(self, moment: Moment) -> None:
        if isinstance(moment, Opening):
            self._open.add(moment.run)
            for op in moment.run.request.plan.ops:
                self._follow(moment.execution.state.resources.get(op.name))
        elif isinstance(moment, Upcoming) and not moment.task.dead:
            self._before(moment.run, moment.task)
        elif isinstance(moment, Fired) and isinstance(moment.result, tuple | list):
            self._after(moment, moment.result)
        elif isinstance(moment, Ending) and not moment.execution.error:
            for node, token in moment.execution.fetched.items():
                if not self._is_fetched_for_its_effect(token, node, moment.run):
                    self._use(token, node)
            self._note_fetched_variables(moment)
            self._forget(moment)

    def notes(self) -> list[Note]:
        return list(self._notes.values())

    def _is_fetched_for_its_effect(self, token: Token, fetch: PlanNode, run: Run) -> bool:
        taken = self._taken.get(id(token))
        if taken is None or taken.stored_by or not taken.version.ended_by:
            return False
        return is_discarded(run.origin, run.request.elements.index(fetch.tensor))

    def _note_fetched_variables(self, ending: Ending) -> None:
        writes = {target_of(op): op for run, op, _ in self._written if run is ending.run}
        for node in ending.execution.fetched:
            if write := writes.get(node.op):
                self._notes[node.op] = (
                    f"{named(node.op)} was fetched in the same run as {named(write)}, and shows "
                    "the value after that write: a fetch holds the buffer until the run ends."
                )

    def _forget(self, ending: Ending) -> None:
        """Forget the views that are no longer in use, to free the saved copies of their buffers."""
        self._written = {key: x for key, x in self._written.items() if key[0] is not ending.run}
        self._open.discard(ending.run)
        if not self._open and not self._keepers:
            self._taken.clear()

    def _follow(self, slot: Resource | None) -> None:
        if not isinstance(slot, RefSlot) or slot.value is None:
            return
        if id(buffer_of(slot.value)) not in self._versions:
            self._begin_version(slot)

    def _begin_version(self, slot: RefSlot) -> _Version:
        buffer = buffer_of(slot.read())
        version = _Version(slot.name, buffer.copy(), [])
        self._versions[id(buffer)] = buffer, version
        return version

    def _before(self, run: Run, task: Task) -> None:
        node = task.node
        for place, token in enumerate(task.inputs):
            if isinstance(token, RefSlot) and place in node.derefs and token.value is not None:
                task.inputs[place] = self._dereference(run, task, place, token.value)
            elif isinstance(token, np.ndarray) and id(token) not in self._taken and _keeps(node):
                task.inputs[place] = self._take(token, node.op, place)
        keeper = task.inputs[0] if task.inputs else None
        if isinstance(keeper, Resource):
            for token in task.inputs[1:]:
                if id(token) in self._taken and node.kind.effect is Effect.MUTATES:
                    self._taken[id(token)] = self._taken[id(token)]._replace(stored_by=node.op)
                    self._keepers.add(keeper)
            copies = keeper in self._keepers and not node.kind.unread and node.op.outputs
            self._held_before = list(keeper.held()) if copies else []

    def _dereference(self, run: Run, task: Task, place: int, value: Value) -> Value:
        node = task.node
        source = node.op if node.flow is Flow.FETCH else node.op.inputs[place].op
        written = self._written.get((run, source, task.iteration.tag))
        if written and not source.kind.cells:
            # The program means the value that this write left.
            return self._take(value, source, None, written)
        return self._take(value, node.op, place) if _keeps(node) else value

    def _take(
        self, value: Value, by: Operation, place: int | None, version: _Version | None = None
    ) -> Value:
        if id(buffer_of(value)) not in self._versions:
            return value
        view = value.view()
        self._taken[id(view)] = _Taken(
            view, version or self._versions[id(buffer_of(value))][1], by, place
        )
        return view

    def _after(self, moment: Fired, outputs: Sequence[Token]) -> None:
        task = moment.task
        if task.dead:
            return
        node, arrays = task.node, [x for x in outputs if isinstance(x, np.ndarray)]
        stores = node.kind.effect is Effect.MUTATES and isinstance(task.inputs[0], Queue)
        for place, token in enumerate(task.inputs):
            if (taken := self._taken.get(id(token))) is None:
                continue
            views = [x for x in arrays if buffer_of(x) is buffer_of(taken.view)]
            self._taken.update({id(view): taken._replace(view=view) for view in views})
            if place >= node.kind.unread and not views and not stores:
                self._use_as_input(taken, task, place)
        if self._held_before and isinstance(keeper := task.inputs[0], Resource):
            staying = {id(x) for x in [*arrays, *(keeper.held() if stores else ())]}
            for value in self._held_before:
                if id(value) not in staying and not any(id(x) in self._taken for x in arrays):
                    self._use(value, node)
        self._held_before = []
        if node.kind.effect is Effect.OVERWRITES and isinstance(slot := task.inputs[0], RefSlot):
            if before := self._versions.get(id(buffer_of(slot.read()))):
                before[1].ended_by.append((node.op, moment.step))
            self._written[moment.run, node.op, task.iteration.tag] = self._begin_version(slot)

    def _use_as_input(self, taken: _Taken, task: Task, place: int) -> None:
        node, cells = task.node, None
        if place == 0 and node.kind.cells:
            cells = np.ravel(node.kind.cells(*task.inputs, **node.op.attrs))
        self._use(taken.view, node, cells)

    def _use(self, token: Token, user: PlanNode, cells: Value | None = None) -> None:
        taken = self._taken.get(id(token))
        if taken is None or not taken.version.ended_by:
            return
        # The latest version, because the op that uses the value may itself have written since.
        latest = self._versions[id(buffer_of(taken.view))][1]
        then, now = (_part(version, taken.view) for version in (taken.version, latest))
        used = slice(None) if cells is None else cells
        writer, step = taken.version.ended_by[0]
        if of_contents(then.ravel()[used]) != of_contents(now.ravel()[used]):
            found = _describe(taken, writer, step, user, then, now)
            self._found.setdefault((taken.by.origin, writer.origin), found)


def _part(version: _Version, view: Value) -> Value:
    places = span(view)
    return version.contents.ravel()[places.start : places.stop].reshape(view.shape)


def _keeps(node: PlanNode) -> bool:
    """Return whether the node may hold on to its input's buffer as a value.

    A node that only passes the variable on, such as a Switch or the variable's own read, does not.
    """
    follows_it = node.kind.role is Role.PLUMBING or node.op.part is Part.READ
    return (
        not follows_it and node.flow is not Flow.FETCH and node.kind.effect is not Effect.ALLOCATES
    )


def _describe(
    taken: _Taken, writer: Operation, step: int, user: PlanNode, then: Value, now: Value
) -> Finding:
    before, after = told_apart([then, now])
    verb = "gave" if taken.by.kind.effect is Effect.OVERWRITES else "took"
    keeper = taken.stored_by or taken.by
    stored = f" {named(keeper)} stored that buffer." if named(keeper) != named(taken.by) else ""
    again = f"Then {named(writer)} ran again and" if writer is taken.by else f"Then {named(writer)}"
    use = named(user.op) + (" was fetched" if user.flow is Flow.FETCH else " used it")
    what = (
        f"{named(taken.by)} {verb} {before}, on the buffer of the variable "
        f"{resource_named(taken.version.variable, writer)} and not on a copy.{stored} {again} "
        f"wrote into it, so when {use} the value was {after}."
    )
    advice = (
        "Keep a copy, made before the next write: `tf.raw_ops.DeepCopy(x=value)`. "
        "tf.identity copies nothing. Or make the variable with use_resource=True."
    )
    ops = [op for op in (taken.by, taken.stored_by, writer, user.op) if op]
    evidence = Sharing(taken.by, taken.place, taken.version.variable)
    return finding("shared-buffer", what, advice, ops, step, evidence=evidence)
