"""A graph, ready to be drawn."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

NodeRole = Literal[
    "op", "constant", "placeholder", "variable", "queue", "plumbing", "initializer", "scope"
]
EdgeKind = Literal["data", "reference", "control"]


@dataclass(frozen=True)
class OutlineNode:
    """One shape in the picture. It stands for `ops[0]`, and the other `ops` are merged into it."""

    ops: tuple[str, ...]
    label: str
    detail: str
    role: NodeRole
    tooltip: str = ""
    box: str | None = None
    needed: bool = True
    scope: str = ""  # the name of the closed box that it stands for
    differs: bool = False  # the other graph of a comparison lacks it

    @property
    def name(self) -> str:
        return self.ops[0]


@dataclass(frozen=True)
class Edge:
    """An arrow between two nodes. It shows the values of `tensor` as `consumer` takes them."""

    tail: str
    head: str
    kind: EdgeKind
    tensor: str = ""
    consumer: str = ""
    value_length: int = 0  # the room for a value, in characters; 0 means that none is shown
    shows_on_arrival: bool = False  # the value may change before it is used, as a variable's does
    loops_back: bool = False
    differs: bool = False


@dataclass(frozen=True)
class Box:
    """A frame around the nodes of a loop, a branch or a name scope."""

    name: str
    label: str
    outer: str | None = None
    is_name_scope: bool = False
    loop: str = ""  # the name of its loop, if it is around one
    is_aside: bool = False  # while it is closed, its edges are not drawn


@dataclass(frozen=True)
class Outline:
    """One view of a graph. `note` says what was left out, if anything was."""

    nodes: tuple[OutlineNode, ...]
    edges: tuple[Edge, ...]
    boxes: tuple[Box, ...] = ()
    note: str = ""


@dataclass(frozen=True)
class Toggled:
    """The view after a click on the box `scope`. `within` is the box clicked before, if any."""

    scope: str
    within: str | None
    outline: Outline


@dataclass(frozen=True)
class Diagram:
    """A graph's views: as written, with every node, and after a click on each scope."""

    as_written: Outline
    every_node: Outline
    toggled: tuple[Toggled, ...] = ()

    @property
    def outlines(self) -> list[Outline]:
        return [self.as_written, self.every_node, *(view.outline for view in self.toggled)]

    def map(self, change: Callable[[Outline], Outline]) -> "Diagram":
        toggled = tuple(replace(view, outline=change(view.outline)) for view in self.toggled)
        return Diagram(change(self.as_written), change(self.every_node), toggled)

    def noting(self, words: str) -> "Diagram":
        return self.map(lambda view: replace(view, note=f"{words} {view.note}".strip()))
