"""The elementwise ops that have no Python operator."""

import functools
import math
from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.arithmetic import binary, comparison, dividing, unary
from minigraph.engine.ops.op_def import Effect, OpType, Spec
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.dtypes import FLOATS, INEXACT, NUMBERS, REALS


def _sigmoid(x: Value) -> Any:
    return 1 / (1 + np.exp(-x))


def _function(name: str, kernel: Any, result: str) -> OpType:
    return unary(name, kernel, f"takes the {result} of {{0}}", INEXACT)


SQUARE = unary("Square", np.square, "squares {0}")
SIGN = unary("Sign", np.sign, "takes the sign of {0}")
ROUND = unary("Round", np.round, "rounds {0}, with halves going to the even side", REALS)
FLOOR = unary("Floor", np.floor, "rounds {0} down", FLOATS)
CEIL = unary("Ceil", np.ceil, "rounds {0} up", FLOATS)
RECIPROCAL = _function("Reciprocal", np.reciprocal, "reciprocal")
SQRT = _function("Sqrt", np.sqrt, "square root")
RSQRT = _function("Rsqrt", lambda x: 1 / np.sqrt(x), "reciprocal of the square root")
EXP = _function("Exp", np.exp, "exponential")
EXPM1 = unary("Expm1", np.expm1, "takes the exponential of {0} and subtracts 1", INEXACT)
LOG = _function("Log", np.log, "logarithm")
LOG1P = unary("Log1p", np.log1p, "takes the logarithm of 1 more than {0}", INEXACT)
SIN = _function("Sin", np.sin, "sine")
COS = _function("Cos", np.cos, "cosine")
TAN = _function("Tan", np.tan, "tangent")
ASIN = _function("Asin", np.arcsin, "inverse sine")
ACOS = _function("Acos", np.arccos, "inverse cosine")
ATAN = _function("Atan", np.arctan, "inverse tangent")
SINH = _function("Sinh", np.sinh, "hyperbolic sine")
COSH = _function("Cosh", np.cosh, "hyperbolic cosine")
TANH = _function("Tanh", np.tanh, "hyperbolic tangent")
SIGMOID = _function("Sigmoid", _sigmoid, "sigmoid")
ERF = _function("Erf", np.vectorize(math.erf, [float]), "error function")

MAXIMUM = binary("Maximum", np.maximum, "takes the larger of {0} and {1}", REALS)
MINIMUM = binary("Minimum", np.minimum, "takes the smaller of {0} and {1}", REALS)
ATAN2 = binary("Atan2", np.arctan2, "takes the angle of the point with y = {0} and x = {1}", FLOATS)
SQUARED_DIFFERENCE = binary(
    "SquaredDifference", lambda x, y: np.square(x - y), "squares the difference between {0} and {1}"
)
DIV_NO_NAN = binary(
    "DivNoNan",
    lambda x, y: np.where(y == 0, 0, x / y),
    "divides {0} by {1} (0 where {1} is 0)",
    INEXACT,
)
MUL_NO_NAN = binary(
    "MulNoNan",
    lambda x, y: np.where(y == 0, 0, x * y),
    "multiplies {0} by {1} (0 where {1} is 0)",
    INEXACT,
)
TRUNCATE_DIV = binary(
    "TruncateDiv",
    dividing(lambda x, y: (x - np.fmod(x, y)) // y),
    "divides {0} by {1} and rounds towards zero",
    dtypes.INTEGERS,
)
TRUNCATE_MOD = binary(
    "TruncateMod", dividing(np.fmod), "takes the signed remainder of {0} over {1}", REALS
)

EQUAL = comparison("Equal", np.equal, "==", allows=None)
NOT_EQUAL = comparison("NotEqual", np.not_equal, "!=", allows=None)


def _test(name: str, kernel: np.ufunc, quality: str) -> OpType:
    return OpType(
        name,
        takes="x:T",
        infer=lambda x: Spec(dtypes.bool_, x.shape),
        kernel=kernel,
        effect=Effect.ALLOCATES,
        sentence=f"asks where {{0}} is {quality}: {{out}}.",
        allows=FLOATS,
    )


IS_NAN = _test("IsNan", np.isnan, "not a number")
IS_INF = _test("IsInf", np.isinf, "infinite")
IS_FINITE = _test("IsFinite", np.isfinite, "finite")


def _add_n_rule(*inputs: Spec) -> Spec:
    with axes.rephrased(
        "Inputs to operation AddN of type AddN must have the same size and shape.",
        "Unlike +, tf.add_n does not broadcast.",
    ):
        return Spec(inputs[0].dtype.base_dtype, axes.merged(x.shape for x in inputs))


ADD_N = OpType(
    "AddN",
    takes="*inputs:T",
    infer=_add_n_rule,
    kernel=lambda *xs: functools.reduce(np.add, xs),
    effect=Effect.MAY_SHARE,
    sentence="adds up its inputs, giving {out}.",
    allows=NUMBERS,
    recheck=True,
)


def _select_rule(condition: Spec, t: Spec, e: Spec) -> Spec:
    """The shape rule of Select. The condition is a scalar, or has one entry per row or element."""
    with axes.rephrased(
        "Inputs to operation Select must have the same size and shape.",
        "tf.where does not broadcast. Use tf.where_v2, or tf.fill and tf.zeros_like.",
    ):
        shape = shapes.merge(t.shape, e.shape)
        if condition.shape and len(condition.shape) > 1:
            shape = shapes.merge(shape, condition.shape)
        elif condition.shape and shape is not None:
            shape = shapes.merge(shape, condition.shape + shape[1:])
    return Spec(t.dtype.base_dtype, shape)


def _select(condition: Value, t: Value, e: Value) -> Value:
    if not condition.ndim:
        return t if condition else e
    return np.where(condition.reshape(condition.shape + (1,) * (t.ndim - condition.ndim)), t, e)


_SELECTS = "takes {1} where {0} is true, and {2} elsewhere."

SELECT = OpType(
    "Select", "condition:bool t:T e:T", _select_rule, _select, Effect.MAY_SHARE, _SELECTS,
    recheck=True,
)  # fmt: skip

SELECT_V2 = OpType(
    "SelectV2",
    takes="condition:bool t:T e:T",
    infer=lambda condition, t, e: Spec(
        t.dtype.base_dtype, shapes.broadcast(condition.shape, shapes.broadcast(t.shape, e.shape))
    ),
    kernel=np.where,
    effect=Effect.ALLOCATES,
    sentence=_SELECTS,
)
