"""Finding the variables of a graph, initializing them, and finding the uninitialized ones."""

from collections.abc import Iterable
from typing import Any

from minigraph.engine.graph.defaults import process
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops.reshaping import RANK
from minigraph.engine.ops.variables import IS_VARIABLE_INITIALIZED
from minigraph.engine.values import dtypes
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.concat_and_split import stack
from minigraph.tf._core.building import build, name_scope
from minigraph.tf._core.control_edges import group
from minigraph.tf._core.graphs import GraphKeys, get_collection
from minigraph.tf._core.sources import constant
from minigraph.tf._indexing.gather_and_scatter import boolean_mask
from minigraph.tf._state.variables import Variable

__all__ = [
    "all_variables",
    "assert_variables_initialized",
    "disable_resource_variables",
    "enable_resource_variables",
    "global_variables",
    "global_variables_initializer",
    "initialize_all_tables",
    "initialize_all_variables",
    "initialize_local_variables",
    "initialize_variables",
    "is_variable_initialized",
    "local_variables",
    "local_variables_initializer",
    "model_variables",
    "moving_average_variables",
    "report_uninitialized_variables",
    "tables_initializer",
    "trainable_variables",
    "variables_initializer",
]  # fmt: skip


def global_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.GLOBAL_VARIABLES, scope)


def local_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.LOCAL_VARIABLES, scope)


def model_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.MODEL_VARIABLES, scope)


def moving_average_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.MOVING_AVERAGE_VARIABLES, scope)


def trainable_variables(scope: str | None = None) -> list[Variable]:
    return get_collection(GraphKeys.TRAINABLE_VARIABLES, scope)


def variables_initializer(var_list: Iterable[Variable], name: str = "init") -> Operation:
    return group([variable.initializer for variable in var_list], name=name)


def global_variables_initializer() -> Operation:
    """Build an op that initializes the variables that exist now, and no later ones."""
    return variables_initializer(global_variables())


def local_variables_initializer() -> Operation:
    return variables_initializer(local_variables())


def tables_initializer(name: str = "init_all_tables") -> Operation:
    return group(get_collection(GraphKeys.TABLE_INITIALIZERS), name=name)


initialize_all_tables = tables_initializer


def is_variable_initialized(variable: Any) -> Tensor:
    if isinstance(variable, Variable):
        return variable._is_initialized()
    if isinstance(variable, Tensor) and not variable.dtype.is_ref:
        what = "'Tensor' object has no attribute 'is_initialized'"
        raise AttributeError(teaching(what, "Only a variable can be empty. Pass the tf.Variable."))
    return build(IS_VARIABLE_INITIALIZED, variable)


def _these_or_all(var_list: Any) -> list[Any]:
    return global_variables() + local_variables() if var_list is None else list(var_list)


def report_uninitialized_variables(
    var_list: Any = None, name: str = "report_uninitialized_variables"
) -> Tensor:
    """Build a tensor with the names of the uninitialized variables."""
    variables = _these_or_all(var_list)
    with name_scope(name, values=variables):
        names = constant([variable.op.name for variable in variables], dtypes.string)
        if not variables:
            return names
        return boolean_mask(names, ~stack(list(map(is_variable_initialized, variables))))


def assert_variables_initialized(var_list: Any = None) -> Tensor | None:
    """Build a tensor that reads every variable, and so fails if one is uninitialized."""
    variables = _these_or_all(var_list)
    if not variables:
        return None
    ranks = [build(RANK, variable, out_type=dtypes.int32) for variable in variables]
    return ranks[0] if len(ranks) == 1 else stack(ranks)


def enable_resource_variables() -> None:
    process.resource_variables = True


def disable_resource_variables() -> None:
    process.resource_variables = False


# The names from early releases of TensorFlow, which old programs still use.
all_variables = global_variables
initialize_variables = variables_initializer
initialize_all_variables = global_variables_initializer
initialize_local_variables = local_variables_initializer
