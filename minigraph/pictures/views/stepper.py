"""Turns a trace into the stepper's pictures, its film, and the steps that its buttons stop at."""

from collections import defaultdict
from typing import Any
from zlib import crc32

from minigraph.pictures.view_models.trace import Step, Trace
from minigraph.pictures.views.drawing import graph_views
from minigraph.pictures.views.film import Film
from minigraph.pictures.views.markup import escape, tag
from minigraph.pictures.views.panel import Panel
from minigraph.pictures.views.panels.graph_film import GraphFilm
from minigraph.pictures.views.panels.graph_picture import draw_graph
from minigraph.pictures.views.panels.lanes_picture import WHOLE_PAGE, draw_lanes
from minigraph.pictures.views.panels.legend import legend_entries
from minigraph.pictures.views.panels.memory_picture import draw_memory
from minigraph.pictures.views.still import beside, caption, flow, stack


class Stepper:
    """The pictures of one trace. Creating it runs Graphviz on the trace's graphs."""

    def __init__(self, trace: Trace, page_width: int = WHOLE_PAGE) -> None:
        self.trace = trace
        self.film = Film()
        filmed = [GraphFilm(self.film, trace, number) for number in range(len(trace.diagrams))]
        self.graphs = [
            [draw_graph(view, x.track_of) for view in x.diagram.outlines] for x in filmed
        ]
        self.memory = draw_memory(self.film, [step.memory for step in trace.steps])
        self.lanes = draw_lanes(self.film, trace.steps, page_width)
        self.states = {state for step in trace.steps for state in step.states.values()}
        for number, step in enumerate(trace.steps):
            self.film.show("run", number, escape(self.heading(step)))
            self.film.show("diagram", number, str(trace.runs[step.run].diagram))
            self.film.show("line", number, _line(step))
            self.film.show("sentence", number, _sentence(step))

    def heading(self, step: Step) -> str:
        runs = self.trace.runs
        return f"run {step.run + 1} of {len(runs)}: {runs[step.run].call}"

    def data(self, opening: int) -> dict[str, Any]:
        """Return the data that web/viewer/sides.js shows."""
        steps = self.trace.steps
        steps_of: dict[str, list[int]] = defaultdict(list)
        steps_in_scopes: dict[str, list[int]] = defaultdict(list)
        for number, step in enumerate(steps):
            steps_of[step.op or ""].append(number)
            if step.in_closed_scope:
                steps_in_scopes[step.op or ""].append(number)
        return {
            "kind": "stepper",
            "identity": crc32(ascii([(step.line, step.sentence) for step in steps]).encode()),
            "opening": opening,
            "last": len(steps) - 1,
            "note": self.trace.note,
            "longestSentence": _sentence(max(steps, key=lambda step: len(step.sentence))),
            "graphs": [
                graph_views(diagram, panels, self.states)
                for diagram, panels in zip(self.trace.diagrams, self.graphs, strict=True)
            ],
            "stepsOf": steps_of,
            "stepsInScopes": steps_in_scopes,
            "memory": self.memory.svg("memory: an arrow leads from each holder to its buffer"),
            "lanes": self.lanes and self.lanes.svg("one lane for each iteration or thread"),
            "tracks": self.film.tracks,
            "stops": {
                "op": [number for number, step in enumerate(steps) if not step.plumbing],
                "change": [number for number, step in enumerate(steps) if step.changes_state],
                "run": sorted({step.run: number for number, step in enumerate(steps)}.values()),
            },
        }

    def still(self, number: int) -> Panel:
        """Draw one step as a single picture, for pages that run no scripts."""
        step = self.trace.steps[number]
        diagram = self.trace.runs[step.run].diagram
        outline = self.trace.diagrams[diagram].as_written
        panels = beside(self.graphs[diagram][0], self.memory)
        width = max(panels.width, self.lanes.width if self.lanes else 0, 700)
        line = "" if step.line_number is None else f"{step.line_number}  {step.line}"
        picture = stack(
            caption(f"{self.heading(step)}    step {number}", width, "heading"),
            panels,
            caption(line, width, "source"),
            caption(step.sentence, width, "sentence"),
            *([self.lanes] if self.lanes else []),
            flow(legend_entries([outline], self.states), width),
            caption(f"{self.trace.note} {outline.note}", width, "heading"),
        )
        return Panel(self.film.fill(picture.markup, number), picture.width, picture.height)


def _sentence(step: Step) -> str:
    subject = step.subject and tag("code", escape(step.subject))
    return subject + escape(step.sentence.removeprefix(step.subject))


def _line(step: Step) -> str:
    if step.line_number is None:
        return step.line and f"({escape(step.line)})"
    return tag("span", str(step.line_number), class_="mg-line-number") + escape(step.line)
