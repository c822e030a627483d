"""`get_variable`: making a variable under a name, so that other code can find it by that name."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.operators import Operand
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.values.dtypes import DType, as_dtype
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.literals import literal
from minigraph.engine.values.tensor_shape import TensorShape
from minigraph.tf._core.building import name_scope, refuse
from minigraph.tf._core.graphs import GraphKeys, add_to_collection
from minigraph.tf._state.collections import trainable_variables
from minigraph.tf._state.initializers import glorot_uniform_initializer, zeros_initializer
from minigraph.tf._state.variable_scope import (
    AUTO_REUSE,
    VariableScope,
    get_variable_scope,
    kept_with_graph,
    variable_scope,
)
from minigraph.tf._state.variables import Variable

__all__ = ["get_local_variable", "get_variable", "make_template"]


class _Shared(dict[str, Variable]):
    """The variables that get_variable made in one graph. It knows of no others."""


@filter_traceback
def get_variable(
    name: str,
    shape: Any = None,
    dtype: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool | None = None,
    collections: Any = None,
    caching_device: Any = None,
    partitioner: Any = None,
    validate_shape: bool = True,
    use_resource: bool | None = None,
    custom_getter: Callable[..., Any] | None = None,
    constraint: Any = None,
) -> Any:
    """Make the variable, or find it if the variable scope reuses. Name scopes play no part."""
    refuse("get_variable", caching_device=caching_device, partitioner=partitioner)
    if not isinstance(name, str):
        advice = "The name comes first: tf.get_variable('w', shape)."
        raise TypeError(teaching(f"name must be a string, got {name!r}", advice))
    _check_initial_dtype(initializer, dtype)
    scope = get_variable_scope()
    given = {
        "dtype": dtype,
        "initializer": initializer,
        "regularizer": regularizer,
        "use_resource": use_resource,
        "constraint": constraint,
    }
    inherited = {key: getattr(scope, key) if own is None else own for key, own in given.items()}
    custom_getter = custom_getter or scope.custom_getter
    getter = partial(custom_getter, _find_or_make) if custom_getter else _find_or_make
    with get_default_graph().name_scope(None):
        return getter(
            name=scope._inner(name),
            shape=shape,
            reuse=scope.reuse,
            trainable=trainable,
            collections=collections,
            validate_shape=validate_shape,
            **inherited,
        )


def get_local_variable(name: str, *args: Any, collections: Any = None, **kwargs: Any) -> Any:
    """Get a variable that is not trained, and that only local_variables_initializer covers."""
    kwargs.update(trainable=False, collections=[*(collections or []), GraphKeys.LOCAL_VARIABLES])
    return get_variable(name, *args, **kwargs)


def _find_or_make(
    name: str,
    shape: Any = None,
    dtype: Any = "float32",
    initializer: Any = None,
    regularizer: Any = None,
    reuse: Any = None,
    **options: Any,
) -> Variable:
    shared: _Shared = kept_with_graph(_Shared)
    if shape is not None and _is_a_value(initializer):
        advice = "A value brings its own shape. To fill a shape, use tf.constant_initializer."
        raise ValueError(teaching("If initializer is a constant, do not specify shape.", advice))
    shape, dtype = TensorShape(shape), as_dtype(dtype)
    if name in shared:
        _check_sharing(shared[name], name, shape, dtype, reuse)
        shared[name].was_reused = True
        return shared[name]
    if reuse and reuse is not AUTO_REUSE:
        raise ValueError(
            teaching(
                f"Variable {name} does not exist, or was not created with tf.get_variable().",
                "This scope reuses, so it only looks variables up, and it never finds one that "
                "tf.Variable made. reuse=tf.AUTO_REUSE makes whatever is missing.",
            )
        )
    start = _initial_value(name, shape, dtype, initializer)
    shared[name] = Variable(start, name=name, dtype=dtype if shape else None, **options)
    if regularizer:
        _add_penalty(shared[name], regularizer)
    return shared[name]


def _is_a_value(initializer: Any) -> bool:
    return initializer is not None and not callable(initializer)


def _check_initial_dtype(initializer: Any, dtype: Any) -> None:
    if dtype is None or not _is_a_value(initializer):
        return
    value: Any = initializer if isinstance(initializer, Operand) else literal(initializer)
    found = as_dtype(value.dtype).base_dtype
    if found != dtype:
        what = f"Initializer type '{found}' and explicit dtype '{as_dtype(dtype)}' don't match."
        raise ValueError(teaching(what, "The variable takes its value's type. Cast the value."))


def _check_sharing(
    found: Variable, name: str, shape: TensorShape, dtype: DType, reuse: Any
) -> None:
    first = f"It was made at {found.op.origin}"
    if not reuse:
        advice = (
            "To share it, open the scope with reuse=True or reuse=tf.AUTO_REUSE. For a second "
            "variable, use another scope. If a cell ran twice, start it with "
            f"tf.reset_default_graph().\n\n{first}"
        )
        raise ValueError(teaching(f"Variable {name} already exists, disallowed.", advice))
    what = f"Trying to share variable {name}, but specified"
    if not shape.is_compatible_with(found.shape):
        advice = f"One name is one variable. Give each layer a scope of its own.\n\n{first}"
        raise ValueError(teaching(f"{what} shape {shape} and found shape {found.shape}.", advice))
    if not dtype.is_compatible_with(found.dtype):
        what += f" dtype {dtype.name} and found dtype {found.dtype.name}."
        advice = f"dtype is float32 unless given, even in a look-up. Repeat the type.\n\n{first}"
        raise ValueError(teaching(what, advice))


def _initial_value(name: str, shape: TensorShape, dtype: DType, initializer: Any) -> Any:
    """Return a value, or a function of no arguments that builds one."""
    if _is_a_value(initializer):
        return initializer
    if initializer is None:
        initializer = glorot_uniform_initializer if dtype.is_floating else zeros_initializer
    if isinstance(initializer, type):
        initializer = initializer()
    if shape.is_fully_defined():
        return partial(initializer, shape.as_list(), dtype=dtype, partition_info=None)
    if not inspect.signature(initializer).parameters:
        return initializer
    raise ValueError(
        teaching(
            f"The initializer passed is not valid: the shape of a new variable ({name}) "
            f"must be fully defined, but instead was {shape}.",
            "Give every size, or give a value as the initializer. "
            "To look up a variable that exists, open its scope with reuse=True.",
        )
    )


def _add_penalty(variable: Variable, regularizer: Callable[[Variable], Any]) -> None:
    with variable.graph.control_dependencies(None), name_scope(f"{variable.op.name}/Regularizer/"):
        penalty = regularizer(variable)
    if penalty is not None:
        add_to_collection(GraphKeys.REGULARIZATION_LOSSES, penalty)


class Template:
    """A function whose first call makes its variables, and whose later calls find them."""

    def __init__(self, name: str, function: Callable[..., Any], opening: Callable[[], Any]) -> None:
        self.name = name
        self.func = function
        self.variable_scope: VariableScope | None = None
        self._opening = opening
        self._was_called = False

    @filter_traceback
    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        scope = self.variable_scope
        opening = variable_scope(scope, reuse=self._was_called) if scope else self._opening()
        before = len(trainable_variables())
        with opening as opened:
            self.variable_scope = scope or opened
            result = self.func(*args, **kwargs)
        if self._was_called and (extra := trainable_variables()[before:]):
            what = (
                f"Trainable variable created when calling a template after the first time: {extra}"
            )
            raise ValueError(teaching(what, "tf.Variable is never shared. Use tf.get_variable."))
        self._was_called = True
        return result

    @property
    def variables(self) -> list[Variable]:
        scope = self.variable_scope
        return scope.global_variables() + scope.local_variables() if scope else []

    @property
    def trainable_variables(self) -> list[Variable]:
        return self.variable_scope.trainable_variables() if self.variable_scope else []


def make_template(
    name_: str,
    func_: Callable[..., Any],
    create_scope_now_: bool = False,
    unique_name_: str | None = None,
    custom_getter_: Callable[..., Any] | None = None,
    **kwargs: Any,
) -> Template:
    opening = partial(variable_scope, unique_name_, name_, custom_getter=custom_getter_)
    template = Template(name_, partial(func_, **kwargs), opening)
    if create_scope_now_:
        with opening(auxiliary_name_scope=False) as scope:
            template.variable_scope = scope
    return template
