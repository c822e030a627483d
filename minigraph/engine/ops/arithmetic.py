"""The elementwise ops behind Python's operators, and helpers for declaring such ops."""

from collections.abc import Callable
from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import Effect, OpType, Spec, like_first
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.dtypes import NUMBERS, REALS, DType
from minigraph.engine.values.errors import InvalidArgumentError, UnimplementedError, teaching

Allowed = tuple[DType, ...] | None


def unary(name: str, kernel: Callable[..., Any], does: str, allows: Allowed = NUMBERS) -> OpType:
    """Declare an elementwise op with one input. `does` starts its `sentence`."""
    sentence = f"{does}, giving {{out}}."
    return OpType(name, "x:T", like_first, kernel, Effect.ALLOCATES, sentence, allows=allows)


def binary(
    name: str,
    kernel: Callable[..., Any],
    does: str,
    allows: Allowed = NUMBERS,
    gives: DType | None = None,
) -> OpType:
    """Declare an elementwise op that broadcasts two inputs. `gives` is its dtype, if not theirs."""

    def infer(x: Spec, y: Spec) -> Spec:
        return Spec(gives or x.dtype.base_dtype, shapes.broadcast(x.shape, y.shape))

    sentence = f"{does}, giving {{out}}."
    return OpType(name, "x:T y:T", infer, kernel, Effect.ALLOCATES, sentence, allows=allows)


def comparison(name: str, kernel: Callable[..., Any], sign: str, allows: Allowed = REALS) -> OpType:
    return binary(name, kernel, f"tests {{0}} {sign} {{1}}", allows, gives=dtypes.bool_)


def dividing(kernel: Callable[[Value, Value], Any]) -> Callable[[Value, Value], Any]:
    """Make a division kernel raise for an integer zero. Floats give inf or nan instead."""

    def divide(x: Value, y: Value) -> Any:
        if y.dtype.kind in "iu" and not y.all():
            advice = "An integer divisor was 0. Guard it with tf.cond, or cast to float."
            raise InvalidArgumentError.saying("Integer division by zero", advice)
        return kernel(x, y)

    return divide


def _power(x: Value, y: Value) -> Any:
    if y.dtype.kind == "i" and (y < 0).any():
        what = "Integers to negative integer powers are not allowed"
        raise InvalidArgumentError.saying(what, "The result would be a fraction. Cast to float.")
    return np.power(x, y)


def _floor_divide(x: Value, y: Value) -> Any:
    return np.floor(x / y) if x.dtype.kind == "f" else np.floor_divide(x, y)


_BOOLEANS = (dtypes.bool_,)

ADD = binary("Add", np.add, "adds {0} and {1}", (*NUMBERS, dtypes.string))
ADD_V2 = binary("AddV2", np.add, "adds {0} and {1}")
SUB = binary("Sub", np.subtract, "takes {1} from {0}")
MUL = binary("Mul", np.multiply, "multiplies {0} by {1}")
REAL_DIV = binary("RealDiv", dividing(np.true_divide), "divides {0} by {1}")
FLOOR_DIV = binary("FloorDiv", dividing(_floor_divide), "divides {0} by {1} and rounds down")
FLOOR_MOD = binary("FloorMod", dividing(np.mod), "takes the remainder of {0} over {1}", REALS)
POW = binary("Pow", _power, "raises {0} to the power {1}")
NEG = unary("Neg", np.negative, "negates {0}")
ABS = unary("Abs", np.abs, "takes the absolute value of {0}", REALS)

LESS = comparison("Less", np.less, "<")
LESS_EQUAL = comparison("LessEqual", np.less_equal, "<=")
GREATER = comparison("Greater", np.greater, ">")
GREATER_EQUAL = comparison("GreaterEqual", np.greater_equal, ">=")
LOGICAL_AND = comparison("LogicalAnd", np.logical_and, "and", _BOOLEANS)
LOGICAL_OR = comparison("LogicalOr", np.logical_or, "or", _BOOLEANS)
LOGICAL_NOT = unary("LogicalNot", np.logical_not, "negates {0}", _BOOLEANS)


def _cast(x: Value, dtype: DType) -> Value:
    if (x.dtype.kind == "O") != (dtype is dtypes.string):
        source = dtypes.as_dtype(x.dtype).kernel_name
        advice = "A cast neither parses nor prints. Use tf.string_to_number or tf.as_string."
        raise UnimplementedError.saying(
            f"Cast {source} to {dtype.kernel_name} is not supported", advice
        )
    return x.astype(dtype.numpy, copy=False)


CAST = OpType(
    "Cast",
    takes="x",
    infer=lambda x, dtype: Spec(dtype, x.shape),
    kernel=_cast,
    effect=Effect.MAY_SHARE,
    sentence="converts {0} to another type, giving {out}.",
)


def _matmul_rule(a: Spec, b: Spec, transpose_a: bool = False, transpose_b: bool = False) -> Spec:
    left, right = (spec.shape or shapes.with_rank(spec.shape, 2) for spec in (a, b))
    if min(len(left), len(right)) < 2:
        shapes.with_rank(min(left, right, key=len), 2)
    rows, inner = left[:-3:-1] if transpose_a else left[-2:]
    other_inner, columns = right[:-3:-1] if transpose_b else right[-2:]
    if not shapes.compatible((inner,), (other_inner,)):
        what = (
            f"Dimensions must be equal, but are {inner} and {other_inner}. Matrix "
            f"size-incompatible: In[0]: {shapes.brackets(left)}, In[1]: {shapes.brackets(right)}"
            f" (In[0] mismatch In[1] shape: {inner} vs. {other_inner})"
        )
        advice = "The first matrix needs as many columns as the second has rows."
        raise ValueError(teaching(what, advice))
    batch = shapes.broadcast(a.shape and left[:-2], b.shape and right[:-2])
    return Spec(a.dtype.base_dtype, shapes.join(batch, (rows, columns)))


def _matmul(a: Value, b: Value, transpose_a: bool = False, transpose_b: bool = False) -> Any:
    if a.ndim < 2 or b.ndim < 2:
        raise ValueError("not a matrix")  # NumPy would accept a vector
    left, right = a.mT if transpose_a else a, b.mT if transpose_b else b
    # dot is faster, but it has no batches, and with a 1x1 matrix it gives 0 for 0 * inf.
    is_plain = a.ndim == b.ndim == 2 and a.size > 1 and b.size > 1
    return left.dot(right) if is_plain else left @ right


MAT_MUL = OpType(
    "MatMul",
    takes="a:T b:T",
    infer=_matmul_rule,
    kernel=_matmul,
    effect=Effect.ALLOCATES,
    sentence="multiplies the matrices {0} and {1}, giving {out}.",
    allows=NUMBERS,
)
