"""Save and Restore. Both use the disk through `context.call`, so a replay touches no file."""

from collections.abc import Sequence
from typing import Any

from minigraph.engine.ops.op_def import Effect, KernelContext, OpType, Role, Spec, no_outputs
from minigraph.engine.values import checkpoints, shapes
from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.dtypes import as_dtype
from minigraph.engine.values.errors import InvalidArgumentError, OpError, UnknownError


def _save(context: KernelContext, prefix: Value, *values: Value, names: Sequence[str]) -> tuple[()]:
    def write(prefix: Value) -> OpError | None:
        try:
            checkpoints.write(prefix.item().decode(), dict(zip(names, values, strict=True)))
        except OSError as error:
            what = f"Cannot write {error.filename}: {error.strerror}."
            return UnknownError.saying(what, "No file was changed.")
        return None

    if error := context.call(write, [prefix]):
        raise error
    return ()


def _restore(context: KernelContext, prefix: Value, wanted: dict[str, Spec]) -> list[Value]:
    def read(prefix: Value) -> Any:
        try:
            saved = checkpoints.read(prefix.item().decode())
            return [_matching(saved, name, spec) for name, spec in wanted.items()]
        except OpError as error:
            return error

    if isinstance(values := context.call(read, [prefix]), OpError):
        raise values
    return list(map(allocate, values))


def _matching(saved: dict[str, Value], name: str, spec: Spec) -> Value:
    value = checkpoints.value_named(name, saved)
    advice = "The checkpoint is of another model. No variable was changed."
    if (dtype := as_dtype(value.dtype)) is not spec.dtype:
        what = f"expected dtype {spec.dtype.kernel_name} does not equal original dtype"
        raise InvalidArgumentError.saying(
            f"tensor_name = {name}; {what} {dtype.kernel_name}", advice
        )
    if not shapes.compatible(spec.shape, value.shape):
        what = (
            f"Assign requires shapes of both tensors to match. For {name}, lhs shape= "
            f"{shapes.brackets(spec.shape)} rhs shape= {shapes.brackets(value.shape)}"
        )
        raise InvalidArgumentError.saying(what, advice)
    return value


SAVE = OpType(
    "SaveV2",
    takes="prefix:string *tensors",
    infer=no_outputs,
    kernel=_save,
    effect=Effect.CALLS,
    sentence="writes the variables' values to the checkpoint {0}.",
    role=Role.MESSAGE,
    needs_context=True,
)
RESTORE = OpType(
    "RestoreV2",
    takes="prefix:string",
    infer=lambda _, wanted: list(wanted.values()),
    kernel=_restore,
    effect=Effect.CALLS,
    sentence="reads the saved values from the checkpoint {0}.",
    needs_context=True,
)
