"""A program under repair. Each edit is made twice: to the source, and to the graph and the runs.

The source is what the user gets. The graph is what the recording is run on again, so that the edit
is checked without calling any of the user's Python.
"""

import ast
import linecache
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import Any, NamedTuple

from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs.editor import CannotEdit, Editor
from minigraph.analysis.rerun import rerun
from minigraph.analysis.source_map import Source, call_stack
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Element, Operation, Tensor
from minigraph.engine.graph.origin import Origin
from minigraph.engine.graph.rewriting import RewrittenGraph
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import producers_first
from minigraph.engine.ops.op_def import Flow, Role
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.runtime.request import Plans, Request
from minigraph.engine.values import nest
from minigraph.engine.values.resources import State


class Call(NamedTuple):
    """One `session.run` of the repaired program."""

    fetches: Any
    feeds: dict[Tensor, Any]


class Proposal(NamedTuple):
    """Proposals with one purpose are ways to the same end, and the first that holds is kept."""

    purpose: str  # as in "to read before the write"
    edit: Callable[["Draft"], str]  # gives what it did, as in "copy 'a'"


class Draft:
    def __init__(self, recording: Recording, graph: Graph, earlier: "Draft | None" = None) -> None:
        self.recording = recording
        self.graph = RewrittenGraph(graph)
        for later in self.graph.get_operations()[recording.ops_after.get(graph, graph.version) :]:
            self.graph.remove(later)
        so_far: dict[str, Editor] = earlier.editors if earlier else {}
        self.editors: dict[str, Editor] = {file: x.fork() for file, x in so_far.items()}
        # The expression of each op that an edit has built, or has moved out of its call.
        self.placed: dict[str, Source] = earlier.placed.copy() if earlier else {}
        self.can_replay = True  # false once the source has an edit that the graph lacks
        self.adapt_state: Callable[[State], None] = lambda state: None
        self.runs = [
            x for x in recording.runs if x.request.as_written.graph is graph and not x.is_skipped
        ]
        self.calls = {
            x: [Call(x.request.as_written.fetches, x.request.as_written.feeds)] for x in self.runs
        }
        self._fetched_instead: dict[Element, Element] = {}
        self._stack = cache(call_stack)

    def op(self, old: Operation) -> Operation:
        found = self.graph.counterpart(old) or self.graph._ops.get(old.name)
        if not isinstance(found, Operation):
            raise CannotEdit
        return found

    def editor(self, site: Source) -> Editor:
        if site.file not in self.editors:
            self.editors[site.file] = Editor("".join(linecache.getlines(site.file)), site.module)
        if self.editors[site.file].module is not site.module:
            raise CannotEdit
        return self.editors[site.file]

    # Between ops and source

    def stack(self, origin: Origin) -> list[Source]:
        if not self._stack(origin):
            raise CannotEdit
        return self._stack(origin)

    def site(self, op: Operation) -> Source:
        return self.sites(op)[-1]

    def sites(self, op: Operation) -> list[Source]:
        stack = self.stack(op.origin)
        return [*stack[:-1], self.placed.get(op.name, stack[-1])]

    def side_by_side(self, ops: Iterable[Operation]) -> dict[Operation, Source]:
        """For each op, its expression or the call that built it, all in the same function."""
        stacks = {op: self.sites(op) for op in ops}
        depth = 0
        while (
            all(len(x) > depth + 1 for x in stacks.values())
            and len({x[depth] for x in stacks.values()}) == 1
        ):
            depth += 1
        return {op: stack[depth] for op, stack in stacks.items()}

    def built_by(self, holds: Callable[[Source], bool]) -> list[Operation]:
        known = [op for op in self.graph.get_operations() if self._stack(op.origin)]
        return [op for op in known if any(map(holds, self.sites(op)))]

    def on_line(self, site: Source, node: ast.AST) -> list[Operation]:
        editor = self.editor(site)
        holder = editor.holder(node)
        return self.built_by(
            lambda x: x.module is site.module and editor.holder(x.expression) is holder
        )

    def results_of(self, site: Source) -> list[Operation]:
        """The op that the expression stands for, once for each time that it was evaluated."""
        built = self.built_by(lambda other: other.expression is site.expression)
        leads_in = (Flow.ENTER, None)  # an Enter or a Switch is built after the op that needs it
        built = [
            x for x in built if x.kind.role is not Role.PLUMBING or x.kind.flow not in leads_in
        ]
        built = [op for op in built if op.part is None] or built
        if not built:
            raise CannotEdit
        return [
            op
            for op in built
            if op.kind is built[-1].kind and self.site(op) == self.site(built[-1])
        ]

    def name(self, site: Source, wish: str) -> str:
        """A name for the op that the expression stands for, even if a function returns it."""
        op, editor = self.results_of(site)[-1], self.editor(site)
        stack = self.sites(op)
        inner = stack[stack.index(site) + 1 :] if site in stack else []
        places = [self._place_returned(x) for x in inner]
        statement = editor.parent[site.expression]
        targets = (
            getattr(statement.targets[0], "elts", None)
            if isinstance(statement, ast.Assign)
            else None
        )
        if targets and places and places[0] is not None and not any(places[1:]):
            return ast.unparse(targets[places[0]])
        if targets and not places:  # as in `value, update = tf.metrics.mean(...)`
            name = (
                ast.unparse(targets[-1])
                if ast.unparse(targets[-1]) != "_"
                else editor.new_name(wish)
            )
            editor.wrap(targets[-1], lambda _: name)
            return name
        exits = [x for x in self.built_by(lambda other: other == site) if x.kind.flow is Flow.EXIT]
        if (
            targets
            or any(place is not None for place in places)
            or (op in exits and len(exits) > 1)
        ):
            raise CannotEdit  # the name would stand for several things
        return editor.name(site.expression, wish)

    def _place_returned(self, site: Source) -> int | None:
        """Where in a tuple its function returns the expression's value; None if by itself."""
        function = self.editor(site).function_of(site.expression)
        returned = [x.value for x in ast.walk(function) if isinstance(x, ast.Return)]
        last = function.body if isinstance(function, ast.Lambda) else next(reversed(returned), None)
        for place, result in enumerate(getattr(last, "elts", [last] if last else [])):
            if result is site.expression or ast.unparse(result) == site.name:
                return None if result is last else place
        raise CannotEdit

    def operand(self, op: Operation, place: int) -> Source:
        """The expression that the user gave as this input."""
        site = self.site(op)
        node, operands = site.expression, []
        if isinstance(node, ast.Call):
            arguments = [*node.args, *(x.value for x in node.keywords if x.arg not in _OPTIONS)]
            is_method = not ast.unparse(node.func).startswith(f"{self.editor(site).tf}.")
            operands = [getattr(node.func, "value", node.func)] * is_method + arguments
            if op.kind.parameters[-1].is_list or op.kind.parameters[0].is_list:
                operands = [x for operand in operands for x in getattr(operand, "elts", [operand])]
            elif op.kind.role is Role.WRITE and place == len(op.inputs) - 1 and arguments:
                place = len(operands) - 1  # a slice's bounds are inputs, but no arguments
        else:
            operands = [x for x in ast.iter_child_nodes(node) if isinstance(x, ast.expr)]
        if place >= len(operands):
            raise CannotEdit
        return site._replace(expression=operands[place], name="")

    def runs_from(self, site: Source, statement: ast.AST) -> list[Run]:
        editor = self.editor(site)
        return [
            run
            for run in self.runs
            if any(
                x.module is site.module and statement in editor.outward(x.expression)
                for x in self._stack(run.origin)
            )
        ]

    # Edits that several repairs are made of

    def wait(
        self, site: Source, node: ast.AST, awaited: Sequence[Source], wishes: Sequence[str]
    ) -> None:
        """Put the node's line in a control_dependencies block on these expressions."""
        editor = self.editor(site)
        if any(x.module is not site.module for x in awaited):
            raise CannotEdit
        names = [self.name(x, wish) for x, wish in zip(awaited, wishes, strict=True)]
        for first in awaited:
            if editor.holder(first.expression) is editor.holder(node):
                raise CannotEdit
            editor.put_in_order(first.expression, node)
        lines, at = editor.place(node)
        earlier = lines[at].waits_for.strip("[]").split(", ") if lines[at].waits_for else []
        editor.change(node, waits_for=f"[{', '.join(dict.fromkeys(earlier + names))}]")
        self.add_edges([self.results_of(x) for x in awaited], self.on_line(site, node))

    def add_edges(self, awaited: Sequence[list[Operation]], waiters: Sequence[Operation]) -> None:
        """Where a line was evaluated many times, an op waits for the nearest of its results."""
        if not waiters:
            raise CannotEdit
        for results in awaited:
            for op in waiters:
                first = min(results, key=lambda x: abs(x.number - op.number))
                leads_in = (
                    op.kind.flow is Flow.ENTER and op.context and op.context.outer is first.context
                )
                is_beside = op.context is first.context and op.kind.flow is None
                is_own = op.kind.role is Role.VARIABLE or op.part in (Part.READ, Part.INITIALIZER)
                if (leads_in or is_beside) and not is_own:
                    if op in producers_first([first]):
                        raise CannotEdit  # a cycle
                    self.graph.rewire(op, op.inputs, [*op.control_inputs, first])

    def fetch_instead(self, old: Element, new: Element) -> None:
        self._fetched_instead[old] = new

    # The outcome

    def texts(self) -> dict[str, tuple[str, str]]:
        """Each edited file, before and after."""
        pairs = {file: (editor.original, editor.result()) for file, editor in self.editors.items()}
        return {file: pair for file, pair in pairs.items() if pair[0] != pair[1]}

    def replay(self) -> tuple[Recording, dict[Run, list[Run]]]:
        self.graph.renumber()
        plans: Plans = {}

        def requests(run: Run) -> list[Request]:
            if run not in self.calls:
                return [run.request.as_written]
            calls = [
                Call(nest.map_leaves(self._fetch, x.fetches), x.feeds) for x in self.calls[run]
            ]
            return [Request(self.graph, *call, plans, run.request.turned_off) for call in calls]

        again, made = rerun(self.recording, requests, self.adapt_state)
        source, recorded = (
            self.graph.source,
            {op for x in self.runs for op in x.request.as_written.plan.ops},
        )
        earlier = map(self.graph.counterpart, self.recording.needed - recorded)
        again.needed = {op for run in again.runs for op in run.request.plan.ops}
        again.needed |= {op for op in earlier if isinstance(op, Operation)}
        again.ops_before = again.ops_before | {self.graph: again.ops_before.get(source, 0)}
        again.ops_after = again.ops_after | {self.graph: self.graph.version}
        return again, made

    def _fetch(self, element: Element) -> Element:
        own = self.graph.counterpart(element)
        if own is None:
            raise CannotEdit
        return self._fetched_instead.get(own, own)


_OPTIONS = ("name", "use_locking", "validate_shape")
