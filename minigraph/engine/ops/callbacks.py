"""PyFunc: an op that leaves the graph to call Python. Values are copied on the way out and in."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import Effect, KernelContext, OpType, Spec
from minigraph.engine.values import dtypes, errors
from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.dtypes import DType
from minigraph.engine.values.errors import InvalidArgumentError, OpError
from minigraph.engine.values.literals import coerce

_OP_ERRORS: dict[type[Exception], type[OpError]] = {
    ValueError: InvalidArgumentError,
    TypeError: InvalidArgumentError,
    StopIteration: errors.OutOfRangeError,
    MemoryError: errors.ResourceExhaustedError,
    NotImplementedError: errors.UnimplementedError,
}


def _call(
    context: KernelContext,
    *inputs: Value,
    func: Callable[..., Any],
    Tout: Sequence[DType],
    stateful: bool,
) -> list[Value]:
    answer = context.call(partial(_answer, func, Tout), [allocate(value) for value in inputs])
    if isinstance(answer, OpError):
        raise answer
    return [allocate(value) for value in answer]


def _answer(func: Callable[..., Any], types: Sequence[DType], *inputs: Value) -> Any:
    """Call the function, and return its results as values, or the error that the op raises."""
    try:
        result = func(*(allocate(value) if value.ndim else value[()] for value in inputs))
    except Exception as fault:
        return _translated(fault)
    try:
        return _results(getattr(func, "__name__", "pyfunc"), result, types)
    except OpError as error:
        return error


def _translated(fault: Exception) -> OpError:
    kind = next(
        (new for old, new in _OP_ERRORS.items() if isinstance(fault, old)), errors.UnknownError
    )
    error = kind.saying(
        f"{type(fault).__name__}: {fault}",
        "The Python function raised this during the run. It is given NumPy data, not tensors.",
    )
    error.__cause__ = fault.with_traceback(fault.__traceback__ and fault.__traceback__.tb_next)
    return error


def _results(name: str, result: Any, types: Sequence[DType]) -> list[Value]:
    several = result if isinstance(result, list | tuple) else [] if result is None else [result]
    if len(several) != len(types):
        raise InvalidArgumentError.saying(
            f"{name} returns {len(several)} values, but expects to see {len(types)} values.",
            "Tout has one type for each result, and a list counts as several results. "
            "For one tensor, return a NumPy array; for none, pass Tout=[].",
        )
    values = [_as_value(one) for one in several]
    for number, (value, expected) in enumerate(zip(values, types, strict=True)):
        found = dtypes.as_dtype(value.dtype)
        if found is not expected:
            raise InvalidArgumentError.saying(
                f"{number}-th value returned by {name} is {found.kernel_name}, "
                f"but expects {expected.kernel_name}",
                "Python's numbers have 64 bits, and nothing is cast. "
                f"Return np.asarray(result, np.{expected.numpy.name}), or change Tout.",
            )
    return values


def _as_value(result: Any) -> Value:
    advice = "The function must return NumPy arrays, numbers or strings, and never tensors."
    try:
        return coerce(result, dtypes.as_dtype(np.asarray(result).dtype))
    except NotImplementedError as refusal:  # how a tensor answers NumPy
        raise errors.UnimplementedError.saying(str(refusal).splitlines()[0], advice) from None
    except (TypeError, ValueError):
        what = f"Unsupported object type {type(result).__name__}"
        raise errors.InternalError.saying(what, advice) from None


PY_FUNC = OpType(
    "PyFunc",
    takes="*input",
    infer=lambda *_, Tout, **__: [Spec(dtype, None) for dtype in Tout],
    kernel=_call,
    effect=Effect.CALLS,
    sentence="calls its Python function.",
    needs_context=True,
)
