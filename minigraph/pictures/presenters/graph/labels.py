"""Names each op by the student's own code if that can be found, and otherwise by the op's name.

A functional op is a map_fn, a scan or a fold.
"""

from collections import Counter, defaultdict
from collections.abc import Collection
from functools import cache, cached_property

from minigraph.analysis.resources import target_of
from minigraph.analysis.source_map import Source, clip, source_of
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.origin import Origin
from minigraph.engine.graph.structure import Loop, Part, loop_of
from minigraph.engine.ops.op_def import STORES, Role
from minigraph.engine.ops.tensor_arrays import WRITE
from minigraph.engine.ops.variables import READ_VARIABLE
from minigraph.pictures.presenters.abbreviation import abbreviate
from minigraph.pictures.presenters.graph.folding import Folding
from minigraph.pictures.presenters.graph.functional_ops import FunctionalParts
from minigraph.pictures.view_models.words import clip_start

LONGEST_LABEL = 30
LONGEST_NAME = 20
LONGEST_SHORT = 16

_NAMED_THINGS = (*STORES, Role.PLACEHOLDER, Role.CONSTANT)


class Labels:
    def __init__(
        self,
        folding: Folding,
        left_out: Collection[Operation] = (),
        slots: Collection[Operation] = (),
    ) -> None:
        self.folding, self.left_out = folding, left_out
        self.slots = slots  # the optimizer's variables, which would crowd the memory panel
        self._source_at = cache(source_of)
        self._chosen_names: dict[Operation, str] = {}  # names for what a functional op builds
        self._details: dict[Operation, str] = {}
        for functional in folding.functional_ops:
            self._name_parts(functional)
        self._built_at: dict[Origin, list[Operation]] = defaultdict(list)
        for op in folding.ops:
            if (
                folding.is_shown(op)
                and op.kind is not READ_VARIABLE
                and op not in self._chosen_names
            ):
                self._built_at[op.origin].append(op)
        self._with_source = {op for ops in self._built_at.values() for op in _results(ops)}
        self._with_source.update(
            result for functional in folding.functional_ops for result in functional.results
        )
        stores = [op for op in folding.ops if op.kind.role in STORES and op not in left_out]
        self._store_names = Counter(self._python_name(op) for op in stores)
        self.short = cache(self._short)
        self.subject = cache(self._subject)
        self.holder = cache(self._holder)

    def label(self, op: Operation) -> str:
        """Return the text of the op's node, such as `push = queue.enqueue(…)`."""
        name, source = self._python_name(op), self._source(op)
        if op.kind.role is Role.CONSTANT:
            return f"{self.short(op)} = {abbreviate(op.attrs['value'], 18)}"
        if op.kind.role not in _NAMED_THINGS and _has_new_type(op):
            return f"{op.type} (was {clip(self.short(op), LONGEST_NAME)})"
        if not name or not source or op.kind.role in _NAMED_THINGS:
            return self.subject(op)
        expression = source.within(max(LONGEST_LABEL - len(name), 18))
        lost_its_start = expression.startswith("….") and not self.subject(op).startswith("….")
        return self.subject(op) if lost_its_start else f"{name} = {expression}"

    def detail(self, op: Operation) -> str:
        """Return a node's second line: the op's name in TensorFlow's messages, or its type."""
        if op in self._details:
            return self._details[op]
        if op.part is Part.LOOP_VARIABLE:
            start = op.inputs[0].op.inputs[0].op  # through an Enter
            is_literal = start.kind.role is Role.CONSTANT and start in self.folding.hidden
            return (
                f"starts at {abbreviate(start.attrs['value'], 14)}"
                if is_literal
                else "loop variable"
            )
        name = op.name.removeprefix(f"{op.context.name}/") if op.context else op.name
        return op.type if self.label(op).startswith(base_name(op)) else clip(name, LONGEST_LABEL)

    def loop(self, name: str) -> str:
        """Return a loop's name. A functional op's loop is named after it, such as `map`."""
        scopes = (s.scope for s in self.folding.functional_ops if s.loop.name == name)
        return next(scopes, name)

    def _subject(self, op: Operation) -> str:
        """Return the words that start a sentence about the op, such as `queue.enqueue(…)`."""
        if op.part is Part.INITIALIZER:
            return f"{self.short(op.inputs[0].op)}.initializer"
        if op.kind is WRITE and op in self.folding.host:
            return self.short(self.folding.host[op])
        if not self.folding.is_shown(op):
            return op.name
        if (
            op.kind.role in _NAMED_THINGS
            or op.part is Part.LOOP_VARIABLE
            or op in self._chosen_names
        ):
            return self.short(op)
        if op.kind is READ_VARIABLE and (variable := self.folding.carrier(op.inputs[0])):
            return f"read {self.short(variable)}"
        source = self._source(op)
        return source.within(LONGEST_LABEL) if source else self._label_without_source(op)

    def _short(self, op: Operation) -> str:
        """Return a short name for the op, such as `push`."""
        name = self._python_name(op)
        if op in self._chosen_names:
            return self._chosen_names[op]
        if op.part is Part.READ:
            return f"{self.short(op.inputs[0].op)}/read"
        if op.part is Part.LOOP_VARIABLE:
            return self._loop_variable(op)
        if op.kind.role in STORES:
            is_clear = name and self._store_names[name] == 1 and op not in self.left_out
            return name if is_clear else op.name
        if name or op.kind.role in _NAMED_THINGS:
            return name or base_name(op)
        source = self._source(op)
        return source.within(LONGEST_SHORT) if source else self.subject(op)

    def _holder(self, op: Operation) -> str:
        """Return the label of a tensor in the memory panel, with its loop's name if needed."""
        name, loop = self.short(op), loop_of(op.context)
        if loop and len(self._loops_using[name]) > 1:
            return f"{clip(name, LONGEST_SHORT)} in {clip_start(self.loop(loop.name), 12)}"
        return clip(name, LONGEST_NAME)

    @cached_property
    def _loops_using(self) -> dict[str, set[Loop]]:
        loops: dict[str, set[Loop]] = defaultdict(set)
        for op in filter(self.folding.is_shown, self.folding.ops):
            if (loop := loop_of(op.context)) and op not in self.left_out:
                loops[self.short(op)].add(loop)
        return loops

    def _name_parts(self, functional: FunctionalParts) -> None:
        source = self._source_at(functional.loop.pivot.origin)
        parameters = iter(source.parameters(0, "fn") if source else [])
        if functional.accumulators:
            self._chosen_names |= _numbered(
                next(parameters, "accumulator"), functional.accumulators
            )
        self._chosen_names |= _numbered(next(parameters, "row"), functional.rows)
        scope = clip_start(functional.scope, 10)
        self._chosen_names |= _numbered(f"{scope} input", list(map(target_of, functional.rows)))
        self._chosen_names |= _numbered(f"{scope} output", list(map(target_of, functional.results)))
        self._details |= dict.fromkeys(functional.rows, "one row")
        self._details |= dict.fromkeys(functional.results, "every row's result")

    def _source(self, op: Operation) -> Source | None:
        return (
            self._source_at(op.origin)
            if op in self._with_source and op.part is not Part.LOOP_VARIABLE
            else None
        )

    def _python_name(self, op: Operation) -> str:
        source = self._source(op)
        return source.name if source else ""

    def _loop_variable(self, merge: Operation) -> str:
        loop = merge.context
        assert isinstance(loop, Loop)
        merges = [variable.merge for variable in loop.variables][loop.has_counter :]
        if merge not in merges:
            return "iterations"
        source = self._source_at(merge.origin)
        names = source.parameters(1, "body") if source else []
        place = merges.index(merge)
        is_named = len(names) == len(merges) and names[place] != "_"
        return names[place] if is_named else f"loop variable {place + 1}"

    def _label_without_source(self, op: Operation) -> str:
        """Name an op whose source is unknown, with its folded constants as arguments."""
        arguments = [
            abbreviate(tensor.op.attrs["value"], 12)
            if tensor.op.kind.role is Role.CONSTANT and tensor.op in self.folding.hidden
            else "·"
            for tensor in op.inputs
        ]
        has_constants = any(argument != "·" for argument in arguments)
        call = f"{base_name(op)}({', '.join(arguments)})"
        return call if has_constants and len(call) <= LONGEST_LABEL else base_name(op)


def _has_new_type(op: Operation) -> bool:
    """Whether the optimizer has changed the op's type from the one that the student wrote."""
    as_written = op.graph.original._ops.get(op.name)
    return as_written is not None and as_written.type != op.type


def _results(siblings: list[Operation]) -> list[Operation]:
    """Choose the ops to label with an expression, from `siblings`: all the ops that it built."""
    last = siblings[-1]
    if all(op.kind is last.kind for op in siblings):
        return siblings  # it ran several times
    if any(op.part is Part.LOOP_VARIABLE for op in siblings):
        return []  # they have names of their own
    # A variable or a queue is built before its helper ops, whose names are under its name.
    stores = [op for op in siblings if op.kind.role in STORES]
    return [store for store in stores if last.name.startswith(f"{store.name}/")] or [last]


def _numbered(name: str, ops: list[Operation]) -> dict[Operation, str]:
    return {op: f"{name}[{at}]" if len(ops) > 1 else name for at, op in enumerate(ops)}


def base_name(op: Operation) -> str:
    return op.name.rpartition("/")[2]
