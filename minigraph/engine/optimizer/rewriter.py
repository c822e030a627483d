"""A peephole optimizer. A rule looks at one op, and returns its replacement, or None.

    def double_negation(op):
        "Two negations cancel."
        if op.type == op.inputs[0].op.type == "Neg":
            return op.inputs[0].op.inputs[0]

The op's users then take that tensor, and dead-code elimination drops what nothing needs any more.
The first line of the rule's docstring is logged as the reason for the change.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, cast

from minigraph.engine.graph.graph import Graph, get_default_graph
from minigraph.engine.graph.nodes import Element, Operation, Tensor, op_of
from minigraph.engine.graph.rewriting import Change, RewrittenGraph
from minigraph.engine.graph.structure import loop_of
from minigraph.engine.graph.traversal import ancestors, producers_first
from minigraph.engine.ops.op_def import Flow, OpType, Role
from minigraph.engine.ops.sources import CONST, IDENTITY
from minigraph.engine.values.buffers import Value, allocate

Rule = Callable[[Operation], Element | None]


def in_place(rule: Rule) -> Rule:
    """Mark a rule whose result replaces the op under the op's name, even if the op is fetched."""
    vars(rule)["is_in_place"] = True
    return rule


def even_if_fetched(rule: Rule) -> Rule:
    """Mark a rule that may replace a fetched op. Grappler's own rules keep such an op."""
    vars(rule)["moves_fetches"] = True
    return rule


class Rewriter(RewrittenGraph):
    """The part of a graph that one run needs, while the rules are applied to it."""

    def __init__(self, source: Graph, fetches: Sequence[Element], feeds: Sequence[Tensor]) -> None:
        super().__init__(source, only=ancestors([*fetches, *feeds]))
        self.fed = {self._copies[tensor].op for tensor in feeds}
        self.preserved = self.fed | {op_of(self._copies[fetch]) for fetch in fetches}
        self.has_ref_ops = False

    def fetched(self, element: Element) -> Element | None:
        """Return the element to fetch in place of an element of the old graph."""
        found = self.counterpart(element)
        while found in self._replaced and op_of(found) not in self.preserved:
            found = self._replaced[found]
        return found

    def sweep(self, rules: Sequence[Rule], consumers_first: bool = False) -> Iterator[Change]:
        """Try each rule on each op, and yield after every change."""
        order = producers_first(self.get_operations())
        for op in reversed(order) if consumers_first else order:
            for rule in rules:
                if self.holds(op) and op not in self.fed and (change := self._try(rule, op)):
                    self.log.append(change)
                    yield change

    def _try(self, rule: Rule, op: Operation) -> Change | None:
        """Apply a rule to an op. Return the change, or None if the rule does not apply."""
        sources, moves_fetch = op.sources, op in self.preserved and hasattr(rule, "moves_fetches")
        with self.beside(op) as built:
            result = rule(op)
        if result is not None and hasattr(rule, "is_in_place"):
            self.overwrite(op, op_of(result))
        elif isinstance(result, Tensor) and (moves_fetch or self.users[op].keys() - built):
            self.replace(op.outputs[0], result, but=built)
            if moves_fetch:
                self.preserved = self.preserved - {op} | {result.op}
        else:
            self.eliminate_dead_code(built)
            return None
        removed = self.eliminate_dead_code([op, *sources, *built])
        why = (rule.__doc__ or "").strip().partition("\n")[0]
        return Change(rule.__name__, op, why, op.type, tuple(x for x in removed if x not in built))

    def eliminate_dead_code(self, suspects: Iterable[Operation]) -> list[Operation]:
        """Remove the suspects that nothing needs, and then the ops that only they needed."""
        removed, frontier, may_leave_a_cycle = [], list(suspects), False
        while frontier:
            op = frontier.pop()
            may_leave_a_cycle |= op.kind.role is Role.PLUMBING and loop_of(op.context) is not None
            if self.holds(op) and not self.users[op] and op not in self.preserved:
                self.remove(op)
                removed.append(op)
                frontier += op.sources
        if may_leave_a_cycle:
            needed = ancestors(self.preserved)  # a loop's ops keep each other in use
            cycles = [op for op in self.get_operations() if op not in needed]
            for op in cycles:
                self.remove(op)
            removed += cycles
        return removed


# Helpers for writing rules


def rewriter_of(op: Operation) -> Rewriter:
    return cast(Rewriter, op.graph)


def build(kind: OpType, *inputs: Any, after: Iterable[Operation] = (), **attrs: Any) -> Tensor:
    """Build an op and return its output. The inputs must already be in its loop or branch."""
    return build_op(kind, *inputs, after=after, **attrs).outputs[0]


def build_op(
    kind: OpType, *inputs: Any, after: Iterable[Operation] = (), **attrs: Any
) -> Operation:
    graph = get_default_graph()
    op = graph._create(kind, inputs, kind.name, attrs)
    op.context, op.control_inputs = graph.context, list(dict.fromkeys(after))
    return op


def constant(value: Any, like: Tensor, after: Iterable[Operation] = ()) -> Tensor:
    array = allocate(value, like.dtype.numpy)
    array.flags.writeable = False
    return build(CONST, value=array, after=after)


def value_of(tensor: Tensor) -> Value | None:
    """Return the tensor's value if it is a constant, even one that has entered a loop."""
    op = tensor.op
    while op.kind is IDENTITY or (op.kind.flow is Flow.ENTER and op.attrs["is_constant"]):
        op = op.inputs[0].op
    return cast(Value, op.attrs["value"]) if op.kind is CONST else None


def waits_of(*tensors: Tensor) -> list[Operation]:
    """Return the control inputs that keep an op's timing when it no longer takes these tensors."""
    return [
        awaited
        for x in tensors
        for awaited in (
            x.op.control_inputs if x.op.kind is CONST else [rewriter_of(x.op).anchor(x)]
        )
    ]


def readers_of(op: Operation) -> list[Operation]:
    """Return the ops that take this op's value, once for each input that does."""
    return [user for user in rewriter_of(op).users[op] for x in user.inputs if x.op is op]


def is_preserved(op: Operation) -> bool:
    """Whether the op is fetched or fed, and so must stay in the graph."""
    return op in rewriter_of(op).preserved
