"""`key-reused`: one JAX key serves two draws that are meant to differ.

A key is also reused on purpose: to compare two versions of a function, or to give every setting of
a sweep the same noise. JAX's own checker cannot tell these apart, and raises an error that would
stop the program. So this rule looks at where the two draws are.
"""

import ast
import sys
from collections.abc import Hashable
from types import FrameType
from typing import Any, NamedTuple

import numpy as np

from minigraph.analysis.live.arrays import is_array, is_instance, is_jax_array
from minigraph.analysis.repairs.syntax import called_name
from minigraph.watching.rule import Call, Edit, Mistake, Rule, wrapping
from minigraph.watching.statements import Statement, names_in, words_of

MAX_DRAWS = 200  # of one statement, and the number of keys that are remembered is ten times that
NOT_DRAWS = ("split", "fold_in", "clone", "key_data", "key_impl")
_FIXED_ON_PURPOSE = {"eval", "evaluate", "test", "val", "valid", "validation", "fixed", "ready"}
_ADVICE = "Make a new key for each draw, with `key, subkey = jax.random.split(key)`."


class _Place(NamedTuple):
    call: Call
    statement: Statement
    passes: dict[ast.AST, int]


class _Draw(NamedTuple):
    key: Any  # kept alive, because a tracer is known by its id
    sampler: tuple[str, str]  # its name, and the shape that it was asked for
    stack: list[_Place]  # outermost first


class ReusedKeys(Rule):
    def __init__(self) -> None:
        super().__init__()
        self._draws: dict[Hashable, _Draw] = {}
        self._counts: dict[Statement, int] = {}

    def drew(self, call: Call, sampler: FrameType) -> None:
        name, arguments = sampler.f_code.co_name, sampler.f_locals
        if name not in NOT_DRAWS and is_key(arguments.get("key")):
            shape = arguments.get("shape")
            self.draw(call, arguments["key"], (name, str(shape) if type(shape) is tuple else ""))

    def report_fixed_key(self, statement: Statement) -> None:
        what = (
            f"Line {statement.line} is in the body of a JAX loop, and draws with a key from "
            "outside it. So every iteration gets the same random bits."
        )
        self.mistakes.setdefault(statement, Mistake("key-reused", what, _ADVICE, [statement]))

    def draw(self, call: Call, key: Any, sampler: tuple[str, str]) -> None:
        count = self._counts[call.statement] = self._counts.get(call.statement, 0) + 1
        if count > MAX_DRAWS or len(self._draws) > 10 * MAX_DRAWS:
            return
        stack = [_Place(x, x.statement, dict(x.passes)) for x in call.outward()][::-1]
        identity, second = _identity(key), _Draw(key, sampler, stack)
        first, self._draws[identity] = self._draws.get(identity), second
        if not first:
            return
        one, other = first.stack[-1].statement, call.statement
        if one is other:
            what = f"Line {one.line} draws with the same key more than once"
        else:
            what = f"Line {one.line} and line {other.line} draw with the same key"
        what += ". A key always gives the same random bits, so the draws are not independent."
        if separating := _meant_to_differ(first, second):
            self.notes.pop(other, None)
            if not any(separating in x.statements for x in self.mistakes.values()):
                statements = [other, one, separating]
                edit = _using_the_spare(other) or _using_the_spare(separating)
                mistake = Mistake("key-reused", what, _ADVICE, statements, edit)
                self.mistakes.setdefault(other, mistake)
        elif other not in self.mistakes and not self.notes:
            self.notes[other] = f"{what} That is right only if you want them to match."


def is_key(value: Any) -> bool:
    if not is_jax_array(value):
        return False
    return str(value.dtype).startswith("key<") or (value.shape == (2,) and value.dtype == "uint32")


def _identity(key: Any) -> Hashable:
    jax = sys.modules["jax"]
    if is_instance(key, "jax.core", "Tracer"):
        return id(key)
    with jax.ensure_compile_time_eval():  # under `jit`, this must not become a part of the trace
        return np.asarray(jax.random.key_data(key)).tobytes()


def _meant_to_differ(first: _Draw, second: _Draw) -> Statement | None:
    """Return the statement that leads to the second draw, if that draw should be a new one."""
    common = [(a, b) for a, b in zip(first.stack, second.stack, strict=False) if a.call is b.call]
    if not common:
        return None
    one, other = common[-1]
    mentioned = {x for place in second.stack[len(common) - 1 :] for x in place.statement.uses}
    if "seed" in mentioned and "print" in other.statement.called:
        return None  # it may be showing that a seed gives the same numbers again
    if any(words_of(name) & _FIXED_ON_PURPOSE for name in mentioned):
        return None
    loops = [x for x in other.statement.loops if one.passes.get(x) != other.passes.get(x)]
    loops = [x for x in loops if x in one.statement.loops]
    comprehensions = [x for x in other.statement.nodes if isinstance(x, ast.comprehension)]
    is_direct = len(first.stack) == len(second.stack) == len(common)
    if loops or (one.statement is other.statement and comprehensions):
        is_again = first.stack[-1].statement is second.stack[-1].statement
        loop = loops[-1] if loops else comprehensions[0]
        differs = first.sampler != second.sampler and is_direct
        is_meant = is_again and (differs or not _is_a_sweep(loop, other.call))
    elif _using_the_spare(other.statement):
        is_meant = True
    elif _are_compared(one.statement, other.statement):
        is_meant = False
    elif is_direct:
        # Examples often make unrelated test data from one key, at the top level of a script.
        is_meant = first.sampler == second.sampler or other.call.frame.f_code.co_name != "<module>"
    else:
        helper = second.stack[len(common) :][:1] or first.stack[len(common) :][:1]
        name = helper[0].call.frame.f_code.co_name
        calls = {
            x for place in (one, other) for x in place.statement.calls if called_name(x) == name
        }
        is_meant = len(calls) > 1 and _differ_only_in_sizes(calls, other.call)
    return other.statement if is_meant else None


def _is_a_sweep(loop: ast.For | ast.While | ast.comprehension, call: Call) -> bool:
    """Whether the loop goes over settings, and not over steps, samples or batches."""
    if isinstance(loop, ast.While) or called_name(loop.iter) == "range":
        return False
    values = [call.scope.get(name) for name in names_in(loop.target)]
    goes_over_keys = called_name(loop.iter) == "split"
    return not goes_over_keys and not any(is_array(x) and getattr(x, "ndim", 0) for x in values)


def _are_compared(one: Statement, other: Statement) -> bool:
    """Whether the program only prints the two results, or checks that they match."""
    names = [{n for target, _ in x.bindings for n in names_in(target)} for x in (one, other)]
    targets = [{ast.unparse(target) for target, _ in x.bindings} for x in (one, other)]
    if "print" in one.called | other.called or (one is not other and targets[0] & targets[1]):
        return True
    function = other.source.function_of(other.node)
    readers = [
        other.source.parent[x]
        for x in ast.walk(function)
        if isinstance(x, ast.Name) and type(x.ctx) is ast.Load and x.id in names[0] | names[1]
        if other.source.function_of(x) is function
    ]
    if readers and all(called_name(x) == "print" or type(x) is ast.FormattedValue for x in readers):
        return True
    for statement in other.source.statements.values():
        if other.source.function_of(statement.node) is not function:
            continue
        is_a_check = isinstance(statement.node, ast.Assert) or statement in (one, other)
        for left, right, is_difference in statement.comparisons:
            compared = names_in(left) | names_in(right)
            has_both = all(compared & each for each in names) or statement is one is other
            if has_both and (is_a_check or not is_difference or "abs" in statement.called):
                return True
    return False


def _differ_only_in_sizes(calls: set[ast.Call], call: Call) -> bool:
    """Whether the calls are alike, as when two layers are made. Others may compare two settings."""
    columns = zip(*([*x.args, *(word.value for word in x.keywords)] for x in calls), strict=False)
    return all(
        len(set(map(ast.unparse, column))) == 1
        or all(type(call.peek(x)) in (int, tuple) for x in column)
        for column in columns
    )


def _using_the_spare(draw: Statement) -> Edit | None:
    """Return an edit that uses the one key from a `split` that the program never reads."""
    source = draw.source
    function = source.function_of(draw.node)
    loaded = [x for x in ast.walk(function) if isinstance(x, ast.Name) and type(x.ctx) is ast.Load]
    for split in reversed(source.statements.values()):
        match split.node:
            case ast.Assign(
                [ast.Tuple(targets)], ast.Call(args=[ast.Name(parent), *_]) as value
            ) if called_name(value) == "split" and split.line < draw.line:
                names = {ast.unparse(x): x for x in targets}
                spare = [name for name in names if all(x.id != name for x in loaded)]
                used = [x for x in loaded if x.id in names and x in draw.nodes]
                if len(spare) != 1 or len(used) != 1 or source.function_of(value) is not function:
                    return None
                if split.loops:  # the split itself is repeated, so its key has to move on
                    node, text = names[spare[0]], parent
                elif sum(x.id == used[0].id for x in loaded) == 2 and spare != ["_"]:
                    node, text = used[0], spare[0]
                else:
                    return None
                change = f"write `{text}` instead of `{ast.unparse(node)}` on line {node.lineno}"
                return Edit("give each draw a new key", change, source, wrapping(node, text))
    return None
