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
    blocks: tuple[Block, ...] = ()
    context: Context | None = None
    gradient_names: Mapping[str, str] = {}  # by op type


class Wiring(Names):
    def __init__(self) -> None:
        super().__init__()
        self._ops: dict[str, Operation] = {}
        self._around = _Surroundings()
        self.finalized = False

    @property
    def version(self) -> int:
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
        """Build in this context for a while, and in these blocks if any are given."""
        around = self._around
        saved = around.context, around.blocks
        around.context, around.blocks = context, around.blocks if blocks is None else blocks
        try:
            yield
        finally:
            around.context, around.blocks = saved

    @contextmanager
    def gradient_override_map(self, op_type_map: Mapping[str, str]) -> Iterator[None]:
        """Ops of these types that are built in the block take the gradients with these names."""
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
        op = self._create(kind, inputs, name, attrs)
        self._obey_blocks(op, after)
        if context := self._around.context:
            op.context = context
            op.inputs = [self.capture(tensor, context) for tensor in inputs]
            self._hang_inside(op, context)
        return op

    def capture(self, tensor: Tensor, context: Context | None) -> Tensor:
        """What stands for the tensor in this context: itself, or an Enter or a Switch of it."""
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
        """Lead a tensor into a loop: to every iteration if constant, and else to the first."""
        kind = matching(control_flow.ENTER, tensor)
        op = self._create(kind, [tensor], kind.name, {"is_constant": is_constant})
        op.context = loop
        self._obey_blocks(op)
        outside = loop_of(loop.outer)
        op.control_inputs = [c for c in op.control_inputs if loop_of(c.context) is outside]
        if loop.outer and outside and _is_invariant(tensor):
            op.control_inputs.append(loop.outer.pivot)
        return op.outputs[0]

    def _create(
        self, kind: OpType, inputs: Sequence[Tensor], name: str, attrs: dict[str, Any]
    ) -> Operation:
        self._check_not_finalized()
        name = self.unique_name(name)
        if name in self._ops:
            advice = "A name that ends in a slash gets no number. Leave the slash out."
            raise ValueError(teaching(f"Duplicate node name in graph: '{name}'", advice))
        for tensor in inputs:
            self._check_reach(tensor, name)
        specs = evaluation.infer(kind, [tensor.spec for tensor in inputs], attrs)
        op = self._ops[name] = Operation(self, kind, name, inputs, attrs, specs, here())
        op.gradient = self._around.gradient_names.get(kind.name)
        return op

    def _check_not_finalized(self) -> None:
        if self.finalized:
            advice = "This line adds to the graph. Do that before finalize(), and only run it here."
            raise RuntimeError(teaching("Graph is finalized and cannot be modified.", advice))

    def _check_reach(self, tensor: Tensor, user: str) -> None:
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

    def _obey_blocks(self, op: Operation, after: Iterable[Operation] = ()) -> None:
        """Wait for what each open block names, unless an input already does."""
        feeders = [tensor.op for tensor in op.inputs]
        waits_for = list(after)
        for block in self._around.blocks:
            if block.built.isdisjoint(feeders):
                waits_for += [other for other in block.waits_for if other not in feeders]
            block.built.add(op)
        if waits_for:
            op.control_inputs = list(dict.fromkeys(waits_for))

    def _hang_inside(self, op: Operation, context: Context) -> None:
        """See that the op runs once each time that its context does, and at no other time."""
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
                        stand_in = self.add_op(sources.IDENTITY, other.outputs[:1], "Identity", {})
                    op.control_inputs.append(stand_in)
        elif not op.inputs and not any(c.context is context for c in op.control_inputs):
            op.control_inputs.append(context.pivot)
        if context.loop:
            context.loop.dropped += [c for c in outside if not c.outputs]


def matching(kind: OpType, *tensors: Tensor) -> OpType:
    """A piece of plumbing, or its Ref variant if it is to carry refs."""
    return control_flow.FOR_REFS[kind] if all(tensor.dtype.is_ref for tensor in tensors) else kind


def from_another_graph(stranger: object, other: object) -> ValueError:
    return ValueError(
        teaching(
            f"{stranger} must be from the same graph as {other}.",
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
    return tensor.op.kind.flow is Flow.ENTER and bool(tensor.op.attrs["is_constant"])
