"""The calls that run the graph in the user's source, and where another run can be added.

A site is an expression in the user's source.
"""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from minigraph.analysis.repairs.draft import Draft
from minigraph.analysis.repairs.editor import CannotEdit
from minigraph.analysis.repairs.syntax import LOOPS, Syntax, called_name, start_of
from minigraph.analysis.source_map import Source, call_stack
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops.op_def import STORES
from minigraph.engine.runtime.recorder import Run


class RunCall(NamedTuple):
    """A call of `session.run(fetches, feeds)`, `tensor.eval(feeds)` or `op.run(feeds)`."""

    site: Source
    session: str  # empty for the default session
    fetches: ast.expr
    feeds: ast.expr | None

    @classmethod
    def of(cls, run: Run) -> "RunCall":
        stack = call_stack(run.origin)
        call = stack[-1].expression if stack else None
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Attribute)):
            raise CannotEdit
        arguments, given = list(call.args), {word.arg: word.value for word in call.keywords}
        if call.func.attr == "run" and "fetches" in given:
            arguments.insert(0, given.pop("fetches"))
        # In `op.run({x: 1})` the dict holds feeds, but `session.run({"a": a})` returns a dict.
        gives_feeds = arguments and isinstance(arguments[0], ast.Dict) and run.value is None
        session: ast.expr | None = call.func.value
        if call.func.attr == "eval" or not arguments or gives_feeds:
            arguments.insert(0, call.func.value)
            session = arguments.pop(2) if len(arguments) == 3 else given.pop("session", None)
        is_plain = len(arguments) <= 2 and given.keys() <= {"feed_dict"}
        if call.func.attr not in ("run", "eval") or not is_plain or isinstance(session, ast.Call):
            raise CannotEdit  # to repeat a call such as `tf.Session()` would open another session
        feeds = arguments[1] if arguments[1:] else given.get("feed_dict")
        return cls(stack[-1], ast.unparse(session) if session else "", arguments[0], feeds)

    def place(self) -> "InsertionPoint":
        """Return the place just before the call's statement."""
        statements = Syntax(self.site.module).statements_around(self.site.expression)
        if not statements:
            raise CannotEdit  # the call is in a lambda
        return InsertionPoint(self.site, statements[0], self.session)


class InsertionPoint(NamedTuple):
    """A place for a new line, and what the session is called there."""

    site: Source  # any expression in the same script or cell
    statement: ast.stmt
    session: str  # empty for the default session
    is_after: bool = False

    def __str__(self) -> str:
        if self.is_after:
            return f"after line {self.statement.end_lineno}"
        return f"before line {self.statement.lineno}"

    def session_name(self, draft: Draft) -> str:
        return self.session or f"{draft.editor(self.site).tf}.get_default_session()"

    def insert(self, line: str, draft: Draft) -> None:
        draft.can_replay, draft.adds_a_run = False, True
        draft.editor(self.site).insert(self.statement, line, self.is_after)

    def run_once(self, fetch: str, draft: Draft) -> None:
        """Insert `session.run(fetch)` here. `harm.py` later checks that it is not repeated."""
        line = f"{self.session_name(draft)}.run({fetch})"
        draft.setup_lines.add(line)
        self.insert(line, draft)

    def name_for(self, old: Operation, draft: Draft) -> str:
        """Return the Python name of the op at this point, and give the op a name if it has none."""
        op, editor = draft.op(old), draft.editor(self.site)
        sites, around = draft.sites(op), [*editor.outward(self.statement), editor.module]
        owner = next((x for x in around if isinstance(x, ast.ClassDef)), None)
        own, syntax = sites[-1], draft.editor(sites[-1])
        attribute = own.name if own.name.startswith("self.") else ""
        if owner and owner in syntax.outward(own.expression):  # a method of the same class built it
            is_unnamed = isinstance(syntax.parent[own.expression], ast.Expr)
            if is_unnamed and syntax.function_of(own.expression) not in around:
                attribute = f"self.{syntax.new_name('update')}"
                syntax.change(own.expression, prefix=f"{attribute} = ")
            if attribute:
                return attribute
        for site in reversed(sites):
            if draft.editor(site).function_of(site.expression) not in around:
                continue
            if attribute and site is not own and site.name:  # as in `model = Model()`
                return attribute.replace("self", site.name, 1)
            if op.kind.role in STORES or op in ancestors(draft.results_of(site)):
                return draft.name(site, "update")
        raise CannotEdit


def setup_places(
    run: Run, ops: Sequence[Operation], in_loops: bool = False
) -> Iterator[InsertionPoint]:
    """Yield points before `run` at which a line, such as an initializer of `ops`, runs once.

    The best points come first. They are in the function that opens the session, because a function
    that only uses a session may be called many times. `in_loops` also allows points inside loops.
    """
    stack = call_stack(run.origin)
    if not stack:
        return
    builders = {x.expression for op in ops for x in call_stack(op.origin)}
    syntaxes = {site.module: Syntax(site.module) for site in stack}
    openings = [x for site in stack for x in _openings(site, syntaxes[site.module])]
    openings = list({opening.statement: opening for opening in openings}.values())
    fallbacks: list[InsertionPoint] = []
    for depth, site in reversed(list(enumerate(stack))):
        syntax = syntaxes[site.module]
        function = syntax.function_of(site.expression)
        own = [x for x in openings if x.statement in ast.walk(function)]
        own = [x for x in own if syntax.function_of(x.statement) is function]
        openings = [x for x in openings if x not in own]
        for opening in reversed(own):
            for statement in _anchors(site, syntax, start_of(opening.statement), in_loops):
                yield InsertionPoint(site, statement, opening.session)
        builds = any(syntax.function_of(x) is function for x in builders if x in syntax.parent)
        if function is site.module or builds:
            fallbacks += [
                InsertionPoint(site, statement, session)
                for session in _session_names(run, stack, depth)
                for statement in _anchors(site, syntax, (0, 0), in_loops)
            ]
    for opening in openings:  # in a function that has returned, such as a constructor
        syntax = syntaxes[opening.site.module]
        function = syntax.function_of(opening.statement)
        if isinstance(function, ast.FunctionDef) and isinstance(opening.statement, ast.Assign):
            last = function.body[-1]
            yield opening._replace(statement=last, is_after=not isinstance(last, ast.Return))
    yield from fallbacks


def opened_above(site: Source) -> InsertionPoint:
    """Return the latest statement above the site, in its function, that opens a session."""
    syntax = Syntax(site.module)
    around = syntax.statements_around(site.expression)
    openings = [
        opening
        for opening in _openings(site, syntax)
        if syntax.function_of(opening.statement) is syntax.function_of(site.expression)
        if around and start_of(opening.statement) < start_of(around[0])
        if opening.statement in around or not isinstance(opening.statement, ast.With)
    ]
    if not openings:
        raise CannotEdit
    return max(openings, key=lambda opening: start_of(opening.statement))


def _openings(site: Source, syntax: Syntax) -> Iterator[InsertionPoint]:
    """Yield each statement that opens a session, with the name that it gives the session."""
    for node, parent in syntax.parent.items():
        if called_name(node).endswith("Session") and (around := syntax.statements_around(node)):
            targets = getattr(parent, "targets", [getattr(parent, "optional_vars", None)])
            yield InsertionPoint(site, around[0], ast.unparse(targets[0]) if targets[0] else "")


def _anchors(
    site: Source, syntax: Syntax, after: tuple[int, int], in_loops: bool
) -> Iterator[ast.stmt]:
    """Yield the statements that contain the site and start after `after`, outermost first."""
    for statement in reversed(syntax.statements_around(site.expression)):
        if start_of(statement) > after:
            yield statement
            if isinstance(statement, LOOPS) and not in_loops:
                return


def _session_names(run: Run, stack: list[Source], depth: int) -> list[str]:
    """Return what the run's session may be called at one depth of its call stack."""
    try:
        name = RunCall.of(run).session
    except CannotEdit:
        return []
    for site in reversed(stack[depth:-1]):  # inside `agent.learn()`, `self` is `agent`
        receiver = getattr(getattr(site.expression, "func", None), "value", None)
        if name.startswith("self.") and isinstance(receiver, ast.Name | ast.Attribute):
            name = name.replace("self", ast.unparse(receiver), 1)
    return [name]
