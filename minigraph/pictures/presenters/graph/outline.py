"""Builds a graph's two outlines: as the student wrote it, and with every node.

An outline is the nodes, edges and boxes of one view. `folding` says which ops are hidden.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterator, Sequence
from dataclasses import replace

from minigraph.analysis.source_map import clip
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Branch, Part
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.control_flow import LOOP_COND
from minigraph.engine.ops.op_def import Flow, Role
from minigraph.engine.values import dtypes
from minigraph.pictures.presenters.abbreviation import LONGEST_ON_EDGE, abbreviate
from minigraph.pictures.presenters.graph.boxes import MAX_NESTING, boxes_around, scopes_of_one_call
from minigraph.pictures.presenters.graph.folding import Folding, is_pivot
from minigraph.pictures.presenters.graph.labels import LONGEST_LABEL, Labels
from minigraph.pictures.presenters.graph.leftovers import leftovers
from minigraph.pictures.presenters.graph.scopes import Scopes
from minigraph.pictures.presenters.graph.shrinking import cut_short, tidied
from minigraph.pictures.view_models.outline import (
    Box,
    Diagram,
    Edge,
    NodeRole,
    Outline,
    OutlineNode,
)
from minigraph.pictures.view_models.words import counted

DETAILS_UP_TO = 8  # nodes; in a larger picture their second lines would be too small
SMALL_MODEL = 12  # nodes; up to this, an optimizer with no variables gets no separate box
IDLE_IN_FULL_UP_TO = 2  # if the runs leave more ops unused, those get short labels

_ROLES: dict[Role, NodeRole] = {
    Role.CONSTANT: "constant",
    Role.PLACEHOLDER: "placeholder",
    Role.VARIABLE: "variable",
    Role.QUEUE: "queue",
    Role.ITERATOR: "queue",
    Role.TABLE: "queue",
    Role.PLUMBING: "plumbing",
}


class Outliner:
    def __init__(
        self,
        ops: Sequence[Operation],
        keep: Collection[Operation] = (),
        used: Collection[Operation] = (),
    ) -> None:
        """Ops in `keep` are always shown. Ops not connected to any in `used` may be left out."""
        self.folding = Folding(ops, keep)
        left_out = leftovers(self.folding, used)
        self.ops = [op for op in ops if op not in left_out]
        self._in_use = ancestors(used or ops)
        shown = list(filter(self.folding.is_shown, self.ops))
        slots = {op for op in shown if op.is_training and op.kind.role is Role.VARIABLE}
        self._training_aside = bool(slots) or sum(not op.is_training for op in shown) > SMALL_MODEL
        self._slots = slots.difference(keep)
        self.labels = Labels(self.folding, left_out, self._slots)
        self._contexts = {op.context.name: op.context for op in ops if op.context}
        self._boxes: dict[str, Box] = {}
        self._is_too_deep = False
        named = self.folding.named
        self._calls = scopes_of_one_call(shown, self._contexts, named, self._training_aside)
        for functional in self.folding.functional_ops:
            self._calls.pop(functional.scope, None)
        self._inside_calls = {op for members in self._calls.values() for op in members}

    def has_own_node(self, op: Operation) -> bool:
        """Whether the default view has a node for the op, if the graph is small enough."""
        return self.folding.is_shown(op) and op not in self._inside_calls

    def diagram(
        self, needed: Container[Operation] | None = None, expand: Collection[str] = ()
    ) -> Diagram:
        """Return every view. Ops outside `needed` are faded, and scopes in `expand` start open."""
        needed = set(self.ops) if needed is None else needed
        scopes = Scopes(tidied(self._as_written(needed)), self._calls, expand)
        every_node = tidied(self._every_node(needed))
        diagram = Diagram(scopes.at_first(), every_node, scopes.toggled()).map(cut_short)
        if self._is_too_deep:
            diagram = diagram.noting(f"Boxes nested more than {MAX_NESTING} deep are left out.")
        if left_out := len(self.labels.left_out):
            return diagram.noting(f"Left out: {counted(left_out, 'op')} unrelated to these runs.")
        return diagram

    def note_on_memory(self) -> str:
        if not self._slots:
            return ""
        slots = counted(len(self._slots), "variable")
        return f"Memory leaves out the optimizer's own {slots}, and tensors on their way."

    def _every_node(self, needed: Container[Operation]) -> Outline:
        nodes, edges = [], []
        for op in self.ops:
            box = self._box(op, aside=False)
            name = op.name.removeprefix(f"{op.context.name}/") if op.context else op.name
            detail = abbreviate(op.attrs["value"], 18) if op.kind.role is Role.CONSTANT else op.type
            role = _ROLES.get(op.kind.role, "op")
            label = clip(name, 2 * LONGEST_LABEL)
            nodes.append(
                OutlineNode((op.name,), label, detail, role, _tooltip(op), box, op in needed)
            )
            edges += [_data_edge(tensor.op, op, tensor, op) for tensor in op.inputs]
            edges += [Edge(other.name, op.name, "control") for other in op.control_inputs]
        return Outline(tuple(nodes), tuple(edges), tuple(self._boxes.values()))

    def _as_written(self, needed: Container[Operation]) -> Outline:
        folding = self.folding
        parts: dict[Operation, list[str]] = defaultdict(list)
        for part, host in sorted(folding.host.items(), key=lambda pair: pair[0].number):
            parts[host].append(part.name)
        nodes = [self._node(op, parts[op], op in needed) for op in self.ops if folding.is_shown(op)]
        idle = [op for op in self.ops if folding.is_shown(op) and op not in self._in_use]
        if len(idle) > IDLE_IN_FULL_UP_TO:
            names_of_idle = {op.name: self.labels.short(op) for op in idle}
            nodes = [replace(n, label=names_of_idle.get(n.name, n.label)) for n in nodes]
        if sum(map(self.has_own_node, self.ops)) > DETAILS_UP_TO:
            explained = {op.name for op in self.ops if op.part is Part.LOOP_VARIABLE}
            nodes = [node if node.name in explained else replace(node, detail="") for node in nodes]
        if aside := [op for op in reversed(self.ops) if op in folding.aside]:
            names = tuple(op.name for op in aside)
            is_needed = any(op in needed for op in aside)
            tooltip = clip(f"Set aside: {', '.join(names)}", 300)
            nodes.append(OutlineNode(names, "init", "", "initializer", tooltip, needed=is_needed))
        edges: dict[tuple[str, str, str], Edge] = {}
        for op in self.ops:
            if op not in folding.hidden and op not in folding.aside:
                for edge in self._edges_into(op, folding.host.get(op, op), set()):
                    edges.setdefault((edge.tail, edge.head, edge.kind), edge)
        between = tuple(edge for edge in edges.values() if edge.tail != edge.head)
        return Outline(
            tuple(nodes), between, tuple(map(self._box_as_written, self._boxes.values()))
        )

    def _box_as_written(self, box: Box) -> Box:
        is_functional_op = self.labels.loop(box.loop) != box.loop
        return replace(box, label="for each row") if is_functional_op else box

    def _node(self, op: Operation, parts: list[str], needed: bool) -> OutlineNode:
        role = "op" if op.kind.role is Role.PLUMBING else _ROLES.get(op.kind.role, "op")
        label, detail = clip(self.labels.label(op), 2 * LONGEST_LABEL), self.labels.detail(op)
        detail = "" if label.startswith(detail) else detail
        box = self._box(op, self._training_aside)
        return OutlineNode((op.name, *parts), label, detail, role, _tooltip(op), box, needed)

    def _edges_into(self, op: Operation, head: Operation, seen: set[Operation]) -> Iterator[Edge]:
        """Yield the edges that reach `op`, directly or through hidden ops, drawn to `head`."""
        folding = self.folding
        for tensor in _carried_inputs(op):
            source = tensor.op
            while source in folding.hidden and source.kind.role is Role.PLUMBING:
                yield from self._control_edges_into(source, head, seen)
                source = source.inputs[0].op
            if source not in folding.hidden:
                yield _data_edge(folding.host.get(source, source), head, tensor, op)
            elif source not in seen:
                seen.add(source)
                yield from self._edges_into(source, head, seen)
        yield from self._control_edges_into(op, head, seen)

    def _control_edges_into(
        self, op: Operation, head: Operation, seen: set[Operation]
    ) -> Iterator[Edge]:
        for other in op.control_inputs:
            if is_pivot(other) or other in seen:
                continue
            if other in self.folding.hidden:
                seen.add(other)
                for edge in self._edges_into(other, head, seen):
                    yield Edge(edge.tail, edge.head, "control")
            else:
                yield Edge(self.folding.host.get(other, other).name, head.name, "control")

    def _box(self, op: Operation, aside: bool) -> str | None:
        boxes = boxes_around(op, self._contexts, self.folding.named, aside)
        self._is_too_deep |= len(boxes) > MAX_NESTING
        del boxes[MAX_NESTING:]
        self._boxes.update({box.name: box for box in boxes})
        return boxes[-1].name if boxes else None


def _carried_inputs(op: Operation) -> list[Tensor]:
    """Return the inputs to draw: without a loop's condition, and with a cond's predicate."""
    inputs = [tensor for tensor in op.inputs if tensor.op.kind is not LOOP_COND]
    if op.kind.flow is Flow.MERGE and isinstance(branch := op.inputs[0].op.context, Branch):
        inputs.append(branch.predicate)
    return inputs


def _data_edge(tail: Operation, head: Operation, tensor: Tensor, consumer: Operation) -> Edge:
    is_reference = tensor.dtype.is_ref or tensor.dtype is dtypes.resource
    return Edge(
        tail.name,
        head.name,
        "reference" if is_reference else "data",
        tensor.name,
        consumer.name,
        value_length=_value_length(tensor, tail),
        shows_on_arrival=tail.kind.role is Role.VARIABLE,
        loops_back=head.kind.flow is Flow.MERGE and tail.number > head.number,
    )


def _value_length(tensor: Tensor, tail: Operation) -> int:
    """Return the room for an edge's value. A variable's array is shown only in memory."""
    if tensor.dtype is dtypes.resource:
        return 0
    if tensor.spec.shape == ():
        return 4 if tensor.dtype.is_integer else 5
    return 0 if tensor.dtype.is_ref or tail.kind.role is Role.VARIABLE else LONGEST_ON_EDGE


def _tooltip(op: Operation) -> str:
    return f"{op.name} ({op.type}), built at {op.origin}"
