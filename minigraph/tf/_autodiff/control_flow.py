"""Builds the gradients of branches and loops.

The gradient of a cond is a cond on the same predicate. The gradient of a loop is a "backward loop"
with as many iterations, in reverse order. If the loop does `p = p * x` three times, the backward
loop starts from g, the gradient of the last p, and does `sum += g * p; g = g * x` three times. It
needs the p of each iteration, so the forward loop gets a counter and saves those values.

A "context" is a branch or a loop. It "captures" an outside tensor by passing it through a Switch or
an Enter.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import (
    Branch,
    Context,
    Loop,
    loop_of,
    outward,
)
from minigraph.engine.ops import history
from minigraph.engine.ops.control_flow import MERGE
from minigraph.engine.ops.op_def import Role
from minigraph.engine.ops.sources import CONST
from minigraph.engine.ops.variables import READ_VARIABLE
from minigraph.engine.values import dtypes
from minigraph.engine.values.tensor_shape import TensorShape
from minigraph.tf._array.casting import cast
from minigraph.tf._array.concat_and_split import concat
from minigraph.tf._array.filling import range as tf_range
from minigraph.tf._array.filling import zeros, zeros_like
from minigraph.tf._array.shapes import shape
from minigraph.tf._control_flow.cond import merge, open_branches
from minigraph.tf._control_flow.while_loop import (
    SAME_SHAPE,
    close_variable,
    open_variable,
    while_loop,
)
from minigraph.tf._core.building import build, build_op, name_scope
from minigraph.tf._core.sources import constant, convert_to_tensor, identity

Gradient = Tensor | IndexedSlices


class BackwardWalk(Protocol):
    """The methods of `walk.BackwardPass` that are used here. An import would be circular."""

    between: set[Operation]

    def send(self, tensor: Tensor, grad: Gradient) -> None: ...
    def total(self, tensor: Tensor) -> Gradient | None: ...
    def through(self, region: Context | None) -> None: ...
    def original(self, tensor: Tensor) -> Tensor: ...


def through_cond(if_true: Branch, merges: list[Operation], walk: BackwardWalk) -> None:
    """Build the gradient of a cond, and send it to the tensors that its branches use."""
    grads = {op: grad for op in merges if (grad := walk.total(op.outputs[0])) is not None}
    captured = [x for side in (if_true, if_true.other) for x in _captured_between(side, walk)]
    outside = [
        x
        for x in dict.fromkeys(captured)
        if _source(x).op.kind.role is not Role.ARRAY or x.dtype.is_floating
    ]
    if not grads or not outside:
        return
    graph = get_default_graph()
    found: dict[Tensor, dict[Branch, Gradient | None]] = {x: {} for x in outside}
    with name_scope(None, "cond") as scope:
        backward_sides = open_branches(if_true.predicate, scope)
        for side, backward in zip((if_true, if_true.other), backward_sides, strict=True):
            with graph.inside(backward):
                for op, grad in grads.items():
                    walk.send(op.inputs[side.side], _inside_branch(grad, backward))
                walk.through(side)
                for x in outside:
                    found[x][backward] = (
                        walk.total(side.captured[x]) if x in side.captured else None
                    )
        for x, parts in found.items():
            if any(part is not None for part in parts.values()):
                walk.send(_as_seen_by(x, if_true, walk), _merged(parts, x))


def _inside_branch(grad: Gradient, branch: Branch) -> Gradient:
    if isinstance(grad, Tensor):
        return identity(grad)
    parts = grad.values, grad.indices, grad.dense_shape
    return IndexedSlices(*(branch.pivot.graph.capture(part, branch) for part in parts))


def _merged(parts: dict[Branch, Gradient | None], like: Tensor) -> Gradient:
    """Merge the two branches' gradients. The result is sparse if the only gradient is sparse."""
    graph = get_default_graph()
    first, *others = (part for part in parts.values() if part is not None)
    is_sparse = isinstance(first, IndexedSlices) and not others
    tensors = {}
    for branch, part in parts.items():
        with graph.inside(branch):
            some = _as_rows(part, like) if is_sparse else [_dense_or_zeros(part, like)]
            tensors[branch.side] = [graph.capture(tensor, branch) for tensor in some]
    merged = list(map(merge, tensors[False], tensors[True]))
    return IndexedSlices(*merged) if is_sparse else merged[0]


def _as_rows(grad: Gradient | None, like: Tensor) -> list[Tensor]:
    """Return a gradient's values, indices and dense shape. A dense gradient lists every row."""
    if not isinstance(grad, IndexedSlices):
        dense = _dense_or_zeros(grad, like)
        grad = IndexedSlices(dense, tf_range(shape(dense)[0]), shape(dense))
    return [grad.values, cast(grad.indices, dtypes.int64), cast(grad.dense_shape, dtypes.int32)]


def through_loop(loop: Loop, walk: BackwardWalk) -> None:
    """Build the backward loop, and send its gradients to the tensors that enter the loop."""
    carried = [x for x in loop.variables if x.merge in walk.between]
    if all(walk.total(x.exit.outputs[0]) is None for x in carried):
        return
    graph, kept = get_default_graph(), _LoopHistory(loop)
    exits = [x.exit.outputs[0] for x in carried]
    starts = [_dense_or_zeros(walk.total(result), result) for result in exits]
    sums: dict[Tensor, Gradient] = {}

    def body(remaining: Tensor, grads: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        backward = graph.context
        assert isinstance(backward, Loop)
        kept.attach_to(backward, iteration := remaining - 1)
        for variable, grad in zip(carried, grads, strict=True):
            walk.send(variable.next.inputs[0], identity(grad))
        walk.through(loop)
        befores = [variable.switch.outputs[1] for variable in carried]
        earlier = [_dense_or_zeros(walk.total(before), before) for before in befores]
        for tensor in _captured_between(loop, walk):
            if (part := walk.total(loop.captured[tensor])) is not None:
                sums[tensor] = _summed(backward, part, tensor)
        return iteration, earlier

    _, firsts = while_loop(
        lambda remaining, _: remaining > 0,
        body,
        (kept.count, starts),
        (TensorShape([]), [x.merge.outputs[0].shape for x in carried]),
        parallel_iterations=loop.parallel_iterations,
        name="backward",
    )
    kept.finish()
    for variable, grad in zip(carried, firsts, strict=True):
        walk.send(variable.enter.inputs[0], grad)
    for tensor, total in sums.items():
        walk.send(_as_seen_by(tensor, loop, walk), total)


class _LoopHistory:
    """The values of a forward loop that its backward loop needs, saved in each iteration."""

    def __init__(self, loop: Loop) -> None:
        self._loop, self._graph = loop, get_default_graph()
        # An inner loop's values are also keyed by the outer iteration, and are kept as long as
        # the outer loop's values.
        backward_loops = [
            x for x in outward(self._graph.context) if isinstance(x, Loop) and x.recall
        ]
        outer: Any = backward_loops[0].recall if backward_loops else None
        is_inner = outer is not None and backward_loops[0].forward is loop_of(loop.outer)
        self._outer: _LoopHistory | None = outer if is_inner else None
        self._home: Context | None = self._outer._home if self._outer else loop_of(loop.outer)
        with self._graph.inside(loop.outer, ()):
            self._counter = open_variable(loop, constant(0, name="count"))
        self.count: Tensor = self._counter.exit.outputs[0]
        self._pushes: list[Operation] = []
        self._recalled: dict[Tensor, Tensor] = {}

    def attach_to(self, backward: Loop, iteration: Tensor) -> None:
        backward.forward, backward.recall = self._loop, self
        self._backward = backward
        self._forward_iterations: list[Tensor] = [
            *(self._outer._forward_iterations if self._outer else ()),
            self._counter.current.outputs[0],
        ]
        self._backward_iterations: list[Tensor] = [
            *(self._outer._backward_iterations if self._outer else ()),
            iteration,
        ]

    def __call__(self, tensor: Tensor) -> Tensor:
        """The forward tensor, as it was in the iteration that the backward loop has reached."""
        if tensor not in self._recalled:
            with self._graph.inside(self._backward, ()):
                self._recalled[tensor] = self._recall(tensor)
        return self._recalled[tensor]

    def _recall(self, tensor: Tensor) -> Tensor:
        graph, op = self._graph, tensor.op
        if (source := _source(tensor, until=self._loop.outer)) is not tensor:
            return graph.capture(source, self._backward)
        if op.kind is CONST:
            return graph.constant(op.attrs["value"])
        with graph.inside(self._home, ()):
            handle = build(history.CREATE, name="kept")
        kept = _out_of_branches(tensor, self._loop)
        with graph.inside(self._loop, ()):
            self._pushes.append(
                build_op(history.PUSH, handle, kept, self._forward_iterations, name="keep")
            )
        like = {"dtype": tensor.dtype.base_dtype, "shape": tensor.spec.shape}
        return build(history.POP, handle, self._backward_iterations, name="recall", **like)

    def finish(self) -> None:
        """Make the backward loop wait until all values are saved, by delaying the counter."""
        with self._graph.inside(self._loop, ()), self._graph.control_dependencies(self._pushes):
            close_variable(self._counter, self._counter.current.outputs[0] + 1)


def _summed(backward: Loop, part: Gradient, like: Tensor) -> Gradient:
    """Sum a gradient over all iterations. Sparse gradients are summed by joining their rows."""
    graph = get_default_graph()

    def folded(
        start: Callable[[], Tensor], combine: Callable[[Tensor], Tensor], invariant: Any
    ) -> Tensor:
        with graph.inside(backward.outer, ()):
            variable = open_variable(backward, start(), invariant)
        close_variable(variable, combine(variable.current.outputs[0]))
        result: Tensor = variable.exit.outputs[0]
        return result

    if isinstance(part, Tensor):
        return folded(partial(_dense_or_zeros, None, like), lambda x: x + part, SAME_SHAPE)
    with graph.inside(backward.outer, ()):
        whole = shape(_value_of(like))
    # As in TensorFlow, the list starts with zeros for row 0. So Momentum always moves that row.
    values = folded(
        lambda: zeros(concat([[1], whole[1:]], 0), part.dtype),
        lambda x: concat([x, part.values], 0),
        None,
    )
    indices = folded(
        lambda: zeros([1], dtypes.int64),
        lambda x: concat([x, cast(part.indices, dtypes.int64)], 0),
        (None,),
    )
    return IndexedSlices(values, indices, whole)


def _out_of_branches(tensor: Tensor, loop: Loop) -> Tensor:
    """Return `tensor` as seen outside its branches. A branch that is not taken gives a dummy."""
    graph = get_default_graph()
    while isinstance(branch := tensor.op.context, Branch) and loop.contains(branch):
        with graph.inside(branch.other, ()):
            if tensor.dtype is dtypes.resource:  # the handle of a TensorArray
                unused = build(history.CREATE, name="unused")
            else:
                unused = zeros([], tensor.dtype.base_dtype)
        with graph.inside(branch.outer, ()):
            tensor = build(MERGE, [unused, tensor] if branch.side else [tensor, unused])
    return tensor


def _captured_between(context: Context, walk: BackwardWalk) -> list[Tensor]:
    """Return the tensors that `context` captures and that are on a path from an x to a y."""
    captured = context.captured.items()
    return [x for x, inside in captured if inside is not x and inside.op in walk.between]


def _as_seen_by(tensor: Tensor, context: Context, walk: BackwardWalk) -> Tensor:
    """Return `tensor` as it is just outside `context`. Its gradient is sent there."""
    outside = get_default_graph().capture(tensor, context.outer)
    return walk.original(outside)


def _source(tensor: Tensor, until: Context | None = None) -> Tensor:
    """Follow a captured tensor back through its Enters and Switches, and return the original."""
    while (
        (context := tensor.op.context) is not until
        and context
        and tensor.op.kind.role is Role.PLUMBING
    ):
        if not any(inside is tensor for inside in context.captured.values()):
            break
        tensor = tensor.op.inputs[0]
    return tensor


def _value_of(tensor: Tensor) -> Tensor:
    """The tensor itself, or a read of the variable if the tensor is a handle."""
    if tensor.dtype is not dtypes.resource:
        return tensor
    return build(READ_VARIABLE, tensor, **_source(tensor).op.attrs)


def _dense_or_zeros(grad: Gradient | None, like: Tensor) -> Tensor:
    return zeros_like(_value_of(like)) if grad is None else convert_to_tensor(grad)
