"""Linear algebra."""

import math
from numbers import Integral
from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import axes as axis_rules
from minigraph.engine.ops import linalg as ops
from minigraph.engine.ops.arithmetic import MAT_MUL
from minigraph.engine.values import dtypes
from minigraph.engine.values.errors import teaching
from minigraph.tf._array import filling
from minigraph.tf._array.broadcasting import unbroadcast
from minigraph.tf._array.concat_and_split import concat
from minigraph.tf._array.logic import where_v2
from minigraph.tf._array.shapes import reshape, shape, transpose
from minigraph.tf._core.building import build, either, name_scope, refuse
from minigraph.tf._core.gradient_registry import gradient_of
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._math import unary
from minigraph.tf._math.reductions import reduce_max, reduce_prod, reduce_sum
from minigraph.tf._math.unary import sqrt

__all__ = [
    "cholesky",
    "cholesky_solve",
    "diag",
    "diag_part",
    "einsum",
    "eye",
    "matmul",
    "matrix_band_part",
    "matrix_determinant",
    "matrix_diag",
    "matrix_diag_part",
    "matrix_inverse",
    "matrix_solve",
    "matrix_transpose",
    "norm",
    "tensordot",
    "trace",
]  # fmt: skip


def matmul(
    a: Any,
    b: Any,
    transpose_a: bool = False,
    transpose_b: bool = False,
    adjoint_a: bool = False,
    adjoint_b: bool = False,
    a_is_sparse: bool = False,
    b_is_sparse: bool = False,
    name: str | None = None,
) -> Tensor:
    """Multiply matrices. The `is_sparse` arguments are only hints for speed, and are ignored."""
    with name_scope(name, "MatMul", [a, b]) as scope:
        a, b = convert_to_tensor(a, name="a"), convert_to_tensor(b, name="b")
        if a.dtype.is_complex:
            refuse("matmul of complex numbers", adjoint_a=adjoint_a, adjoint_b=adjoint_b)
        may_be_batch = any(x.shape.rank is None or x.shape.rank > 2 for x in (a, b))
        flips = {"transpose_a": transpose_a or adjoint_a, "transpose_b": transpose_b or adjoint_b}
        return build(ops.BATCH_MAT_MUL if may_be_batch else MAT_MUL, a, b, name=scope, **flips)


@gradient_of(MAT_MUL, ops.BATCH_MAT_MUL)
def _matmul_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    a, b = op.inputs
    flip_a, flip_b = (bool(op.attrs.get(flag)) for flag in ("transpose_a", "transpose_b"))
    by_a = matmul(b, grad, flip_b, True) if flip_a else matmul(grad, b, False, not flip_b)
    by_b = matmul(grad, a, True, flip_a) if flip_b else matmul(a, grad, not flip_a, False)
    if a.shape.rank == b.shape.rank == 2:
        return [by_a, by_b]
    return [unbroadcast(by_a, a, by_a), unbroadcast(by_b, b, by_b)]


def tensordot(a: Any, b: Any, axes: Any, name: str | None = None) -> Tensor:
    """Sum products over the given axes, by reshaping both tensors to matrices for one matmul."""
    with name_scope(name, "Tensordot", [a, b]) as scope:
        a, b = convert_to_tensor(a, name="a"), convert_to_tensor(b, name="b")
        if isinstance(axes, Integral):
            axes = list(range(-int(axes), 0)), list(range(int(axes)))
        (left, left_sizes), (right, right_sizes) = _as_matrix(a, axes[0]), _as_matrix(b, axes[1])
        return reshape(matmul(left, right, transpose_b=True), left_sizes + right_sizes, scope)


def _as_matrix(x: Tensor, summed: Any) -> tuple[Tensor, list[Any]]:
    """Reshape to (other axes, summed axes). Also return the sizes of the other axes."""
    rank = len(x.shape)
    listed = [summed] if isinstance(summed, Integral) else summed
    inner = [axis_rules.place(int(axis), rank) for axis in listed]
    free = [axis for axis in range(rank) if axis not in inner]
    sizes: list[Any] = [
        shape(x)[axis] if size is None else size for axis, size in enumerate(x.shape.as_list())
    ]
    sides = [math.prod(sizes[axis] for axis in group) for group in (free, inner)]
    return reshape(transpose(x, free + inner), sides), [sizes[axis] for axis in free]


def eye(
    num_rows: Any,
    num_columns: Any = None,
    batch_shape: Any = None,
    dtype: Any = dtypes.float32,
    name: str | None = None,
) -> Tensor:
    with name_scope(name, "eye", [num_rows, num_columns, batch_shape]):
        sizes: Any = [num_rows, num_rows if num_columns is None else num_columns]
        if batch_shape is not None:
            sizes = concat([convert_to_tensor(batch_shape, dtypes.int32), sizes], 0)
        return build(ops.EYE, sizes, name="diag", dtype=dtypes.as_dtype(dtype).base_dtype)


def matrix_diag(diagonal: Any, name: str | None = "diag") -> Tensor:
    return build(ops.MATRIX_DIAG, diagonal, name=name)


def matrix_diag_part(input: Any, name: str | None = "diag_part") -> Tensor:
    return build(ops.MATRIX_DIAG_PART, input, name=name)


gradient_of(ops.MATRIX_DIAG)(lambda op, grad: [matrix_diag_part(grad)])


@gradient_of(ops.MATRIX_DIAG_PART)
def _diag_part_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    sides = shape(op.inputs[0])
    rows = eye(sides[-2], shape(grad)[-1], dtype=grad.dtype)
    columns = eye(shape(grad)[-1], sides[-1], dtype=grad.dtype)
    return [matmul(matmul(rows, matrix_diag(grad)), columns)]


def diag(diagonal: Any, name: str | None = None) -> Tensor:
    """Put a tensor of rank k on the diagonal of one of rank 2k. There are no batch axes."""
    with name_scope(name, "Diag", diagonal) as scope:
        diagonal = convert_to_tensor(diagonal, name="diagonal")
        if diagonal.shape.rank in (0, 1):
            return matrix_diag(diagonal, scope)
        sizes = shape(diagonal)
        return reshape(matrix_diag(reshape(diagonal, [-1])), concat([sizes, sizes], 0), scope)


def diag_part(input: Any, name: str | None = None) -> Tensor:
    with name_scope(name, "DiagPart", input) as scope:
        input = convert_to_tensor(input, name="input")
        if input.shape.rank in (None, 2):
            return matrix_diag_part(input, scope)
        half = shape(input)[: len(input.shape) // 2]
        return reshape(matrix_diag_part(reshape(input, [reduce_prod(half)] * 2)), half, scope)


def trace(x: Any, name: str | None = None) -> Tensor:
    with name_scope(name, "Trace", x) as scope:
        return reduce_sum(matrix_diag_part(x), -1, name=scope)


def matrix_transpose(a: Any, name: str = "matrix_transpose", conjugate: bool = False) -> Tensor:
    with name_scope(name, values=a):
        a = convert_to_tensor(a, name="a")
        *batch, rows, columns = range(len(a.shape.with_rank_at_least(2)))
        return transpose(a, [*batch, columns, rows], conjugate=conjugate)


def matrix_inverse(input: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    return build(ops.MATRIX_INVERSE, matrix_transpose(input) if adjoint else input, name=name)


@gradient_of(ops.MATRIX_INVERSE)
def _inverse_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    inverse = op.outputs[0]
    return [-matmul(inverse, matmul(grad, inverse, transpose_b=True), transpose_a=True)]


def matrix_solve(matrix: Any, rhs: Any, adjoint: bool = False, name: str | None = None) -> Tensor:
    with name_scope(name, "MatrixSolve", [matrix, rhs]) as scope:
        return matmul(matrix_inverse(matrix, adjoint), rhs, name=scope)


def cholesky(input: Any, name: str | None = None) -> Tensor:
    return build(ops.CHOLESKY, input, name=name)


@gradient_of(ops.CHOLESKY)
def _cholesky_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    """The gradient in Iain Murray, "Differentiation of the Cholesky decomposition" (2016)."""
    inverse = matrix_inverse(op.outputs[0])
    product = matmul(op.outputs[0], grad, transpose_a=True)
    lower = matrix_band_part(product, -1, 0) - matrix_band_part(product, 0, 0) / 2
    one_sided = matmul(matmul(inverse, lower, transpose_a=True), inverse)
    return [(one_sided + matrix_transpose(one_sided)) / 2]


def cholesky_solve(chol: Any, rhs: Any, name: str | None = None) -> Tensor:
    return matrix_solve(chol, matrix_solve(chol, rhs), adjoint=True, name=name)


def matrix_band_part(input: Any, num_lower: int, num_upper: int, name: str | None = None) -> Tensor:
    """Keep this many diagonals below and above the main one. A negative number keeps all."""
    with name_scope(name, "MatrixBandPart", input) as scope:
        x = convert_to_tensor(input, name="input")
        below = filling.range(shape(x)[-2])[:, None] - filling.range(shape(x)[-1])
        kept = ((below <= num_lower) | (num_lower < 0)) & ((-below <= num_upper) | (num_upper < 0))
        return where_v2(kept, x, filling.zeros_like(x), scope)


def einsum(equation: str, *inputs: Any, name: str | None = None) -> Tensor:
    """Broadcast the inputs over all axes, multiply them, and sum the axes not in the result."""
    given, arrow, wanted = equation.replace(" ", "").partition("->")
    terms, axes = given.split(","), sorted(set(given) - {","})
    if not all(term.isalpha() and len(set(term)) == len(term) for term in terms):
        refuse("einsum", **{equation: True})
    wanted = wanted if arrow else "".join(axis for axis in axes if given.count(axis) == 1)
    axes = [*wanted, *(axis for axis in axes if axis not in wanted)]
    with name_scope(name, "einsum", inputs) as scope:
        factors = [
            transpose(x, [term.index(axis) for axis in axes if axis in term])[
                tuple(slice(None) if axis in term else None for axis in axes)
            ]
            for term, x in zip(terms, inputs, strict=True)
        ]
        return reduce_sum(
            math.prod(factors[1:], start=factors[0]),
            list(range(len(wanted), len(axes))),
            name=scope,
        )


def matrix_determinant(input: Any, name: str | None = None) -> Tensor:
    return build(ops.MATRIX_DETERMINANT, input, name=name)


@gradient_of(ops.MATRIX_DETERMINANT)
def _determinant_gradient(op: Operation, grad: Tensor) -> list[Tensor]:
    return [(grad * op.outputs[0])[..., None, None] * matrix_inverse(op.inputs[0], adjoint=True)]


def norm(
    tensor: Any,
    ord: Any = "euclidean",
    axis: Any = None,
    keepdims: bool | None = None,
    name: str | None = None,
    keep_dims: bool | None = None,
) -> Any:
    keepdims = either(keepdims=keepdims, keep_dims=keep_dims)
    of_matrices = isinstance(axis, list | tuple) and len(axis) == 2
    if of_matrices and ord not in ("euclidean", "fro"):
        refuse("norm of a matrix", ord=ord)
    if ord not in ("euclidean", "fro") and (isinstance(ord, str) or ord <= 0):
        what = f"'ord' must be a supported vector norm, got {ord}"
        raise ValueError(teaching(what, "It is 'euclidean', a positive number or np.inf."))
    with name_scope(name, "norm", tensor):
        tensor = convert_to_tensor(tensor)
        if ord in ("euclidean", "fro", 2):
            return sqrt(reduce_sum(tensor * tensor, axis, keepdims))
        sizes = unary.abs(tensor)
        if ord in (1, math.inf):
            return (reduce_sum if ord == 1 else reduce_max)(sizes, axis, keepdims)
        return reduce_sum(sizes**ord, axis, keepdims) ** (1 / ord)
