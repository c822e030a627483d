"""`write-before-backward`: a tensor that autograd saved is overwritten before it is read.

PyTorch counts the writes to each tensor, and its error gives the counts but not the line. So each
write is logged with its count. A write through `.data` is not counted and raises nothing. For that,
the graphs in reach are searched for a node that has saved the tensor.
"""

import ast
import re
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NamedTuple

from minigraph.analysis.repairs.syntax import called_name
from minigraph.watching.peeking import arrays_in, fingerprint, is_tensor, is_writable, overlap
from minigraph.watching.rule import Call, Edit, Mistake, Rule
from minigraph.watching.statements import PATHS, Statement, quoted, root_name

KIND = "write-before-backward"
MAX_NODES = 500  # of the autograd graph that are searched
_ERROR = re.compile(
    r"inplace operation: \[\S+ \[([\d, ]*)\]\].*version (\d+); expected version (\d+)"
)
_ADVICE = (
    "Make a new tensor instead of writing in place, as with `y = y + 1` or a `.clone()` first, or "
    "move the write after the backward pass."
)


class _Write(NamedTuple):
    statement: Statement
    name: str
    shape: list[int]
    versions: range  # the counts of the tensor that this write made out of date
    is_own: bool  # the tensor is neither a view nor a parameter, so a clone can take its place


class WritesBeforeBackward(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._log: deque[_Write] = deque(maxlen=2000)
        self._operands: dict[Call, list[tuple[ast.expr, Any, int]]] = {}
        self._uncounted: dict[Call, list[tuple[ast.expr, Any, int | None]]] = {}
        self._failure: tuple[BaseException, Mistake] | None = None

    def log(self, statement: Statement, name: str, tensor: Any, version_before: int) -> None:
        versions = range(version_before, _version(tensor))
        if versions:
            is_own = tensor._base is None and not (tensor.is_leaf and tensor.requires_grad)
            self._log.append(_Write(statement, name, sorted(tensor.shape), versions, is_own))

    def before(self, call: Call) -> None:
        statement = call.statement
        if "torch" not in sys.modules or not (statement.calls or statement.written):
            return
        values = ((x, call.peek(x)) for x in statement.paths if not isinstance(x, ast.Subscript))
        self._operands[call] = [
            (x, value, _version(value)) for x, value in values if is_tensor(value)
        ]
        if statement.count <= 3:
            arrays = [(x, value) for x in statement.written if is_writable(value := call.peek(x))]
            self._uncounted[call] = [(x, a, fingerprint(a)) for x, a in arrays]

    def after(self, call: Call) -> None:
        for node, tensor, version in self._operands.pop(call, ()):
            self.log(call.statement, quoted(node), tensor, version)
        for node, array, contents in self._uncounted.pop(call, ()):
            if fingerprint(array) != contents:
                self._look_for_savers(call, node, array, contents)

    def returned(self, call: Call, value: Any) -> None:
        self._operands.pop(call, None)
        self._uncounted.pop(call, None)

    def _look_for_savers(self, call: Call, node: ast.expr, array: Any, old: int | None) -> None:
        writer = call.statement

        def report(_: object) -> None:
            if fingerprint(array) != old:
                what = (
                    f"Line {writer.line} writes into {quoted(node)}, which the forward pass had "
                    "saved for the backward pass. PyTorch does not count a write of this kind, so "
                    "it raises no error, and computes the gradient from the new values."
                )
                self.mistakes.setdefault(writer, Mistake(KIND, what, _ADVICE, [writer]))

        values = (x for each in call.outward() for x in each.frame.f_locals.values())
        outputs = [
            x.grad_fn for value in values for _, x in arrays_in(value, "", 1) if is_tensor(x)
        ]
        for step in islice(_graph_from(outputs), MAX_NODES):
            if any(overlap(saved, array) for saved in _saved_by(step)):
                step.register_prehook(report)  # it is a mistake only if this node then runs

    def raised(self, call: Call, error: BaseException) -> None:
        is_known = self._failure and self._failure[0] is error
        if is_known or type(error) is not RuntimeError or not (match := _ERROR.search(str(error))):
            return
        shape, expected = sorted(map(int, re.findall(r"\d+", match[1]))), int(match[3])
        writes = [write for write in self._log if expected in write.versions]
        writes = [write for write in writes if write.shape == shape] or writes
        reader = call.statement
        if writes:
            # A call's own statement is logged after those inside it, which are more exact.
            write = next((x for x in reversed(writes) if x.statement.written), writes[-1])
            writer, what = write.statement, f"Line {write.statement.line} writes into {write.name}"
        else:
            layers = [x for x in reader.source.statements.values() if _in_place_flags(x)]
            writer, what = reader, "A library call writes into a tensor"
            if len(layers) == 1:
                writer = layers[0]
                what = f"The layer with `inplace=True` on line {writer.line} writes into a tensor"
        what += (
            " in place, after the forward pass had saved it. The backward pass on line "
            f"{reader.line} needs the old values, so it raises an error."
        )
        edit = _allocating(writer, bool(writes) and write.is_own)
        self._failure = error, Mistake(KIND, what, _ADVICE, [writer, reader], edit)

    def finish(self, error: BaseException | None) -> None:
        if self._failure:
            raised, mistake = self._failure
            if raised is error:
                self.mistakes[mistake.statements[0]] = mistake
            else:
                self.notes[mistake.statements[0]] = f"{mistake.what} The program catches it."


def _version(array: Any) -> int:
    return int(array._version) if is_tensor(array) and not array.is_inference() else 0


def _graph_from(outputs: list[Any]) -> Iterator[Any]:
    seen, waiting = set(), deque(outputs)
    while waiting:
        if (step := waiting.popleft()) is not None and step not in seen:
            seen.add(step)
            yield step
            waiting.extend(earlier for earlier, _ in step.next_functions)


def _saved_by(step: Any) -> Iterator[Any]:
    """Yield the tensors that a node has saved, and that PyTorch believes to be unchanged."""
    for name in dir(step):
        if name.startswith("_raw_saved_"):
            with suppress(RuntimeError):  # it has been freed, or PyTorch knows of the write
                # Reading a tensor that has a hook would run the hook.
                if getattr(getattr(step, name), "unpack_hook", True) is None:
                    yield getattr(step, name.removeprefix("_raw"))


def _in_place_flags(statement: Statement) -> list[ast.expr]:
    words = (word for call in statement.calls for word in call.keywords if word.arg == "inplace")
    return [word.value for word in words if getattr(word.value, "value", None) is True]


def _allocating(writer: Statement, is_own: bool) -> Edit | None:
    """Return an edit that makes a new tensor, if no other name could be waiting for the write."""
    purpose, source = "leave the saved tensor as it is", writer.source
    if len(flags := _in_place_flags(writer)) == 1:
        change = f"set `inplace=False` on line {writer.line}"
        return Edit(purpose, change, source, lambda editor: editor.replace(flags[0], "False"))
    name = ast.unparse(writer.written[0]) if len(writer.written) == 1 else ""
    if not name.isidentifier() or not is_own:
        return None
    function = source.function_of(writer.node)
    inside = [x for x in source.statements.values() if source.function_of(x.node) is function]
    values = [value for x in inside for target, value in x.bindings if ast.unparse(target) == name]
    is_new = all(isinstance(x, ast.Call | ast.BinOp) and called_name(x) != "detach" for x in values)
    is_aliased = any(
        value and root_name(value) == name and isinstance(value, PATHS)
        for x in inside
        for _, value in x.bindings
    )
    if not values or not is_new or is_aliased:
        return None
    line = f"{name} = {name}.clone()"
    change = f"add `{line}` before line {writer.line}"
    return Edit(purpose, change, source, lambda editor: editor.insert(writer.node, line))
