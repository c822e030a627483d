"""The ops that loops and branches are made of. None of them copies anything."""

from dataclasses import replace
from typing import Any

from minigraph.engine.ops.op_def import Effect, Flow, OpType, Role, Spec
from minigraph.engine.ops.sources import passing
from minigraph.engine.values import shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import InvalidArgumentError
from minigraph.engine.values.resources import Token
from minigraph.engine.values.slots import RefSlot


def _switch(data: Token, predicate: Value) -> tuple[Token, Token]:
    """Send the data to output 1 if the predicate is true, or to output 0. The other is dead."""
    if predicate.ndim:
        raise InvalidArgumentError.saying(
            f"The second input must be a scalar, but it has shape {list(predicate.shape)}",
            "A branch or a loop is steered by one boolean. To choose per element, use tf.where.",
        )
    return (None, data) if predicate else (data, None)


def _switch_rule(data: Spec, pred: Spec) -> list[Spec]:
    shapes.with_rank(pred.shape, 0)
    return [Spec(data.dtype, data.shape)] * 2


SWITCH = OpType(
    "Switch",
    takes="data pred:bool",
    infer=lambda data, pred: _switch_rule(data._replace(dtype=data.dtype.base_dtype), pred),
    kernel=_switch,
    effect=Effect.SHARES,
    sentence="sends {0} down its {1} side, and marks the other side dead.",
    role=Role.PLUMBING,
    unread=1,
)


def _merge_rule(first: Spec, last: Spec) -> Spec:
    dtype = first.dtype if first.dtype is last.dtype else first.dtype.base_dtype
    return Spec(dtype, shapes.common(first.shape, last.shape))


MERGE = replace(
    passing("Merge", "passes on the one live input that it got, {0}.", "*inputs:T"),
    infer=_merge_rule,
    role=Role.PLUMBING,
    flow=Flow.MERGE,
)


def _loop_cond_rule(predicate: Spec) -> Spec:
    return Spec(predicate.dtype.base_dtype, shapes.with_rank(predicate.shape, 0))


LOOP_COND = replace(
    passing("LoopCond", "tells the loop whether to go on: {0}.", "input:bool"),
    infer=_loop_cond_rule,
    role=Role.PLUMBING,
    cancellable=True,
)

ENTER = passing("Enter", "takes {0} into the loop.", "data", role=Role.PLUMBING, flow=Flow.ENTER)
EXIT = passing("Exit", "takes {0} out of the loop.", "data", role=Role.PLUMBING, flow=Flow.EXIT)
NEXT_ITERATION = passing(
    "NextIteration", "hands {0} to the next iteration.", "data", role=Role.PLUMBING, flow=Flow.NEXT
)


def _for_refs(kind: OpType, **changes: Any) -> OpType:
    """Declare the variant of an op that passes on a variable's slot instead of its value."""
    changes.setdefault("infer", lambda ref, **_: Spec(ref.dtype, ref.shape))
    return replace(kind, name=f"Ref{kind.name}", takes=f"&{kind.takes}", **changes)


def _enter_if_initialized(slot: RefSlot, **_: Any) -> Token:
    slot.read()
    return slot


FOR_REFS = {
    SWITCH: _for_refs(SWITCH, infer=_switch_rule),
    MERGE: _for_refs(MERGE, infer=_merge_rule),
    ENTER: _for_refs(ENTER, kernel=_enter_if_initialized),
    EXIT: _for_refs(EXIT),
    NEXT_ITERATION: _for_refs(NEXT_ITERATION),
}
