"""Graph rewriting. A pass takes a graph and gives a new one, with a mapping and a log.

The new graph starts as a whole copy, and the pass edits it. To cancel the negations in
`z = -(-x) + 1`, it calls `replace` on the copy of `-(-x)` with the copy of `x`, and may then
`remove` both Negs. Ops keep their names and their lines. A session keeps its state by name, so it
runs the new graph as it does the old.
"""

from collections import defaultdict
from collections.abc import Collection, Container, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from minigraph.engine.graph.copying import Copier
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Element, Operation, Tensor, op_of
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.sources import IDENTITY


class Change(NamedTuple):
    rule: str
    op: Operation
    why: str
    became: str = ""  # its type afterwards
    removed: tuple[Operation, ...] = ()  # what nothing needed any more


class RewrittenGraph(Graph):
    def __init__(self, source: Graph, only: Collection[Operation] | None = None) -> None:
        """A copy of the whole graph, or of only some ops, which must include their ancestors."""
        super().__init__()
        self.source = source
        self.log: list[Change] = []
        copied = Copier(source, self)
        self._copies = copied.copies
        self._replaced: dict[Element, Element] = {}
        self._uses, self.readings = source._uses.copy(), source.readings.copy()
        self.seed = source.seed
        kept = source.get_operations() if only is None else sorted(only, key=lambda op: op.number)
        self._ops = copied({op.name: op for op in kept})
        self.variables = copied({op: source.variables[op] for op in kept if op in source.variables})
        self._collections = copied(source._collections) if only is None else {}
        self.users: dict[Operation, dict[Operation, None]] = defaultdict(dict)  # ordered sets
        for op in self._ops.values():
            self._link(op)
        self.renumber()

    @property
    def original(self) -> Graph:
        return self.source.original

    def holds(self, op: Operation) -> bool:
        return self._ops.get(op.name) is op

    def counterpart(self, element: Element) -> Element | None:
        """What stands here for a tensor or an op of this graph or an earlier one, if anything."""
        found: Element | None = element
        if element.graph is not self:
            if isinstance(self.source, RewrittenGraph):
                found = self.source.counterpart(element)
            found = self._copies.get(found)
        while found is not None and not self.holds(op_of(found)):
            found = self._replaced.get(found)
        return found

    def as_graph_element(
        self, obj: Any, allow_tensor: bool = True, allow_operation: bool = True
    ) -> Element:
        """It knows the elements of the graphs that it came from, too."""
        if isinstance(obj, Operand | Operation):
            found = self.counterpart(obj._as_element() if isinstance(obj, Operand) else obj)
            obj = obj if found is None else found
        return super().as_graph_element(obj, allow_tensor, allow_operation)

    # Editing

    @contextmanager
    def beside(self, op: Operation) -> Iterator[list[Operation]]:
        """Build in the op's loop or branch, as if its line had. Then the list has the new ops."""
        before, built = self.version, list[Operation]()
        with self.as_default(), self.inside(op.context, ()), self.name_scope(f"{op.name}/"):
            yield built
        built += self.built_since(before)
        for new in built:
            new.origin = op.origin
            self._link(new)

    def rewire(self, op: Operation, inputs: Iterable[Tensor], after: Iterable[Operation]) -> None:
        """The one way in which an op's edges change."""
        inputs, after = list(inputs), list(dict.fromkeys(after))
        self._unlink(op)
        op.inputs, op.control_inputs = inputs, after
        vars(op).pop("compute", None)  # a kernel is bound to its inputs' shapes
        self._link(op)

    def replace(self, old: Tensor, new: Tensor, but: Container[Operation] = ()) -> None:
        """Whatever took the old tensor, or waited for it, now takes the new or waits for that."""
        for user in [user for user in self.users[old.op] if user not in but]:
            inputs = [new if tensor is old else tensor for tensor in user.inputs]
            after = [self.anchor(new) if x is old.op else x for x in user.control_inputs]
            self.rewire(user, inputs, after)
        self._replaced |= {old: new, old.op: new.op}

    def overwrite(self, op: Operation, model: Operation) -> None:
        """The op keeps its name and its users, and does what the model, a new op, was to do."""
        op.kind, op.type, op.attrs = model.kind, model.type, model.attrs
        op.outputs = op.outputs[: len(model.outputs)]
        for output, like in zip(op.outputs, model.outputs, strict=True):
            output.spec, output.dtype = like.spec, like.dtype
        self.rewire(op, model.inputs, op.control_inputs + model.control_inputs)
        self.remove(model)

    def anchor(self, tensor: Tensor) -> Operation:
        """An op that fires just when the tensor is live. A Switch fires for either of its sides."""
        if len(tensor.op.outputs) == 1 or tensor.op.kind.role is not Role.PLUMBING:
            return tensor.op
        with self.inside(tensor.op.context, ()), self.name_scope(f"{tensor.op.name}/"):
            anchor = self.apply(IDENTITY, tensor)
        anchor.origin, anchor.part = tensor.op.origin, Part.STEERING
        self._link(anchor)
        return anchor

    def remove(self, op: Operation) -> None:
        self._unlink(op)
        del self._ops[op.name]

    def renumber(self) -> None:
        for number, op in enumerate(self._ops.values()):
            op.number = number

    def _link(self, op: Operation) -> None:
        for source in op.sources:
            self.users[source][op] = None

    def _unlink(self, op: Operation) -> None:
        for source in op.sources:
            self.users[source].pop(op, None)
