"""A program under repair: its source text, and a copy of its graph.

An edit changes the text. An edit that affects only how the graph is built also changes the copy.
`mg.explain` cannot run the user's Python again, so it replays the recording on that copy.

A site is an expression in the user's source. A wish is the preferred name for a new Python
variable. A method raises `CannotEdit` if it cannot do its work safely.
"""

import ast
import linecache
import re
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from minigraph.analysis.recording import Recording
from minigraph.analysis.repairs.editor import CannotEdit, Editor
from minigraph.analysis.repairs.syntax import LOOPS, called_name, unpacked_targets
from minigraph.analysis.rerun import rerun
from minigraph.analysis.source_map import Source, call_stack
from minigraph.engine.graph.graph import Graph
from minigraph.engine.graph.nodes import Element, Operation
from minigraph.engine.graph.origin import Origin
from minigraph.engine.graph.rewriting import RewrittenGraph
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.traversal import producers_first
from minigraph.engine.ops.op_def import Flow, Role
from minigraph.engine.runtime.recorder import Run
from minigraph.engine.runtime.request import Plans, Request
from minigraph.engine.values import nest
from minigraph.engine.values.resources import State

_PURE_FUNCTIONS = re.compile(
    r"abs|dict|enumerate|float|int|len|list|max|min|range|str|tuple|zip|(np|numpy|math)\.\w+"
)
_OPTIONS = ("name", "use_locking", "validate_shape")  # keyword arguments that are no inputs


class Proposal(NamedTuple):
    """An edit to try. Of the proposals with one purpose, the first that works is offered."""

    purpose: str  # as in "read before the write"
    edit: Callable[["Draft"], str]  # returns what it did, as in "copy 'a'"


class Draft:
    """The edits of one proposal, added to those of the `earlier` draft if there is one."""

    def __init__(self, recording: Recording, graph: Graph, earlier: "Draft | None" = None) -> None:
        self.recording = recording
        self.graph = RewrittenGraph(graph)
        for later in self.graph.get_operations()[recording.ops_after.get(graph, graph.version) :]:
            self.graph.remove(later)
        so_far: dict[str, Editor] = earlier.editors if earlier else {}
        self.editors: dict[str, Editor] = {file: x.fork() for file, x in so_far.items()}
        # The expression of each op that an edit has built, or has moved out of its call.
        self.placed: dict[str, Source] = earlier.placed.copy() if earlier else {}
        self.can_replay = True  # false once the text has an edit that the graph lacks
        self.adapt_state: Callable[[State], None] = lambda state: None
        self.runs = [x for x in recording.runs if x.request.as_written.graph is graph]
        self.adds_a_run = False
        self.adds_scratch_space = False  # a new variable stands for a function's local tensor
        self.setup_lines: set[str] = set()  # the new lines that are meant to run only once
        self._fetched_instead: dict[Element, Element] = {}
        self._stack = cache(call_stack)

    def op(self, old: Operation) -> Operation:
        """Return the draft's copy of an op of the recording."""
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
        """Return the expression that built the op."""
        return self.sites(op)[-1]

    def sites(self, op: Operation) -> list[Source]:
        """Return the calls that led to the op, outermost first, and then its own expression."""
        stack = self.stack(op.origin)
        return [*stack[:-1], self.placed.get(op.name, stack[-1])]

    def side_by_side(self, ops: Iterable[Operation]) -> dict[Operation, Source]:
        """Return a site for each op, all in the innermost function call that built all the ops.

        If a helper function built an op, the op's site is the call of that helper.
        """
        stacks = {op: self.sites(op) for op in ops}
        depth = 0
        while (
            all(len(x) > depth + 1 for x in stacks.values())
            and len({x[depth] for x in stacks.values()}) == 1
        ):
            depth += 1
        return {op: stack[depth] for op, stack in stacks.items()}

    def built_by(self, is_wanted: Callable[[Source], bool]) -> list[Operation]:
        """Return the ops built by a site that passes `is_wanted`, or inside a call there."""
        known = [op for op in self.graph.get_operations() if self._stack(op.origin)]
        return [op for op in known if any(map(is_wanted, self.sites(op)))]

    def on_line(self, site: Source, node: ast.AST) -> list[Operation]:
        """Return the ops that the node's line builds."""
        editor = self.editor(site)
        holder = editor.holder(node)
        return self.built_by(
            lambda x: x.module is site.module and editor.holder(x.expression) is holder
        )

    def results_of(self, site: Source) -> list[Operation]:
        """Return the site's result ops: one for each time that the site was evaluated."""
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
        """Return a Python name for the site's result. If it has none, add one based on `wish`."""
        op, editor = self.results_of(site)[-1], self.editor(site)
        stack = self.sites(op)
        inner = stack[stack.index(site) + 1 :] if site in stack else []
        places = [self._place_returned(x) for x in inner]
        targets = unpacked_targets(editor.parent[site.expression])
        if targets and places and places[0] is not None and not any(places[1:]):
            return ast.unparse(targets[places[0]])
        if targets and not places:  # as in `value, update = tf.metrics.mean(...)`
            name = ast.unparse(targets[-1])
            name = editor.new_name(wish) if name == "_" else name
            editor.replace(targets[-1], name)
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
        """Return the site's index in the tuple that its function returns, or None if alone."""
        function = self.editor(site).function_of(site.expression)
        returned = [x.value for x in ast.walk(function) if isinstance(x, ast.Return)]
        last = function.body if isinstance(function, ast.Lambda) else next(reversed(returned), None)
        for place, result in enumerate(getattr(last, "elts", [last] if last else [])):
            if result is site.expression or ast.unparse(result) == site.name:
                return None if result is last else place
        raise CannotEdit

    def operand(self, op: Operation, place: int) -> Source:
        """Return the expression that the user gave as this input of the op."""
        site = self.site(op)
        node, operands = site.expression, []
        if isinstance(node, ast.Call):
            arguments = [*node.args, *(x.value for x in node.keywords if x.arg not in _OPTIONS)]
            if len(arguments) > len(node.args) + 1:
                raise CannotEdit  # keywords may come in any order
            operands = [*self._receiver(site, node), *arguments]
            if op.kind.parameters[-1].is_list or op.kind.parameters[0].is_list:
                operands = [x for operand in operands for x in getattr(operand, "elts", [operand])]
                if len(operands) != len(op.inputs):
                    raise CannotEdit  # one name stands for a whole list
            elif op.kind.role is Role.WRITE and place == len(op.inputs) - 1 and arguments:
                place = len(operands) - 1  # a slice's bounds are inputs, but no arguments
        else:
            operands = [x for x in ast.iter_child_nodes(node) if isinstance(x, ast.expr)]
        if place >= len(operands):
            raise CannotEdit
        return site._replace(expression=operands[place], name="")

    def _receiver(self, site: Source, call: ast.Call) -> list[ast.expr]:
        """Return the `v` of `v.assign(x)` in a list, and an empty list for `tf.assign(v, x)`."""
        if isinstance(call.func, ast.Attribute) and not self._is_tf_call(site, call):
            return [call.func.value]
        return []

    def _is_tf_call(self, site: Source, call: ast.Call) -> bool:
        return ast.unparse(call.func).startswith(f"{self.editor(site).tf_name}.")

    def is_pure(self, site: Source, code: ast.AST) -> bool:
        """Whether the code only builds ops and computes, so that it may be moved or repeated."""
        building = {
            x.expression for op in self.graph.get_operations() for x in self._stack(op.origin)
        }
        running = {x.expression for run in self.recording.runs for x in self._stack(run.origin)}
        jumps = (ast.Return, ast.Raise, ast.Break, ast.Continue, ast.Yield)
        editor = self.editor(site)
        for node in ast.walk(code):
            if node in running or called_name(node) in ("run", "eval"):
                return False
            if isinstance(node, jumps) and editor.function_of(node) is editor.function_of(code):
                return False
            if isinstance(node, ast.Call) and not (
                node in building
                or self._is_tf_call(site, node)
                or _PURE_FUNCTIONS.fullmatch(ast.unparse(node.func))
            ):
                return False
        return True

    # Edits that several repairs are made of

    def put_in_order(self, first: Source, then: ast.AST) -> None:
        """Put `then` after `first`. Only lines that do nothing but build ops may move."""
        moved = self.editor(first).put_in_order(first.expression, then)
        if not all(self.is_pure(first, node) for node in moved):
            raise CannotEdit

    def wait(
        self, site: Source, node: ast.AST, awaited: Sequence[Source], wishes: Sequence[str]
    ) -> None:
        """Put the node's line in a `tf.control_dependencies` block that waits for `awaited`."""
        editor = self.editor(site)
        if any(x.module is not site.module for x in awaited):
            raise CannotEdit
        names = [self.name(x, wish) for x, wish in zip(awaited, wishes, strict=True)]
        for first in awaited:
            apart = set(editor.statements_around(first.expression)) - set(editor.outward(node))
            may_be_skipped = any(isinstance(x, (*LOOPS, ast.If, ast.Try)) for x in apart)
            if may_be_skipped or editor.holder(first.expression) is editor.holder(node):
                raise CannotEdit
            self.put_in_order(first, node)
        lines, at = editor.place(node)
        earlier = lines[at].waits_for.strip("[]").split(", ") if lines[at].waits_for else []
        editor.change(node, waits_for=f"[{', '.join(dict.fromkeys(earlier + names))}]")
        self.add_edges([self.results_of(x) for x in awaited], self.on_line(site, node))

    def add_edges(self, awaited: Sequence[list[Operation]], waiters: Sequence[Operation]) -> None:
        """Add control edges from the ops in `awaited` to the `waiters`.

        Each list in `awaited` has the ops from one line, which may have run many times. A waiter
        gets an edge from the one that was built closest to it.
        """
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
        """Note that the Python name which stood for the old element now stands for the new."""
        self._fetched_instead[old] = new

    # The outcome

    def texts(self) -> dict[str, tuple[str, str]]:
        """Return the text of each edited file, before and after."""
        pairs = {file: (editor.original, editor.result()) for file, editor in self.editors.items()}
        return {file: pair for file, pair in pairs.items() if pair[0] != pair[1]}

    def replay(self) -> Recording:
        """Make the recorded runs again, with the recorded feeds, on the edited graph."""
        self.graph.renumber()
        source, plans = self.graph.source, Plans()

        def edited(run: Run) -> Request:
            old = run.request.as_written
            if old.graph is not source:
                return old
            fetches = nest.map_leaves(self._fetch, old.fetches)
            return Request(self.graph, fetches, old.feeds, plans, old.turned_off)

        again, _ = rerun(self.recording, edited, self.adapt_state)
        recorded = {op for run in self.runs for op in run.request.as_written.plan.ops}
        earlier = map(self.graph.counterpart, self.recording.needed - recorded)
        again.needed = {op for run in again.runs for op in run.request.plan.ops}
        again.needed |= {op for op in earlier if isinstance(op, Operation)}
        again.ops_before = again.ops_before | {self.graph: again.ops_before.get(source, 0)}
        again.ops_after = again.ops_after | {self.graph: self.graph.version}
        return again

    def _fetch(self, element: Element) -> Element:
        own = self.graph.counterpart(element)
        if own is None:
            raise CannotEdit
        return self._fetched_instead.get(own, own)
