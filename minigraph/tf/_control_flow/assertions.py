"""Assert and the other checks. Like any op, a check does nothing unless the run needs it."""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import arithmetic
from minigraph.engine.ops.elementwise import EQUAL, NOT_EQUAL
from minigraph.engine.ops.messages import ASSERT, assertion_failed
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.literals import literal
from minigraph.tf._array.shapes import rank as tf_rank
from minigraph.tf._array.shapes import shape as tf_shape
from minigraph.tf._control_flow.callbacks import ELEMENTS_SHOWN
from minigraph.tf._core.building import build, build_op, name_scope
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._math.reductions import reduce_all

__all__ = [
    "Assert", "assert_equal", "assert_greater", "assert_greater_equal", "assert_less",
    "assert_less_equal", "assert_negative", "assert_non_negative", "assert_non_positive",
    "assert_none_equal", "assert_positive", "assert_rank",
]  # fmt: skip

Check = Callable[..., Operation]


def Assert(
    condition: Any, data: Any, summarize: int | None = None, name: str | None = None
) -> Operation:
    """An op that fails, showing `data`, if the condition is false."""
    with name_scope(name, "Assert", [condition, data]):
        shown = ELEMENTS_SHOWN if summarize is None else summarize
        return build_op(ASSERT, condition, data, summarize=shown)


def _comparing(default_name: str, kind: OpType, sign: str) -> Check:
    def check(
        x: Any,
        y: Any,
        data: Any = None,
        summarize: int | None = None,
        message: Any = None,
        name: str | None = None,
    ) -> Operation:
        with name_scope(name, default_name, [x, y]):
            x, y = convert_to_tensor(x, name="x"), convert_to_tensor(y, name="y")
            if data is None:
                claim = f"Condition x {sign} y did not hold element-wise:"
                data = [claim, f"x ({x.name}) = ", x, f"y ({y.name}) = ", y]
            return _assert_comparison(
                kind, x, y, [message, *data] if message else list(data), summarize
            )

    return check


def _comparing_with_zero(default_name: str, kind: OpType, sign: str) -> Check:
    def check(
        x: Any,
        data: Any = None,
        summarize: int | None = None,
        message: Any = None,
        name: str | None = None,
    ) -> Operation:
        with name_scope(name, default_name, x):
            x = convert_to_tensor(x, name="x")
            if data is None:
                claim = f"Condition x {sign} 0 did not hold element-wise:"
                data = [message or "", claim, f"x ({x.name}) = ", x]
            return _assert_comparison(kind, x, convert_to_tensor(0, x.dtype), list(data), summarize)

    return check


def _assert_comparison(
    kind: OpType, x: Tensor, y: Tensor, data: list[Any], summarize: int | None
) -> Operation:
    """An Assert of the comparison. If both sides are constants, a failure is raised at once."""
    comparison = build(kind, x, y)
    sides = x.spec.known, y.spec.known
    if all(side is not None for side in sides) and not kind.kernel(*sides).all():
        values = [item.spec.known if isinstance(item, Tensor) else literal(item) for item in data]
        advice = "Both sides are constants, so this was checked while the graph was built."
        error = assertion_failed([x for x in values if x is not None], ELEMENTS_SHOWN, advice)
        error.op = comparison.op
        raise error
    return Assert(reduce_all(comparison), data, summarize)


assert_equal = _comparing("assert_equal", EQUAL, "==")
assert_none_equal = _comparing("assert_none_equal", NOT_EQUAL, "!=")
assert_less = _comparing("assert_less", arithmetic.LESS, "<")
assert_less_equal = _comparing("assert_less_equal", arithmetic.LESS_EQUAL, "<=")
assert_greater = _comparing("assert_greater", arithmetic.GREATER, ">")
assert_greater_equal = _comparing("assert_greater_equal", arithmetic.GREATER_EQUAL, ">=")
assert_positive = _comparing_with_zero("assert_positive", arithmetic.GREATER, ">")
assert_negative = _comparing_with_zero("assert_negative", arithmetic.LESS, "<")
assert_non_negative = _comparing_with_zero("assert_non_negative", arithmetic.GREATER_EQUAL, ">=")
assert_non_positive = _comparing_with_zero("assert_non_positive", arithmetic.LESS_EQUAL, "<=")


def assert_rank(
    x: Any,
    rank: int,
    data: Any = None,
    summarize: int | None = None,
    message: Any = None,
    name: str | None = None,
) -> Operation:
    with name_scope(name, "assert_rank", x):
        x = convert_to_tensor(x, name="x")
        claim = f"Tensor {x.name} must have rank"
        if isinstance(rank, int) and x.shape.rank not in (None, rank):
            what = f"{message or ''} {claim} {rank}.  Received rank {x.shape.rank}, shape {x.shape}"
            advice = "Its number of axes is known, so this was checked while the graph was built."
            raise ValueError(teaching(what.lstrip(), advice))
        if data is None:
            data = [message or "", claim, rank, "Received shape: ", tf_shape(x)]
        return Assert(build(EQUAL, tf_rank(x), rank), data, summarize)
