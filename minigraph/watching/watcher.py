"""Follows the user's statements with `sys.settrace`, and reports each one to the rules."""

import ast
import ctypes
import inspect
import linecache
import math
import sys
from collections.abc import Callable
from types import CodeType, FrameType
from typing import Any

import numpy as np

from minigraph.engine.graph.origin import is_library
from minigraph.watching.rule import FIRST_TIMES, Call, Mistake, Rule
from minigraph.watching.rules.backward import WritesBeforeBackward
from minigraph.watching.rules.jit import TracedOnce
from minigraph.watching.rules.keys import ReusedKeys
from minigraph.watching.rules.lost_writes import LostWrites
from minigraph.watching.rules.optimizers import Optimizers
from minigraph.watching.rules.overwritten import Overwritten
from minigraph.watching.rules.shared_buffer import SharedBuffers
from minigraph.watching.snapshots import Snapshots
from minigraph.watching.statements import Source, Statement, fresh_source

MAX_STATEMENTS = 500_000

Tracer = Callable[[FrameType, str, Any], Any]

_GRAPH_MODULES = ("minigraph.tf", "minigraph.engine.runtime.session", "minigraph.engine.graph.op")
# These compile whatever Python runs inside them, which would include the watcher.
_COMPILERS = {("torch", "compile"), ("torch.jit._trace", "trace")}


class Watcher:
    """Watches one thread from `start` to `stop`. It gives up if the code turns out to use `tf`."""

    def __init__(self) -> None:
        self.count = 0  # how many statements have begun
        self.stopped = ""  # why watching ended early, if it did
        self.saw_a_graph = False
        self.snapshots = Snapshots()
        self.mistakes: list[Mistake] = []
        self.notes: list[str] = []
        keys, backward, kept = ReusedKeys(), WritesBeforeBackward(), SharedBuffers()
        self._rules: list[Rule] = [kept, Overwritten(kept), backward, LostWrites(), keys]
        self._rules += Optimizers(lambda: self._call, backward), TracedOnce(keys)
        self._rules.append(self.snapshots)
        self._lasting_rules: dict[Statement, list[Rule]] = {}
        self._sources: dict[str, Source | None] = {}
        self._tables: dict[int, tuple[CodeType, list[Statement | None]]] = {}  # by the code's id
        self._handlers: dict[str, Tracer | None] = {}  # for the functions of each file
        self._call: Call | None = None
        self._is_on = False

    @property
    def saw_arrays(self) -> bool:
        """Whether the code that was watched is a NumPy, PyTorch or JAX program."""
        has_rows = any(step.rows for step in self.snapshots.steps)
        return not self.saw_a_graph and (has_rows or bool(self.mistakes))

    def start(self, frame: FrameType | None = None) -> None:
        """Watch the functions that are called from now on, and the rest of this running frame."""
        if sys.gettrace():
            self.stopped = "a debugger or another tool is already tracing the program"
            return
        self._is_on = True
        if frame:
            frame.f_trace = self._on_call(frame, "call", None)
            if not frame.f_trace:  # its source is not to be found, or it is a library's
                self._is_on = False
        if self._is_on:
            sys.settrace(self._on_call)

    def stop(self, error: BaseException | None = None) -> None:
        """Stop watching, and collect what the rules have found."""
        if self._is_on and sys.gettrace() != self._on_call:
            self.stopped = "the program was interrupted, or took over Python's tracing hook"
            self._is_on = False
        self._switch_off()
        for rule in self._rules:
            rule.finish(error)
        self.mistakes += [x for rule in self._rules for x in rule.mistakes.values()]
        self.notes += [x for rule in self._rules for x in rule.notes.values()]
        self._rules, self._lasting_rules = [], {}  # they hold the program's arrays

    def __enter__(self) -> None:
        self.start()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.stop(error)

    def _switch_off(self, why: str = "") -> None:
        if self._is_on:
            sys.settrace(None)
            self._is_on, self.stopped = False, why
        while self._call:
            self._call.frame.f_trace = None
            self._call = self._call.caller

    def _on_call(self, frame: FrameType, event: str, argument: Any) -> Any:
        """Handle the start of any Python function. This must be quick for library code."""
        try:
            handler = self._handlers[frame.f_code.co_filename]
        except KeyError:
            handler = self._handlers[frame.f_code.co_filename] = self._handler_for(frame)
        if handler is None:
            return None
        try:
            return handler(frame, event, argument)
        except Exception as fault:
            return self._give_up(fault)

    def _give_up(self, fault: Exception) -> None:
        """Stop watching after an error in the watcher, which must not reach the program."""
        self._switch_off(f"minigraph could not follow the program ({fault!r})")

    def _handler_for(self, frame: FrameType) -> Tracer | None:
        module, file = str(frame.f_globals.get("__name__")), frame.f_code.co_filename
        if module.startswith(_GRAPH_MODULES):
            return self._on_graph_call
        if module.startswith("jax._src.random") or module in dict(_COMPILERS):
            return self._on_library_call
        if module.startswith("minigraph.") or is_library(file):
            return None
        text = "".join(linecache.getlines(file))
        try:
            self._sources[file] = fresh_source(len(self._sources), file, text)
        except (SyntaxError, RecursionError):
            return None
        return self._on_user_call if text else None

    def _on_graph_call(self, frame: FrameType, event: str, argument: Any) -> None:
        if frame.f_code.co_name != "__getattr__":  # libraries probe every loaded module
            self.saw_a_graph = True
            self._switch_off()

    def _on_library_call(self, frame: FrameType, event: str, argument: Any) -> None:
        module, name, call = frame.f_globals["__name__"], frame.f_code.co_name, self._call
        if (module, name) in _COMPILERS:
            self._switch_off(f"the program calls PyTorch's `{name}`, which watching would disturb")
        elif module.startswith("jax") and call and call.is_running and frame.f_back is call.frame:
            for rule in self._rules:
                rule.drew(call, frame)

    def _on_user_call(self, frame: FrameType, event: str, argument: Any) -> Tracer:
        code, source = frame.f_code, self._sources[frame.f_code.co_filename]
        if source and id(code) not in self._tables:
            self._tables[id(code)] = code, source.statements_of(code)
        table = self._tables[id(code)][1]
        call = self._call = Call(frame, self._call)
        for rule in self._rules:
            rule.entered(call)

        def on_event(frame: FrameType, event: str, argument: Any) -> None:
            try:
                if event in ("line", "opcode"):
                    if statement := table[frame.f_lasti // 2]:
                        self._reach(call, statement, event)
                elif event == "return":
                    self._leave(call, argument)
                elif call.is_running and not isinstance(argument[1], StopIteration):
                    for rule in self._rules:
                        rule.raised(call, argument[1])
                    call.is_running = False
            except Exception as fault:
                self._give_up(fault)

        return on_event

    def _reach(self, call: Call, statement: Statement, event: str) -> None:
        if call.is_expression:
            call.statement, call.is_running = statement, True
            self._go_round(call)
        elif call.is_running and call.statement is statement:
            if event == "line":  # since Python 3.12, a comprehension has no frame of its own
                self._go_round(call)
        else:
            self._end_statement(call)
            self._begin_statement(call, statement)

    def _go_round(self, call: Call) -> None:
        self._count()
        for rule in self._rules_for(call.statement):
            rule.in_expression(call)

    def _begin_statement(self, call: Call, statement: Statement) -> None:
        call.statement, call.is_running = statement, True
        # Only single instructions tell `a(); b()` or `if a: b()` apart.
        call.frame.f_trace_opcodes = statement.shares_a_line
        statement.count += 1
        if "resize" in statement.called and any(_reallocates(x, call) for x in statement.calls):
            self._stop_for_resize(call)
            return
        if isinstance(statement.node, ast.For | ast.While):
            call.passes[statement.node] = statement.count
        if statement.count > FIRST_TIMES:
            self.snapshots.skip()
        for rule in self._rules_for(statement):
            rule.before(call)
        self._count()

    def _stop_for_resize(self, call: Call) -> None:
        """Stop before a `resize` that would fail because tracing holds a reference to the array."""
        self._switch_off("NumPy's `resize` method does not work in a watched program")
        self.stop()
        frame = call.frame
        if sys.version_info < (3, 13) and frame.f_code.co_flags & inspect.CO_OPTIMIZED:
            copied = frame.f_locals  # these versions keep a copy of a function's variables
            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), 0)
            copied.clear()

    def _count(self) -> None:
        self.count += 1
        if self.count == MAX_STATEMENTS:
            self._switch_off("that is the limit")

    def _end_statement(self, call: Call) -> None:
        if call.is_running and not call.is_expression:
            for rule in self._rules_for(call.statement):
                rule.after(call)

    def _leave(self, call: Call, value: Any) -> None:
        self._end_statement(call)
        for rule in self._rules:
            rule.returned(call, value)
        self._call = call.caller

    def _rules_for(self, statement: Statement) -> list[Rule]:
        if statement.count <= FIRST_TIMES:
            return self._rules
        if statement not in self._lasting_rules:
            self._lasting_rules[statement] = [x for x in self._rules if x.always_watches(statement)]
        return self._lasting_rules[statement]


def _reallocates(node: ast.Call, call: Call) -> bool:
    """Whether the call is `array.resize(...)`, and may change the number of elements."""
    if not isinstance(node.func, ast.Attribute) or node.func.attr != "resize":
        return False
    array, sizes = call.peek(node.func.value), [call.peek(x) for x in node.args]
    shape = sizes[0] if sizes and type(sizes[0]) is tuple else sizes
    is_known = all(type(size) is int for size in shape)
    return isinstance(array, np.ndarray) and not (is_known and math.prod(shape) == array.size)
