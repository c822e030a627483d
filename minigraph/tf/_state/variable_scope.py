"""Variable scopes: a prefix and some defaults for `get_variable`. They add nothing to a graph."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from typing import Any

from minigraph.engine.graph.graph import graph_of
from minigraph.engine.graph.mistakes import read_only
from minigraph.engine.graph.structure import VariableRequest
from minigraph.engine.values.dtypes import float32
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import refuse
from minigraph.tf._core.graphs import GraphKeys, get_collection, get_collection_ref

__all__ = ["AUTO_REUSE", "VariableScope", "get_variable_scope", "variable_scope"]

Getter = Callable[..., Any]


class ReuseMode(Enum):
    AUTO_REUSE = 1  # find the variable if it exists, and make it if not


AUTO_REUSE = ReuseMode.AUTO_REUSE


@dataclass(eq=False, repr=False)
class VariableScope:
    reuse: bool | ReuseMode | None
    name: str = ""
    initializer: Any = None
    regularizer: Any = None
    custom_getter: Getter | None = None
    original_name_scope: str = ""
    dtype: Any = float32
    use_resource: bool | None = None
    constraint: Any = None
    _requested_name: str = ""  # as `name`, but with no number added to a default name

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "reuse" and name in vars(self):
            advice = "reuse_variables() turns it on. It ends only with the scope's `with` block."
            raise read_only(name, advice)
        super().__setattr__(name, value)

    def reuse_variables(self) -> None:
        super().__setattr__("reuse", True)

    def set_initializer(self, initializer: Any) -> None:
        self.initializer = initializer

    def set_regularizer(self, regularizer: Any) -> None:
        self.regularizer = regularizer

    def set_custom_getter(self, custom_getter: Getter | None) -> None:
        self.custom_getter = custom_getter

    def set_dtype(self, dtype: Any) -> None:
        self.dtype = dtype

    def set_use_resource(self, use_resource: bool | None) -> None:
        self.use_resource = use_resource

    def get_collection(self, name: Any) -> list[Any]:
        return get_collection(name, self._inner(""))

    def global_variables(self) -> list[Any]:
        return self.get_collection(GraphKeys.GLOBAL_VARIABLES)

    def local_variables(self) -> list[Any]:
        return self.get_collection(GraphKeys.LOCAL_VARIABLES)

    def trainable_variables(self) -> list[Any]:
        return self.get_collection(GraphKeys.TRAINABLE_VARIABLES)

    def _inner(self, name: str) -> str:
        return f"{self.name}/{name}" if self.name else name

    def _request(self, name: str | None) -> VariableRequest:
        """Describe a request for a variable. `get_variable` has put the scope's name before it."""
        own_name = (name or "Variable").removeprefix(self._inner(""))
        return VariableRequest(self._requested_name + own_name, bool(name), self, bool(self.reuse))

    def __repr__(self) -> str:
        return f"<tf.VariableScope '{self.name}' reuse={self.reuse}>"


class _CurrentScope(threading.local):
    """The variable scope that one thread is in, for one graph."""

    def __init__(self) -> None:
        self.scope = VariableScope(reuse=False)
        self.taken: set[str] = set()  # the names that a default name has to avoid


def kept_with_graph(kind: type[Any]) -> Any:
    """Return the default graph's one object of this class, and make it if there is none."""
    kept = get_collection_ref(kind)
    if not kept:
        kept.append(kind())
    return kept[0]


def get_variable_scope() -> VariableScope:
    current: _CurrentScope = kept_with_graph(_CurrentScope)
    return current.scope


@contextmanager
def variable_scope(
    name_or_scope: str | VariableScope | None,
    default_name: str | None = None,
    values: Any = None,
    initializer: Any = None,
    regularizer: Any = None,
    caching_device: Any = None,
    partitioner: Any = None,
    custom_getter: Getter | None = None,
    reuse: bool | ReuseMode | None = None,
    dtype: Any = None,
    use_resource: bool | None = None,
    constraint: Any = None,
    auxiliary_name_scope: bool = True,
) -> Iterator[VariableScope]:
    """Open a scope. A name opens one inside the current scope, and a scope object opens itself."""
    refuse("variable_scope", caching_device=caching_device, partitioner=partitioner)
    _check_arguments(name_or_scope, default_name, reuse)
    graph = graph_of(values)
    label = _label(default_name if name_or_scope is None else name_or_scope)
    if not (label and auxiliary_name_scope):
        label = graph.get_name_scope() and f"{graph.get_name_scope()}/"
    with graph.as_default(), graph.name_scope(label) as prefix:
        if isinstance(name_or_scope, VariableScope):
            start = name_or_scope
        else:
            name = _unused(str(default_name)) if name_or_scope is None else name_or_scope
            outer = get_variable_scope()
            start = replace(outer, name=outer._inner(name), original_name_scope=prefix)
            start._requested_name += f"{name_or_scope or default_name or ''}/"
        changes: dict[str, Any] = {
            "reuse": reuse or None,  # so reuse, once on, cannot be turned off further in
            "initializer": initializer,
            "regularizer": regularizer,
            "custom_getter": custom_getter and _stacked(custom_getter, start.custom_getter),
            "dtype": dtype,
            "use_resource": use_resource,
            "constraint": constraint,
        }
        scope = replace(start, **{key: new for key, new in changes.items() if new is not None})
        with _entered(scope, is_reopened=start is name_or_scope):
            yield scope


@contextmanager
def _entered(scope: VariableScope, is_reopened: bool) -> Iterator[None]:
    """Make this the current scope.

    Default names are numbered from the start each time, so a second pass finds the same variables.
    """
    current: _CurrentScope = kept_with_graph(_CurrentScope)
    outer, taken = current.scope, current.taken
    current.scope, current.taken = scope, taken | {scope.name}
    try:
        yield
    finally:
        outside = {name for name in current.taken if not name.startswith(f"{scope.name}/")}
        current.scope, current.taken = outer, taken if is_reopened else outside


def _label(name_or_scope: Any) -> str:
    """Return the name scope that goes with a variable scope, for the ops built in it."""
    if isinstance(name_or_scope, VariableScope):
        return name_or_scope.name.rpartition("/")[2]
    return str(name_or_scope)


def _unused(name: str) -> str:
    current: _CurrentScope = kept_with_graph(_CurrentScope)
    candidates = itertools.chain([name], (f"{name}_{n}" for n in itertools.count(1)))
    return next(x for x in candidates if current.scope._inner(x) not in current.taken)


def _stacked(getter: Getter, outer: Getter | None) -> Getter:
    """Return a custom getter that passes the outer scope's custom getter to `getter`."""
    if outer is None:
        return getter
    return lambda plain, *args, **kwargs: getter(partial(outer, plain), *args, **kwargs)


def _check_arguments(name_or_scope: Any, default_name: str | None, reuse: Any) -> None:
    advice = "Give the scope a name, as in tf.variable_scope('layer')."
    if not isinstance(name_or_scope, str | VariableScope | None):
        raise TypeError(teaching("name_or_scope must be a string or VariableScope.", advice))
    if name_or_scope is None and default_name is None:
        raise TypeError(teaching("If default_name is None then name_or_scope is required", advice))
    if not isinstance(reuse, bool | ReuseMode | None):
        what = "The reuse parameter must be True or False or None."
        raise ValueError(teaching(what, "It may also be tf.AUTO_REUSE."))
    if name_or_scope is None and reuse:
        advice = f"A default name opens a new scope, which has nothing to reuse. {advice}"
        raise ValueError(teaching("reuse=True cannot be used without a name_or_scope", advice))
