"""Comparisons, logical ops, and choosing elements by a condition."""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.graph import graph_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.operators import exclusive_or
from minigraph.engine.ops import arithmetic, elementwise
from minigraph.engine.ops.gather_and_scatter import WHERE
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.broadcasting import unbroadcast
from minigraph.tf._array.filling import zeros, zeros_like
from minigraph.tf._core.building import build, name_scope, of_one, of_two
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.sources import convert_to_tensor

__all__ = [
    "equal", "greater", "greater_equal", "is_finite", "is_inf", "is_nan", "less", "less_equal",
    "logical_and", "logical_not", "logical_or", "logical_xor", "not_equal", "where", "where_v2",
]  # fmt: skip


equal = of_two(elementwise.EQUAL)
not_equal = of_two(elementwise.NOT_EQUAL)
less = of_two(arithmetic.LESS)
less_equal = of_two(arithmetic.LESS_EQUAL)
greater = of_two(arithmetic.GREATER)
greater_equal = of_two(arithmetic.GREATER_EQUAL)
logical_and = of_two(arithmetic.LOGICAL_AND)
logical_or = of_two(arithmetic.LOGICAL_OR)
logical_not = of_one(arithmetic.LOGICAL_NOT)
is_nan = of_one(elementwise.IS_NAN)
is_inf = of_one(elementwise.IS_INF)
is_finite = of_one(elementwise.IS_FINITE)


def logical_xor(x: Any, y: Any, name: str = "LogicalXor") -> Any:
    return exclusive_or(graph_of(x, y), x, y, name)


def _choosing(kind: OpType) -> Callable[..., Tensor]:
    def where(condition: Any, x: Any = None, y: Any = None, name: str | None = None) -> Tensor:
        """Take x where the condition is true, and y elsewhere.

        Without x and y, return the indices at which the condition is true.
        """
        if x is None and y is None:
            with name_scope(name, "Where", condition) as scope:
                return build(WHERE, convert_to_tensor(condition, name="condition"), name=scope)
        if x is None or y is None:
            what = "x and y must both be non-None or both be None."
            raise ValueError(teaching(what, "Give a value for each side of the condition."))
        return build(kind, condition, x, y, name=name)

    return where


where = _choosing(elementwise.SELECT)
where_v2 = _choosing(elementwise.SELECT_V2)


@gradient_of(elementwise.SELECT)
def _select_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    condition, no_gradient = op.inputs[0], zeros_like(op.inputs[1])
    return [None, where(condition, grad, no_gradient), where(condition, no_gradient, grad)]


@gradient_of(elementwise.SELECT_V2)
def _select_v2_gradient(op: Operation, grad: Tensor) -> list[Tensor | None]:
    (condition, x, y), zero = op.inputs, zeros([], grad.dtype)
    by_x = unbroadcast(where_v2(condition, grad, zero), x, op.outputs[0])
    return [None, by_x, unbroadcast(where_v2(condition, zero, grad), y, op.outputs[0])]
