"""Graphs, sessions and collections."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any, NoReturn

from minigraph.engine.graph.defaults import get_default_session
from minigraph.engine.graph.graph import Graph, get_default_graph, reset_default_graph
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.operators import Operand
from minigraph.engine.runtime.options import (
    ConfigProto,
    GPUOptions,
    GraphOptions,
    OptimizerOptions,
    RunOptions,
)
from minigraph.engine.runtime.session import InteractiveSession, Session
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import name_scope

__all__ = [
    "ConfigProto", "GPUOptions", "Graph", "GraphKeys", "GraphOptions", "InteractiveSession",
    "Operation", "OptimizerOptions", "RunOptions", "Session", "Tensor", "add_to_collection",
    "add_to_collections", "colocate_with", "device", "disable_eager_execution",
    "disable_v2_behavior", "enable_eager_execution", "executing_eagerly", "get_collection",
    "get_collection_ref", "get_default_graph", "get_default_session", "init_scope", "is_tensor",
    "name_scope", "reset_default_graph",
]  # fmt: skip


class GraphKeys:
    """The names of the usual collections."""

    GLOBAL_VARIABLES = VARIABLES = "variables"
    LOCAL_VARIABLES = "local_variables"
    TRAINABLE_VARIABLES = "trainable_variables"
    METRIC_VARIABLES = "metric_variables"
    MODEL_VARIABLES = "model_variables"
    MOVING_AVERAGE_VARIABLES = "moving_average_variables"
    GLOBAL_STEP = "global_step"
    LOSSES = "losses"
    REGULARIZATION_LOSSES = "regularization_losses"
    QUEUE_RUNNERS = "queue_runners"
    SUMMARIES = "summaries"
    SAVERS = "savers"
    TABLE_INITIALIZERS = "table_initializer"
    TRAIN_OP = "train_op"
    UPDATE_OPS = "update_ops"
    WEIGHTS = "weights"
    BIASES = "biases"
    ACTIVATIONS = "activations"
    INIT_OP = "init_op"
    SUMMARY_OP = "summary_op"


def add_to_collection(name: Any, value: Any) -> None:
    get_default_graph().add_to_collection(name, value)


def add_to_collections(names: Iterable[Any], value: Any) -> None:
    get_default_graph().add_to_collections(names, value)


def get_collection(key: Any, scope: str | None = None) -> list[Any]:
    return get_default_graph().get_collection(key, scope)


def get_collection_ref(key: Any) -> list[Any]:
    return get_default_graph().get_collection_ref(key)


def device(device_name_or_function: Any) -> AbstractContextManager[None]:
    return get_default_graph().device(device_name_or_function)


def colocate_with(op: Any, ignore_existing: bool = False) -> AbstractContextManager[None]:
    return device(None)


def init_scope() -> AbstractContextManager[None]:
    """Build outside all loops, branches and control dependencies."""
    return get_default_graph().control_dependencies(None)


def is_tensor(x: Any) -> bool:
    return isinstance(x, Operand)


def executing_eagerly() -> bool:
    return False


def enable_eager_execution(*_: Any, **__: Any) -> NoReturn:
    advice = "It is there to show what graphs do. Leave this call out, and run in a tf.Session."
    raise NotImplementedError(teaching("minigraph has no eager execution.", advice))


def disable_v2_behavior() -> None:
    """Do nothing: minigraph always behaves like TensorFlow 1."""


disable_eager_execution = disable_v2_behavior
