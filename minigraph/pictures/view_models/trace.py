"""A recording, ready to be stepped through."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from minigraph.pictures.view_models.outline import Diagram

OpState = Literal["failed", "firing", "blocked", "ready", "waiting", "done", "dead", "pruned"]
ShelfRole = Literal["variable", "queue", "fetch", "tensor"]
Tag = tuple[tuple[str, int], ...]  # an iteration: each loop around it, and its number there
Cell = tuple[int, int]  # a row and a column of `Contents.cells`


@dataclass(frozen=True, slots=True)
class Contents:
    """What a buffer holds, abbreviated to a small grid, and what this step did to it."""

    cells: tuple[tuple[str, ...], ...]
    caption: str = ""
    old: Mapping[Cell, str] = field(default_factory=dict)
    read: frozenset[Cell] = frozenset()


@dataclass(frozen=True, slots=True)
class Holder:
    """Something that keeps a buffer alive. An empty variable has no buffer."""

    key: str
    label: str
    buffer: int | None
    part: str = ""  # which part of the buffer it covers, if not all; or why it has no buffer
    cells: frozenset[Cell] = frozenset()  # of that part, as far as they are drawn


@dataclass(frozen=True, slots=True)
class Shelf:
    """Holders that belong together, such as the slots of a queue. `more` did not fit."""

    key: str
    role: ShelfRole
    title: str
    holders: tuple[Holder, ...]
    more: int = 0


@dataclass(frozen=True, slots=True)
class Memory:
    shelves: tuple[Shelf, ...] = ()
    buffers: Mapping[int, Contents] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class LaneMark:
    """A step's place in a loop. `too_early_for` is the step of a write that this read missed.

    In a recording with threads, each lane is a thread. Then `loop` is the thread's name, and
    `iteration` is empty.
    """

    loop: str
    iteration: tuple[int, ...]
    access: Literal["read", "write", "other"] = "other"
    element: str = ""
    too_early_for: int | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """One step of a recording. `states` has only the ops whose state has changed.

    The graph shows one iteration of each loop. Those are `in_view`, and include the step's `tag`.
    """

    run: int
    sentence: str
    memory: Memory
    op: str | None = None
    subject: str = ""  # the start of the sentence, which is the student's code
    line_number: int | None = None
    line: str = ""
    states: Mapping[str, OpState] = field(default_factory=dict)
    inputs: Mapping[str, str] = field(default_factory=dict)
    outputs: Mapping[str, str] = field(default_factory=dict)
    tag: Tag = ()
    in_view: tuple[Tag, ...] = ((),)
    lane: LaneMark | None = None
    plumbing: bool = False  # the arrow keys skip it in the default view
    in_closed_scope: bool = False  # they skip it only while its scope is closed
    changes_state: bool = False


@dataclass(frozen=True)
class Run:
    """One call of `Session.run`, on the graph `Trace.diagrams[diagram]`."""

    call: str
    ending: str
    diagram: int


@dataclass(frozen=True)
class Trace:
    """All the steps of a recording. It opens at `opening`, and `note` says what was left out."""

    diagrams: tuple[Diagram, ...]
    runs: tuple[Run, ...]
    steps: tuple[Step, ...]
    opening: int
    note: str = ""


@dataclass(frozen=True)
class Series:
    """A quantity over a recording. Each row of `values` holds from its entry in `steps` onwards."""

    title: str
    quantity: str
    steps: tuple[int, ...]
    values: tuple[tuple[float, ...], ...]
    labels: tuple[str, ...] = ()


@dataclass(frozen=True)
class Choice:
    """A move in a game. A click on one of `nodes` also makes this move."""

    label: str
    nodes: tuple[str, ...]
