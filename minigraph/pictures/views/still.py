"""Combines panels into one picture that needs no script and no page around it."""

import re
import textwrap
from collections.abc import Iterable

from minigraph.pictures.views.assets import picture_style
from minigraph.pictures.views.markup import CHARACTER_WIDTH, shifted, tag, text
from minigraph.pictures.views.panel import Panel

GAP = 12
_LINE = 21
_FONT_SIZE = 15
_ONLY_FOR_LIVE = re.compile(
    r'<title>[^<]*</title>|<g data-[\w-]+="[^"]*"></g>| data-[\w-]+="[^"]*"'
)


def stack(*panels: Panel) -> Panel:
    parts, y = [], 0.0
    for panel in panels:
        parts.append(shifted(0, y, panel.markup))
        y += panel.height
    return Panel("".join(parts), max(panel.width for panel in panels), y)


def beside(*panels: Panel) -> Panel:
    return flow(panels, float("inf"), GAP)


def flow(panels: Iterable[Panel], width: float, gap: float = 0) -> Panel:
    """Place panels from left to right, and start a new line at `width`."""
    parts, x, y, right, bottom = [], 0.0, 0.0, 0.0, 0.0
    for panel in panels:
        if x and x + panel.width > width:
            x, y = 0, bottom
        parts.append(shifted(x, y, panel.markup))
        right, bottom = max(right, x + panel.width), max(bottom, y + panel.height)
        x += panel.width + gap
    return Panel("".join(parts), right, bottom)


def caption(words: str, width: float, style: str) -> Panel:
    lines = textwrap.wrap(words, int((width - GAP) / (_FONT_SIZE * CHARACTER_WIDTH)))
    parts = [text(line, 6, (row + 0.7) * _LINE, style) for row, line in enumerate(lines)]
    return Panel("".join(parts), width, len(lines) * _LINE + 6 if lines else 0)


def standalone_svg(panel: Panel, description: str) -> str:
    """Return an SVG that includes its CSS and a white background."""
    paper = tag("rect", width="100%", height="100%", fill="#fff", class_="paper")
    markup = tag("style", picture_style()) + paper + _ONLY_FOR_LIVE.sub("", panel.markup)
    return Panel(markup, panel.width, panel.height).svg(description)
