"""Finds the expression in the user's source that built an op, and the name that it was given.

An `Origin` records the place in the user's code that built an op or made a run.
"""

import ast
import copy
import linecache
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from minigraph.analysis.resources import target_of
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.graph.origin import Origin, Spot
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.op_def import STORES, Role

_BUILDERS = (ast.Call, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Subscript, ast.AugAssign)
_GAP = ast.Name("…")

End = tuple[int | None, int | None]  # a line and a column


class Source(NamedTuple):
    expression: ast.AST
    name: str  # the name that it was assigned to, or its `name=` argument, or ""
    module: ast.Module
    file: str

    def within(self, length: int) -> str:
        """Return the expression's text, with its longest parts left out until it fits."""
        return _shortened(self.expression, length)

    def parameters(self, place: int, keyword: str) -> list[str]:
        """Return the parameter names of a function that is passed to this call.

        The function is argument number `place`, or the argument `keyword`.
        For `tf.map_fn(lambda row: ..., x)`, `parameters(0, "fn")` is `["row"]`.
        """
        if not isinstance(call := self.expression, ast.Call):
            return []
        by_keyword = [word.value for word in call.keywords if word.arg == keyword]
        match call.args[place : place + 1] + by_keyword:
            case [ast.Lambda(args=parameters)]:
                return [parameter.arg for parameter in parameters.args]
            case [ast.Name(id=name)]:
                definitions = [
                    node
                    for node in ast.walk(self.module)
                    if isinstance(node, ast.FunctionDef) and node.name == name
                    if node.lineno < call.lineno
                ]
                latest = sorted(definitions, key=lambda definition: definition.lineno)[-1:]
                return [parameter.arg for body in latest for parameter in body.args.args]
        return []


def source_of(origin: Origin) -> Source | None:
    """Return the expression at an origin, or None if its source is missing or has changed."""
    if not origin.code or linecache.getline(origin.file, origin.line).strip() != origin.text:
        return None
    return _source_at((origin.code, origin.instruction))


def line_of(origin: Origin) -> Source | None:
    """Return the expression at an origin or, if there is none, the first one on its line.

    There is none when `x.assign` fails as an attribute, before it is called.
    """
    index = _index(origin.file, "".join(linecache.getlines(origin.file)))
    sources = [source for ending in index.values() for source in ending.values()]
    here = [x for x in sources if getattr(x.expression, "lineno", 0) == origin.line]
    return source_of(origin) or next(iter(here), None)


def call_stack(origin: Origin) -> list[Source]:
    """Return the user's calls that led to the origin, outermost first, then its own expression.

    The list is empty if the origin's source is unknown.
    """
    sources = [*map(_source_at, reversed(origin.callers)), source_of(origin)]
    return [source for source in sources if source] if sources[-1] else []


def is_discarded(origin: Origin, place: int | None = None) -> bool:
    """Whether the program ignores the result of the call at `origin`.

    With `place`, also whether that item of the result is assigned to `_`, as in `_, b = f()`.
    """
    source = source_of(origin)
    for node in ast.walk(source.module) if source else ():
        if source and getattr(node, "value", None) is source.expression:
            if isinstance(node, ast.Expr):
                return node is not source.module.body[-1]  # a notebook shows the last value
            targets = getattr(node.targets[0], "elts", []) if isinstance(node, ast.Assign) else []
            return place is not None and [ast.unparse(x) for x in targets][place : place + 1] == [
                "_"
            ]
    return False


def python_name(op: Operation) -> str:
    """Return the name that the user gave to the op, or its expression if it has no name."""
    if op.part in (Part.READ, Part.INITIALIZER):
        name = python_name(op.inputs[0].op)
        return f"{name}.initializer" if op.part is Part.INITIALIZER else name
    source = source_of(op.origin)
    if source is None or (op.kind.role in STORES and not _is_alone(op)):
        return op.name
    return source.name or source.within(32)


def _is_alone(store: Operation) -> bool:
    """Whether the call that built this variable or queue built only that, unlike a layer's."""
    made = (op for op in store.graph.get_operations() if op.origin == store.origin)
    last = [op for op in made if op.kind.role is not Role.CONSTANT][-1]
    return last is store or (last.part is not None and target_of(last) is store)


def _source_at(spot: Spot) -> Source | None:
    # The library `executing` does this for a live frame. It also compares the bytecode with the
    # source, and so finds nothing where Python 2's `/` was compiled as a call.
    code, instruction = spot
    line, end_line, column, end_column = next(islice(code.co_positions(), instruction // 2, None))
    index = _index(code.co_filename, "".join(linecache.getlines(code.co_filename)))
    candidates = index.get((end_line, end_column), {})
    # For a method call that spans lines, Python gives the start of the method's name.
    return candidates.get((line, column)) or next(reversed(candidates.values()), None)


def clip(words: str, length: int) -> str:
    return words if len(words) <= length else words[: length - 1] + "…"


@lru_cache(maxsize=1024)
def _shortened(expression: ast.AST, length: int) -> str:
    shortened = copy.deepcopy(expression)
    for call in ast.walk(shortened):
        if isinstance(call, ast.Call):  # an op's name has a place of its own in the picture
            call.keywords = [word for word in call.keywords if word.arg != "name"]
    while len(written := ast.unparse(shortened)) > length:
        parts = [part for part in _operands(shortened) if len(ast.unparse(part)) > 1]
        if not parts:
            return _tail(written, length)
        shortened = _Omit(max(parts, key=lambda part: len(ast.unparse(part)))).visit(shortened)
    return written


def _tail(call: str, length: int) -> str:
    """Shorten `some.long.method(…)` to its method, which says the most."""
    method = call[call.rfind(".") + 1 :]
    return clip(f"….{method}" if method != call and "(" in method else call, length + 6)


@lru_cache(maxsize=64)
def _index(file: str, source: str) -> dict[End, dict[End, Source]]:
    """Return each expression that could build an op, by its end and then by its start."""
    try:
        module = ast.parse(source)
    except SyntaxError:
        return {}
    names: dict[ast.AST, str] = {}
    index: dict[End, dict[End, Source]] = {}
    for node in ast.walk(module):  # outer nodes come first
        if isinstance(node, ast.Assign):
            names |= _assigned(node.targets[0], node.value)
        elif isinstance(node, _BUILDERS):
            ending_here = index.setdefault((node.end_lineno, node.end_col_offset), {})
            name = names.get(node) or _name_argument(node)
            ending_here[node.lineno, node.col_offset] = Source(node, name, module, file)
    return index


def _name_argument(expression: ast.AST) -> str:
    for word in getattr(expression, "keywords", ()):
        if word.arg == "name" and isinstance(word.value, ast.Constant):
            return str(word.value.value or "")
    return ""


def _assigned(target: ast.expr, value: ast.expr) -> dict[ast.AST, str]:
    match target, value:
        case ast.Name() | ast.Attribute(), _:
            return {value: ast.unparse(target)}
        case ast.Tuple(elts=targets), ast.Tuple(elts=values) if len(targets) == len(values):
            pairs = map(_assigned, targets, values)
            return {node: name for pair in pairs for node, name in pair.items()}
    return {}


def _operands(expression: ast.AST) -> list[ast.AST]:
    if isinstance(expression, ast.Call):
        return [*expression.args, *expression.keywords]
    return [part for part in ast.iter_child_nodes(expression) if isinstance(part, ast.expr)]


class _Omit(ast.NodeTransformer):
    def __init__(self, part: ast.AST) -> None:
        self.part = part

    def visit(self, node: ast.AST) -> ast.AST:
        return _GAP if node is self.part else self.generic_visit(node)
