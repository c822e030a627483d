"""Helpers for shape rules: reading axes and sizes from inputs that may be only partly known."""

import functools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from minigraph.engine.ops.op_def import Spec
from minigraph.engine.values import shapes
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.shapes import Shape, Size


def number(spec: Spec) -> Size:
    """The one number in a scalar input, if it is known."""
    shapes.with_rank(spec.shape, 0)
    return None if spec.known is None else spec.known.item()


def vector(spec: Spec) -> Shape:
    """The numbers in a vector input, with None for those that are not known."""
    shapes.with_rank(spec.shape, 1)
    return spec.as_shape()


def sizes(spec: Spec) -> Shape:
    """The shape that a vector input describes. Negative sizes are an error."""
    return checked(vector(spec))


def checked(shape: Shape) -> Shape:
    """Return the shape, or raise ValueError if a size is negative."""
    for size in shape or ():
        if size is not None and size < 0:
            advice = "Only reshape works a size out from -1. Use tf.shape(x)[axis] here."
            raise ValueError(teaching(f"Dimension {size} must be >= 0", advice))
    return shape


def place(axis: int, rank: int, what: str = "") -> int:
    """Convert an axis, which may be negative, to a position. `what` is the error if it has none."""
    if not -rank <= axis < rank:
        needed = axis + 1 if axis >= 0 else -axis
        what = what or f"Shape must be at least rank {needed} but is rank {rank}"
        advice = f"There is no axis {axis} among {rank}. Axes count from 0, or back from -1."
        raise ValueError(teaching(what, advice))
    return axis % rank


def distinct(named: Shape, rank: int, what: str) -> None:
    """Raise ValueError unless each of these axes exists and is listed only once."""
    known = [place(axis, rank, what.format(axis)) for axis in named or () if axis is not None]
    if len(set(known)) < len(known):
        raise ValueError(teaching(f"An axis is specified more than once: {named}", "Drop one."))


def spliced(shape: tuple[Size, ...], axis: int, *middle: Size) -> tuple[Size, ...]:
    """The shape with these sizes in place of one axis."""
    return (*shape[:axis], *middle, *shape[axis + 1 :])


def unknown(shape: Shape, more: int = 0) -> Shape:
    """A shape of unknown sizes, whose rank is that of `shape` plus `more`."""
    return None if shape is None else (None,) * (len(shape) + more)


def merged(alike: Iterable[Shape]) -> Shape:
    """All that is known about a shape that several tensors must share."""
    return functools.reduce(shapes.merge, alike, None)


@contextmanager
def rephrased(what: str, advice: str) -> Iterator[None]:
    """Add an op's own text to a shape error raised in the `with` block, and replace the advice."""
    try:
        yield
    except ValueError as clash:
        raise ValueError(teaching(f"{str(clash).splitlines()[0]}. {what}", advice)) from None


def total(parts: list[Size]) -> Size:
    """The sum of the sizes, or None if one is unknown."""
    known = tuple(parts)
    return sum(known) if shapes.is_known(known) else None
