"""The four queues. Like a Variable, a queue object only builds ops; its items live in a session."""

import copy
from collections.abc import Sequence
from typing import Any

from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.tracebacks import filter_traceback
from minigraph.engine.ops import queues as ops
from minigraph.engine.ops.op_def import OpType, Spec
from minigraph.engine.values.dtypes import as_dtype, int64
from minigraph.engine.values.errors import teaching
from minigraph.engine.values.nest import as_list
from minigraph.engine.values.tensor_shape import Dimension, TensorShape
from minigraph.tf._core.building import build, build_op, name_scope, seed_attr
from minigraph.tf._core.sources import convert_to_tensor

__all__ = ["FIFOQueue", "PaddingFIFOQueue", "PriorityQueue", "QueueBase", "RandomShuffleQueue"]

_COMPONENTS = "Each item has one component for each of the queue's dtypes."


class QueueBase:
    def __init__(
        self,
        kind: OpType,
        capacity: int,
        dtypes: Any,
        shapes: Any,
        names: Any,
        name: str,
        **attrs: Any,
    ) -> None:
        self.dtypes = [as_dtype(dtype).base_dtype for dtype in as_list(dtypes)]
        self.names = None if names is None else as_list(names)
        declared = _item_shapes(shapes, may_have_gaps=kind is ops.PADDING_FIFO_QUEUE)
        self.shapes = declared or [TensorShape(None) for _ in self.dtypes]
        for role, given in ("shapes", self.shapes), ("names", self.names or self.dtypes):
            if len(given) != len(self.dtypes):
                what = f"Queue {role} must have the same length as dtypes"
                raise ValueError(teaching(what, f"{_COMPONENTS} The {role} describe one item."))
        sizes = declared and tuple(shape.sizes for shape in declared)
        capacity = -1 if capacity is None else capacity  # no limit
        layout = {"capacity": int(capacity), "dtypes": tuple(self.dtypes), "item_shapes": sizes}
        self.queue_ref = build(kind, name=name, **layout, **attrs)
        self.name = self.queue_ref.op.name
        self._prefix = self.name.rpartition("/")[2]

    @staticmethod
    def from_list(index: Any, queues: Sequence["QueueBase"]) -> "QueueBase":
        """Return a queue that stands for `queues[index]`, where `index` is a tensor."""
        if not queues or not all(isinstance(queue, QueueBase) for queue in queues):
            raise TypeError(teaching("A list of queues expected", "The index comes first."))
        chosen = copy.copy(queues[0])
        for queue in queues:
            if (queue.dtypes, queue.names) != (chosen.dtypes, chosen.names):
                what = "Queues do not have matching component dtypes and names."
                raise TypeError(teaching(what, "One dequeue op has to suit them all."))
            pairs = zip(chosen.shapes, queue.shapes, strict=True)
            chosen.shapes = [a.most_specific_compatible_shape(b) for a, b in pairs]
        chosen.queue_ref = build(ops.CHOOSE, index, [queue.queue_ref for queue in queues])
        chosen.name = chosen._prefix = chosen.queue_ref.op.name
        return chosen

    @filter_traceback
    def enqueue(self, vals: Any, name: str | None = None) -> Operation:
        with name_scope(name, f"{self._prefix}_enqueue", [self.queue_ref, vals]) as scope:
            components = self._components(vals)
            for component, shape in zip(components, self.shapes, strict=False):
                component.shape.assert_is_compatible_with(shape)
            return build_op(ops.ENQUEUE, self.queue_ref, components, name=scope)

    @filter_traceback
    def enqueue_many(self, vals: Any, name: str | None = None) -> Operation:
        with name_scope(name, f"{self._prefix}_EnqueueMany", [self.queue_ref, vals]) as scope:
            batches = self._components(vals)
            rows = Dimension(None)
            for batch, shape in zip(batches, self.shapes, strict=False):
                if batch.spec.shape == ():
                    advice = "enqueue_many takes a list of batches, one per component: [[1, 2, 3]]."
                    raise ValueError(teaching("Shape () must have rank at least 1", advice))
                rows = rows.merge_with(batch.shape[0])
                batch.shape[1:].assert_is_compatible_with(shape)
            return build_op(ops.ENQUEUE_MANY, self.queue_ref, batches, name=scope)

    def dequeue(self, name: str | None = None) -> Any:
        return self._take(ops.DEQUEUE, name=name or f"{self._prefix}_Dequeue")

    def dequeue_many(self, n: Any, name: str | None = None) -> Any:
        return self._take(
            ops.DEQUEUE_MANY, n, name=name or f"{self._prefix}_DequeueMany", up_to=False
        )

    def dequeue_up_to(self, n: Any, name: str | None = None) -> Any:
        return self._take(
            ops.DEQUEUE_UP_TO, n, name=name or f"{self._prefix}_DequeueUpTo", up_to=True
        )

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> Operation:
        name = name or f"{self._prefix}_Close"
        return build_op(
            ops.CLOSE, self.queue_ref, name=name, cancel_pending_enqueues=cancel_pending_enqueues
        )

    def size(self, name: str | None = None) -> Tensor:
        return build(ops.SIZE, self.queue_ref, name=name or f"{self._prefix}_Size")

    def is_closed(self, name: str | None = None) -> Tensor:
        return build(ops.IS_CLOSED, self.queue_ref, name=name or f"{self._prefix}_Is_Closed")

    def _components(self, vals: Any) -> list[Tensor]:
        if isinstance(vals, dict) != (self.names is not None):
            what = "You must enqueue a dictionary in a Queue with named fields"
            if self.names is None:
                what = "Queue must have names to enqueue a dictionary"
            raise ValueError(
                teaching(what, "Enqueue a dictionary if and only if the queue has names.")
            )
        if self.names is not None:
            if sorted(vals) != sorted(self.names):
                what = f"Keys in dictionary to enqueue do not match names of Queue: {self.names}"
                raise ValueError(teaching(what, _COMPONENTS))
            vals = [vals[name] for name in self.names]
        # As in TensorFlow, components beyond the queue's dtypes are silently dropped.
        pairs = enumerate(zip(as_list(vals), self.dtypes, strict=False))
        return [convert_to_tensor(value, dtype, f"component_{i}") for i, (value, dtype) in pairs]

    def _take(self, kind: OpType, *count: Any, name: str, **attrs: Any) -> Any:
        components = [
            Spec(dtype, shape.sizes) for dtype, shape in zip(self.dtypes, self.shapes, strict=True)
        ]
        tensors = build_op(
            kind, self.queue_ref, *count, name=name, components=components, **attrs
        ).outputs
        if self.names is not None:
            return dict(zip(self.names, tensors, strict=True))
        return tensors[0] if len(tensors) == 1 else list(tensors)

    def __repr__(self) -> str:
        return f"<tf.{type(self).__name__} '{self.name}'>"


class FIFOQueue(QueueBase):
    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "fifo_queue",
    ) -> None:
        super().__init__(
            ops.FIFO_QUEUE, capacity, dtypes, shapes, names, name, shared_name=shared_name
        )


class PaddingFIFOQueue(QueueBase):
    """A queue whose shapes may have sizes of None. A batch is padded to its longest item."""

    def __init__(
        self,
        capacity: int,
        dtypes: Any,
        shapes: Any,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "padding_fifo_queue",
    ) -> None:
        kind = ops.PADDING_FIFO_QUEUE
        super().__init__(kind, capacity, dtypes, shapes, names, name, shared_name=shared_name)


class RandomShuffleQueue(QueueBase):
    def __init__(
        self,
        capacity: int,
        min_after_dequeue: int,
        dtypes: Any,
        shapes: Any = None,
        names: Any = None,
        seed: int | None = None,
        shared_name: str | None = None,
        name: str = "random_shuffle_queue",
    ) -> None:
        attrs = {
            "min_after_dequeue": min_after_dequeue,
            "seed": seed_attr(seed),
            "shared_name": shared_name,
        }
        super().__init__(ops.RANDOM_SHUFFLE_QUEUE, capacity, dtypes, shapes, names, name, **attrs)


class PriorityQueue(QueueBase):
    """A queue whose items start with an int64 priority. The smallest priority leaves first."""

    def __init__(
        self,
        capacity: int,
        types: Any,
        shapes: Any = None,
        names: Any = None,
        shared_name: str | None = None,
        name: str = "priority_queue",
    ) -> None:
        declared = _item_shapes(shapes, may_have_gaps=False)
        if declared is None:
            what = "Expected list for 'shapes' argument to 'priority_queue_v2' Op, not None."
            raise TypeError(teaching(what, "Give one shape for each type, as in shapes=[()]."))
        dtypes, shapes = [int64, *as_list(types)], [(), *declared]
        super().__init__(
            ops.PRIORITY_QUEUE, capacity, dtypes, shapes, names, name, shared_name=shared_name
        )


def _item_shapes(shapes: Any, may_have_gaps: bool) -> list[TensorShape] | None:
    if shapes is None and may_have_gaps:
        what = "When providing partial shapes, a list of shapes must be provided."
        raise ValueError(teaching(what, "For vectors of any length, write shapes=[[None]]."))
    if shapes is None:
        return None
    is_one_shape = isinstance(shapes, TensorShape) or (
        not may_have_gaps and all(isinstance(size, int) for size in shapes)
    )
    declared = [TensorShape(shape) for shape in ([shapes] if is_one_shape else shapes)]
    if not may_have_gaps and not all(shape.is_fully_defined() for shape in declared):
        advice = "Items are batched by stacking. For sizes that vary, use a PaddingFIFOQueue."
        raise ValueError(teaching(f"All shapes must be fully defined: {declared}", advice))
    if not all(declared):
        advice = "Padding needs to know the number of axes. Write None for each size that varies."
        raise ValueError(teaching(f"All shapes must have a defined rank: {declared}", advice))
    return declared
