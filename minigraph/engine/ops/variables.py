"""Ops on variables. A ref variable is written in place, and a resource variable never is."""

from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import (
    Effect,
    KernelContext,
    OpType,
    Role,
    Spec,
    no_outputs,
)
from minigraph.engine.ops.writes import WRITES, Write
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import InvalidArgumentError, NotFoundError, OutOfRangeError
from minigraph.engine.values.slots import INITIALIZE_IT, RefSlot, ResourceSlot, Slot


def _opening(slot_class: type[RefSlot | ResourceSlot]) -> Any:
    """Make the kernel that returns a variable's slot, and creates the slot on first use."""

    def open_slot(context: KernelContext, **_: Any) -> Slot:
        return context.state.open(context.name, slot_class)

    return open_slot


def _is_initialized(name: str, takes: str) -> OpType:
    return OpType(
        name,
        takes,
        infer=lambda _: Spec(dtypes.bool_, ()),
        kernel=lambda slot: np.array(slot.value is not None),
        effect=Effect.INSPECTS,
        sentence="asks whether the variable holds a value: {out}.",
        unread=1,
    )


# Ref variables

VARIABLE = OpType(
    "VariableV2",
    takes="",
    infer=lambda dtype, shape: Spec(dtype.ref, shape),
    kernel=_opening(RefSlot),
    effect=Effect.SHARES,
    sentence="hands out a reference to its storage.",
    role=Role.VARIABLE,
    needs_context=True,
)

IS_VARIABLE_INITIALIZED = _is_initialized("IsVariableInitialized", "&ref")


def _assign_rule(ref: Spec, value: Spec, validate_shape: bool) -> Spec:
    return Spec(ref.dtype, shapes.merge(ref.shape, value.shape) if validate_shape else value.shape)


def _assign(slot: RefSlot, value: Value, validate_shape: bool) -> RefSlot:
    if validate_shape and slot.value is not None and slot.value.shape != value.shape:
        raise InvalidArgumentError.saying(
            "Assign requires shapes of both tensors to match. "
            f"lhs shape= {shapes.brackets(slot.value.shape)} "
            f"rhs shape= {shapes.brackets(value.shape)}",
            "To change a variable's shape, pass validate_shape=False to tf.assign itself.",
        )
    slot.assign(value)
    return slot


ASSIGN = OpType(
    "Assign",
    takes="&ref:T value:T",
    infer=_assign_rule,
    kernel=_assign,
    effect=Effect.OVERWRITES,
    sentence="copies {1} into the variable's storage.",
    role=Role.WRITE,
)
ASSIGN_OF_ANOTHER_SIZE = "changes the size of {0}, and copies {1} into a new buffer for it."


def in_place(name: str, write: Write) -> OpType:
    """Declare the op that applies a write to a ref variable's own buffer, and returns the ref."""

    def infer(ref: Spec, *inputs: Spec, **attrs: Any) -> Spec:
        write.check(ref.shape, *inputs, **attrs)
        return Spec(ref.dtype, ref.shape)

    def kernel(slot: RefSlot, *values: Value, **attrs: Any) -> RefSlot:
        write.apply(slot.read(), *values, **attrs)
        return slot

    return OpType(
        name,
        f"&ref:T {write.takes}",
        infer,
        kernel,
        Effect.OVERWRITES,
        f"{write.does}, in place.",
        Role.WRITE,
        allows=write.allows,
        cells=write.cells,
        accumulates=write.accumulates,
    )


def _count_up_to(slot: Slot, limit: int, **_: Any) -> Value:
    before = allocate(slot.read())
    if before >= limit:
        advice = "The counter has used up its turns. In an input pipeline, the last epoch is over."
        raise OutOfRangeError.saying(f"Reached limit of {limit}", advice)
    slot.writable()[...] += 1
    return before


COUNT_UP_TO = OpType(
    "CountUpTo",
    takes="&ref:T",
    infer=lambda ref, limit: Spec(ref.dtype.base_dtype, shapes.with_rank(ref.shape, 0)),
    kernel=_count_up_to,
    effect=Effect.OVERWRITES,
    sentence="adds 1 to the variable in place, and gives a copy of what it was: {out}.",
    role=Role.WRITE,
    allows=dtypes.INDICES,
)


# Resource variables

VAR_HANDLE = OpType(
    "VarHandleOp",
    takes="",
    infer=lambda dtype, shape: Spec(dtypes.resource, ()),
    kernel=_opening(ResourceSlot),
    effect=Effect.SHARES,
    sentence="hands out a handle to its storage.",
    role=Role.VARIABLE,
    needs_context=True,
)

VAR_IS_INITIALIZED = _is_initialized("VarIsInitializedOp", "resource")

READ_VARIABLE = OpType(
    "ReadVariableOp",
    takes="resource",
    infer=lambda _, dtype, shape: Spec(dtype, shape),
    kernel=lambda slot, **_: slot.read(),
    effect=Effect.INSPECTS,
    sentence="reads {out} from the variable.",
    unread=1,
)


def _adopt(slot: ResourceSlot, value: Value) -> tuple[()]:
    """Make the variable use the value's buffer, without a copy."""
    slot.value = value
    return ()


ASSIGN_VARIABLE = OpType(
    "AssignVariableOp",
    takes="resource value",
    infer=no_outputs,
    kernel=_adopt,
    effect=Effect.MUTATES,
    sentence="points the variable at the buffer that holds {1}.",
    role=Role.WRITE,
    unread=2,
)


RESOURCE_COUNT_UP_TO = OpType(
    "ResourceCountUpTo",
    takes="resource",
    infer=lambda _, limit, dtype: Spec(dtype, ()),
    kernel=_count_up_to,
    effect=Effect.MUTATES,
    sentence="adds 1 to the variable on a new buffer, and gives what it was: {out}.",
    role=Role.WRITE,
)


def on_a_copy(name: str, write: Write) -> OpType:
    """Declare the op that copies a resource variable to a new buffer, and applies a write there."""

    def kernel(slot: ResourceSlot, *values: Value, **attrs: Any) -> tuple[()]:
        if slot.value is None:
            raise NotFoundError.saying(f"Resource {slot.name} does not exist.", INITIALIZE_IT)
        write.apply(slot.writable(), *values, **attrs)
        return ()

    return OpType(
        name,
        f"resource {write.takes}",
        no_outputs,
        kernel,
        Effect.MUTATES,
        f"{write.does}, on a new buffer.",
        Role.WRITE,
        cells=write.cells,
        accumulates=write.accumulates,
    )


def _resource_name(name: str) -> str:
    return f"{name}VariableOp" if name.startswith("Assign") else f"Resource{name}"


REF_WRITES = {name: in_place(name, write) for name, write in WRITES.items()}
RESOURCE_WRITES = {name: on_a_copy(_resource_name(name), write) for name, write in WRITES.items()}
