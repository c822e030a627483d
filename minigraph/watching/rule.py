"""The base class of the rules, each of which looks for one kind of mistake, and their types."""

import ast
from collections import ChainMap
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from types import FrameType
from typing import Any, NamedTuple

from minigraph.analysis.repairs.editor import Editor
from minigraph.watching.peeking import peek
from minigraph.watching.statements import Source, Statement

FIRST_TIMES = 20  # how many runs of a statement every rule sees. See also `always_watches`


class Call:
    """One call of a user's function that is in progress, or the top level of the program."""

    statement: Statement  # the one that is running, or that ran last

    def __init__(self, frame: FrameType, caller: "Call | None") -> None:
        self.frame, self.caller = frame, caller
        self.is_running = False  # whether `statement` has begun and not ended
        self.passes: dict[ast.AST, int] = {}  # how many iterations each loop has made
        self.gave_arrays: set[str] = set()  # the functions that it called, if they returned arrays
        name = frame.f_code.co_name
        # A lambda or a comprehension has a frame of its own, but is only a part of a statement.
        self.is_expression = name.startswith("<") and name != "<module>"

    @property
    def scope(self) -> Mapping[str, Any]:
        own, outer = self.frame.f_locals, self.frame.f_globals
        return outer if own is outer else ChainMap(own, outer)

    def peek(self, node: ast.AST | None) -> Any:
        return peek(node, self.scope)

    def outward(self) -> Iterator["Call"]:
        """Yield this call and its callers, if they are in the middle of a statement."""
        call: Call | None = self
        while call:
            if call.is_running:
                yield call
            call = call.caller


class Edit(NamedTuple):
    """A change of the source that may repair a mistake. It has not been tried."""

    purpose: str
    change: str
    source: Source
    make: Callable[[Editor], None]


@dataclass
class Mistake:
    kind: str
    what: str
    advice: str
    statements: list[Statement]  # the one that the stepper should open on comes first
    edit: Edit | None = None


class Rule:
    """The watcher calls these methods as the program runs. A rule overrides those that it needs."""

    def __init__(self) -> None:
        self.mistakes: dict[Statement, Mistake] = {}  # at most one for each statement at fault
        self.notes: dict[Statement, str] = {}

    def always_watches(self, statement: Statement) -> bool:
        """Whether to call `before` and `after` even once the statement has run FIRST_TIMES."""
        return False

    def before(self, call: Call) -> None:
        """Handle a statement that is about to run."""

    def after(self, call: Call) -> None:
        """Handle a statement that has run without an error."""

    def in_expression(self, call: Call) -> None:
        """Handle the start of a lambda, or one iteration of a comprehension."""

    def entered(self, call: Call) -> None:
        """Handle the start of a call of a user's function."""

    def returned(self, call: Call, value: Any) -> None:
        """Handle a value that a user's function returns or yields."""

    def raised(self, call: Call, error: BaseException) -> None:
        """Handle an error that a statement has raised, which the program may still catch."""

    def drew(self, call: Call, sampler: FrameType) -> None:
        """Handle a statement's call of a function in `jax.random`."""

    def finish(self, error: BaseException | None) -> None:
        """Handle the end of watching. `error` is the uncaught error, if there was one."""


def wrapping(node: ast.expr, template: str) -> Callable[[Editor], None]:
    """Return an edit that puts the expression in the place of `{}`, as in "{}.copy()"."""
    is_atom = isinstance(node, ast.Name | ast.Attribute | ast.Subscript | ast.Call)
    if template.startswith("{}.") and not is_atom:
        template = template.replace("{}", "({})")
    return lambda editor: editor.wrap(node, lambda text: template.replace("{}", text))
