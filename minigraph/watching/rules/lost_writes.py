"""`lost-write`: a write lands in a temporary, or a new value is made and then thrown away."""

import ast
from typing import Any

import numpy as np

from minigraph.analysis.live.arrays import is_array, is_instance
from minigraph.analysis.repairs.syntax import called_name
from minigraph.watching.peeking import fingerprint, is_tensor, is_writable
from minigraph.watching.rule import Call, Edit, Mistake, Rule, wrapping
from minigraph.watching.statements import PATHS, Statement, last_name, names_in, prefixes, quoted

KIND = "lost-write"
# These return a changed copy, but their names sound like an order to change the array.
_METHODS = """
    abs add astype clamp clamp_max clamp_min clip div flatten index_add index_copy index_fill lerp
    masked_fill masked_scatter mul permute relu reshape round scatter scatter_add squeeze sub
    transpose unsqueeze view
"""
_FUNCTIONS = "append clamp clip delete insert nan_to_num permutation relu roll round sort"
_CONVERSIONS = {"double": "float64", "float": "float32", "half": "float16", "long": "int64"}


class LostWrites(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._if_it_succeeds: dict[Statement, Mistake] = {}
        self._if_it_is_used: dict[str, tuple[Any, int | None, Mistake]] = {}

    def before(self, call: Call) -> None:
        statement = call.statement
        for name in statement.uses.keys() & self._if_it_is_used.keys():
            array, contents, mistake = self._if_it_is_used[name]
            is_used = any(call.peek(node) is array for node in statement.uses[name])
            if is_used and fingerprint(array) == contents:
                self.mistakes.setdefault(mistake.statements[0], mistake)
        if statement.count <= 2 and (found := _in_a_temporary(call) or _only_rebinds(call)):
            self._if_it_succeeds[statement] = found

    def returned(self, call: Call, value: Any) -> None:
        """Look again at a statement whose index turns out to be an array, as in `a[f()][0] = 1`."""
        caller = call.caller
        if caller and caller.is_running and caller.statement.count <= 2 and is_writable(value):
            if value.ndim:
                caller.gave_arrays.add(call.frame.f_code.co_name)
            if found := _in_a_temporary(caller):
                self._if_it_succeeds[caller.statement] = found

    def raised(self, call: Call, error: BaseException) -> None:
        self._if_it_succeeds.pop(call.statement, None)

    def after(self, call: Call) -> None:
        statement = call.statement
        if mistake := self._if_it_succeeds.pop(statement, None):
            self.mistakes.setdefault(statement, mistake)
        match statement.node:
            case ast.Expr(ast.Call() as result) if subject := _left_unchanged(result, call):
                if statement.count > 2 or _is_only_shown(statement):
                    return
                what = (
                    f"{quoted(result)} returns a new array, and line {statement.line} throws it "
                    f"away. {quoted(subject)} is still unchanged when it is next used."
                )
                name, edit = ast.unparse(subject), None
                if _can_be_rebound(subject, statement):
                    change = f"assign it to `{name}` on line {statement.line}"
                    make = wrapping(result, f"{name} = {{}}")
                    edit = Edit("keep the result", change, statement.source, make)
                mistake = Mistake(KIND, what, "Assign the result to a name.", [statement], edit)
                array = call.peek(subject)
                self._if_it_is_used[last_name(subject)] = array, fingerprint(array), mistake


def _in_a_temporary(call: Call) -> Mistake | None:
    """Look for a write such as `a[mask][0] = 1`."""
    statement = call.statement
    is_result_kept = statement.bindings and not isinstance(statement.bindings[0][0], ast.Subscript)
    if is_result_kept or not isinstance(statement.node, ast.Assign | ast.AugAssign | ast.Expr):
        return None
    for target, _ in statement.bindings:
        if isinstance(target, ast.Subscript) and called_name(target.value) == "state_dict":
            what = (
                f"{quoted(target.value)} makes a new dict at each call. Line {statement.line} "
                "replaces an item of that dict, so the model does not change."
            )
            return Mistake(KIND, what, "Write into the item, with `.copy_(value)`.", [statement])
    own = [getattr(statement.node, "target", None)]  # `a[mask] += 1` writes back
    whole = statement.node.value
    for written in statement.written:
        is_the_action = isinstance(statement.source.parent[written], ast.Subscript) or (
            isinstance(statement.node, ast.Expr)
            and (written in prefixes(whole) or statement.source.parent[written] in _words(whole))
        )
        for node in prefixes(written) if is_the_action and written not in own else ():
            if _makes_a_copy(node, call):
                what = (
                    f"{quoted(node)} is a copy, not a view. Line {statement.line} writes into that "
                    "copy, which is then thrown away, so the array itself does not change."
                )
                advice = (
                    "Select the elements with a single index, as in `a[rows, columns] = 0` or "
                    "`a[np.flatnonzero(mask)[0]] = 0`."
                )
                return Mistake(KIND, what, advice, [statement], _indexing_once(node, call))
    return None


def _indexing_once(copy: ast.expr, call: Call) -> Edit | None:
    """Return an edit that selects the same elements from the array itself, with one index."""
    source, item = call.statement.source, call.statement.source.parent[copy]
    if not isinstance(item, ast.Subscript) or not isinstance(item.ctx, ast.Store):
        return None
    parts = list(map(ast.unparse, getattr(item.slice, "elts", [item.slice])))
    match copy:
        case ast.Call(func=ast.Attribute(value=array, attr="flatten" | "ravel"), args=[]):
            new = f"{ast.unparse(array)}.flat[{ast.unparse(item.slice)}]"
        case ast.Subscript(value=array, slice=index) if not isinstance(index, ast.Tuple):
            selector = call.peek(index.left if isinstance(index, ast.Compare) else index)
            if not is_writable(selector) or selector.ndim != 1:
                return None
            rows = ast.unparse(index)
            if isinstance(item.slice, ast.Tuple):
                others = map(call.peek, item.slice.elts[1:])
                if parts[0] != ":" or any(type(x) not in (int, slice) for x in others):
                    return None
                new = f"{ast.unparse(array)}[{', '.join([rows, *parts[1:]])}]"
            else:
                if isinstance(index, ast.Compare) or "bool" in str(selector.dtype):
                    rows = f"({rows})" if isinstance(index, ast.Compare) else rows
                    rows += ".nonzero()[:, 0]" if is_tensor(selector) else ".nonzero()[0]"
                new = f"{ast.unparse(array)}[{rows}[{ast.unparse(item.slice)}]]"
        case _:
            return None
    change = f"write `{new}` on line {item.lineno}"
    return Edit("change the array itself", change, source, lambda editor: editor.replace(item, new))


def _words(node: ast.expr) -> list[ast.keyword]:
    return node.keywords if isinstance(node, ast.Call) else []


def _makes_a_copy(node: ast.expr, call: Call) -> bool:
    match node:
        case ast.Subscript(value=owner, slice=index):
            array = call.peek(owner)
            parts = index.elts if isinstance(index, ast.Tuple) else [index]
            is_plain = is_writable(array) and array.dtype != object
            return is_plain and any(_selects_by_array(part, call) for part in parts)
        case ast.Call(func=ast.Attribute(value=owner, attr=method), keywords=[]):
            is_transposed = isinstance(owner, ast.Attribute) and owner.attr == "T"
            array = call.peek(getattr(owner, "value", None) if is_transposed else owner)
            if type(array) is np.ndarray:
                array = array.T if is_transposed else array
                is_copied = method == "ravel" and not array.flags.c_contiguous
                if method == "reshape" and [ast.unparse(x) for x in node.args] == ["-1"]:
                    is_copied = not np.may_share_memory(array, array.reshape(-1))
                return is_copied or method in ("flatten", "astype", "copy")
            return is_tensor(array) and method == "clone"
    return False


def _selects_by_array(index: ast.expr, call: Call) -> bool:
    match index:
        case ast.List():
            return True
        case ast.Compare(left=left) | ast.BinOp(left=left) | ast.UnaryOp(operand=left):
            return _selects_by_array(left, call)
        case ast.Call():
            library = "where", "nonzero", "flatnonzero", "ix_", "isnan"
            return called_name(index) in (*library, *call.gave_arrays)
    value = call.peek(index)
    parts = value if type(value) is tuple else [value]
    return any(type(x) is list or (is_writable(x) and x.ndim > 0) for x in parts)


def _only_rebinds(call: Call) -> Mistake | None:
    """Look for `p = p - step`, where the loop variable or parameter `p` is not read again."""
    statement, source = call.statement, call.statement.source
    match statement.node:
        case ast.Assign([ast.Name(id=name) as target], value) if name in names_in(value):
            is_lost = is_array(call.peek(target)) or isinstance(call.peek(target), np.number)
        case ast.AugAssign(target=ast.Name(id=name) as target):
            old = call.peek(target)
            is_lost = isinstance(old, np.number) or (is_array(old) and not is_writable(old))
        case _:
            return None
    if not is_lost:
        return None
    function = source.function_of(statement.node)
    loop = next((x for x in statement.loops if name in names_in(getattr(x, "target", x))), None)
    parameters = [x.arg for x in ast.walk(function) if isinstance(x, ast.arg)]
    if isinstance(loop, ast.For):
        region: ast.AST = loop
        is_carried = loop is not statement.loops[0]
    elif name in parameters and function is not source.module:
        region, is_carried = function, bool(statement.loops)
    else:
        return None
    later = (x for x in ast.walk(region) if isinstance(x, ast.Name) and x.id == name)
    end = statement.node.end_lineno, statement.node.end_col_offset
    if is_carried or any((x.lineno, x.col_offset) >= end for x in later):
        return None
    what = (
        f"Line {statement.line} makes a new value and binds the name `{name}` to it. The array "
        f"that `{name}` came from does not change, and the rest of the "
        f"{'loop' if loop else 'function'} does not use the new value."
    )
    advice = (
        "Store the result where the array is kept, or write in place: `p -= step` in NumPy, and "
        "the same under `torch.no_grad()` in PyTorch."
    )
    return Mistake(KIND, what, advice, [statement], _in_place(statement, call.peek(target)))


def _in_place(statement: Statement, array: Any) -> Edit | None:
    node = statement.node
    if (
        not isinstance(node, ast.Assign)
        or not is_writable(array)
        or "float" not in str(array.dtype)
    ):
        return None
    target = node.targets[0]
    change = f"write into `{ast.unparse(target)}[...]` on line {statement.line}"
    return Edit("change the array itself", change, statement.source, wrapping(target, "{}[...]"))


def _left_unchanged(result: ast.Call, call: Call) -> ast.expr | None:
    """Return the array that the call seems to change, if it only returns a changed copy."""
    if any(word.arg in ("out", "copy", "inplace") for word in result.keywords):
        return None
    match result:
        case ast.Call(ast.Attribute(ast.Subscript(ast.Attribute(subject, "at")))):
            return subject if is_array(call.peek(subject)) else None
        case ast.Call(ast.Attribute(subject, method), arguments) if isinstance(subject, PATHS):
            owner = call.peek(subject)
            if is_array(owner):
                dtypes = [x for x in map(call.peek, arguments) if is_instance(x, "torch", "dtype")]
                dtype = str(dtypes[0]) if dtypes and method == "to" else _CONVERSIONS.get(method)
                converts = dtype and not str(owner.dtype).endswith(dtype)
                has_output = method in ("clip", "round") and len(arguments) > 2
                return (
                    subject if converts or (method in _METHODS.split() and not has_output) else None
                )
            is_library = isinstance(owner, type(ast)) and method in _FUNCTIONS.split()
            if is_library and 0 < len(arguments) < 4 and is_array(call.peek(arguments[0])):
                return (
                    arguments[0] if owner.__name__.startswith(("numpy", "torch", "jax")) else None
                )
    return None


def _is_only_shown(statement: Statement) -> bool:
    """Whether a bare expression may be there to be displayed, or to see if it raises an error."""
    source = statement.source
    if any(isinstance(x, ast.Try) for x in source.statements_around(statement.node)):
        return True
    # A script that was made from a notebook has other bare expressions, such as `a.shape`.
    bare = [x.value for x in source.module.body[:-1] if isinstance(x, ast.Expr)]
    is_like_a_notebook = any(isinstance(x, (*PATHS, ast.BinOp, ast.Compare)) for x in bare)
    ends_in_a_name = isinstance(getattr(source.module.body[-1], "value", None), PATHS)
    is_like_a_notebook |= "print" not in names_in(source.module) and not ends_in_a_name
    is_at_top = statement.node in source.module.body
    return statement.node is source.module.body[-1] or (is_at_top and is_like_a_notebook)


def _can_be_rebound(subject: ast.expr, statement: Statement) -> bool:
    """Whether assigning to the subject would reach its later uses."""
    if not isinstance(subject, ast.Name):
        return isinstance(subject, ast.Attribute)
    source = statement.source
    function = source.function_of(statement.node)
    bindings = source.bindings_of(subject.id, function)
    if any(x.arg == subject.id for x in getattr(getattr(function, "args", None), "args", ())):
        later = (x for x in source.block_of(statement.node) if x.lineno > statement.line)
        return any(subject.id in names_in(x) for x in later)
    return {type(source.parent[x]) for x in bindings} - {ast.AugAssign} == {ast.Assign}
