"""The backward pass: visits ops from the ys back to the xs, and builds each op's gradient.

A whole cond or loop is one step of the pass. The ops inside it are visited during that step.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Branch, Context, Loop, Part, loop_of, outward
from minigraph.engine.graph.traversal import reachable, topological_order
from minigraph.engine.ops.op_def import Effect, Flow, Role
from minigraph.engine.values import dtypes
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.casting import cast
from minigraph.tf._array.concat_and_split import concat
from minigraph.tf._array.filling import zeros_like
from minigraph.tf._autodiff.control_flow import Gradient, through_cond, through_loop
from minigraph.tf._autodiff.custom_gradient import own_rule
from minigraph.tf._control_flow.carried import originals_in
from minigraph.tf._core import control_edges
from minigraph.tf._core.building import name_scope
from minigraph.tf._core.gradient_registry import RULES, unchanged
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._math.binary import add_n

Step = Operation | Context  # a cond is represented by its true branch


def carries_gradient(tensor: Tensor) -> bool:
    return tensor.dtype.is_floating or tensor.dtype.is_complex or tensor.dtype is dtypes.resource


class BackwardPass:
    """One backward pass. It holds the gradients that reach each tensor, one for each use."""

    def __init__(
        self, xs: Sequence[Tensor], ys: Sequence[Tensor], stops: Collection[Operation], gated: bool
    ) -> None:
        self.stops, self.gated = stops, gated
        self.arrived: dict[Tensor, list[Gradient]] = defaultdict(list)
        self._base = get_default_graph().context
        # In a loop or a branch, an outside tensor comes through an Enter or a Switch. The walk
        # skips those.
        self._originals = originals_in(self._base)
        self.between = self._ops_between(xs, ys)

    def _inputs_of(self, op: Operation) -> Iterator[Tensor]:
        return map(self.original, op.inputs)

    def original(self, tensor: Tensor) -> Tensor:
        while tensor in self._originals:
            tensor = self._originals[tensor]
        return tensor

    def _ops_between(self, xs: Sequence[Tensor], ys: Sequence[Tensor]) -> set[Operation]:
        """The ops on a path from an x to a y that a gradient can follow."""
        users: dict[Tensor, list[Operation]] = defaultdict(list)
        for op in reachable([y.op for y in ys], lambda op: [x.op for x in self._inputs_of(op)]):
            loop = loop_of(op.context) if op.kind.flow is Flow.ENTER else None
            for tensor in filter(carries_gradient, self._inputs_of(op)):
                users[tensor] += [op] if loop is None or loop.back_prop else []
        return reachable(
            [op for x in xs for op in users[x]],
            lambda op: [user for output in op.outputs for user in users[output]],
        )

    def send(self, tensor: Tensor, grad: Gradient) -> None:
        """Record one more gradient for the tensor."""
        if isinstance(grad, Tensor) and tensor.dtype is not dtypes.resource:
            grad.set_shape(tensor.shape)
        self.arrived[tensor].append(grad)

    def total(self, tensor: Tensor) -> Gradient | None:
        """The sum of the gradients that were sent to the tensor, or None."""
        parts = self.arrived[tensor]
        if len(parts) > 1:
            sparse = [part for part in parts if isinstance(part, IndexedSlices)]
            parts[:] = [_all_rows(sparse) if len(sparse) == len(parts) else add_n(parts)]
        return parts[0] if parts else None

    def through(self, region: Context | None) -> None:
        """Propagate gradients back through one branch or loop body, or with None the top level."""
        ops = sorted(self.between, key=lambda op: op.number)
        inside = [op for op in ops if region is None or region.contains(op.context)]
        step_of = {op: step for op in inside if (step := self._step_of(op, region))}
        members: dict[Step, list[Operation]] = defaultdict(list)
        for op, step in step_of.items():
            members[step].append(op)

        def feeders(step: Step) -> list[Step]:
            sources = (x.op for op in members[step] for x in self._inputs_of(op))
            return [step_of[op] for op in sources if op in step_of]

        for step in reversed(topological_order(members, feeders)):
            if isinstance(step, Operation):
                self._pass_through(step)
                continue
            with self._as_gradient_of(members[step][0], step.name):
                if isinstance(step, Loop):
                    through_loop(step, self)
                elif isinstance(step, Branch):
                    through_cond(step, [x for x in members[step] if x.context is step.outer], self)

    def _step_of(self, op: Operation, region: Context | None) -> Step | None:
        """Return the step that `op` is part of: the op itself, or the loop or cond around it.

        Return None for the ops, such as Switch and Merge, that run `region` itself.
        """
        is_result = op.kind.flow in (Flow.EXIT, Flow.MERGE) and op.part is not Part.LOOP_VARIABLE
        context = op.inputs[-1].op.context if is_result else op.context
        around = list(outward(region or self._base))
        within = [x for x in outward(context) if x not in around]
        if not within:
            return None if op.kind.role is Role.PLUMBING else op
        step = within[-1]
        return step.other if isinstance(step, Branch) and not step.side else step

    def _pass_through(self, op: Operation) -> None:
        """Turn the gradients of the op's outputs into those of its inputs."""
        grads = [] if op in self.stops else [self.total(output) for output in op.outputs]
        if all(grad is None for grad in grads):
            return
        chosen = own_rule(op)
        rule, given = chosen or _rule_for(op), grads
        is_built_in = chosen is None or chosen in RULES.values()
        with self._as_gradient_of(op, op.name):
            before = op.graph.version
            if rule is not unchanged:
                given = list(map(_or_zeros, op.outputs, grads))
                # A rule that the program wrote gets sparse gradients as they are.
                given = list(map(_dense, given)) if is_built_in else given
            results = rule(op, *given)
            if self.gated and _could_race(results, grads, op.graph.built_since(before)):
                results = control_edges.tuple(results)
        for tensor, result in zip(self._inputs_of(op), results, strict=False):
            if result is not None:
                self.send(tensor, result)

    @contextmanager
    def _as_gradient_of(self, op: Operation, name: str) -> Iterator[None]:
        """Name the ops built in the `with` block, and mark them as part of this op's gradient."""
        before = op.graph.version
        with name_scope(f"{name}_grad"):
            yield
        for built in op.graph.built_since(before):
            built.forward = built.forward or op


def _could_race(results: Sequence[Any], grads: Sequence[Any], built: list[Operation]) -> bool:
    """Return whether applying one of `results` could change a value that another one reads.

    `results` are the gradients of one op's inputs. They cannot race if they are computed only from
    `grads`, the gradients of its outputs. That is the case for an addition.
    """
    made = [getattr(result, "op", None) for result in results if result is not None]
    sources = {*made, *(source for op in built for source in op.sources)}
    own = {*built, *(grad.op for grad in grads if grad is not None)}
    return len(made) > 1 and (any(op.stateful for op in built) or not sources <= own)


def _or_zeros(output: Tensor, grad: Gradient | None) -> Gradient | None:
    if grad is None and output.dtype.is_floating:
        return zeros_like(output, optimize=False)
    return grad


def _dense(grad: Gradient | None) -> Tensor | None:
    return None if grad is None else convert_to_tensor(grad)


def _all_rows(sparse: list[IndexedSlices]) -> IndexedSlices:
    """Sum IndexedSlices by joining their rows."""
    widest = max((part.indices.dtype.base_dtype for part in sparse), key=lambda dtype: dtype.size)
    indices = concat([cast(part.indices, widest) for part in sparse], 0)
    values = concat([part.values for part in sparse], 0)
    return IndexedSlices(values, indices, sparse[0].dense_shape)


def _rule_for(op: Operation) -> Any:
    kind = op.kind
    if kind in RULES:
        return RULES[kind]
    if kind.effect is Effect.CALLS:
        return lambda *_: []  # a Python function has no gradient
    what = f"No gradient defined for operation '{op.name}' (op type: {op.type})"
    advice = "Put tf.stop_gradient around its result, or compute it with other ops."
    if kind.role is Role.WRITE:
        advice += " tf.tensor_scatter_nd_update and tf.where change a part, and have gradients."
    raise LookupError(teaching(what, f"{advice}\n\n{op.whereabouts}"))
