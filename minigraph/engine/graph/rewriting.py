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
    """One entry in the log of a rewriting: which rule changed which op, and why."""

    rule: str
    op: Operation
    why: str
    became: str = ""  # the op's type afterwards
    removed: tuple[Operation, ...] = ()  # the ops that were no longer needed


class RewrittenGraph(Graph):
    """An editable copy of a graph, which maps the old tensors and ops to their new versions."""

    def __init__(self, source: Graph, only: Collection[Operation] | None = None) -> None:
        """Copy the whole graph, or `only` some ops, which must include their ancestors."""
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
        """Whether the op is still in this graph."""
        return self._ops.get(op.name) is op

    def counterpart(self, element: Element) -> Element | None:
        """The current version of a tensor or op of this graph or an earlier one.

        Returns None if the element was removed and has no replacement.
        """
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
        """Like `Graph.as_graph_element`, but also accepts elements of the earlier graphs."""
        if isinstance(obj, Operand | Operation):
            found = self.counterpart(obj._as_element() if isinstance(obj, Operand) else obj)
            obj = obj if found is None else found
        return super().as_graph_element(obj, allow_tensor, allow_operation)

    # Editing

    @contextmanager
    def beside(self, op: Operation) -> Iterator[list[Operation]]:
        """Build new ops with the same loop or branch, and the same source line, as `op`.

        Yields a list, which holds the new ops once the `with` block has ended.
        """
        before, built = self.version, list[Operation]()
        with self.as_default(), self.inside(op.context, ()), self.name_scope(f"{op.name}/"):
            yield built
        built += self.built_since(before)
        for new in built:
            new.origin = op.origin
            self._link(new)

    def rewire(self, op: Operation, inputs: Iterable[Tensor], after: Iterable[Operation]) -> None:
        """Set an op's inputs and control inputs. Every change of an edge goes through here."""
        inputs, after = list(inputs), list(dict.fromkeys(after))
        self._unlink(op)
        op.inputs, op.control_inputs = inputs, after
        vars(op).pop("compute", None)  # a kernel is bound to its inputs' shapes
        self._link(op)

    def replace(self, old: Tensor, new: Tensor, but: Container[Operation] = ()) -> None:
        """Make the ops that use or wait for `old` use or wait for `new`, except those in `but`."""
        for user in [user for user in self.users[old.op] if user not in but]:
            inputs = [new if tensor is old else tensor for tensor in user.inputs]
            after = [self.anchor(new) if x is old.op else x for x in user.control_inputs]
            self.rewire(user, inputs, after)
        self._replaced |= {old: new, old.op: new.op}

    def overwrite(self, op: Operation, model: Operation) -> None:
        """Give `op` the type, attributes and inputs of `model`, and remove `model`.

        The op keeps its name and its users.
        """
        op.kind, op.type, op.attrs = model.kind, model.type, model.attrs
        op.outputs = op.outputs[: len(model.outputs)]
        for output, like in zip(op.outputs, model.outputs, strict=True):
            output.spec, output.dtype = like.spec, like.dtype
        self.rewire(op, model.inputs, op.control_inputs + model.control_inputs)
        self.remove(model)

    def anchor(self, tensor: Tensor) -> Operation:
        """Return an op that fires if and only if the tensor is live.

        A Switch fires for either of its outputs, so an Identity of the tensor is built in that
        case.
        """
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
