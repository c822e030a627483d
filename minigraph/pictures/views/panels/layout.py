"""Runs Graphviz, which is included in pygraphviz, so that no system `dot` is needed."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

Point = tuple[float, float]
_STDERR = 2


@dataclass(frozen=True)
class Shape:
    """Where Graphviz put a node, an edge or a box. Paths are SVG path data."""

    path: str
    trim: str  # the lines inside a node, such as the rim of a cylinder; an edge's arrowhead
    label_at: Point
    width: float = 0
    height: float = 0


@dataclass(frozen=True)
class Layout:
    """Shapes by the `id` that the DOT gave them."""

    width: float
    height: float
    nodes: dict[int, Shape]
    edges: dict[int, Shape]
    boxes: dict[int, Shape]


def render(dot: str, file_format: str) -> bytes:
    """Run Graphviz on some DOT, and return the file that it makes."""
    try:
        import pygraphviz  # imported late, so that everything else works without it
    except ImportError as error:
        raise ImportError(
            "Laying out a graph needs the package pygraphviz, version 2 or later, and it cannot be "
            "imported. Install it, or use print() to get the picture as text."
        ) from error
    with _without_font_warnings():
        return bytes(pygraphviz.AGraph(string=dot).draw(format=file_format, prog="dot"))


@lru_cache(maxsize=8)  # each result of a run draws the same graph
def lay_out(dot: str) -> Layout:
    drawn = json.loads(render(dot, "json"))
    _, _, width, height = map(float, drawn["bb"].split(","))
    objects = drawn.get("objects", [])

    def shapes(items: list[dict[str, Any]]) -> dict[int, Shape]:
        return {int(item["id"]): _shape(item, height) for item in items}

    nodes = shapes([item for item in objects if "pos" in item])
    boxes = shapes([item for item in objects if "bb" in item])
    return Layout(width, height, nodes, shapes(drawn.get("edges", [])), boxes)


def _shape(item: dict[str, Any], top: float) -> Shape:
    is_node = "width" in item
    x, y = map(float, (item["pos"] if is_node else item.get("lp", "0,0")).split(","))
    strokes = [stroke for part in ("_draw_", "_hdraw_", "_tdraw_") for stroke in item.get(part, [])]
    main, *trim = [path for stroke in strokes if (path := _path(stroke, top))] or [""]
    return Shape(
        path=main,
        trim="".join(trim),
        label_at=(x, top - y),
        width=float(item.get("width", 0)) * 72,
        height=float(item.get("height", 0)) * 72,
    )


def _path(stroke: dict[str, Any], top: float) -> str:
    """Turn one of Graphviz's drawing instructions into an SVG path, flipping the y axis."""
    if "points" in stroke:
        first, *rest = (f"{x:.0f} {top - y:.0f}" for x, y in stroke["points"])
        command = "C" if stroke["op"] in "bB" else "L"
        return f"M{first}{command}{' '.join(rest)}{'Z' if stroke['op'] in 'pP' else ''}"
    if "rect" in stroke:
        x, y, across, down = stroke["rect"]
        return f"M{x - across:.1f} {top - y:.1f}a{across} {down} 0 1 0 0 -.1Z"
    return ""


@contextmanager
def _without_font_warnings() -> Iterator[None]:
    """Silence fontconfig, whose warnings go to the file descriptor and would appear in the cell."""
    saved = os.dup(_STDERR)
    try:
        with open(os.devnull, "w") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(saved, _STDERR)
        os.close(saved)
