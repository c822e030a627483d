"""Static shapes: what is known about a tensor's sizes before it runs."""

from typing import TypeGuard

from minigraph.engine.values.errors import teaching

Size = int | None  # None: not known until the run
Shape = tuple[Size, ...] | None  # None: not even the rank is known


def is_known(shape: Shape) -> TypeGuard[tuple[int, ...]]:
    return shape is not None and None not in shape


def show(shape: Shape) -> str:
    """A shape as TensorFlow prints it: `(?, 3)`."""
    return "<unknown>" if shape is None else str(shape).replace("None", "?")


def brackets(shape: Shape) -> str:
    """A shape as error messages print it: `[?,3]`."""
    return "?" if shape is None else str(list(shape)).replace("None", "?").replace(" ", "")


def compatible(a: Shape, b: Shape) -> bool:
    """Whether one value could have both shapes."""
    if a is None or b is None or a == b:
        return True
    return len(a) == len(b) and all(map(_agree, a, b))


def _agree(size: int | None, other: int | None) -> bool:
    return size == other or size is None or other is None


def merge(a: Shape, b: Shape) -> Shape:
    """The shape of a value that has both shapes. Raises ValueError if they are incompatible."""
    if a is None or b is None:
        return b if a is None else a
    advice = f"The shapes {show(a)} and {show(b)} have to be the same; nothing broadcasts here."
    if len(a) != len(b):
        raise ValueError(
            teaching(f"Shapes must be equal rank, but are {len(a)} and {len(b)}", advice)
        )
    for axis, (m, n) in enumerate(zip(a, b, strict=True)):
        if m is not None and n not in (None, m):
            what = f"Dimension {axis} in both shapes must be equal, but are {m} and {n}"
            raise ValueError(teaching(what, advice))
    return tuple(n if m is None else m for m, n in zip(a, b, strict=True))


def common(a: Shape, b: Shape) -> Shape:
    """The most specific shape of a value that has one shape or the other."""
    if a is None or b is None or len(a) != len(b):
        return None
    return tuple(m if m == n else None for m, n in zip(a, b, strict=True))


def join(a: Shape, b: Shape) -> Shape:
    """The axes of `a`, followed by the axes of `b`."""
    return None if a is None or b is None else a + b


def rest(shape: Shape) -> Shape:
    """The shape of one row."""
    return None if shape is None else shape[1:]


def with_rank(shape: Shape, rank: int) -> tuple[Size, ...]:
    """Return the shape with this rank, or raise ValueError if it is known to have another."""
    if shape is None:
        return (None,) * rank
    if len(shape) != rank:
        what = f"Shape must be rank {rank} but is rank {len(shape)}"
        advice = f"This op needs {rank} axes, and was given a tensor of shape {show(shape)}."
        raise ValueError(teaching(what, f"{advice} Reshape or reduce it first."))
    return shape


def broadcast(a: Shape, b: Shape) -> Shape:
    """The shape of an elementwise result, by NumPy's rule."""
    if a is None or b is None:
        return None
    if a == b or not b:
        return a
    rank = max(len(a), len(b))
    sizes = []
    for m, n in zip((1,) * (rank - len(a)) + a, (1,) * (rank - len(b)) + b, strict=True):
        if m not in (None, 1) and n not in (None, 1, m):
            what = (
                f"Dimensions must be equal, but are {m} and {n}. "
                f"Incompatible shapes: {brackets(a)} vs. {brackets(b)}"
            )
            raise ValueError(teaching(what, "From the last axis back, sizes must match or be 1."))
        sizes.append(n if m == 1 or (m is None and n != 1) else m)
    return tuple(sizes)
