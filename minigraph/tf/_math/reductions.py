"""Sums, means and extremes along axes."""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.graph import graph_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import reductions as ops
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.values import dtypes
from minigraph.tf._array import filling
from minigraph.tf._array.broadcasting import broadcast_to
from minigraph.tf._array.casting import cast
from minigraph.tf._array.filling import zeros, zeros_like
from minigraph.tf._array.logic import equal, is_finite, not_equal, where
from minigraph.tf._array.shapes import rank, reshape, shape
from minigraph.tf._core.building import build, either, name_scope
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.passing import stop_gradient
from minigraph.tf._core.sources import constant, convert_to_tensor
from minigraph.tf._math.unary import exp, log, sqrt, square

__all__ = [
    "arg_max", "arg_min", "argmax", "argmin", "count_nonzero", "cumprod", "cumsum", "reduce_all",
    "reduce_any", "reduce_logsumexp", "reduce_max", "reduce_mean", "reduce_min", "reduce_prod",
    "reduce_sum",
]  # fmt: skip

Reduce = Callable[[Any, Any, bool, str | None], Tensor]


def _with_old_spellings(reduce: Reduce) -> Callable[..., Tensor]:
    """Give a reduction TensorFlow's signature, with the old and the new argument names."""

    def function(
        input_tensor: Any,
        axis: Any = None,
        keepdims: bool | None = None,
        name: str | None = None,
        reduction_indices: Any = None,
        keep_dims: bool | None = None,
    ) -> Tensor:
        axis = either(axis=axis, reduction_indices=reduction_indices)
        keeps = bool(either(keepdims=keepdims, keep_dims=keep_dims))
        return reduce(input_tensor, axis, keeps, name)

    return function


def _reducing(kind: OpType) -> Callable[..., Tensor]:
    def reduce(x: Any, axis: Any, keepdims: bool, name: str | None) -> Tensor:
        result = build(
            kind, x, _all_axes(x) if axis is None else axis, name=name, keep_dims=keepdims
        )
        if axis is None and not keepdims:
            result.set_shape([])
        return result

    return _with_old_spellings(reduce)


def _all_axes(x: Any) -> Tensor:
    with graph_of(x).as_default():
        if isinstance(x, Tensor) and x.spec.shape is not None:
            return constant(list(range(len(x.spec.shape))), dtypes.int32)
        return filling.range(rank(x))


reduce_sum = _reducing(ops.SUM)
reduce_mean = _reducing(ops.MEAN)
reduce_prod = _reducing(ops.PROD)
reduce_max = _reducing(ops.MAX)
reduce_min = _reducing(ops.MIN)
reduce_all = _reducing(ops.ALL)
reduce_any = _reducing(ops.ANY)


def _with_reduced_axes(op: Operation, reduced: Tensor) -> Tensor:
    """Reshape a tensor like the op's result so that the reduced axes are back, with size 1."""
    x, axes = op.inputs
    if reduced.spec.shape == ():
        return reduced  # a scalar broadcasts to any shape
    return reshape(reduced, build(ops.REDUCED_SHAPE, shape(x), axes))


@gradient_of(ops.SUM)
def _sum_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [broadcast_to(_with_reduced_axes(op, grad), shape(op.inputs[0]))]


@gradient_of(ops.MEAN)
def _mean_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    x, axes = op.inputs
    return [build(ops.MEAN_GRAD, grad, shape(x), axes)]


@gradient_of(ops.MEAN_GRAD)
def _mean_second_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    first, _, axes = op.inputs
    return [reshape(reduce_mean(grad, axes), shape(first))]


@gradient_of(ops.MAX, ops.MIN)
def _extreme_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    """The gradient of Max or Min. Elements that tie share it equally."""
    x, axes = op.inputs
    winners = cast(equal(_with_reduced_axes(op, op.outputs[0]), x), grad.dtype)
    return [winners / reduce_sum(winners, axes, keepdims=True) * _with_reduced_axes(op, grad)]


@gradient_of(ops.PROD)
def _product_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    """The gradient of Prod. Each element's derivative is the product of the others.

    Dividing the whole product by the element would fail at 0, so zeros are counted separately.
    """
    x, axes = op.inputs
    is_zero = cast(equal(x, 0), x.dtype)
    nonzero = x + is_zero
    other_zeros = reduce_sum(is_zero, axes, keepdims=True) - is_zero
    others = reduce_prod(nonzero, axes, keepdims=True) / nonzero
    return [_with_reduced_axes(op, grad) * where(other_zeros > 0, zeros_like(x), others)]


@_with_old_spellings
def reduce_logsumexp(x: Any, axis: Any, keepdims: bool, name: str | None) -> Tensor:
    with name_scope(name, "ReduceLogSumExp", x):
        x = convert_to_tensor(x)
        top = reduce_max(x, axis, keepdims=True)
        shift = stop_gradient(where(is_finite(top), top, zeros_like(top)))
        result = log(reduce_sum(exp(x - shift), axis, keepdims))
        return result + reshape(shift, shape(result))


def reduce_variance(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    with name_scope(name, "reduce_variance", input_tensor):
        mean = reduce_mean(input_tensor, axis, keepdims=True)
        return reduce_mean(square(input_tensor - mean), axis, keepdims)


def reduce_std(
    input_tensor: Any, axis: Any = None, keepdims: bool = False, name: str | None = None
) -> Tensor:
    with name_scope(name, "reduce_std", input_tensor):
        return sqrt(reduce_variance(input_tensor, axis, keepdims))


def count_nonzero(
    input_tensor: Any = None,
    axis: Any = None,
    keepdims: bool | None = None,
    dtype: Any = dtypes.int64,
    name: str | None = None,
    input: Any = None,
    **old_spellings: Any,
) -> Any:
    x = either(input=input, input_tensor=input_tensor)
    with name_scope(name, "count_nonzero", x):
        x = convert_to_tensor(x, name="input_tensor")
        counted = cast(not_equal(x, zeros([], x.dtype)), dtypes.int64)
        return cast(reduce_sum(counted, axis, keepdims, **old_spellings), dtype)


def _locating(kind: OpType) -> Callable[..., Tensor]:
    def function(
        input: Any,
        axis: Any = None,
        name: str | None = None,
        dimension: Any = None,
        output_type: Any = dtypes.int64,
    ) -> Tensor:
        axis = either(axis=axis, dimension=dimension)
        dtype = dtypes.as_dtype(output_type)
        return build(kind, input, 0 if axis is None else axis, name=name, output_type=dtype)

    return function


argmax = arg_max = _locating(ops.ARG_MAX)
argmin = arg_min = _locating(ops.ARG_MIN)


def _running(kind: OpType) -> Callable[..., Tensor]:
    def function(
        x: Any,
        axis: Any = 0,
        exclusive: bool = False,
        reverse: bool = False,
        name: str | None = None,
    ) -> Tensor:
        return build(kind, x, axis, name=name, exclusive=exclusive, reverse=reverse)

    return function


cumsum = _running(ops.CUMSUM)
cumprod = _running(ops.CUMPROD)


@gradient_of(ops.CUMSUM)
def _cumsum_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [cumsum(grad, op.inputs[1], op.attrs["exclusive"], not op.attrs["reverse"])]


@gradient_of(ops.CUMPROD)
def _cumprod_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [_cumsum_gradient(op, grad * cumprod(*op.inputs, **op.attrs))[0] / op.inputs[0]]
