"""Small changes to a program, each of which should make it wrong."""

import ast
from copy import deepcopy

OPERATORS = {
    ast.Add: ast.Sub, ast.Sub: ast.Add, ast.Mult: ast.Add, ast.Div: ast.FloorDiv,
    ast.Lt: ast.LtE, ast.LtE: ast.Lt, ast.Gt: ast.GtE, ast.GtE: ast.Gt, ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq, ast.Is: ast.IsNot, ast.IsNot: ast.Is, ast.In: ast.NotIn, ast.NotIn: ast.In,
    ast.And: ast.Or, ast.Or: ast.And,
}  # fmt: skip
NAMES = {
    "assign_add": "assign", "assign_sub": "assign_add", "assign": "assign_add",
    "scatter_add": "scatter_update", "scatter_update": "scatter_add", "minimum": "maximum",
    "reduce_sum": "reduce_max", "logical_and": "logical_or", "copy": "view", "clone": "detach",
    "inputs": "control_inputs", "control_inputs": "inputs",
}  # fmt: skip
VARIABLES = {"a", "b", "balance", "counter", "slope", "source", "total", "w"}


def expression(template, node):
    return ast.parse(template.format(ast.unparse(node)), mode="eval").body


def changed(node, **fields):
    return type(node)(**vars(node) | fields)


def replacements(node):
    match node:
        case ast.BinOp() | ast.BoolOp() | ast.AugAssign() if type(node.op) in OPERATORS:
            yield changed(node, op=OPERATORS[type(node.op)]())
        case ast.Compare(ops=[op]):
            yield changed(node, ops=[OPERATORS[type(op)]()])
        case ast.Constant(value=bool(value)):
            yield ast.Constant(not value)
        case ast.Constant(value=int(value) | float(value)):
            yield ast.Constant(value + 1)
        case ast.Attribute() if node.attr in NAMES:
            yield changed(node, attr=NAMES[node.attr])
        case ast.With():
            yield changed(node, items=[ast.withitem(expression("tf.name_scope('x')", node))])
        case ast.Expr(value=ast.Call()):
            yield ast.Pass()
        case ast.List(elts=[first, _, *_] | [first, _], ctx=ast.Load()):
            yield changed(node, elts=node.elts[:-1])
            yield changed(node, elts=[first] * len(node.elts))
    match node:
        case ast.BinOp():
            yield node.left
            yield node.right
            if isinstance(node.left, ast.Name) and node.left.id in VARIABLES:
                yield changed(node, left=expression("{}.initial_value", node.left))
        case ast.BoolOp():
            yield from node.values
        case ast.For() | ast.comprehension():
            yield changed(node, iter=expression("list({})[:1]", node.iter))
        case ast.Return(value=ast.BinOp() | ast.Call() as value) if "tf." in ast.unparse(node):
            yield ast.Return(expression("tf.abs({})", value))


def mutants(source):
    """Return the source of each mutant, by the line that was changed."""
    found = {}
    tree = ast.parse(source)
    for function in tree.body:
        function.returns = None
        for argument in getattr(getattr(function, "args", None), "args", []):
            argument.annotation = None
    for number, node in enumerate(ast.walk(tree)):
        for replacement in replacements(node):
            copy = deepcopy(tree)
            target = list(ast.walk(copy))[number]
            target.__class__, target.__dict__ = type(replacement), vars(replacement)
            before, after = (ast.unparse(x).splitlines() for x in (tree, copy))
            line = next((b for a, b in zip(before, after, strict=False) if a != b), None)
            if line:
                found[line.strip()] = "\n".join(after)
    return found
