"""Reading the program's text for code that uses an op, but that the program never reached."""

import ast
from collections.abc import Collection, Iterator

from minigraph.analysis.source_map import Source, call_stack, source_of
from minigraph.engine.graph.origin import Origin

Line = tuple[str, int]  # a file, and a line's number
Function = ast.FunctionDef


def has_unreached_use(origin: Origin, reached: Collection[Line]) -> bool:
    """Return whether the op built at `origin` is named in a branch or function that did not run.

    `reached` has the lines that built an op or made a run. A block with none is taken as not run.
    """
    for source in reversed(call_stack(origin)):
        function = _function_around(source.expression, source.module)
        holders = _holders(source)
        uses = {use for holder in holders for use in _uses(holder, function, source.module)}
        lines = {line for file, line in reached if file == source.file}
        for block in _optional_blocks(source.module):
            span = range(block[0].lineno, (block[-1].end_lineno or 0) + 1)
            if isinstance(block[0], ast.expr) or lines.isdisjoint(span):
                nodes = {node for part in block for node in ast.walk(part)}
                if source.expression not in nodes and not uses.isdisjoint(nodes):
                    return True
        # If the function returns the op, then its caller gives the op a name too.
        if not function or {source.expression, *uses}.isdisjoint(_returned_by(function)):
            break
    return False


def is_in_an_except_clause(origin: Origin) -> bool:
    source = source_of(origin)
    nodes = ast.walk(source.module) if source else ()
    handlers = [x for x in nodes if isinstance(x, ast.ExceptHandler)]
    return any(x.lineno <= origin.line <= (x.end_lineno or 0) for x in handlers)


def _holders(source: Source) -> Iterator[ast.expr]:
    """Yield the names and attributes that hold the expression's value, alone or in a container."""
    for node in ast.walk(source.module):
        match node:
            case ast.Assign(targets=targets, value=value) if source.expression in ast.walk(value):
                for holder in (x for target in targets for x in getattr(target, "elts", [target])):
                    yield holder.value if isinstance(holder, ast.Subscript) else holder
            case ast.Call(func=ast.Attribute(value=holder, attr="append"), args=[item]):
                if item is source.expression:
                    yield holder


def _uses(holder: ast.expr, function: Function | None, module: ast.Module) -> list[ast.expr]:
    """Return the expressions that read `holder`. For `a.x`, every read of a `.x` counts."""
    if isinstance(holder, ast.Attribute):
        attributes = [x for x in ast.walk(module) if isinstance(x, ast.Attribute)]
        return [x for x in attributes if x.attr == holder.attr and isinstance(x.ctx, ast.Load)]
    if not isinstance(holder, ast.Name):
        return []
    scope = function or module
    inner = [x for x in ast.walk(scope) if isinstance(x, Function) and x is not scope]
    shadowed = {node for x in inner if _binds(x, holder.id) for node in ast.walk(x)}
    names = [x for x in ast.walk(scope) if isinstance(x, ast.Name) and x not in shadowed]
    return [x for x in names if x.id == holder.id and isinstance(x.ctx, ast.Load)]


def _returned_by(function: Function) -> Iterator[ast.expr | None]:
    """Yield what the function returns, and the items of a returned tuple, list or dict."""
    for node in ast.walk(function):
        if isinstance(node, ast.Return):
            yield node.value
            yield from getattr(node.value, "elts", getattr(node.value, "values", []))


def _binds(function: Function, name: str) -> bool:
    for node in ast.walk(function):
        match node:
            case ast.arg(arg=bound) | ast.Name(id=bound, ctx=ast.Store()) if bound == name:
                return True
    return False


def _function_around(expression: ast.AST, module: ast.Module) -> Function | None:
    functions = [x for x in ast.walk(module) if isinstance(x, Function)]  # outer ones come first
    return next((x for x in reversed(functions) if expression in ast.walk(x)), None)


def _optional_blocks(module: ast.Module) -> Iterator[list[ast.stmt] | list[ast.expr]]:
    """Yield each piece of code that a correct program may never reach."""
    for node in ast.walk(module):
        if isinstance(node, ast.If):
            yield from filter(None, [node.body, node.orelse])
        elif isinstance(node, Function | ast.ExceptHandler):
            yield node.body
        elif isinstance(node, ast.IfExp):
            yield [node.body, node.orelse]
