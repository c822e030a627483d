"""The variable that counts training steps."""

from typing import Any

from minigraph.engine.graph.graph import get_default_graph
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.values import dtypes
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.casting import cast
from minigraph.tf._array.filling import zeros
from minigraph.tf._core.building import name_scope
from minigraph.tf._core.graphs import GraphKeys
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._math.binary import multiply
from minigraph.tf._math.unary import floor
from minigraph.tf._state.variables import Variable


def get_global_step(graph: Any = None) -> Any:
    """The variable in the GLOBAL_STEP collection, or the one named global_step, or None."""
    graph = graph or get_default_graph()
    named = [variable for variable in graph.variables.values() if variable.name == "global_step:0"]
    return next(iter(graph.get_collection(GraphKeys.GLOBAL_STEP) + named), None)


def create_global_step(graph: Any = None) -> Variable:
    graph = graph or get_default_graph()
    if get_global_step(graph) is not None:
        advice = "Use tf.train.get_or_create_global_step()."
        raise ValueError(teaching('"global_step" already exists.', advice))
    with graph.as_default(), graph.name_scope(None):
        return Variable(
            lambda: zeros([], dtypes.int64),
            trainable=False,
            collections=[GraphKeys.GLOBAL_VARIABLES, GraphKeys.GLOBAL_STEP],
            name=GraphKeys.GLOBAL_STEP,
        )


def get_or_create_global_step(graph: Any = None) -> Any:
    found = get_global_step(graph)
    return create_global_step(graph) if found is None else found


def global_step(sess: Any, global_step_tensor: Any) -> int:
    return int(sess.run(global_step_tensor))
