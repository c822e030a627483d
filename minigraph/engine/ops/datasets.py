"""The ops of tf.data. Each dataset op wraps a recipe in another; only an iterator has state."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from minigraph.engine.ops.op_def import Effect, KernelContext, OpType, Role, Spec, no_outputs
from minigraph.engine.values import dtypes, streams
from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    OpError,
    OutOfRangeError,
)
from minigraph.engine.values.iterators import Cursor, DatasetIterator, Epoch, Recipe
from minigraph.engine.values.literals import coerce
from minigraph.engine.values.resources import Resource
from minigraph.engine.values.streams import Element, Stream

HANDLE = Spec(dtypes.resource, ())
ALL = -1


class Function(Protocol):
    """A traced function: a small graph that is run apart, once for each element."""

    def __call__(self, context: KernelContext, call: Any, inputs: Sequence[Any]) -> Element: ...


class Closure(NamedTuple):
    function: Function
    captured: Sequence[Any]


@dataclass
class Reader:
    """Runs the functions that one element needs, and tells each call from all others."""

    context: KernelContext
    position: tuple[str, int]
    calls: int = 0

    def call(self, function: Closure, element: Element) -> Element | OpError:
        self.calls += 1
        call = self.position, ("call", self.calls)
        try:
            return function.function(self.context, call, [*element, *function.captured])
        except OpError as error:
            return error


def _dataset(name: str, takes: str, open: Callable[..., Stream], does: str) -> OpType:
    """`open` takes the epoch, and then the op's inputs and attributes."""

    def kernel(context: KernelContext, *inputs: Any, **attrs: Any) -> Recipe:
        kept = [_own(token) for token in inputs]
        if "seed" in attrs:  # without one, each initialization draws anew
            seed = attrs["seed"]
            attrs["seed"] = context.state.seed_for(context.name, seed), 0 if seed else context.run
        recipe = Recipe(context.name, lambda epoch: open(epoch, *kept, **attrs))
        recipe.open(())  # a bad argument is this op's error, and not the iterator's
        return recipe

    return OpType(
        name, takes, lambda *_, **__: HANDLE, kernel, Effect.SHARES, f"makes a dataset {does}.",
        needs_context=True, opaque=True,
    )  # fmt: skip


def _own(token: Any) -> Any:
    """A constant's buffer never changes. Any other may be a variable's."""
    return allocate(token) if isinstance(token, np.ndarray) and token.flags.writeable else token


def _at_least_one(number: Value, what: str) -> int:
    if number < 1:
        raise InvalidArgumentError.saying(f"{what} must be greater than zero.", f"It is {number}.")
    return int(number)


def _slices(_: Epoch, *tables: Value) -> Stream:
    if len({table.shape[:1] for table in tables}) > 1 or not tables[0].ndim:
        what = "All components must have the same size in the 0th dimension"
        raise InvalidArgumentError.saying(what, "Each element takes one row of each.")
    return partial(streams.rows, tables, 0)


def _range(_: Epoch, start: Value, stop: Value, step: Value) -> Stream:
    if not step:
        raise InvalidArgumentError.saying("step must be a non-zero integer.", "It would never end.")
    return partial(streams.counting, int(start), int(stop), int(step))


def _map(epoch: Epoch, source: Recipe, *captured: Any, f: Function) -> Stream:
    return partial(streams.mapped, Closure(f, captured), source.open(epoch))


def _filter(epoch: Epoch, source: Recipe, *captured: Any, f: Function) -> Stream:
    return partial(streams.filtered, Closure(f, captured), source.open(epoch))


def _interleave(
    epoch: Epoch, source: Recipe, cycle: Value, block: Value, *captured: Any, f: Function
) -> Stream:
    def opened(context: KernelContext, call: Any, inputs: Sequence[Any]) -> Element:
        (recipe,) = f(context, call, inputs)
        return (recipe.open((*epoch, *(number for _, number in call))),)

    places = (None,) * _at_least_one(cycle, "cycle_length")
    inner = _map(epoch, source, *captured, f=opened)
    return partial(streams.interleaved, inner, places, _at_least_one(block, "block_length"), 0)


def _batch(epoch: Epoch, source: Recipe, size: Value, whole: Value, *padding: Value) -> Stream:
    stack = partial(streams.padded, padding[::2], padding[1::2]) if padding else streams.stacked
    count = _at_least_one(size, "Batch size")
    return partial(streams.batched, stack, source.open(epoch), count, bool(whole))


def _shuffle(epoch: Epoch, source: Recipe, size: Value, seed: Any, reshuffle: bool) -> Stream:
    start = random.Random(str((seed, epoch) if reshuffle else seed[0])).getrandbits(64)
    return partial(
        streams.shuffled, source.open(epoch), _at_least_one(size, "buffer_size"), (), start
    )


def _repeat(epoch: Epoch, source: Recipe, count: Value) -> Stream:
    return partial(streams.repeated, lambda number: source.open((*epoch, number)), 0, int(count))


def _slice(epoch: Epoch, source: Recipe, skip: Any = 0, take: Any = ALL, every: Any = 1) -> Stream:
    step = _at_least_one(every, "Number of shards")
    return partial(streams.sliced, source.open(epoch), int(skip), int(take), step)


TENSORS = _dataset(
    "TensorDataset", "*components", lambda _, *x: partial(streams.listed, [x], 0), "of one element"
)
SLICES = _dataset("TensorSliceDataset", "*components", _slices, "of the rows of its inputs")
RANGE = _dataset(
    "RangeDataset", "start:int64 stop:int64 step:int64", _range, "that counts from {0}"
)
MAP = _dataset("MapDataset", "input *captured", _map, "that calls a function on each element")
FILTER = _dataset("FilterDataset", "input *captured", _filter, "of the elements that pass a test")
INTERLEAVE = _dataset(
    "InterleaveDataset",
    "input cycle_length:int64 block_length:int64 *captured",
    _interleave,
    "out of the datasets that a function gives",
)
BATCH = _dataset(
    "BatchDatasetV2",
    "input batch_size:int64 drop_remainder:bool *padding",
    _batch,
    "of batches of {1}",
)
SHUFFLE = _dataset(
    "ShuffleDataset", "input buffer_size:int64", _shuffle, "that shuffles {1} at a time"
)
REPEAT = _dataset("RepeatDataset", "input count:int64", _repeat, "that starts over at its end")
CACHE = _dataset(
    "CacheDataset", "input", lambda _, source: source.first_epoch, "that repeats its first reading"
)
SKIP = _dataset("SkipDataset", "input count:int64", _slice, "without the first {1} elements")
TAKE = _dataset(
    "TakeDataset",
    "input count:int64",
    lambda epoch, source, count: _slice(epoch, source, take=count),
    "of the first {1} elements",
)
SHARD = _dataset(
    "ShardDataset",
    "input num_shards:int64 index:int64",
    lambda epoch, source, count, index: _slice(epoch, source, index, every=count),
    "of one element in every {1}",
)
ZIP = _dataset(
    "ZipDataset",
    "*inputs",
    lambda epoch, *sources: partial(streams.zipped, [x.open(epoch) for x in sources]),
    "that reads its inputs side by side",
)
CONCATENATE = _dataset(
    "ConcatenateDataset",
    "input another",
    lambda epoch, one, other: partial(streams.chained, one.open(epoch), other.open(epoch)),
    "that reads one input and then the other",
)


def _iterator(context: KernelContext, dataset: Function | None) -> DatasetIterator:
    iterator = context.state.open(context.name, DatasetIterator)
    if dataset and not iterator.cursor:  # a one-shot iterator starts itself
        (recipe,) = dataset(context, (), [])
        iterator.cursor = Cursor(None, 0, recipe.open(()))
    return iterator


def _start(context: KernelContext, iterator: DatasetIterator, recipe: Recipe) -> tuple[()]:
    iterator.cursor = Cursor(context.ticket, 0, recipe.open((context.run,)))
    return ()


def _next(
    context: KernelContext, iterator: DatasetIterator, *_: Resource, **__: Any
) -> list[Value]:
    if not (cursor := iterator.cursor):
        raise FailedPreconditionError.saying(
            "GetNext() failed because the iterator has not been initialized.",
            "Run iterator.initializer first. No initializer of variables does that.",
        )
    first = cursor.rest(Reader(context, (iterator.name, cursor.taken)))
    if iterator.cursor is not cursor:  # a py_func gave up its turn, and another thread took it
        return _next(context, iterator)
    element, rest = first or (_ended(), streams.empty)
    latest = () if isinstance(element, OpError) else tuple(map(allocate, element))
    iterator.cursor = Cursor(cursor.started_by, cursor.taken + bool(latest), rest, latest)
    if isinstance(element, OpError):
        raise element
    return list(latest)


def _ended() -> OpError:
    return OutOfRangeError.saying(
        "End of sequence",
        "Each run that needs get_next takes an element, and none is left. "
        "Catch tf.errors.OutOfRangeError, or use repeat(), or run the initializer again.",
    )


def _named(context: KernelContext, handle: Value) -> Resource:
    iterator = context.state.resources.get(handle.item().decode(errors="replace"))
    if not isinstance(iterator, DatasetIterator):
        advice = "Feed what session.run(iterator.string_handle()) gave, in this same session."
        raise InvalidArgumentError.saying("Could not parse the string as a handle.", advice)
    return iterator


ITERATOR = OpType(
    "IteratorV2",
    takes="",
    infer=lambda dataset: HANDLE,
    kernel=_iterator,
    effect=Effect.SHARES,
    sentence="hands out a handle to the iterator.",
    role=Role.ITERATOR,
    needs_context=True,
)
START = OpType(
    "MakeIterator",
    takes="iterator dataset",
    infer=no_outputs,
    kernel=_start,
    effect=Effect.MUTATES,
    sentence="puts the iterator at the start of the dataset.",
    role=Role.WRITE,
    needs_context=True,
)
GET_NEXT = OpType(
    "IteratorGetNext",
    takes="iterator *used",  # the resources that the dataset's functions work on
    infer=lambda *_, specs: specs,
    kernel=_next,
    effect=Effect.MUTATES,
    sentence="takes the next element, {out}, and moves the iterator on.",
    written=2**31,
    needs_context=True,
)
TO_STRING = OpType(
    "IteratorToStringHandle",
    takes="iterator",
    infer=lambda _: Spec(dtypes.string, ()),
    kernel=lambda iterator: coerce(iterator.name, dtypes.string),
    effect=Effect.INSPECTS,
    sentence="gives the iterator's name, {out}, which can be fed.",
)
FROM_STRING = OpType(
    "IteratorFromStringHandleV2",
    takes="string_handle:string",
    infer=lambda _: HANDLE,
    kernel=_named,
    effect=Effect.SHARES,
    sentence="finds the iterator named {0}.",
    role=Role.ITERATOR,
    needs_context=True,
)
