"""`tf.train.batch` and similar functions. Threads fill a queue, and a batch is dequeued from it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import name_scope
from minigraph.tf._core.sources import convert_to_tensor
from minigraph.tf._state.queues import FIFOQueue, PaddingFIFOQueue, QueueBase, RandomShuffleQueue
from minigraph.tf.train._queue_runner import QueueRunner, add_queue_runner


@filter_traceback
def batch(
    tensors: Any,
    batch_size: Any,
    num_threads: int = 1,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    make = partial(
        PaddingFIFOQueue if dynamic_pad else FIFOQueue, capacity, shared_name=shared_name
    )
    with name_scope(name, "batch", tensors) as scope:
        queue = _queue_with_runner(make, [tensors], num_threads, enqueue_many, shapes)
        return _batch_from(queue, tensors, batch_size, allow_smaller_final_batch, scope)


@filter_traceback
def batch_join(
    tensors_list: Sequence[Any],
    batch_size: Any,
    capacity: int = 32,
    enqueue_many: bool = False,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    """Like `batch`, with one thread for each of several sources."""
    make = partial(
        PaddingFIFOQueue if dynamic_pad else FIFOQueue, capacity, shared_name=shared_name
    )
    with name_scope(name, "batch_join", tensors_list) as scope:
        queue = _queue_with_runner(make, tensors_list, 1, enqueue_many, shapes)
        return _batch_from(queue, tensors_list[0], batch_size, allow_smaller_final_batch, scope)


@filter_traceback
def shuffle_batch(
    tensors: Any,
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    num_threads: int = 1,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    make = _shuffling(capacity, min_after_dequeue, seed, shared_name)
    with name_scope(name, "shuffle_batch", tensors) as scope:
        queue = _queue_with_runner(make, [tensors], num_threads, enqueue_many, shapes)
        return _batch_from(queue, tensors, batch_size, allow_smaller_final_batch, scope)


@filter_traceback
def shuffle_batch_join(
    tensors_list: Sequence[Any],
    batch_size: Any,
    capacity: int,
    min_after_dequeue: int,
    seed: int | None = None,
    enqueue_many: bool = False,
    shapes: Any = None,
    allow_smaller_final_batch: bool = False,
    shared_name: str | None = None,
    name: str | None = None,
) -> Any:
    make = _shuffling(capacity, min_after_dequeue, seed, shared_name)
    with name_scope(name, "shuffle_batch_join", tensors_list) as scope:
        queue = _queue_with_runner(make, tensors_list, 1, enqueue_many, shapes)
        return _batch_from(queue, tensors_list[0], batch_size, allow_smaller_final_batch, scope)


MakeQueue = Callable[..., QueueBase]  # from dtypes and shapes


def _shuffling(capacity: int, minimum: int, seed: int | None, shared_name: str | None) -> MakeQueue:
    if capacity <= minimum:
        what = f"capacity {capacity} must be bigger than min_after_dequeue {minimum}."
        raise ValueError(teaching(what, "Such a queue could never give anything out."))
    return partial(RandomShuffleQueue, capacity, minimum, seed=seed, shared_name=shared_name)


def _queue_with_runner(
    make: MakeQueue, sources: Sequence[Any], threads_each: int, many: bool, shapes: Any
) -> QueueBase:
    """A queue, with a runner that enqueues from each source."""
    examples = [_components(source) for source in sources or [[]]]
    advice = "Each source must give the same components."
    if len({frozenset(x) if isinstance(x, dict) else None for x in sources}) > 1:
        raise ValueError(
            teaching("All dictionaries in tensors_list must have the same keys", advice)
        )
    if len({tuple(x.dtype.base_dtype for x in example) for example in examples}) > 1:
        raise TypeError(teaching("Expected types to be consistent", advice))
    if shapes is None:
        shapes = [x.shape.with_rank_at_least(1)[1:] if many else x.shape for x in examples[0]]
        if not all(shapes):
            what = f"Cannot infer Tensor's rank: {examples[0]}"
            raise ValueError(teaching(what, "Give each example its shape with set_shape."))
    queue = make([tensor.dtype for tensor in examples[0]], shapes)
    enqueue = queue.enqueue_many if many else queue.enqueue
    add_queue_runner(QueueRunner(queue, [enqueue(example) for example in examples] * threads_each))
    return queue


def _components(tensors: Any) -> list[Tensor]:
    parts = [tensors[key] for key in sorted(tensors)] if isinstance(tensors, dict) else tensors
    components = [convert_to_tensor(part) for part in parts]
    if not components:
        what = "Expected at least one tensor in batch()."
        raise ValueError(teaching(what, "Pass a list, such as [example, label]."))
    return components


def _batch_from(queue: QueueBase, like: Any, size: Any, may_be_short: bool, name: str) -> Any:
    taken = (queue.dequeue_up_to if may_be_short else queue.dequeue_many)(size, name=name)
    if not isinstance(like, dict):
        return taken
    return dict(zip(sorted(like), taken if isinstance(taken, list) else [taken], strict=True))
