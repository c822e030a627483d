"""Decides which ops the default view shows, so that it looks like the student's program.

Each op is in one of four groups:

shown    has a node of its own
merged   is part of a shown op, its `host`: a variable's `read`, or a loop variable's Switch
hidden   has no node, and edges pass through it: a small constant, or a captured tensor's Enter
aside    only initializes variables
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache

from minigraph.analysis.source_map import source_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Loop, Part
from minigraph.engine.ops.control_flow import LOOP_COND
from minigraph.engine.ops.op_def import STORES, Flow, Role
from minigraph.engine.ops.slicing import PACK, STRIDED_SLICE
from minigraph.engine.ops.sources import NO_OP
from minigraph.engine.ops.tensor_arrays import WRITE
from minigraph.engine.ops.variables import READ_VARIABLE
from minigraph.pictures.presenters.graph.functional_ops import FunctionalParts

SMALL_CONSTANT = 12  # elements


class Folding:
    def __init__(self, ops: Sequence[Operation], keep: Collection[Operation] = ()) -> None:
        """Sort `ops`, which are in the order built. Those in `keep` are never hidden."""
        self.ops = ops
        self._whole_graph: list[Operation] = ops[0].graph.get_operations() if ops else []
        self.named = {op.name: op for op in ops}
        self.consumers: dict[Operation, list[Operation]] = defaultdict(list)
        for op in ops:
            for source in op.sources:
                self.consumers[source].append(op)
        self.host: dict[Operation, Operation] = {}
        self.hidden: set[Operation] = set()
        self.carrier = cache(self._carrier)
        self.aside = self._find_initializers(keep)
        present = set(ops) - self.aside
        contexts = dict.fromkeys(op.context for op in ops if op in present)
        loops = [context for context in contexts if isinstance(context, Loop)]
        self.host |= {op: op.inputs[0].op for op in ops if op.part is Part.READ}
        for cycle in (variable for loop in loops for variable in loop.variables + loop.added):
            parts = cycle.enter, cycle.switch, cycle.current, cycle.next, cycle.exit
            self.host |= dict.fromkeys(present.intersection(parts), cycle.merge)
        self.hidden |= {op for op in present if _is_plumbing(op) and op not in self.host}
        self.functional_ops = [FunctionalParts(x, present) for x in loops if x.functional_op]
        for functional in self.functional_ops:
            self._fold_functional_op(functional)
        for op in reversed(ops):
            if self.is_shown(op) and op not in keep and self._is_detail(op):
                self.hidden.add(op)

    def is_shown(self, op: Operation) -> bool:
        return op not in self.host and op not in self.hidden and op not in self.aside

    def _carrier(self, tensor: Tensor) -> Operation | None:
        """Return the shown op that this tensor's value comes from, or None if there is none."""
        op = tensor.op
        while op in self.hidden and op.kind.role is Role.PLUMBING and op.kind is not LOOP_COND:
            op = op.inputs[0].op
        if op in self.hidden or op in self.aside:
            return None
        if op.kind is WRITE and op in self.host:
            return None  # its output only orders the TensorArray's ops
        return op if op.part is Part.READ else self.host.get(op, op)

    def _find_initializers(self, keep: Collection[Operation]) -> set[Operation]:
        aside: set[Operation] = set()
        for op in self.ops:
            groups = op.kind is NO_OP and op.control_inputs and aside.issuperset(op.control_inputs)
            if groups or op.part in (Part.INITIALIZER, Part.INITIALIZED_CHECK):
                aside.add(op)
        for op in reversed(self.ops):
            stays = (
                op.kind.role in (*STORES, Role.PLACEHOLDER) or op.part is Part.READ or op in keep
            )
            if not stays and self.consumers[op] and aside.issuperset(self.consumers[op]):
                aside.add(op)
        return aside

    def _fold_functional_op(self, functional: FunctionalParts) -> None:
        for op in functional.machinery:
            if self.host.get(op) not in functional.accumulators:
                self.host.pop(op, None)
                self.hidden.add(op)
        for write in functional.writes:
            if (result := functional.result_of(write)) and self.is_shown(result):
                self.hidden.discard(write)
                self.host[write] = result

    def _is_detail(self, op: Operation) -> bool:
        consumers = self.consumers[op]
        if op.kind.role is Role.CONSTANT:
            return bool(consumers) and (self._is_inside_call(op) or self._is_literal(op))
        if op.kind is READ_VARIABLE:  # each update builds one, in case the update is fetched
            return not consumers and bool(op.control_inputs)
        if not op.kind.pure:
            return False
        if op.kind is STRIDED_SLICE and not consumers:  # the `v[i]` of `v[i].assign(...)`
            return any(user.kind.role is Role.WRITE for user in self.consumers[op.inputs[1].op])
        # `x[i]` computes i + 1 before it opens its name scope.
        is_bound = all(user.kind is PACK and user in self.hidden for user in consumers)
        is_slice_end = bool(consumers) and is_bound and consumers[0].origin == op.origin
        return is_slice_end or self._is_inside_call(op)

    def _is_inside_call(self, op: Operation) -> bool:
        """Whether the op is an inner step of a tf function, such as `f/mul` for a result `f`."""
        scope = op.name
        while scope := scope.rpartition("/")[0]:
            if (last := self.named.get(scope)) and last.origin == op.origin:
                return last.kind.role not in STORES
        return False

    def _is_literal(self, constant: Operation) -> bool:
        """Whether a constant is small and has no name of its own, in Python or in the graph."""
        if constant.attrs["value"].size > SMALL_CONSTANT:
            return False
        built_next = self._whole_graph[constant.number + 1 : constant.number + 2]
        others = [
            op for op in self.consumers[constant] + built_next if op.kind is not constant.kind
        ]
        if any(op.origin == constant.origin for op in others):
            return True  # it is only an argument of the expression that built it
        source = source_of(constant.origin)
        return not (source and source.name) and (
            bool(source) or constant.name.rpartition("/")[2].startswith("Const")
        )


def is_pivot(op: Operation) -> bool:
    """Whether a control edge from this op only says which loop or branch its consumer is in."""
    return op.part is Part.LOOP_VARIABLE or (op.context is not None and op is op.context.pivot)


def _is_plumbing(op: Operation) -> bool:
    is_merge = op.kind.flow is Flow.MERGE
    return op.part is Part.STEERING or (op.kind.role is Role.PLUMBING and not is_merge)
