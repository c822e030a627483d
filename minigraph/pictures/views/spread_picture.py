"""All the results of a run in one picture: a dot for each number, or a line for each array."""

import math
from collections.abc import Callable, Iterable
from itertools import pairwise

from minigraph.pictures.view_models.results import Spread
from minigraph.pictures.view_models.words import numeral
from minigraph.pictures.views.markup import tag, text, text_width
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.still import caption, stack

WIDTH, HEIGHT, MARGIN = 680, 190, 70
_BLUE, _ORANGE, _GREY = "#1f7cf5", "#d06000", "#999"

Scale = Callable[[float], float]
Point = tuple[float, float]


def draw_spread(spread: Spread) -> Panel:
    values = sorted({x for line in spread.lines for x in line if math.isfinite(x)}) or [0.0]
    columns = max(map(len, spread.lines))
    if columns == 1:
        picture, key = _dots(spread, values), f"One dot for each value of {spread.subject}."
    else:
        picture = _fan(spread, values, columns)
        key = f"One line for each result, through the elements of {spread.subject}."
    key += " Squares: the default schedule." if spread.default else ""
    return stack(picture, caption(key, WIDTH, "heading"))


def _dots(spread: Spread, values: list[float]) -> Panel:
    x = _scale(values[0], values[-1], MARGIN, WIDTH - MARGIN)
    parts = [_lines([[(MARGIN, 25), (WIDTH - MARGIN, 25)]], _GREY, 1)]
    free_from = 0.0
    for place, value in {round(x(value)): value for value in values}.items():
        parts.append(tag("circle", cx=place, cy=25, r=6, fill=_BLUE))
        half = text_width(numeral(value), 15) / 2
        if place - half >= free_from:
            parts.append(text(numeral(value), place, 50, "label"))
            free_from = place + half + 10
    parts += [_square(x(value), 25) for value in spread.default or () if math.isfinite(value)]
    return Panel("".join(parts), WIDTH, 66)


def _fan(spread: Spread, values: list[float], columns: int) -> Panel:
    x = _scale(0, columns - 1, MARGIN, WIDTH - 30)
    y = _scale(values[0], values[-1], HEIGHT, 15)

    def points(line: Iterable[float]) -> list[Point]:
        return [(round(x(n)), round(y(v))) for n, v in enumerate(line) if math.isfinite(v)]

    # Thousands of lines have few different pieces, so each piece is drawn once.
    pieces = sorted({piece for line in spread.lines for piece in pairwise(points(line))})
    parts = [_lines(pieces, _BLUE, 1 if len(pieces) > 60 else 2)]
    if spread.default:
        parts.append(_lines([points(spread.default)], _ORANGE, 3))
        parts += [_square(*point) for point in points(spread.default)]
    parts += [text(numeral(v), MARGIN / 2 - 5, y(v), "label") for v in (values[0], values[-1])]
    labelled = range(0, columns, math.ceil(columns / 12))
    parts += [text(f"[{column}]", x(column), HEIGHT + 20, "label") for column in labelled]
    return Panel("".join(parts), WIDTH, HEIGHT + 34)


def _scale(low: float, high: float, start: float, end: float) -> Scale:
    return lambda value: start + (end - start) * (value - low) / (high - low or 1)


def _lines(lines: Iterable[Iterable[Point]], colour: str, width: float) -> str:
    path = "".join("M" + "L".join(f"{x:g} {y:g}" for x, y in line) for line in lines)
    return tag("path", d=path, fill="none", stroke=colour, stroke_width=width, stroke_opacity=0.7)


def _square(x: float, y: float) -> str:
    return tag("rect", x=x - 6, y=y - 6, width=12, height=12, fill=_ORANGE)
