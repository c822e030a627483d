"""The simplest ops: constants, placeholders, Identity, NoOp, and a run's feeds and fetches."""

from typing import Any, NoReturn

from minigraph.engine.ops.op_def import (
    Effect,
    Flow,
    KernelContext,
    OpType,
    Role,
    Spec,
    first_input,
    like_first,
    no_outputs,
)
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import InvalidArgumentError
from minigraph.engine.values.shapes import Shape

CONST = OpType(
    "Const",
    takes="",
    infer=lambda value: Spec(dtypes.as_dtype(value.dtype), value.shape, value),
    kernel=lambda value: value,
    effect=Effect.SHARES,
    sentence="gives its fixed value, {out}.",
    role=Role.CONSTANT,
)


def _unfed(context: KernelContext, dtype: DType, shape: Shape) -> NoReturn:
    form = f"{dtype.kernel_name} and shape {shapes.brackets(shape)}" if shape else dtype.kernel_name
    raise InvalidArgumentError.saying(
        f"You must feed a value for placeholder tensor '{context.name}' with dtype {form}",
        "This run needs the placeholder, which stores nothing: pass it in feed_dict, every time. "
        "If you did, the formula may use an older placeholder that had the same Python name.",
    )


PLACEHOLDER = OpType(
    "Placeholder",
    takes="",
    infer=lambda dtype, shape: Spec(dtype, shape),
    kernel=_unfed,
    effect=Effect.SHARES,
    sentence="has no value unless it is fed.",
    role=Role.PLACEHOLDER,
    needs_context=True,
)


def _default_rule(default: Spec, shape: Shape) -> Spec:
    shapes.merge(default.shape, shape)
    return Spec(default.dtype.base_dtype, shape)


PLACEHOLDER_WITH_DEFAULT = OpType(
    "PlaceholderWithDefault",
    takes="input",
    infer=_default_rule,
    kernel=first_input,
    effect=Effect.SHARES,
    sentence="was not fed, so it gives its default, {out}.",
    role=Role.PLACEHOLDER,
    unread=1,
)


def passing(name: str, sentence: str, takes: str = "input", **more: Any) -> OpType:
    """Declare an op that passes on its input without reading or copying it."""
    infer = first_input if takes.startswith("&") else like_first
    return OpType(name, takes, infer, first_input, Effect.SHARES, sentence, unread=1, **more)


IDENTITY = passing("Identity", "passes on {0} without copying it.")
REF_IDENTITY = passing("RefIdentity", "passes on the variable itself.", takes="&input")

NO_OP = OpType(
    "NoOp",
    takes="",
    infer=no_outputs,
    kernel=no_outputs,
    effect=Effect.SHARES,
    sentence="does nothing but wait for the ops before it, which are now done.",
)

# A run adds these two to the graph that it executes: one for each feed and one for each fetch.
FEED = passing("Feed", "is fed {out}.", role=Role.PLACEHOLDER)
FETCH = passing("Fetch", "is fetched: its buffer is held until the run ends.", flow=Flow.FETCH)
