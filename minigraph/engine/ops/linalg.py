"""Ops on matrices. The last two axes are the matrix, and any earlier axes are a batch."""

import dataclasses
from typing import Any

import numpy as np

from minigraph.engine.ops import axes
from minigraph.engine.ops.arithmetic import MAT_MUL
from minigraph.engine.ops.op_def import Effect, OpType, Spec
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import InvalidArgumentError

BATCH_MAT_MUL = dataclasses.replace(MAT_MUL, name="BatchMatMulV2")

EYE = OpType(
    "Eye",
    takes="shape:index",
    infer=lambda shape, dtype: Spec(dtype, axes.sizes(shape)),
    kernel=lambda shape, dtype: np.broadcast_to(
        np.eye(shape[-2], shape[-1], dtype=bool), shape.tolist()
    ),
    effect=Effect.ALLOCATES,
    sentence="makes a matrix with ones on its diagonal: {out}.",
    recheck=True,
)


def _diag_rule(x: Spec) -> Spec:
    if x.shape is None:
        return Spec(x.dtype.base_dtype, None)
    return Spec(x.dtype.base_dtype, (*x.shape, x.shape[axes.place(-1, len(x.shape))]))


MATRIX_DIAG = OpType(
    "MatrixDiag",
    takes="diagonal:T",
    infer=_diag_rule,
    kernel=lambda x: np.where(np.eye(x.shape[-1], dtype=bool), x[..., None], np.zeros((), x.dtype)),
    effect=Effect.ALLOCATES,
    sentence="puts {0} on the diagonal of a matrix of zeros.",
    allows=(*dtypes.NUMBERS, dtypes.bool_),
    recheck=True,
)


def _diag_part_rule(x: Spec) -> Spec:
    if x.shape is None:
        return Spec(x.dtype.base_dtype, None)
    sides = x.shape[axes.place(-2, len(x.shape)) :]
    return Spec(x.dtype.base_dtype, (*x.shape[:-2], min(sides) if shapes.is_known(sides) else None))


MATRIX_DIAG_PART = OpType(
    "MatrixDiagPart",
    takes="input",
    infer=_diag_part_rule,
    kernel=lambda x: x.diagonal(0, -2, -1),
    effect=Effect.ALLOCATES,
    sentence="copies the diagonal of {0}: {out}.",
)


def _square_rule(x: Spec) -> Spec:
    if x.shape is not None:
        shapes.merge(x.shape[axes.place(-2, len(x.shape)) : -1], x.shape[-1:])
    return Spec(x.dtype.base_dtype, x.shape)


def _invert(x: Value) -> Any:
    try:
        return np.linalg.inv(x)
    except np.linalg.LinAlgError:
        advice = "Only a square matrix with independent rows has an inverse."
        raise InvalidArgumentError.saying("Input is not invertible.", advice) from None


def _factor(x: Value) -> Any:
    try:
        return np.linalg.cholesky(x)
    except np.linalg.LinAlgError:
        what = "Cholesky decomposition was not successful."
        raise InvalidArgumentError.saying(what, "The matrix must be positive definite.") from None


_WIDE_FLOATS = (dtypes.float32, dtypes.float64)

MATRIX_INVERSE = OpType(
    "MatrixInverse",
    takes="input:T",
    infer=_square_rule,
    kernel=_invert,
    effect=Effect.ALLOCATES,
    sentence="inverts the matrix {0}, giving {out}.",
    allows=_WIDE_FLOATS,
)

MATRIX_DETERMINANT = OpType(
    "MatrixDeterminant",
    takes="input:T",
    infer=lambda x: _square_rule(x)._replace(shape=x.shape and x.shape[:-2]),
    kernel=np.linalg.det,
    effect=Effect.ALLOCATES,
    sentence="takes the determinant of {0}: {out}.",
    allows=_WIDE_FLOATS,
)
CHOLESKY = OpType(
    "Cholesky",
    takes="input:T",
    infer=_square_rule,
    kernel=_factor,
    effect=Effect.ALLOCATES,
    sentence="finds the lower triangle whose product with its own transpose is {0}: {out}.",
    allows=_WIDE_FLOATS,
)
