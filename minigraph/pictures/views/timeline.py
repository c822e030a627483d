"""Draws a timeline: a row for each worker, a column for each tick, and the critical path marked."""

from minigraph.pictures.view_models.timeline import Timeline
from minigraph.pictures.views.markup import CHARACTER_WIDTH, classes, rect, tag, text
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.still import caption, stack

WIDTH, LEFT, ROW, FONT_SIZE = 900, 80, 24, 13
MAX_TICKS, MAX_WORKERS = 200, 12
_WIDEST_TICK, _FEWEST_LETTERS = 140, 4


def draw_timeline(timeline: Timeline, ticks_across: int) -> Panel:
    """Draw the timeline with room for that many ticks, so that two can have the same scale."""
    width = min(_WIDEST_TICK, (WIDTH - LEFT) / max(1, min(ticks_across, MAX_TICKS)))
    letters = int((width - 6) / (FONT_SIZE * CHARACTER_WIDTH))
    ticks = [boxes[:MAX_WORKERS] for boxes in timeline.ticks[:MAX_TICKS]]
    rows = max(map(len, ticks), default=0)
    parts = [text(f"worker {row + 1}", 6, (row + 0.5) * ROW, "caption") for row in range(rows)]
    for column, boxes in enumerate(ticks):
        for row, box in enumerate(boxes):
            x, y = LEFT + column * width, row * ROW
            label = box.label if len(box.label) <= letters else box.label[: letters - 1] + "…"
            shape = rect(x + 1, y + 2, width - 2, ROW - 4, "chip")
            words = text(label, x + width / 2, y + ROW / 2) if letters >= _FEWEST_LETTERS else ""
            style = classes("mark", write=box.is_critical, read=not box.is_critical)
            parts.append(tag("g", shape, words, class_=style))
    key = "time →    One box is one op. The filled boxes are the critical path."
    if ticks != timeline.ticks:
        key += f" At most {MAX_TICKS} ticks and {MAX_WORKERS} workers are drawn."
    picture = Panel("".join(parts), WIDTH, rows * ROW)
    heading = caption(timeline.heading, WIDTH, "sentence")
    return stack(heading, picture, caption(key, WIDTH, "heading"))
