"""Pruning: finding the part of a graph that one run needs, and preparing it for the executor."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

from minigraph.engine.graph.nodes import Element, Operation, Tensor
from minigraph.engine.graph.rewriting import RewrittenGraph
from minigraph.engine.graph.structure import Loop, loop_of
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops import evaluation
from minigraph.engine.ops.op_def import Flow, OpType
from minigraph.engine.ops.sources import FEED, FETCH, PLACEHOLDER
from minigraph.engine.values.errors import InvalidArgumentError
from minigraph.engine.values.permanent import Permanent

CONTROL = -1  # in place of an output's or an input's number: the edge carries no value


@dataclass(eq=False, slots=True)
class Edge:
    """An edge from one output of a node to one input of its consumer."""

    output: int
    consumer: PlanNode
    input: int


@dataclass(eq=False)
class LoopPlan(Permanent):
    """What the executor needs to know about one loop of a plan."""

    name: str
    parallel_iterations: int
    enters: int = 0
    exits: list[PlanNode] = field(default_factory=list)


class PlanNode(Permanent):
    """An op as the executor sees it. Each feed and each fetch also gets a node of its own."""

    def __init__(self, op: Operation, kind: OpType, tensor: Tensor | None = None) -> None:
        self.op = op
        self.kind = kind
        self.tensor = tensor  # the one that is fed or fetched
        self.name = op.name if tensor is None else f"{kind.name.lower()} {tensor.name}"
        self.compute = op.compute if tensor is None else evaluation.bind(kind, (), (), {})
        self.flow = kind.flow
        self.loop: LoopPlan | None = None  # the one that an Enter enters or an Exit leaves
        self.sources: list[PlanNode] = []
        self.edges: list[Edge] = []
        self.arity = 0  # how many values it takes
        self.expects = 0  # how many tokens it waits for, control edges included
        self.needs_only_one = False  # one live token is enough: a Merge, or a node with one edge
        self.derefs: list[int] = []  # the inputs that bring a ref where it wants a value
        self.is_plain = True  # `compute` can take its inputs as they arrive
        self.dead_outputs = (None,) * len(op.outputs)

    def __repr__(self) -> str:
        return f"<PlanNode {self.name}>"


class Plan(Permanent):
    """The ancestors of the fetches, along data and control edges, cut off at the feeds."""

    def __init__(self, fetches: Sequence[Element], feeds: Sequence[Tensor]) -> None:
        self.feeds = {tensor: PlanNode(tensor.op, FEED, tensor) for tensor in feeds}
        placeholders = [tensor.op for tensor in feeds if tensor.op.kind is PLACEHOLDER]
        needed = ancestors(fetches, but_not={*feeds, *placeholders})
        self.ops = {op: PlanNode(op, op.kind) for op in sorted(needed, key=lambda op: op.number)}
        self.fetches = {x: PlanNode(x.op, FETCH, x) for x in fetches if isinstance(x, Tensor)}
        self._loops: dict[Loop, LoopPlan] = {}
        for op, node in self.ops.items():
            _check_frames(op)
            self._connect(node, op.inputs, op.control_inputs)
            self._find_loop(node)
        for tensor, node in self.fetches.items():
            self._connect(node, [tensor], [])
        self.nodes = [*self.feeds.values(), *self.ops.values(), *self.fetches.values()]
        self.roots = [node for node in self.ops.values() if not node.expects]
        self.has_run = False
        # By rewrite limit.
        self.optimized: dict[int | None, tuple[RewrittenGraph, Plan] | None] = {}
        self._control_inputs = [op.control_inputs for op in self.ops]
        self._as_planned = [ops.copy() for ops in self._control_inputs]

    @property
    def is_stale(self) -> bool:
        """Whether the program has added or removed a control edge since the plan was made."""
        return self._control_inputs != self._as_planned

    def _connect(self, node: PlanNode, inputs: list[Tensor], after: list[Operation]) -> None:
        """Add the edges that lead into a node, and check the types that they carry."""
        is_merge = node.flow is Flow.MERGE
        for place, tensor in enumerate(inputs):
            fed = self.feeds.get(tensor)
            if fed:
                _link(fed, 0, node, place)
            else:
                _link(self.ops[tensor.op], tensor.value_index, node, place)
            wants_ref = node.kind.takes_ref and (place < node.kind.written or is_merge)
            if wants_ref and (fed or not tensor.dtype.is_ref):
                raise _wrong_type(node, place, tensor, tensor.dtype.ref.kernel_name)
            if is_merge and tensor.dtype.base_dtype is not inputs[0].dtype.base_dtype:
                raise _wrong_type(node, place, tensor, inputs[0].dtype.kernel_name)
            if tensor.dtype.is_ref and not wants_ref:
                node.derefs = [0] if is_merge else [*node.derefs, place]
        for op in after:
            _link(self.ops.get(op) or self.feeds[op.outputs[0]], CONTROL, node, CONTROL)
        node.arity = len(inputs)
        node.is_plain = not (node.derefs or node.kind.needs_context or node.kind.cancellable)
        # A loop's Merge gets a token from its Enter or its NextIteration, never from both.
        if is_merge and inputs[-1].op.kind.flow is Flow.NEXT:
            node.expects -= 1
        node.needs_only_one = is_merge or node.expects == 1

    def _find_loop(self, node: PlanNode) -> None:
        if node.flow not in (Flow.ENTER, Flow.EXIT):
            return
        loop = loop_of(node.op.context if node.flow is Flow.ENTER else node.op.inputs[0].op.context)
        assert loop
        node.loop = self._loops.setdefault(loop, LoopPlan(loop.name, loop.parallel_iterations))
        if node.flow is Flow.ENTER:
            node.loop.enters += 1
        else:
            node.loop.exits.append(node)


def _link(source: PlanNode, output: int, consumer: PlanNode, place: int) -> None:
    source.edges.append(Edge(output, consumer, place))
    consumer.sources.append(source)
    consumer.expects += 1


def _check_frames(op: Operation) -> None:
    """Raise an error if the op's inputs and control inputs are in different loops."""
    if not op.control_inputs:
        return
    feeders = [tensor.op for tensor in op.inputs] or [op]
    if len({loop_of(other.context) for other in feeders + op.control_inputs}) > 1:
        raise InvalidArgumentError.saying(
            f"The node '{op.name}' has inputs from different frames.",
            "It waits for an op inside a loop, which runs many times. Wait for the loop's result.",
            op,
        )


def _wrong_type(node: PlanNode, place: int, tensor: Tensor, expected: str) -> InvalidArgumentError:
    advice = "A feed replaces the variable with a plain value, which leaves nothing to write to."
    if node.flow is Flow.MERGE:
        advice = "The body must give each loop variable back with the type that it started with."
    return InvalidArgumentError.saying(
        f"Input {place} of node {node.name} was passed {tensor.dtype.base_dtype.kernel_name} "
        f"from {tensor.name} incompatible with expected {expected}.",
        advice,
        node.op,
    )
