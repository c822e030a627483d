"""Input producers. Each is a queue, which is empty until `start_queue_runners` is called."""

from typing import Any

from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.values.dtypes import int64, string
from minigraph.engine.values.errors import teaching
from minigraph.tf._array.filling import range as tf_range
from minigraph.tf._array.shapes import shape as tf_shape
from minigraph.tf._array.shapes import size
from minigraph.tf._control_flow.assertions import Assert
from minigraph.tf._core.building import name_scope
from minigraph.tf._core.control_edges import control_dependencies
from minigraph.tf._core.graphs import GraphKeys
from minigraph.tf._core.sources import constant, convert_to_tensor, identity
from minigraph.tf._indexing.gather_and_scatter import gather
from minigraph.tf._math.random import random_shuffle
from minigraph.tf._state.queues import FIFOQueue
from minigraph.tf._state.variables import Variable
from minigraph.tf.train._queue_runner import QueueRunner, add_queue_runner


def limit_epochs(tensor: Any, num_epochs: int | None = None, name: str | None = None) -> Any:
    """Return a tensor that gives `tensor` in `num_epochs` runs, and then raises OutOfRangeError.

    A local variable counts the runs.
    """
    if num_epochs is None:
        return tensor
    if num_epochs <= 0:
        raise ValueError(
            teaching(f"num_epochs must be > 0 not {num_epochs}.", "None has no limit.")
        )
    with name_scope(name, "limit_epochs", tensor) as scope:
        epochs = Variable(
            constant(0, int64),
            trainable=False,
            collections=[GraphKeys.LOCAL_VARIABLES],
            name="epochs",
            use_resource=False,
        )
        with control_dependencies([epochs.count_up_to(num_epochs)]):
            return identity(tensor, scope)


@filter_traceback
def input_producer(
    input_tensor: Any,
    element_shape: Any = None,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    summary_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    """Return a queue that a runner fills with the tensor's rows, once for each epoch."""
    with name_scope(name, "input_producer", input_tensor) as scope:
        rows = convert_to_tensor(input_tensor, name="input_tensor")
        shape = rows.shape.with_rank_at_least(1)[1:].merge_with(element_shape)
        if not shape.is_fully_defined():
            what = (
                "Either `input_tensor` must have a fully defined shape "
                "or `element_shape` must be specified"
            )
            raise ValueError(teaching(what, "The queue has to know the shape of one row."))
        rows = limit_epochs(random_shuffle(rows, seed) if shuffle else rows, num_epochs)
        queue = FIFOQueue(capacity, [rows.dtype], [shape], shared_name=shared_name, name=scope)
        add_queue_runner(QueueRunner(queue, [queue.enqueue_many([rows])], cancel_op=cancel_op))
        return queue


@filter_traceback
def string_input_producer(
    string_tensor: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
    cancel_op: Any = None,
) -> FIFOQueue:
    what = "string_input_producer requires a non-null input tensor"
    if isinstance(string_tensor, list | tuple) and not string_tensor:
        raise ValueError(teaching(what, "The list is empty. Did a file pattern match nothing?"))
    with name_scope(name, "input_producer", string_tensor) as scope:
        strings = convert_to_tensor(string_tensor, string)
        if not strings.shape.num_elements():  # it is empty, or its size is not known yet
            with control_dependencies([Assert(size(strings) > 0, [what])]):
                strings = identity(strings)
        options = num_epochs, shuffle, seed, capacity, shared_name
        return input_producer(strings, [], *options, name=scope, cancel_op=cancel_op)


def range_input_producer(
    limit: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> FIFOQueue:
    with name_scope(name, "input_producer", limit) as scope:
        options = num_epochs, shuffle, seed, capacity, shared_name
        return input_producer(tf_range(limit), [], *options, name=scope)


@filter_traceback
def slice_input_producer(
    tensor_list: Any,
    num_epochs: int | None = None,
    shuffle: bool = True,
    seed: int | None = None,
    capacity: int = 32,
    shared_name: str | None = None,
    name: str | None = None,
) -> list[Tensor]:
    """Dequeue one row index, and return that row of each tensor.

    The rows belong together only if one run fetches them all.
    """
    with name_scope(name, "input_producer", tensor_list):
        tensors = [convert_to_tensor(tensor) for tensor in tensor_list]
        if not tensors:
            what = "Expected at least one tensor in slice_input_producer()."
            raise ValueError(teaching(what, "Pass a list, such as [examples, labels]."))
        options = num_epochs, shuffle, seed, capacity, shared_name
        index = range_input_producer(tf_shape(tensors[0])[0], *options).dequeue()
        return [gather(tensor, index) for tensor in tensors]
