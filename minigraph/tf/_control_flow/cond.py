"""`tf.cond`: a Switch sends each input to one branch, and a Merge gives that branch's result."""

from collections.abc import Callable
from typing import Any

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Branch, Part
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.graph.wiring import matching
from minigraph.engine.ops.control_flow import MERGE, SWITCH
from minigraph.engine.values import nest
from minigraph.engine.values.errors import teaching
from minigraph.tf._control_flow.carried import rewrap, unwrap
from minigraph.tf._core.building import build, build_op, name_scope
from minigraph.tf._core.control_edges import with_dependencies
from minigraph.tf._core.sources import identity

__all__ = ["cond"]

_PAIRING = "Each result of one branch is merged with its partner from the other."


@filter_traceback
def cond(
    pred: Any,
    true_fn: Any = None,
    false_fn: Any = None,
    strict: bool = False,
    name: str | None = None,
    fn1: Any = None,
    fn2: Any = None,
) -> Any:
    """Build both branches, by calling each function once.

    Only the ops that a function builds are in its branch. An op built earlier runs in either case.
    """
    true_fn = _function("true_fn", true_fn if fn1 is None else fn1)
    false_fn = _function("false_fn", false_fn if fn2 is None else fn2)
    if isinstance(pred, bool):
        advice = (
            "Python has already decided, so use `if`. Note that `==` builds no op: tf.equal does."
        )
        raise TypeError(teaching("pred must not be a Python bool", advice))
    with name_scope(name, "cond", pred) as scope:
        if_true, if_false = open_branches(pred, scope)
        true_result, true_tensors = _build_branch(if_true, true_fn, strict)
        false_result, false_tensors = _build_branch(if_false, false_fn, strict)
        try:
            nest.check_same_structure(true_result, false_result, _PAIRING)
        except (TypeError, ValueError) as error:
            part = "types" if isinstance(error, TypeError) else "values"
            raise type(error)(
                f"Incompatible return {part} of true_fn and false_fn: {error}"
            ) from None
        if not true_tensors:
            what = "true_fn and false_fn must return at least one result."
            raise ValueError(teaching(what, "A branch with nothing to do can return tf.no_op()."))
        return rewrap(true_result, list(map(merge, false_tensors, true_tensors)))


def open_branches(pred: Any, scope: str) -> tuple[Branch, Branch]:
    """The true branch and the false branch of a new cond, both still empty."""
    graph = get_default_graph()
    when_false, when_true = build_op(SWITCH, pred, pred).outputs
    pivots = identity(when_true, "switch_t"), identity(when_false, "switch_f")
    predicate = identity(pred, "pred_id")
    for steering in *pivots, predicate:
        steering.op.part = Part.STEERING
    if_true, if_false = (Branch(scope[:-1], graph.context, predicate, x) for x in (True, False))
    if_true.other, if_false.other = if_false, if_true
    for branch, pivot in zip((if_true, if_false), pivots, strict=True):
        branch.pivot, pivot.op.context = pivot.op, branch
    return if_true, if_false


def _function(role: str, function: Any) -> Any:
    advice = "Pass a function that builds the branch, as in `lambda: x + 1`."
    if function is None:
        raise TypeError(teaching(f"cond(): {role} argument required", advice))
    if not callable(function):
        raise TypeError(teaching(f"{role} must be callable.", advice))
    return function


def _build_branch(
    branch: Branch, function: Callable[[], Any], strict: bool
) -> tuple[Any, list[Tensor]]:
    """Call a branch's function. Return its result, and that result as a flat list of tensors."""
    graph = get_default_graph()
    with graph.inside(branch):
        result = function()
        if result is None:
            what = f"{'true' if branch.side else 'false'}_fn must have a return value."
            raise ValueError(teaching(what, "A branch with nothing to do can return tf.no_op()."))
        if not strict and isinstance(result, list | tuple) and len(result) == 1:
            result = result[0]
        return result, [
            with_dependencies([leaf], branch.pivot.outputs[0])
            if isinstance(leaf, Operation)
            else graph.capture(graph.convert(leaf), branch)
            for leaf in unwrap(result)
        ]


def merge(if_false: Tensor, if_true: Tensor) -> Tensor:
    """Build a Merge, which gives the result of whichever branch is taken."""
    if if_false.dtype.base_dtype is not if_true.dtype.base_dtype:
        types = f"{if_true.dtype.base_dtype.name}, {if_false.dtype.base_dtype.name}"
        what = f"Outputs of true_fn and false_fn must have the same type: {types}"
        raise ValueError(teaching(what, f"{_PAIRING} Cast one of them."))
    merged = build(matching(MERGE, if_false, if_true), [if_false, if_true], name="Merge")
    merged.op.control_inputs.clear()  # both inputs already have the current control dependencies
    return merged
