"""Ops that print or call Python. Neither happens unless the run needs the op."""

import pprint
import sys
from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.operators import Operand
from minigraph.engine.ops.callbacks import PY_FUNC
from minigraph.engine.ops.messages import PRINT, PRINT_V2
from minigraph.engine.values import nest
from minigraph.engine.values.dtypes import as_dtype
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build, build_op
from minigraph.tf._core.gradient_registry import passes_gradient

__all__ = ["Print", "numpy_function", "print", "py_func"]

ELEMENTS_SHOWN = 3


def py_func(
    func: Callable[..., Any], inp: Any, Tout: Any, stateful: bool = True, name: str | None = None
) -> Any:
    """Call `func` on NumPy data each time that the op runs. The results' shapes are unknown."""
    if not callable(func):
        what = f"Expected func to be callable, got func of type {type(func)}"
        raise ValueError(teaching(what, "Pass the function itself, and its arguments in a list."))
    several = isinstance(Tout, list | tuple)
    types = tuple(as_dtype(dtype).base_dtype for dtype in (Tout if several else [Tout]))
    name = name or ("PyFunc" if stateful else "PyFuncStateless")
    op = build_op(PY_FUNC, inp, name=name, func=func, Tout=types, stateful=stateful)
    return (list(op.outputs) or op) if several else op.outputs[0]


def numpy_function(func: Callable[..., Any], inp: Any, Tout: Any, name: str | None = None) -> Any:
    return py_func(func, inp, Tout, name=name)


def Print(
    input_: Any,
    data: Any,
    message: str | None = None,
    first_n: int | None = None,
    summarize: int | None = None,
    name: str | None = None,
) -> Tensor:
    """Build an identity that prints `data` to standard error. It runs only if it is used."""
    first_n = -1 if first_n is None else first_n
    summarize = ELEMENTS_SHOWN if summarize is None else summarize
    return build(
        PRINT, input_, data, name=name, message=message or "", first_n=first_n, summarize=summarize
    )


class _Gap:
    """A placeholder for a tensor's value in the text to print."""

    def __repr__(self) -> str:
        return "\0"


def print(
    *inputs: Any,
    output_stream: Any = None,
    summarize: int | None = None,
    sep: str = " ",
    end: str = "\n",
    name: str | None = None,
) -> Operation:
    """Build an op that prints. It has no output, so fetch it or use it as a control dependency."""
    if output_stream not in (None, sys.stdout, sys.stderr):
        what = f"Unsupported output stream: {output_stream!r}"
        raise ValueError(teaching(what, "minigraph prints to sys.stdout or sys.stderr."))
    tensors = [leaf for leaf in nest.flatten(inputs) if isinstance(leaf, Operand)]
    gapped = nest.map_leaves(lambda leaf: _Gap() if isinstance(leaf, Operand) else leaf, inputs)
    text = sep.join(part if isinstance(part, str) else pprint.pformat(part) for part in gapped)
    return build_op(
        PRINT_V2,
        tensors,
        name=name,
        pieces=tuple((text + end).split(repr(_Gap()))),
        summarize=ELEMENTS_SHOWN if summarize is None else summarize,
        output_stream="stdout" if output_stream is sys.stdout else "stderr",
    )


passes_gradient(PRINT)
