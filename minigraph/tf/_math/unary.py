"""Elementwise functions of one tensor, each with its derivative."""

import math
from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import elementwise as ops
from minigraph.engine.ops.arithmetic import ABS, MUL, NEG
from minigraph.engine.ops.op_def import OpType
from minigraph.tf._array.filling import zeros_like
from minigraph.tf._core.building import build, of_one
from minigraph.tf._core.gradient_registry import gradient_of, stops_gradient

__all__ = [
    "abs", "acos", "asin", "atan", "ceil", "cos", "cosh", "erf", "exp", "expm1", "floor", "log",
    "log1p", "negative", "reciprocal", "rint", "round", "rsqrt", "sigmoid", "sign", "sin", "sinh",
    "sqrt", "square", "tan", "tanh",
]  # fmt: skip

Function = Callable[..., Tensor]


def with_derivative(
    kind: OpType, derivative: Callable[[Tensor, Tensor], Any], times: OpType = MUL
) -> Function:
    """Register `derivative(x, y)` for an op y = f(x), and return the op's `tf` function."""

    @gradient_of(kind)
    def chain_rule(op: Operation, grad: Tensor) -> list[Tensor]:
        # As in TensorFlow, x is read after the gradient arrives. That decides its races.
        with op.graph.control_dependencies([grad]):
            return [build(times, derivative(op.inputs[0], op.outputs[0]), grad)]

    return of_one(kind)


square = with_derivative(ops.SQUARE, lambda x, y: x * 2)
exp = with_derivative(ops.EXP, lambda x, y: y)
expm1 = with_derivative(ops.EXPM1, lambda x, y: exp(x))
log = with_derivative(ops.LOG, lambda x, y: reciprocal(x))
log1p = with_derivative(ops.LOG1P, lambda x, y: reciprocal(1 + x))
sin = with_derivative(ops.SIN, lambda x, y: cos(x))
cos: Function = with_derivative(ops.COS, lambda x, y: -sin(x))
tan = with_derivative(ops.TAN, lambda x, y: reciprocal(square(cos(x))))
asin = with_derivative(ops.ASIN, lambda x, y: rsqrt(1 - square(x)))
acos = with_derivative(ops.ACOS, lambda x, y: -rsqrt(1 - square(x)))
atan = with_derivative(ops.ATAN, lambda x, y: reciprocal(1 + square(x)))
sinh = with_derivative(ops.SINH, lambda x, y: cosh(x))
cosh: Function = with_derivative(ops.COSH, lambda x, y: sinh(x))
tanh = with_derivative(ops.TANH, lambda x, y: 1 - square(y))
sigmoid = with_derivative(ops.SIGMOID, lambda x, y: y * (1 - y))
erf = with_derivative(ops.ERF, lambda x, y: 2 / math.sqrt(math.pi) * exp(-square(x)))

# These three give 0 where the incoming gradient is 0, even if their derivative is infinite.
sqrt = with_derivative(ops.SQRT, lambda x, y: 0.5 / y, ops.MUL_NO_NAN)
rsqrt: Function = with_derivative(ops.RSQRT, lambda x, y: -0.5 * y**3, ops.MUL_NO_NAN)
reciprocal: Function = with_derivative(ops.RECIPROCAL, lambda x, y: -square(y), ops.MUL_NO_NAN)

negative = of_one(NEG)
gradient_of(NEG)(lambda op, grad: [-grad])

abs = of_one(ABS)
gradient_of(ABS)(lambda op, grad: [grad * sign(op.inputs[0])])

sign: Function = of_one(ops.SIGN)
gradient_of(ops.SIGN)(lambda op, grad: [zeros_like(op.inputs[0])])

floor = of_one(ops.FLOOR)
ceil = of_one(ops.CEIL)
round = rint = of_one(ops.ROUND)
stops_gradient(ops.FLOOR, ops.CEIL, ops.ROUND)
