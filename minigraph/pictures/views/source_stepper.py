"""The stepper for a program with no graph. The source takes the graph's place."""

from typing import Any

from minigraph.pictures.view_models.source import SourceTrace
from minigraph.pictures.view_models.trace import Step
from minigraph.pictures.views.film import slot
from minigraph.pictures.views.markup import rect, tag, text, text_width
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.stepper import Stepper
from minigraph.pictures.views.still import beside, caption, stack

LINE_HEIGHT = 21
FONT_SIZE = 15
LONGEST_LINE = 44  # characters. The whole line is shown below the panels
STILL_LINES = 18  # around the current one, in a still picture
_GUTTER = 40


class SourceStepper(Stepper):
    trace: SourceTrace

    def __init__(self, trace: SourceTrace) -> None:
        super().__init__(trace)
        keys = {line.key: number for number, line in enumerate(self.trace.listing) if line.key}
        shown = None
        for step_number, step in enumerate(self.trace.steps):
            if shown is not None:
                self.film.show(f"source{shown}", step_number, "")
            if (shown := keys.get(step.op or "")) is not None:
                self.film.show(f"source{shown}", step_number, tag("g", class_="firing"))

    def _listing(self, numbers: range, current: str | None = None) -> Panel:
        lines = [self.trace.listing[number] for number in numbers]
        margin = min(
            (len(x.text) - len(x.text.lstrip()) for x in lines if x.text.strip()), default=0
        )
        texts = [line.text[margin:] for line in lines]
        texts = [x if len(x) <= LONGEST_LINE else f"{x[: LONGEST_LINE - 1]}…" for x in texts]
        width = _GUTTER + max(text_width(x, FONT_SIZE) for x in texts) + 12
        rows = []
        for row, (number, line, words) in enumerate(zip(numbers, lines, texts, strict=True)):
            top, style = 4 + row * LINE_HEIGHT, "shape" if line.key != current else "shape current"
            parts = [
                rect(2, top, width - 4, LINE_HEIGHT, style),
                text(str(line.number), _GUTTER - 10, top + LINE_HEIGHT / 2, "line-number"),
                text(words, _GUTTER, top + LINE_HEIGHT / 2, "label"),
            ]
            if line.key:
                parts.append(slot(f"source{number}"))
            rows.append(tag("g", *parts, class_="node" if line.key else None, data_op=line.key))
        return Panel(tag("g", *rows, class_="listing"), width, len(lines) * LINE_HEIGHT + 8)

    def heading(self, step: Step) -> str:
        return ""

    def data(self, opening: int) -> dict[str, Any]:
        source = self._listing(range(len(self.trace.listing)))
        view = {"svg": source.svg("the source"), "legend": [], "note": "", "ops": {}}
        return super().data(opening) | {"graphs": [[view, view]], "isSource": True}

    def still(self, number: int) -> Panel:
        step, listing = self.trace.steps[number], self.trace.listing
        at = next((at for at, line in enumerate(listing) if line.key == step.op), 0)
        first = max(0, min(at - STILL_LINES // 2, len(listing) - STILL_LINES))
        source = self._listing(range(first, min(len(listing), first + STILL_LINES)), step.op)
        panels = beside(source, self.memory)
        width = max(panels.width, 700)
        picture = stack(
            caption(f"step {number}", width, "heading"),
            panels,
            caption(step.sentence, width, "sentence"),
            caption(self.trace.note, width, "heading"),
        )
        return Panel(self.film.fill(picture.markup, number), picture.width, picture.height)
