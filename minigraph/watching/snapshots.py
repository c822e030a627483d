"""What the stepper shows: the program's arrays after each of some statements."""

import ast
import ctypes
import math
from collections.abc import Iterable, Sequence
from itertools import count
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from minigraph.analysis.live.arrays import LiveArray, NoBuffer, is_array, locate
from minigraph.analysis.live.buffers import LiveBuffer, buffers_of, places_of
from minigraph.analysis.live.walk import walk
from minigraph.watching.peeking import fingerprint, is_module, is_writable
from minigraph.watching.rule import Call, Rule
from minigraph.watching.statements import Statement

TIMES_SHOWN = 3  # how many runs of each statement get a snapshot
MAX_STEPS = 300
MAX_NAMES = 12  # a snapshot shows only the names that were mentioned last
MAX_ARRAYS_IN_A_NAME = 6
MAX_OBJECTS_IN_A_NAME = 150
_LARGEST_WITH_PARTS = 100_000  # elements. In a larger buffer, a view's outline is not worked out
_ROWS, _COLUMNS = 4, 12  # the memory panel draws no more than these, and the last of each
_SILENT = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef, ast.With, ast.Try, ast.Pass)


class Sample:
    """The elements of one buffer that the memory panel can draw, as they were at one step."""

    def __init__(self, number: int, buffer: LiveBuffer, array: Any) -> None:
        self.number, self.shape = number, buffer.shape
        width, height = (buffer.shape or (1,))[-1], math.prod(buffer.shape[:-1])
        rows, columns = (*range(min(height, _ROWS)), -1), (*range(min(width, _COLUMNS)), -1)
        places = {row % height * width + column % width for row in rows for column in columns}
        ordered = sorted(places.union(range(min(width * height, _COLUMNS))))
        self._elements = dict(zip(ordered, _read(buffer, array, ordered), strict=True))

    def take(self, places: Iterable[int], /) -> list[Any]:
        return [self._elements[place] for place in places]

    def differences(self, other: "Sample") -> list[int]:
        """Return the places at which two samples of one buffer differ."""
        pairs = ((place, x, other._elements[place]) for place, x in self._elements.items())
        return [place for place, x, y in pairs if x != y and (x == x or y == y)]


class Row(NamedTuple):
    name: str
    path: str  # such as "best['weight']"
    target: Sample | NoBuffer
    places: Sequence[int] | None = None  # the buffer's elements that it covers, if not all

    @property
    def buffer(self) -> int | None:
        return self.target.number if isinstance(self.target, Sample) else None


class Snapshot(NamedTuple):
    statement: Statement
    rows: list[Row]
    written: set[int]  # the numbers of the buffers that changed since the snapshot before
    skipped: bool = False  # it is taken before the statement, after others that are not shown
    error: str = ""


class _Known(NamedTuple):
    sample: Sample
    contents: dict[str, int | None]  # the fingerprint of each array on the buffer
    array: Any  # kept alive, so that no other buffer gets its address


class Snapshots(Rule):
    def __init__(self) -> None:
        super().__init__()
        self.steps: list[Snapshot] = []
        self.is_partial = self._has_skipped = False
        self._names: dict[str, None] = {}
        self._known: dict[object, _Known] = {}
        self._numbers = count()

    def before(self, call: Call) -> None:
        if not self._is_shown(call.statement):
            self.skip()
        elif self._has_skipped and not isinstance(call.statement.node, _SILENT):
            self._take(call, skipped=True)

    def after(self, call: Call) -> None:
        if self._is_shown(call.statement) and not isinstance(call.statement.node, _SILENT):
            self._take(call)

    def raised(self, call: Call, error: BaseException) -> None:
        if self._is_shown(call.statement) and not isinstance(error, GeneratorExit):
            self._take(call, error=type(error).__name__)

    def skip(self) -> None:
        """Note that a statement runs and is not shown."""
        self.is_partial = self._has_skipped = True

    def finish(self, error: BaseException | None) -> None:
        self._known = {}

    def _is_shown(self, statement: Statement) -> bool:
        return statement.count <= TIMES_SHOWN and len(self.steps) < MAX_STEPS

    def _take(self, call: Call, skipped: bool = False, error: str = "") -> None:
        self._has_skipped = False
        rows, located = [], []
        for name, path, array in self._arrays(call):
            if isinstance(place := locate(array), LiveArray):
                located.append((name, path, array, place))
            else:
                rows.append(Row(name, path, place))
        buffers = buffers_of([place for *_, place in located])
        known: dict[object, _Known] = {}
        written: set[int] = set()
        for (name, path, array, place), buffer in zip(located, buffers, strict=True):
            key = buffer.device, buffer.addresses, buffer.shape
            earlier = self._known.get(key)
            if key not in known:
                number = earlier.sample.number if earlier else next(self._numbers)
                is_constant = earlier and not is_writable(array)
                sample = (
                    earlier.sample if earlier and is_constant else Sample(number, buffer, array)
                )
                known[key] = _Known(sample, {}, array)
                if earlier and sample.differences(earlier.sample):
                    written.add(number)
            sample, contents, _ = known[key]
            layout = str(place[1:])
            contents[layout] = now = fingerprint(array)
            if earlier and earlier.contents.get(layout, now) != now:
                written.add(sample.number)
            is_small = len(buffer.addresses) <= _LARGEST_WITH_PARTS
            rows.append(Row(name, path, sample, places_of(place, buffer) if is_small else None))
        self._known = known
        self.steps.append(Snapshot(call.statement, rows, written, skipped, error))

    def _arrays(self, call: Call) -> list[tuple[str, str, Any]]:
        """Return the arrays of the names that were mentioned last, here or in a caller."""
        for node in call.statement.paths:
            if isinstance(node, ast.Name):
                self._names.pop(node.id, None)
                self._names[node.id] = None
        scopes = [each.scope for each in call.outward()]
        by_name = []
        for name in reversed(self._names):
            value = next((scope[name] for scope in scopes if name in scope), None)
            if found := _arrays_of(name, value):
                by_name.append([(name, path, array) for path, array in found])
            if len(by_name) == MAX_NAMES:
                break
        return [row for rows in by_name for row in rows]


def _arrays_of(name: str, value: Any) -> list[tuple[str, Any]]:
    kind = type(value)
    is_a_librarys = kind.__module__.startswith(("torch", "jax", "matplotlib", "minigraph"))
    if is_a_librarys and not (is_array(value) or is_module(value)):
        return []
    if issubclass(kind, ModuleType | FunctionType | type):
        return []
    return list(walk(name, value, MAX_OBJECTS_IN_A_NAME).arrays[:MAX_ARRAYS_IN_A_NAME])


def _read(buffer: LiveBuffer, array: Any, places: list[int]) -> list[Any]:
    """Read some elements. Reading a CPU's memory directly is far quicker than asking PyTorch."""
    name = str(array.dtype).removeprefix("torch.")
    is_plain = name in np.sctypeDict and np.dtype(name).kind in "biufc"
    if is_plain and buffer.device == "cpu" and np.dtype(name).itemsize == buffer.addresses.step:
        if not is_writable(array):
            array.block_until_ready()  # JAX may still be computing it
        size = len(buffer.addresses) * buffer.addresses.step
        memory = (ctypes.c_char * size).from_address(buffer.addresses.start)
        return list(np.frombuffer(memoryview(memory), name)[places])
    elements = buffer.take(places)
    return [x if isinstance(x, np.number | int | float) else _as_text(x) for x in elements]


def _as_text(element: Any) -> str:
    return str(element) if isinstance(element, np.generic | str) else type(element).__name__
