"""What changes in the graph from step to step: the state of each op, the value on each edge.

A track lists the changes of one node, edge or box over the steps. See `views/film.py`.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache, lru_cache
from typing import get_args

from minigraph.pictures.view_models.outline import Box, Diagram, Edge, OutlineNode
from minigraph.pictures.view_models.trace import OpState, Step, Tag, Trace
from minigraph.pictures.views.film import Film
from minigraph.pictures.views.markup import CACHE_SIZE, columns, escape, tag

Numbered = list[tuple[int, Step]]

# Each state has a sign, so that colour is not the only difference.
SIGNS: dict[OpState, str] = {
    "done": "✓",
    "firing": "►",
    "ready": "●",
    "blocked": "‖",
    "dead": "†",
    "pruned": "∅",
    "failed": "!",
}
_MOST_URGENT_FIRST: tuple[OpState, ...] = get_args(OpState)


@cache
def badge(state: OpState) -> str:
    if state not in SIGNS:
        return ""
    return tag("g", tag("circle", r=9), tag("text", SIGNS[state]), class_=f"badge {state}")


class GraphFilm:
    """The tracks for one graph of a trace. Views with the same node or edge share its track."""

    def __init__(self, film: Film, trace: Trace, number: int) -> None:
        steps = [(n, x) for n, x in enumerate(trace.steps) if trace.runs[x.run].diagram == number]
        self.diagram = _with_room(trace.diagrams[number], [step for _, step in steps])
        self._film, self._number, self._tracks = film, number, dict[object, str]()
        self._nodes = defaultdict[str, dict[str, OutlineNode]](dict)  # by op, then by track
        self._edges = defaultdict[str, dict[str, Edge]](dict)  # by tensor, then by track
        for outline in self.diagram.outlines:
            for node in outline.nodes:
                track = self.track_of(node)
                for op in node.ops:
                    self._nodes[op][track] = node
            for edge in outline.edges:
                if edge.value_length:
                    self._edges[edge.tensor][self.track_of(edge)] = edge
        self._film_states(steps)
        self._film_values(steps)
        self._film_iterations(steps)

    def track_of(self, part: OutlineNode | Edge | Box) -> str:
        match part:
            case OutlineNode():
                return self._track(part.ops, part.role)
            case Edge():
                return self._track(part.tensor, part.consumer, part.shows_on_arrival)
        return self._track(part.loop)

    def _track(self, *key: object) -> str:
        return self._tracks.setdefault(key, f"g{self._number}-{len(self._tracks)}")

    def _film_states(self, steps: Numbered) -> None:
        states: dict[str, OpState] = {}
        for number, step in steps:
            states.update(step.states)
            changed = {track: x for op in step.states for track, x in self._nodes[op].items()}
            for track, node in changed.items():
                self._film.show(track, number, badge(_state_of(node, states)))

    def _film_values(self, steps: Numbered) -> None:
        """Show on each edge its value in this iteration, highlighted in the step that uses it."""
        kept = defaultdict[tuple[int, Tag], dict[str, str]](dict)
        view: list[tuple[int, Tag]] = []
        shown: dict[str, str] = {}
        lit: dict[str, str] = {}
        for number, step in steps:
            stale, lit = list(lit), self._crossing(step)
            kept[step.run, step.tag].update(lit)
            if view != (view := [(step.run, tag) for tag in step.in_view]):
                stale += shown
                shown = {track: x for key in reversed(view) for track, x in kept[key].items()}
                stale += shown
            shown.update(lit)
            for track in dict.fromkeys([*stale, *lit]):
                style = "value lit" if track in lit else "value"
                self._film.show(
                    track, number, _value(shown[track], style) if track in shown else ""
                )

    def _film_iterations(self, steps: Numbered) -> None:
        before: dict[str, int] = {}
        for number, step in steps:
            now = dict(tag[-1] for tag in step.in_view if tag)
            for loop in before | now:
                label = _value(f"iteration {now[loop]}", "iteration") if loop in now else ""
                self._film.show(self._track(loop), number, label)
            before = now

    def _crossing(self, step: Step) -> dict[str, str]:
        taken = {
            track: value
            for tensor, value in step.inputs.items()
            for track, edge in self._edges[tensor].items()
            if edge.consumer == step.op
        }
        given = {
            track: value
            for tensor, value in step.outputs.items()
            for track, edge in self._edges[tensor].items()
            if not edge.shows_on_arrival
        }
        return taken | given


def _with_room(diagram: Diagram, steps: list[Step]) -> Diagram:
    """Give each edge that shows values enough room for its longest value."""
    longest = Counter[str]()
    for tensor, value in {
        x for step in steps for x in (*step.inputs.items(), *step.outputs.items())
    }:
        longest[tensor] = max(longest[tensor], columns(value))

    def widened(edge: Edge) -> Edge:
        length = edge.value_length and max(edge.value_length, longest[edge.tensor])
        return replace(edge, value_length=length)

    return diagram.map(lambda view: replace(view, edges=tuple(map(widened, view.edges))))


def _state_of(node: OutlineNode, states: dict[str, OpState]) -> OpState:
    """Return the state to show on a node. A group shows the most important state of its ops."""
    members = {states.get(op, "waiting") for op in node.ops}
    urgent = next(state for state in _MOST_URGENT_FIRST if state in members)
    is_group = node.role in ("scope", "initializer", "plumbing")
    return (
        urgent if is_group or urgent in ("failed", "firing") else states.get(node.name, "waiting")
    )


@lru_cache(CACHE_SIZE)
def _value(words: str, style: str) -> str:
    return tag("text", escape(words), class_=style)
