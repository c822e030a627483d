"""Asking a session which variables are still empty."""

from typing import Any

from minigraph.graph.nodes import Tensor
from minigraph.ops.reshaping import RANK
from minigraph.tf._building import build, name_scope
from minigraph.tf._joining import stack
from minigraph.tf._picking import boolean_mask
from minigraph.tf._sources import constant
from minigraph.tf._variable_sets import global_variables, is_variable_initialized, local_variables
from minigraph.values import dtypes

__all__ = ["assert_variables_initialized", "report_uninitialized_variables"]


def _these_or_all(var_list: Any) -> list[Any]:
    return global_variables() + local_variables() if var_list is None else list(var_list)


def report_uninitialized_variables(
    var_list: Any = None, name: str = "report_uninitialized_variables"
) -> Tensor:
    """The names of the empty variables."""
    variables = _these_or_all(var_list)
    with name_scope(name, values=variables):
        names = constant([variable.op.name for variable in variables], dtypes.string)
        if not variables:
            return names
        return boolean_mask(names, ~stack(list(map(is_variable_initialized, variables))))


def assert_variables_initialized(var_list: Any = None) -> Tensor | None:
    """A tensor that reads every variable, and so fails if one is empty."""
    variables = _these_or_all(var_list)
    if not variables:
        return None
    ranks = [build(RANK, variable, out_type=dtypes.int32) for variable in variables]
    return ranks[0] if len(ranks) == 1 else stack(ranks)
