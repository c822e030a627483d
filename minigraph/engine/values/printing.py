"""A value as text, in the two forms that TensorFlow prints."""

import numpy as np

from minigraph.engine.values.buffers import Value


def first_elements(value: Value, limit: int) -> str:
    """Format a value as Print and Assert do: `[[1 2][3...]...]`. A negative limit shows all."""
    limit = value.size if limit < 0 else limit
    ellipsis = "..." if value.ndim > 1 and value.size > limit else ""
    return f"[{_leading(value, limit)}{ellipsis}]"


def _leading(value: Value, limit: int) -> str:
    if value.ndim <= 1 or not value.size:
        ellipsis = "..." if value.size > limit else ""
        return " ".join(map(_element, value.ravel()[:limit])) + ellipsis
    starts = range(0, min(limit, value.size), value[0].size)
    pairs = zip(value, starts, strict=False)
    return "".join(f"[{_leading(row, limit - start)}]" for row, start in pairs)


def both_ends(value: Value, limit: int, depth: int = 1) -> str:
    """Format a value as tf.print does: `[0 1 2 ... 7 8 9]`, with one row on each line."""
    if not value.ndim:
        return f'"{_element(value[()])}"' if value.dtype.hasobject else _element(value[()])
    size = len(value)
    is_cut = 0 <= 2 * limit < size
    shown = [*range(limit), None, *range(size - limit, size)] if is_cut else range(size)
    rows = ["..." if n is None else both_ends(value[n, ...], limit, depth + 1) for n in shown]
    gap = " " if value.ndim == 1 else "\n" * (value.ndim - 1) + " " * depth
    return f"[{gap.join(rows)}]"


def _element(element: object) -> str:
    """Format one element. A float gets the short form only if that reads back exactly."""
    if isinstance(element, bytes):
        return element.decode(errors="backslashreplace")
    if isinstance(element, np.floating):
        few, many = (15, 17) if element.itemsize == 8 else (6, 9)
        short = f"{element:.{few}g}"
        return short if type(element)(short) == element else f"{element:.{many}g}"
    return str(int(element) if isinstance(element, np.bool_) else element)
