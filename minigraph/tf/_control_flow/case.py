"""Choosing among several branches. Each choice is a chain of conds."""

from collections import OrderedDict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.values.dtypes import bool_, int32
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.casting import cast
from minigraph.tf._array.logic import equal
from minigraph.tf._control_flow.assertions import Assert
from minigraph.tf._control_flow.cond import cond
from minigraph.tf._core.building import name_scope
from minigraph.tf._core.control_edges import control_dependencies
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._math.reductions import reduce_sum

__all__ = ["case", "switch_case"]

Branch = Callable[[], Any]

_LAMBDA = "Pass a function that builds the branch, as in `lambda: x + 1`."


@filter_traceback
def case(
    pred_fn_pairs: Any,
    default: Branch | None = None,
    exclusive: bool = False,
    strict: bool = False,
    name: str = "case",
) -> Any:
    """Run the first branch whose predicate is true. With no default, one must be true."""
    pairs = _checked_pairs(pred_fn_pairs)
    with name_scope(name, "case", [predicate for predicate, _ in pairs]):
        if default is None:
            predicates = [predicate for predicate, _ in pairs]
            default = partial(_checked_last_branch, predicates, _last_branch(pairs))
        checks = (
            [_at_most_one([predicate for predicate, _ in pairs])] if exclusive and pairs else []
        )
        with control_dependencies(checks):
            return _first_true(pairs, default, strict)


@filter_traceback
def switch_case(
    branch_index: Any, branch_fns: Any, default: Branch | None = None, name: str = "switch_case"
) -> Any:
    """Run the branch with this index. Any other index runs the default, or the last branch."""
    if not isinstance(branch_index, Tensor) or not branch_index.dtype.is_integer:
        what = f"branch_index must be an integer Tensor, got {branch_index!r}"
        raise TypeError(teaching(what, "If Python knows the number, index the list itself."))
    if not isinstance(branch_fns, dict):
        branch_fns = dict(enumerate(branch_fns) if all(map(callable, branch_fns)) else branch_fns)
    if sorted(branch_fns) != list(range(len(branch_fns))):
        what = f"branch indices (keys) must form contiguous range of [0 to {len(branch_fns)})"
        raise ValueError(teaching(f"{what} but found {sorted(branch_fns)}", "Or use tf.case."))
    with name_scope(name, "switch_case", branch_index):
        pairs = _checked_pairs(
            [(equal(branch_index, n), branch_fns[n]) for n in sorted(branch_fns)]
        )
        return _first_true(pairs, default or _last_branch(pairs), strict=True)


def _first_true(pairs: Sequence[tuple[Tensor, Branch]], default: Branch, strict: bool) -> Any:
    if not callable(default):
        raise TypeError(teaching("default must be callable.", _LAMBDA))
    for predicate, branch in reversed(pairs):
        default = partial(cond, predicate, branch, default, strict)
    return default()


def _last_branch(pairs: list[tuple[Tensor, Branch]]) -> Branch:
    """Remove the last pair from the list, and return its branch for use as the default."""
    if not pairs:
        raise ValueError(teaching("There is no branch to choose.", "Give one, or a default."))
    return pairs.pop()[1]


def _own_assert(condition: Tensor, data: list[Any], summarize: int) -> Operation:
    check = Assert(condition, data, summarize)
    check.part = Part.ON_DEMAND
    return check


def _checked_last_branch(predicates: list[Tensor], branch: Branch) -> Any:
    claim = "Input error: None of conditions evaluated as True:"
    with control_dependencies([_own_assert(predicates[-1], [claim, predicates], len(predicates))]):
        return branch()


def _at_most_one(predicates: list[Tensor]) -> Operation:
    names = ", ".join(predicate.name for predicate in predicates)
    truths = convert_to_tensor(predicates, name="preds_c")
    claim = f"Input error: exclusive=True: more than 1 conditions ({names}) evaluated as True:"
    return _own_assert(reduce_sum(cast(truths, int32)) <= 1, [claim, truths], len(predicates))


def _checked_pairs(given: Any) -> list[tuple[Tensor, Branch]]:
    pairs = list(given.items() if isinstance(given, dict) else given)
    for pair in pairs:
        if not isinstance(pair, tuple) or len(pair) != 2:
            what = "Each entry in pred_fn_pairs must be a 2-tuple"
            raise TypeError(teaching(what, "Write [(predicate, function), ...]."))
        predicate, branch = pair
        if not isinstance(predicate, Tensor) or predicate.dtype.base_dtype is not bool_:
            wanted = "Tensor of type bool" if isinstance(predicate, Tensor) else "a Tensor, got"
            what = f"pred must be {wanted}: {predicate!r}"
            raise TypeError(teaching(what, "Build it with a comparison. For `==`, use tf.equal."))
        if not callable(branch):
            raise TypeError(teaching(f"fn for pred {predicate.name} must be callable.", _LAMBDA))
    # TensorFlow 1 ignores the order of a plain dictionary.
    is_unordered = isinstance(given, dict) and not isinstance(given, OrderedDict)
    return sorted(pairs, key=lambda pair: pair[0].name) if is_unordered else pairs
