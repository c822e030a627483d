"""Backpropagation, or reverse-mode automatic differentiation. It only builds ops.

For `y = square(x * 3)` the backward pass starts with a gradient of 1 at y. Square's rule gives
`1 * 2 * (x * 3)` at the product, and Mul's rule into `1 * 2 * (x * 3) * 3` at x. A tensor that is
used twice gets a gradient from each use, and so ops are visited in reverse topological order.
"""

from typing import Any

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.indexed_slices import IndexedSlices
from minigraph.engine.graph.mistakes import MissingGradient, mistake_made
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.origin import here
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.nest import as_list
from minigraph.tf._array.filling import fill, zeros_like
from minigraph.tf._array.shapes import shape
from minigraph.tf._autodiff.walk import BackwardPass, carries_gradient
from minigraph.tf._core.building import name_scope
from minigraph.tf._core.gradient_registry import current_pass
from minigraph.tf._core.sources import constant, convert_to_tensor, identity
from minigraph.tf._state.variables import Variable

__all__ = ["IndexedSlices", "UnconnectedGradients", "gradients"]


class UnconnectedGradients:
    """What `gradients` returns for an x on which no y depends: None or zeros."""

    NONE = "none"
    ZERO = "zero"


def gradients(
    ys: Any,
    xs: Any,
    grad_ys: Any = None,
    name: str | None = "gradients",
    colocate_gradients_with_ops: bool = False,
    gate_gradients: bool = False,
    aggregation_method: Any = None,
    stop_gradients: Any = None,
    unconnected_gradients: str = UnconnectedGradients.NONE,
) -> list[Any]:
    """Build, for each x, the gradient of the sum of all elements of all ys.

    With `gate_gradients`, the gradients of one op's inputs all wait for each other.
    """
    if unconnected_gradients not in (UnconnectedGradients.NONE, UnconnectedGradients.ZERO):
        what = f"Unknown value for unconnected_gradients: {unconnected_gradients!r}"
        raise ValueError(teaching(what, "It is 'none' or 'zero'."))
    ys, xs = as_list(ys), as_list(xs)
    if any(given is None for given in ys + xs):
        advice = "None stands where a tensor should. An earlier tf.gradients gives it for no path."
        raise AttributeError(teaching("'NoneType' object has no attribute 'op'", advice))
    weights = [None] * len(ys) if grad_ys is None else as_list(grad_ys)
    if len(weights) != len(ys):
        what = f"Passed {len(weights)} grad_ys for {len(ys)} ys"
        raise ValueError(teaching(what, "Give one for each y, or None to use ones."))
    stops = [] if stop_gradients is None else [x.op for x in as_list(stop_gradients)]

    with name_scope(name, "gradients", [ys, xs]) as scope:
        graph = get_default_graph()
        before = graph.version
        ys = [convert_to_tensor(y, name="y") for y in ys]
        sources = [x._storage if isinstance(x, Variable) else convert_to_tensor(x) for x in xs]
        walk = BackwardPass(sources, ys, stops, gate_gradients)
        current_pass.set(scope)
        for number, (y, weight) in enumerate(zip(ys, weights, strict=True)):
            if carries_gradient(y):
                walk.send(y, _first_gradient(y, weight, f"grad_ys_{number}"))
        walk.through(None)
        found = [walk.total(source) for source in sources]
        graph.private_ops.difference_update(graph.built_since(before))  # a gradient may use them
        for source in (x for x, grad in zip(sources, found, strict=True) if grad is None):
            reached = frozenset(tensor for tensor, grads in walk.arrived.items() if grads)
            if not stops:
                mistake_made(MissingGradient(source, ys, reached, here()))
        if unconnected_gradients == UnconnectedGradients.NONE:
            return found
        return [zeros_like(x) if grad is None else grad for x, grad in zip(xs, found, strict=True)]


def _first_gradient(y: Tensor, weight: Any, name: str) -> Tensor:
    if y.dtype.is_complex:
        what = "minigraph has no gradients of complex numbers."
        raise NotImplementedError(teaching(what, "Keep the real and imaginary parts apart."))
    if weight is None:
        return fill(shape(y), constant(1, y.dtype, name=name))
    return identity(convert_to_tensor(weight, preferred_dtype=y.dtype), name)
