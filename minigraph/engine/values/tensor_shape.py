"""TensorShape and Dimension: the public classes for static shapes, as in TensorFlow 1."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from numbers import Integral
from typing import Any

from minigraph.engine.values import shapes
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.shapes import Shape, Size

_ASK_THE_RUN = "That size is not known until the run. tf.shape(x) gives it as a tensor."


def _sizewise(operation: Callable[[int, int], Any], wrap: bool = True) -> Any:
    """Make an operator method for Dimension. Its result is unknown if either size is unknown."""

    def method(self: Dimension, other: Any) -> Any:
        if not isinstance(other, Dimension | Integral | None):
            return NotImplemented
        a, b = self.value, size_of(other)
        answer = None if a is None or b is None else operation(a, b)
        return Dimension(answer) if wrap else answer

    return method


class Dimension:
    """The size of one axis. Its `value` is None where the size is unknown."""

    def __init__(self, value: Any) -> None:
        self.value: Size = size_of(value)

    __add__ = __radd__ = _sizewise(operator.add)
    __mul__ = __rmul__ = _sizewise(operator.mul)
    __sub__ = _sizewise(operator.sub)
    __rsub__ = _sizewise(lambda a, b: b - a)
    __floordiv__ = _sizewise(operator.floordiv)
    __rfloordiv__ = _sizewise(lambda a, b: b // a)
    __mod__ = _sizewise(operator.mod)
    __eq__ = _sizewise(operator.eq, wrap=False)
    __ne__ = _sizewise(operator.ne, wrap=False)
    __lt__ = _sizewise(operator.lt, wrap=False)
    __le__ = _sizewise(operator.le, wrap=False)
    __gt__ = _sizewise(operator.gt, wrap=False)
    __ge__ = _sizewise(operator.ge, wrap=False)

    def is_compatible_with(self, other: Any) -> bool:
        return shapes.compatible((self.value,), (size_of(other),))

    def merge_with(self, other: Any) -> Dimension:
        if not self.is_compatible_with(other):
            what = f"Dimensions {self} and {Dimension(other)} are not compatible"
            raise ValueError(teaching(what, "Tensors that go together row by row need as many."))
        return Dimension(other if self.value is None else self)

    def __index__(self) -> int:
        if self.value is None:
            raise TypeError(teaching("__int__ returned non-int (type NoneType)", _ASK_THE_RUN))
        return self.value

    def __float__(self) -> float:
        what = "float() argument must be a string or a number, not 'Dimension'"
        raise TypeError(teaching(what, "Convert it with int(...) first."))

    def __repr__(self) -> str:
        return f"Dimension({self.value})"

    def __str__(self) -> str:
        return "?" if self.value is None else str(self.value)


class TensorShape:
    """A list of Dimensions. `sizes` is None if even the rank is unknown."""

    def __init__(self, dims: Any) -> None:
        self.sizes: Shape = as_shape(dims)

    @property
    def dims(self) -> list[Dimension] | None:
        return None if self.sizes is None else list(self)

    @property
    def rank(self) -> int | None:
        return None if self.sizes is None else len(self.sizes)

    ndims = rank

    def as_list(self) -> list[Size]:
        return list(self._require_rank("as_list() is not defined on an unknown TensorShape."))

    def num_elements(self) -> int | None:
        return math.prod(self.sizes) if shapes.is_known(self.sizes) else None

    def is_fully_defined(self) -> bool:
        return shapes.is_known(self.sizes)

    def is_compatible_with(self, other: Any) -> bool:
        return shapes.compatible(self.sizes, as_shape(other))

    def assert_is_compatible_with(self, other: Any) -> None:
        if not self.is_compatible_with(other):
            what = f"Shapes {self} and {TensorShape(other)} are incompatible"
            raise ValueError(teaching(what, "No value can have both. Check where each comes from."))

    def assert_is_fully_defined(self) -> None:
        if not self.is_fully_defined():
            raise ValueError(teaching(f"Shape {self} is not fully defined", _ASK_THE_RUN))

    def merge_with(self, other: Any) -> TensorShape:
        if not self.is_compatible_with(other):
            what = f"Shapes {self} and {TensorShape(other)} are not compatible"
            raise ValueError(teaching(what, "Shapes merge only if their known sizes agree."))
        return TensorShape(shapes.merge(self.sizes, as_shape(other)))

    def most_specific_compatible_shape(self, other: Any) -> TensorShape:
        return TensorShape(shapes.common(self.sizes, as_shape(other)))

    def with_rank(self, rank: int) -> TensorShape:
        if self.rank not in (None, rank):
            what = f"Shape {self} must have rank {rank}"
            raise ValueError(
                teaching(what, "The rank is the number of axes. Reshape to change it.")
            )
        return TensorShape(shapes.with_rank(self.sizes, rank))

    def assert_has_rank(self, rank: int) -> None:
        self.with_rank(rank)

    def with_rank_at_least(self, rank: int) -> TensorShape:
        if self.rank is not None and self.rank < rank:
            what = f"Shape {self} must have rank at least {rank}"
            raise ValueError(teaching(what, "It has too few axes. tf.expand_dims adds one."))
        return self

    def with_rank_at_most(self, rank: int) -> TensorShape:
        if self.rank is not None and self.rank > rank:
            what = f"Shape {self} must have rank at most {rank}"
            raise ValueError(teaching(what, "It has too many axes. tf.squeeze removes some."))
        return self

    def concatenate(self, other: Any) -> TensorShape:
        return TensorShape(shapes.join(self.sizes, as_shape(other)))

    __add__ = concatenate

    def __radd__(self, other: Any) -> TensorShape:
        return TensorShape(other).concatenate(self)

    def _require_rank(self, message: str) -> tuple[Size, ...]:
        if self.sizes is None:
            advice = (
                "Not even the number of axes is known. Give one with set_shape, or use tf.shape."
            )
            raise ValueError(teaching(message, advice))
        return self.sizes

    def __getitem__(self, key: Any) -> Any:
        picked = None if self.sizes is None else list(self.sizes)[key]
        return TensorShape(picked) if isinstance(key, slice) else Dimension(picked)

    def __iter__(self) -> Iterator[Dimension]:
        return map(Dimension, self._require_rank("Cannot iterate over a shape with unknown rank."))

    def __len__(self) -> int:
        return len(self._require_rank("Cannot take the length of shape with unknown rank."))

    def __bool__(self) -> bool:
        return self.sizes is not None

    def __eq__(self, other: object) -> bool:
        try:
            # An unknown size equals nothing, not even another unknown size.
            return self.dims == TensorShape(other).dims
        except TypeError:
            return NotImplemented

    def __repr__(self) -> str:
        return f"TensorShape({self.dims})"

    def __str__(self) -> str:
        return shapes.show(self.sizes)


def size_of(value: Any) -> Size:
    """Convert a number, a Dimension or None to a Size, and check it."""
    if isinstance(value, Dimension):
        return value.value
    if value is None:
        return None
    if isinstance(value, float) and not value.is_integer():
        advice = "A size is a whole number. Python's `/` gives a float, and `//` does not."
        raise ValueError(teaching(f"Ambiguous dimension: {value}", advice))
    if int(value) < 0:
        advice = "In a static shape, None stands for an unknown size. Only reshape takes -1."
        raise ValueError(teaching(f"Dimension {value} must be >= 0", advice))
    return int(value)


def as_shape(dims: Any) -> Shape:
    """Convert a list, a TensorShape, a single size or None to a Shape."""
    if isinstance(dims, TensorShape):
        return dims.sizes
    if dims is None:
        return None
    return tuple(map(size_of, dims if isinstance(dims, Iterable) else [dims]))
