"""Queue ops. Each submits a request to the queue, and waits until the queue can serve it."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import (
    Effect,
    KernelContext,
    MustWait,
    OpType,
    Role,
    Spec,
    no_outputs,
)
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import InvalidArgumentError, OpError, teaching
from minigraph.engine.values.queues import (
    Close,
    Item,
    PaddingQueue,
    PriorityQueue,
    Put,
    Queue,
    ShuffleQueue,
    Take,
)


def _queue(name: str, queue_class: type[Queue]) -> OpType:
    """Declare the op that returns a handle to a queue, and creates the queue on first use."""

    def open_queue(context: KernelContext, shared_name: str | None, **attrs: Any) -> Queue:
        key = shared_name or context.name
        queue = context.state.open(key, lambda _: _make(context, queue_class, key, **attrs))
        if queue.dtypes != attrs["dtypes"]:
            raise InvalidArgumentError.saying(
                f"Shared queue '{key}' has component types {_type_names(queue.dtypes)} "
                f"but requested component types were {_type_names(attrs['dtypes'])}",
                "One shared_name is one queue. Give each a name of its own.",
            )
        return queue

    return OpType(
        name,
        takes="",
        infer=lambda **_: Spec(dtypes.resource, ()),
        kernel=open_queue,
        effect=Effect.SHARES,
        sentence="hands out a handle to the queue.",
        role=Role.QUEUE,
        needs_context=True,
    )


def _type_names(types: Sequence[dtypes.DType]) -> str:
    return ", ".join(dtype.kernel_name for dtype in types)


def _make(
    context: KernelContext,
    queue_class: type[Queue],
    name: str,
    min_after_dequeue: int = 0,
    seed: tuple[int, int] | None = None,
    **layout: Any,
) -> Queue:
    queue = queue_class(name, **layout)
    if isinstance(queue, ShuffleQueue):
        if min_after_dequeue >= queue.capacity:
            raise InvalidArgumentError.saying(
                f"min_after_dequeue {min_after_dequeue} must be < capacity {queue.capacity}",
                "Such a queue could never give anything out. Raise its capacity.",
            )
        queue.floor = min_after_dequeue
        queue.seed = context.state.seed_for(name, seed)
    return queue


FIFO_QUEUE = _queue("FIFOQueueV2", Queue)
PADDING_FIFO_QUEUE = _queue("PaddingFIFOQueueV2", PaddingQueue)
RANDOM_SHUFFLE_QUEUE = _queue("RandomShuffleQueueV2", ShuffleQueue)
PRIORITY_QUEUE = _queue("PriorityQueueV2", PriorityQueue)


def _request(context: KernelContext, queue: Queue, request: Put | Close | Take) -> Item:
    """Submit a request and return its answer. Raises MustWait if there is no answer yet."""
    queue.submit(request, context.pick)
    answer = queue.answers.pop(request.ticket, None)
    if answer is None:
        raise MustWait(queue)
    if isinstance(answer, OpError):
        raise answer
    return answer


def _check_components(queue: Queue, values: Sequence[Value]) -> None:
    if len(values) != len(queue.dtypes):
        given = [dtypes.as_dtype(value.dtype) for value in values]
        raise InvalidArgumentError.saying(
            f"Signature mismatch, have: resource, {_type_names(given)}-> "
            f"expected: resource, {_type_names(queue.dtypes)}->",
            "Give a Python list with one value for each of the queue's dtypes.",
        )


def _check_item(queue: Queue, item_shapes: Sequence[tuple[int, ...]]) -> None:
    for component, expected in enumerate(queue.item_shapes or ()):
        if not shapes.compatible(expected, item_shapes[component]):
            raise InvalidArgumentError.saying(
                f"Shape mismatch in tuple component {component}. Expected "
                f"{shapes.brackets(expected)}, got {shapes.brackets(item_shapes[component])}",
                "Every item must have the shapes that the queue was built with.",
            )


def _enqueue(context: KernelContext, queue: Queue, *values: Value) -> Item:
    _check_components(queue, values)
    _check_item(queue, [value.shape for value in values])
    return _request(context, queue, Put(context.ticket, values))


def _enqueue_many(context: KernelContext, queue: Queue, *values: Value) -> Item:
    _check_components(queue, values)
    if len({value.shape[:1] for value in values}) > 1 or not values[0].ndim:
        raise InvalidArgumentError.saying(
            "All input tensors must have the same size in the 0th dimension.",
            "enqueue_many takes one batch per component, and makes an item of each row.",
        )
    _check_item(queue, [value.shape[1:] for value in values])
    return _request(context, queue, Put(context.ticket, values, rows=len(values[0])))


def _dequeue(context: KernelContext, queue: Queue, **_: Any) -> Item:
    return _request(context, queue, Take(context.ticket))


def _dequeue_batch(
    context: KernelContext, queue: Queue, count: Value, up_to: bool, **_: Any
) -> Item:
    if queue.item_shapes is None:
        raise InvalidArgumentError.saying(
            "DequeueMany and DequeueUpTo require the components to have specified shapes.",
            "Items can be stacked only if all are alike. Pass shapes=... when building the queue.",
        )
    if count < 0:
        raise InvalidArgumentError.saying(f"requested {count} < 0 elements", "Ask for 0 or more.")
    return _request(context, queue, Take(context.ticket, int(count), up_to))


def _batch_rule(_: Spec, count: Spec, components: Sequence[Spec], up_to: bool) -> list[Spec]:
    rows = None if up_to or count.known is None else int(count.known)
    if rows is not None and rows < 0:
        advice = "There is no way to ask for all items but by number, such as queue.size()."
        raise ValueError(teaching(f"Input 'n' must be >= 0, but is {rows}", advice))
    return [Spec(spec.dtype, shapes.join((rows,), spec.shape)) for spec in components]


def _close(context: KernelContext, queue: Queue, cancel_pending_enqueues: bool) -> Item:
    if not cancel_pending_enqueues:
        return _request(context, queue, Close(context.ticket))
    queue.close_now(context.pick)
    return ()


def _waiting(name: str, takes: str, infer: Any, kernel: Any, sentence: str, **more: Any) -> OpType:
    """Declare a queue op that may have to wait."""
    more.setdefault("cancellable", True)
    return OpType(name, takes, infer, kernel, Effect.MUTATES, sentence, needs_context=True, **more)


ENQUEUE = _waiting(
    "QueueEnqueueV2",
    "handle *components",
    no_outputs,
    _enqueue,
    "puts {1} in the queue: the buffer itself, not a copy.",
    role=Role.WRITE,
)
ENQUEUE_MANY = _waiting(
    "QueueEnqueueManyV2",
    "handle *components",
    no_outputs,
    _enqueue_many,
    "copies each row of {1} into the queue.",
    role=Role.WRITE,
)
DEQUEUE = _waiting(
    "QueueDequeueV2",
    "handle",
    lambda _, components: components,
    _dequeue,
    "takes {out} from the queue.",
)
DEQUEUE_MANY, DEQUEUE_UP_TO = (
    _waiting(name, "handle n:int32", _batch_rule, _dequeue_batch, "takes the batch {out}.")
    for name in ("QueueDequeueManyV2", "QueueDequeueUpToV2")
)
CLOSE = _waiting(
    "QueueCloseV2", "handle", no_outputs, _close, "closes the queue.", cancellable=False
)


def _choose(index: Value, *queues: Queue) -> Queue:
    if not 0 <= index < len(queues):
        what = f"indices = {index} is not in [0, {len(queues)})"
        raise InvalidArgumentError.saying(what, "The index picks one of the queues in the list.")
    return queues[int(index)]


CHOOSE = OpType(
    "QueueSelect",
    takes="index:index *handles",
    infer=lambda *_: Spec(dtypes.resource, ()),
    kernel=_choose,
    effect=Effect.SHARES,
    sentence="hands on the handle to queue number {0}.",
)

SIZE = OpType(
    "QueueSizeV2",
    takes="handle",
    infer=lambda _: Spec(dtypes.int32, ()),
    kernel=lambda queue: np.array(len(queue.items), np.int32),
    effect=Effect.INSPECTS,
    sentence="counts the items in the queue: {out}.",
    unread=1,
)
IS_CLOSED = OpType(
    "QueueIsClosedV2",
    takes="handle",
    infer=lambda _: Spec(dtypes.bool_, ()),
    kernel=lambda queue: np.array(queue.closed),
    effect=Effect.INSPECTS,
    sentence="asks whether the queue is closed: {out}.",
    unread=1,
)
