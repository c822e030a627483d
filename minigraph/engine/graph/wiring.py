"""Adding an op to a graph, with the edges that the enclosing blocks, loops and branches imply."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any, NamedTuple

from minigraph.engine.graph.defaults import advice_for_a_thread
from minigraph.engine.graph.names import Names
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.origin import here
from minigraph.engine.graph.structure import Branch, Context, Loop, loop_of, outward
from minigraph.engine.ops import control_flow, evaluation, sources
from minigraph.engine.ops.op_def import Flow, OpType
from minigraph.engine.values.errors import teaching


class Block(NamedTuple):
    """An open `control_dependencies` block."""

    waits_for: list[Operation]
    built: set[Operation]


class _Surroundings(threading.local):
    """The `with` blocks, and the loop or branch, in which one thread is building ops."""

    blocks: tuple[Block, ...] = ()
    context: Context | None = None
    gradient_names: Mapping[str, str] = {}  # by op type


class Wiring(Names):
    """The part of `Graph` that stores the ops and connects each new op to the others."""

    def __init__(self) -> None:
        super().__init__()
        self._ops: dict[str, Operation] = {}
        self._around = _Surroundings()
        self.finalized = False
        # The ops inside calls of a tf.function, and those that use them. None can be fetched.
        self.private_ops: set[Operation] = set()

    @property
    def version(self) -> int:
        """The number of ops in the graph."""
        return len(self._ops)

    def built_since(self, version: int) -> list[Operation]:
        return list(islice(reversed(self._ops.values()), self.version - version))[::-1]

    @property
    def context(self) -> Context | None:
        """The loop or branch that is being built."""
        return self._around.context

    @contextmanager
    def inside(
        self, context: Context | None, blocks: tuple[Block, ...] | None = None
    ) -> Iterator[None]:
        """Build ops in this loop or branch during a `with` block.

        `blocks`, if given, replaces the open `control_dependencies` blocks.
        """
        around = self._around
        saved = around.context, around.blocks
        around.context, around.blocks = context, around.blocks if blocks is None else blocks
        try:
            yield
        finally:
            around.context, around.blocks = saved

    @contextmanager
    def gradient_override_map(self, op_type_map: Mapping[str, str]) -> Iterator[None]:
        """Give ops built in the `with` block other gradients, by op type and gradient name."""
        if not all(isinstance(name, str) for pair in op_type_map.items() for name in pair):
            what = "op_type_map must be a dictionary mapping strings to strings"
            raise TypeError(teaching(what, "Name the function with @tf.RegisterGradient first."))
        saved = self._around.gradient_names
        self._around.gradient_names = {**saved, **op_type_map}
        try:
            yield
        finally:
            self._around.gradient_names = saved

    def add_op(
        self,
        kind: OpType,
        inputs: Sequence[Tensor],
        name: str,
        attrs: dict[str, Any],
        after: Iterable[Operation] = (),
    ) -> Operation:
        """Add an op to the current loop or branch. `after` lists extra control inputs."""
        op = self._create(kind, inputs, name, attrs)
        self._add_control_inputs(op, after)
        if self.private_ops and any(tensor.op in self.private_ops for tensor in inputs):
            self.private_ops.add(op)
        if context := self._around.context:
            op.context = context
            op.inputs = [self.capture(tensor, context) for tensor in inputs]
            self._tie_to_context(op, context)
        return op

    def capture(self, tensor: Tensor, context: Context | None) -> Tensor:
        """The tensor as seen inside the context: itself, or an Enter or a Switch of it."""
        if context is None or context.contains(tensor.op.context):
            return tensor
        if isinstance(context, Loop) and context.recall and _is_from(context.forward, tensor):
            recalled: Tensor = context.recall(tensor)
            return recalled
        if tensor not in context.captured:
            outside = self.capture(tensor, context.outer)
            if isinstance(context, Branch):
                inputs = [outside, context.predicate]
                switch = self._create(matching(control_flow.SWITCH, outside), inputs, "Switch", {})
                switch.context = context
                context.captured[tensor] = switch.outputs[context.side]
            else:
                context.captured[tensor] = self.enter(outside, context, is_constant=True)
        captured: Tensor = context.captured[tensor]
        return captured

    def enter(self, tensor: Tensor, loop: Context, is_constant: bool) -> Tensor:
        """Build an Enter that sends the tensor into a loop.

        A constant Enter sends it to every iteration. Any other Enter sends it only to the first.
        """
        kind = matching(control_flow.ENTER, tensor)
        op = self._create(kind, [tensor], kind.name, {"is_constant": is_constant})
        op.context = loop
        self._add_control_inputs(op)
        outside = loop_of(loop.outer)
        op.control_inputs = [c for c in op.control_inputs if loop_of(c.context) is outside]
        if loop.outer and outside and _is_invariant(tensor):
            op.control_inputs.append(loop.outer.pivot)
        return op.outputs[0]

    def _create(
        self, kind: OpType, inputs: Sequence[Tensor], name: str, attrs: dict[str, Any]
    ) -> Operation:
        """Make an op and infer its output shapes. The op has no control edges or context yet."""
        self._check_not_finalized()
        name = self.unique_name(name)
        if name in self._ops:
            advice = "A name that ends in a slash gets no number. Leave the slash out."
            raise ValueError(teaching(f"Duplicate node name in graph: '{name}'", advice))
        for tensor in inputs:
            self._check_input(tensor, name)
        specs = evaluation.infer(kind, [tensor.spec for tensor in inputs], attrs)
        op = self._ops[name] = Operation(self, kind, name, inputs, attrs, specs, here())
        op.gradient = self._around.gradient_names.get(kind.name)
        return op

    def _check_not_finalized(self) -> None:
        if self.finalized:
            advice = "This line adds to the graph. Do that before finalize(), and only run it here."
            raise RuntimeError(teaching("Graph is finalized and cannot be modified.", advice))

    def _check_input(self, tensor: Tensor, user: str) -> None:
        """Raise if the tensor is in another graph, or in a loop that the new op is outside of."""
        if tensor.graph is not self:
            raise from_another_graph(tensor, f"'{user}'")
        loop = loop_of(tensor.op.context)
        if loop and not any(_can_reach(loop, x) for x in outward(self._around.context)):
            source = tensor.op.name
            raise ValueError(
                teaching(
                    f"Cannot use '{source}' as input to '{user}' "
                    f"because '{source}' is in a while loop.",
                    "It has another value in each iteration. Return it as a loop variable, "
                    "or collect its values in a tf.TensorArray.",
                )
            )

    def _add_control_inputs(self, op: Operation, after: Iterable[Operation] = ()) -> None:
        """Make the op wait for the ops of each open block, unless an input already does."""
        feeders = [tensor.op for tensor in op.inputs]
        waits_for = list(after)
        for block in self._around.blocks:
            if block.built.isdisjoint(feeders):
                waits_for += [other for other in block.waits_for if other not in feeders]
            block.built.add(op)
        if waits_for:
            op.control_inputs = list(dict.fromkeys(waits_for))

    def _tie_to_context(self, op: Operation, context: Context) -> None:
        """Add control edges so that the op runs exactly once each time that its context runs."""
        outside = [c for c in op.control_inputs if context.loop not in (None, loop_of(c.context))]
        for other in outside:
            op.control_inputs.remove(other)
        if isinstance(context, Loop):
            if not op.control_inputs and all(map(_is_invariant, op.inputs)):
                op.control_inputs.append(context.pivot)
            # A control edge cannot enter a loop, but an output can, and the op then waits for that.
            for other in outside:
                if other.outputs:
                    with self.inside(context, blocks=()):
                        entered = self.add_op(sources.IDENTITY, other.outputs[:1], "Identity", {})
                    op.control_inputs.append(entered)
        elif not op.inputs and not any(c.context is context for c in op.control_inputs):
            op.control_inputs.append(context.pivot)
        if context.loop:
            context.loop.dropped += [c for c in outside if not c.outputs]


def matching(kind: OpType, *tensors: Tensor) -> OpType:
    """The control-flow op type to use for these tensors: its Ref variant if all are refs."""
    return control_flow.FOR_REFS[kind] if all(tensor.dtype.is_ref for tensor in tensors) else kind


def from_another_graph(element: object, other: object) -> ValueError:
    return ValueError(
        teaching(
            f"{element} must be from the same graph as {other}.",
            "One of them was built before tf.reset_default_graph(), or outside a "
            "`with graph.as_default():` block. Build them both in one graph."
            + advice_for_a_thread(),
        )
    )


def _is_from(loop: Loop | None, tensor: Tensor) -> bool:
    return loop is not None and loop_of(tensor.op.context) is loop


def _can_reach(loop: Loop, context: Context) -> bool:
    return context is loop or (isinstance(context, Loop) and context.forward is loop)


def _is_invariant(tensor: Tensor) -> bool:
    """Whether the tensor comes from outside a loop, and so is the same in every iteration."""
    return tensor.op.kind.flow is Flow.ENTER and bool(tensor.op.attrs["is_constant"])
