"""What one firing reads and writes. Two firings can be swapped unless their accesses conflict.

A firing is one execution of an op. A token is what an edge carries: a value, or a resource such as
a variable. A ref variable is TensorFlow 1's default kind, whose writes change its buffer in place.
"""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from minigraph.engine.graph.traversal import reachable
from minigraph.engine.ops import evaluation
from minigraph.engine.ops.datasets import GET_NEXT
from minigraph.engine.ops.messages import PRINTS
from minigraph.engine.ops.op_def import Effect, OpType
from minigraph.engine.runtime.frames import Task
from minigraph.engine.runtime.plan import CONTROL, Plan, PlanNode
from minigraph.engine.values.buffers import Value, buffer_of, span
from minigraph.engine.values.iterators import DatasetIterator
from minigraph.engine.values.resources import Resource, State, Token
from minigraph.engine.values.slots import RefSlot

READ, WRITE, ADD = "read", "write", "add"
CONTENTS, BINDING = "contents", "binding"  # a ref variable's elements, and which buffer it has
# Two places outside the session. The search reports unordered accesses, and tries only one order.
PYTHON, CONSOLE = ("Python", "calls"), ("the console", "lines")
# Looking up an enum's member is slow, and every firing needs these.
CALLS, INSPECTS = Effect.CALLS, Effect.INSPECTS
MAY_SHARE, OVERWRITES = Effect.MAY_SHARE, Effect.OVERWRITES

Place = tuple[str, str]


@dataclass(unsafe_hash=True, slots=True)  # never changed, but a frozen one is slow to make
class Access:
    place: Place
    mode: Hashable  # two accesses with the same mode can be swapped, unless the mode is WRITE
    cells: frozenset[int] | None = None  # places in the buffer; None for all of them
    resource: Any = field(default=None, compare=False)  # differs between schedules

    @property
    def writes(self) -> bool:
        return self.mode != READ

    def conflicts_with(self, other: "Access") -> bool:
        if self.place != other.place or self.mode == other.mode != WRITE:
            return False
        return self.cells is None or other.cells is None or bool(self.cells & other.cells)

    def for_any_values(self) -> "Access":
        """Return this access widened to all elements and all values that the op could be given."""
        return Access(self.place, self.mode if self.mode in (READ, ADD) else WRITE)


class Owners:
    """Maps each buffer to the ref variable that has or had it. Only these buffers can change."""

    def __init__(self, state: State) -> None:
        self._owners: dict[int, tuple[RefSlot, Value]] = {}  # holding the buffer keeps its id
        for resource in state.resources.values():
            if isinstance(resource, RefSlot):
                self.note(resource)

    def note(self, slot: RefSlot) -> None:
        for buffer in map(buffer_of, slot.held()):
            self._owners[id(buffer)] = slot, buffer

    def of(self, token: Token) -> RefSlot | None:
        """Return the ref variable whose writes would change this token, if there is one."""
        if not isinstance(token, np.ndarray):
            return token if isinstance(token, RefSlot) else None
        found = self._owners.get(id(buffer_of(token)))
        return found[0] if found else None


class Footprint:
    """The accesses of one firing. Create it before the task fires, and call `finish` after."""

    def __init__(self, task: Task, owners: Owners, most_cells: float = math.inf) -> None:
        self._task, self._owners, self._most_cells = task, owners, most_cells
        self._accesses: list[Access] = []
        self._read: list[tuple[Value, Access]] = []
        kind, inputs = task.node.kind, task.inputs.copy()
        for place, token in enumerate(inputs):
            if isinstance(token, RefSlot):
                self._accesses.append(Access((token.name, BINDING), READ))
                if place in task.node.derefs:
                    inputs[place] = token.value
        for place in range(kind.unread, len(inputs)):
            if isinstance(value := inputs[place], np.ndarray):
                self._note_read(value, inputs if place == 0 else None)
        for resource in inputs[: kind.written] if kind.effect.on_resource else ():
            if isinstance(resource, Resource):
                self._note_resource(resource, inputs)
        if kind is GET_NEXT and isinstance(inputs[0], DatasetIterator) and inputs[0].cursor:
            for name, may_change in inputs[0].cursor.recipe.uses.items():
                self._accesses.append(Access((name, CONTENTS), WRITE if may_change else READ))
        if kind.effect is CALLS and task.node.op.stateful:
            self._accesses.append(Access(PYTHON, WRITE))
        if kind in PRINTS:
            self._accesses.append(Access(CONSOLE, WRITE))

    @property
    def accesses(self) -> list[Access]:
        return self._accesses + [access for _, access in self._read]

    def finish(self, result: object) -> list[Access]:
        kind = self._task.node.kind
        if kind.effect is OVERWRITES and isinstance(slot := self._task.inputs[0], RefSlot):
            self._note_rebinding(slot)
        if kind.effect is MAY_SHARE and self._read and isinstance(result, (tuple, list)):
            shared = [pair for pair in self._read if buffer_of(pair[0]) is buffer_of(result[0])]
            self._read = [pair for pair in self._read if not shared or pair is not shared[-1]]
        return self.accesses

    def _note_read(self, value: Value, inputs: list[Token] | None = None) -> None:
        if owner := self._owners.of(value):
            cells = self._cells(inputs) if inputs else None
            if value.size != buffer_of(value).size:
                places = span(value)
                cells = self._if_few(
                    np.array(places) if cells is None else np.array(places)[list(cells)]
                )
            self._read.append((value, Access((owner.name, CONTENTS), READ, cells, owner)))

    def _note_resource(self, resource: Resource, inputs: list[Token]) -> None:
        node = self._task.node
        if isinstance(resource, RefSlot):
            if resource is inputs[0]:
                self._before: Value | None = resource.value
            if node.kind.unread:
                return
        elif not node.kind.unread:
            # It may hold a ref variable's buffer, and the op may copy that.
            for value in resource.held():
                self._note_read(value)
        mode = READ if node.kind.effect is INSPECTS else _write_mode(node.kind, inputs)
        place = resource.name, CONTENTS
        self._accesses.append(Access(place, mode, self._cells(inputs), resource))

    def _cells(self, inputs: Sequence[Any]) -> frozenset[int] | None:
        node = self._task.node
        return self._if_few(evaluation.cells(node.kind, inputs, node.op.attrs))

    def _if_few(self, cells: Value | None) -> frozenset[int] | None:
        return None if cells is None or cells.size > self._most_cells else frozenset(cells.tolist())

    def _note_rebinding(self, slot: RefSlot) -> None:
        before, now = self._before, slot.value
        if now is not None and (before is None or before.shape != now.shape):
            self._accesses.append(Access((slot.name, BINDING), WRITE))
            self._owners.note(slot)


def touching_state(plan: Plan) -> set[PlanNode]:
    """Return the nodes that can access state, directly or through a shared buffer.

    A buffer is shared along edges until an op allocates a new one.
    """

    def carries_state_to(node: PlanNode) -> list[PlanNode]:
        edges = [] if node.kind.effect is Effect.ALLOCATES else node.edges
        return [edge.consumer for edge in edges if edge.output != CONTROL]

    reached = reachable([node for node in plan.nodes if node.kind.stateful], carries_state_to)
    return {node for node in reached if node.kind in PRINTS or not _only_passes_on(node)}


def _only_passes_on(node: PlanNode) -> bool:
    kind, takes_a_ref = node.kind, node.derefs or node.kind.takes_ref
    return kind.effect is Effect.SHARES and kind.unread >= node.arity and not takes_a_ref


def _write_mode(kind: OpType, inputs: Sequence[Any]) -> Hashable:
    """Return the mode of a write.

    Integer adds commute. Float adds round, so they commute only if they add the same value.
    """
    if not kind.accumulates or not all(isinstance(x, np.ndarray) for x in inputs[1:]):
        return WRITE
    if inputs[-1].dtype.kind in "iu":
        return ADD
    return kind.name, *(hash(value.tobytes()) for value in inputs[1:])
