"""The ops of tf.data. Each dataset op wraps a recipe in another; only an iterator has state."""

import os
import random
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

from minigraph.engine.ops.op_def import Effect, KernelContext, OpType, Role, Spec, no_outputs
from minigraph.engine.values import dtypes, shapes, streams
from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import (
    FailedPreconditionError,
    InvalidArgumentError,
    OpError,
    OutOfRangeError,
)
from minigraph.engine.values.iterators import Cursor, DatasetIterator, Place, Recipe, current, keep
from minigraph.engine.values.literals import coerce
from minigraph.engine.values.resources import Resource
from minigraph.engine.values.shapes import Shape
from minigraph.engine.values.streams import Element, Next, Stream

HANDLE = Spec(dtypes.resource, ())
ALL = AUTOTUNE = -1

Call = tuple[str, int]  # who calls a function, and how many times it has done so before


class TracedFunction(Protocol):
    """A traced function: a small graph that is run separately, once for each element."""

    def __call__(self, context: KernelContext, call: Call, inputs: Sequence[Any]) -> Element: ...


class Closure(NamedTuple):
    function: TracedFunction
    captured: Sequence[Any]
    place: Place


@dataclass
class IteratorReader:
    """Serves the streams while one get_next reads an element. See `streams.Reader`."""

    context: KernelContext
    iterator: str
    started_by: Hashable
    memory: Mapping[Hashable, Any]

    def call(self, function: Closure, element: Element) -> Element | OpError:
        caller = f"{self.iterator} {self.started_by} {function.place.inputs}"
        inputs = [*element, *map(self.current, function.captured)]
        try:
            return function.function(self.context, (caller, self.count(caller)), inputs)
        except OpError as error:
            return error

    def current(self, kept: Any) -> Any:
        return current(kept, self.context.state)

    def recall(self, key: Hashable, default: Any) -> Any:
        return self.memory.get(key, default)

    def remember(self, key: Hashable, value: Any) -> None:
        self.memory = {**self.memory, key: value}  # an earlier cursor keeps its own

    def count(self, key: Hashable) -> int:
        """Return 0, 1, 2 and so on, counting separately for each key."""
        count: int = self.recall(key, 0)
        self.remember(key, count + 1)
        return count


def _dataset(name: str, takes: str, open: Callable[..., Stream], does: str) -> OpType:
    """Declare a dataset op. `open` takes a place, and then the op's inputs and attributes."""

    def infer(*inputs: Spec, **_: Any) -> Spec:
        for spec, parameter in zip(inputs, kind.parameters_of(len(inputs)), strict=True):
            if parameter.type:
                shapes.with_rank(spec.shape, 0)
        return HANDLE

    def kernel(context: KernelContext, *inputs: Any, **attrs: Any) -> Recipe:
        kept = [
            _scalar(token, parameter.name) if parameter.type else keep(token, context.state)
            for token, parameter in zip(inputs, kind.parameters_of(len(inputs)), strict=True)
        ]
        if kind is SHUFFLE:
            attrs["draw"] = context.state.default_seed, context.ticket
        known = _element_shapes(kind, kept)
        recipe = Recipe(context.name, lambda place: open(place, *kept, **attrs), kept, known)
        recipe.open(Place())  # a bad argument is this op's error, and not the iterator's
        return recipe

    sentence = f"makes a dataset {does}."
    kind = OpType(
        name, takes, infer, kernel, Effect.SHARES, sentence, needs_context=True, opaque=True
    )
    return kind


def _element_shapes(kind: OpType, inputs: list[Any]) -> list[Shape]:
    """The shapes of an element's components, if the dataset's inputs determine them."""
    if kind in (TENSORS, SLICES):
        return [x.shape[1:] if kind is SLICES else x.shape for x in inputs]
    if kind is ZIP and all(source.shapes for source in inputs):
        return [shape for source in inputs for shape in source.shapes]
    if kind is BATCH:
        source, size, drop, *padding = inputs
        first = (size if drop else None,)
        return [] if padding else [shapes.join(first, shape) for shape in source.shapes]
    return [] if kind in (RANGE, MAP, INTERLEAVE, ZIP, CONCATENATE) else inputs[0].shapes


def _scalar(value: Value, name: str) -> Any:
    if value.ndim:
        raise InvalidArgumentError.saying(
            f"{name} must be a scalar", f"Its shape is {value.shape}."
        )
    return value.item()


def _at_least_one(number: int, what: str) -> int:
    if number < 1:
        raise InvalidArgumentError.saying(f"{what} must be greater than zero.", f"It is {number}.")
    return number


def _slices(_: Place, *tables: Any) -> Stream:
    if len({table.shape[:1] for table in tables}) > 1 or not tables[0].shape:
        what = "All components must have the same size in the 0th dimension"
        raise InvalidArgumentError.saying(what, "Each element takes one row of each.")
    return partial(streams.rows, tables, 0)


def _range(_: Place, start: int, stop: int, step: int) -> Stream:
    if not step:
        raise InvalidArgumentError.saying("step must be a non-zero integer.", "It would never end.")
    return partial(streams.counting, start, stop, step)


def _map(place: Place, source: Recipe, *captured: Any, f: TracedFunction) -> Stream:
    return partial(streams.mapped, Closure(f, captured, place), source.open(place.input()))


def _filter(place: Place, source: Recipe, *captured: Any, f: TracedFunction) -> Stream:
    return partial(streams.filtered, Closure(f, captured, place), source.open(place.input()))


def _interleave(
    place: Place,
    source: Recipe,
    cycle: int,
    block: int,
    *captured: Any,
    f: TracedFunction,
    flat: bool,
) -> Stream:
    def open_inner(recipe: Recipe, turn: int) -> Stream:
        # In TensorFlow's interleave, the datasets that use one slot of the cycle share a cache.
        return recipe.open(place.input(1).slot(turn if flat else turn % length))

    length = _at_least_one(_cores() if cycle == AUTOTUNE else cycle, "cycle_length")
    how = streams.Interleaving(open_inner, _at_least_one(block, "block_length"))
    datasets = _map(place, source, *captured, f=f)
    return partial(streams.interleaved, how, datasets, (None,) * length, 0, 0)


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def _batch(
    place: Place, source: Recipe, size: int, drop: bool, *padding: Any, fused: bool
) -> Stream:
    def padded(reader: streams.Reader) -> Next:
        values = list(map(reader.current, padding))
        stack = partial(streams.padded, values[::2], values[1::2])
        return streams.batched(how._replace(stack=stack), elements, reader)

    elements = source.open(place.input())
    how = streams.Batching(_at_least_one(size, "Batch size"), streams.stacked, drop, fused)
    return padded if padding else partial(streams.batched, how, elements)


def _shuffle(
    place: Place, source: Recipe, size: int, *seed: int, reshuffle: bool, draw: Hashable
) -> Stream:
    """Open a shuffled stream. Without a seed it uses `draw`, which is new in each run of the op."""

    def start(reader: Any) -> Next:
        origin: Hashable = seed or draw
        if not seed and reader.started_by is None:
            # A one-shot iterator has its own copy of the op for each use, and each copy draws.
            origin = draw, reader.iterator, place.inputs
        epoch = reader.count(place) if reshuffle else 0
        first_seed = random.Random(str((origin, epoch))).getrandbits(64)
        return streams.shuffled(elements, size, (), first_seed, reader)

    _at_least_one(size, "buffer_size")
    elements = source.open(place.input())
    return start


def _repeat(place: Place, source: Recipe, count: int, fused: bool) -> Stream:
    def start(reader: streams.Reader) -> Next:
        if fused:  # with the shuffle before it, which then counts its epochs from 0 again
            reader.remember(place.input(), 0)
        return streams.repeated(elements, count, reader)

    elements = source.open(place.input())
    return start


def _slice(place: Place, source: Recipe, skip: int = 0, take: int = ALL, every: int = 1) -> Stream:
    return partial(streams.sliced, source.open(place.input()), skip, take, every)


def _shard(place: Place, source: Recipe, count: int, index: int) -> Stream:
    if not 0 <= index < _at_least_one(count, "Number of shards"):
        what = f"Index must be between 0 and {count - 1} (currently index = {index})."
        raise InvalidArgumentError.saying(what, "The number of shards comes first.")
    return _slice(place, source, index, every=count)


def _prefetch(place: Place, source: Recipe, size: int) -> Stream:
    if size < AUTOTUNE:
        raise InvalidArgumentError.saying("buffer_size must be >= 0", "Or it can be AUTOTUNE.")
    return source.open(place.input())


def _zip(place: Place, *sources: Recipe) -> Stream:
    return partial(streams.zipped, [x.open(place.input(n)) for n, x in enumerate(sources)])


def _concatenate(place: Place, one: Recipe, other: Recipe) -> Stream:
    return partial(streams.chained, one.open(place.input(0)), other.open(place.input(1)))


TENSORS = _dataset(
    "TensorDataset", "*components", lambda _, *x: partial(streams.single, x), "of one element"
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
    "ShuffleDataset",
    "input buffer_size:int64 *seed:int64",
    _shuffle,
    "that shuffles {1} at a time",
)
REPEAT = _dataset(
    "RepeatDataset",
    "input count:int64",
    _repeat,
    "that starts again at its end",
)
CACHE = _dataset(
    "CacheDataset",
    "input",
    lambda place, source: partial(streams.cached, place, source.open(place.input()), None),
    "that repeats its first complete reading",
)
PREFETCH = _dataset(
    "PrefetchDataset", "input buffer_size:int64", _prefetch, "with the same elements as its input"
)
SKIP = _dataset("SkipDataset", "input count:int64", _slice, "without the first {1} elements")
TAKE = _dataset(
    "TakeDataset",
    "input count:int64",
    lambda place, source, count: _slice(place, source, take=count),
    "of the first {1} elements",
)
SHARD = _dataset(
    "ShardDataset",
    "input num_shards:int64 index:int64",
    _shard,
    "of one element in every {1}",
)
ZIP = _dataset(
    "ZipDataset",
    "*inputs",
    _zip,
    "that reads its inputs side by side",
)
CONCATENATE = _dataset(
    "ConcatenateDataset",
    "input another",
    _concatenate,
    "that reads one input and then the other",
)


def _iterator(
    context: KernelContext, dataset: TracedFunction | None, specs: Sequence[Spec]
) -> DatasetIterator:
    iterator = context.state.open(context.name, DatasetIterator)
    iterator.specs = specs
    if dataset and not iterator.cursor:  # a one-shot iterator starts itself
        (recipe,) = dataset(context, (context.name, 0), [])
        iterator.cursor = Cursor(None, 0, recipe, recipe.open(Place()))
    return iterator


def _start(context: KernelContext, iterator: DatasetIterator, recipe: Recipe) -> tuple[()]:
    for number, (wanted, found) in enumerate(zip(iterator.specs, recipe.shapes, strict=False)):
        if not shapes.compatible(wanted.shape, found):
            raise InvalidArgumentError.saying(
                f"Incompatible shapes at component {number}: "
                f"expected {shapes.show(wanted.shape)} but got {shapes.show(found)}.",
                "An iterator reads only datasets with the shapes that it was made for.",
            )
    iterator.cursor = Cursor(context.ticket, 0, recipe, recipe.open(Place()))
    return ()


def _next(
    context: KernelContext, iterator: DatasetIterator, *_: Resource, **__: Any
) -> list[Value]:
    if not (cursor := iterator.cursor):
        raise FailedPreconditionError.saying(
            "GetNext() failed because the iterator has not been initialized.",
            "Run iterator.initializer first. The variables' initializer does not include it.",
        )
    reader = IteratorReader(context, iterator.name, cursor.started_by, cursor.memory)
    first = cursor.rest(reader)
    if iterator.cursor is not cursor:  # another thread took the element while a py_func ran
        return _next(context, iterator)
    element, rest = first or (_ended(), streams.empty)
    latest = () if isinstance(element, OpError) else tuple(map(allocate, element))
    taken = cursor.taken + 1 if latest else cursor.taken
    iterator.cursor = Cursor(cursor.started_by, taken, cursor.recipe, rest, latest, reader.memory)
    if isinstance(element, OpError):
        raise element
    return list(latest)


def _ended() -> OpError:
    return OutOfRangeError.saying(
        "End of sequence",
        "Each run that needs get_next takes an element, and none is left. "
        "Catch tf.errors.OutOfRangeError, or use repeat(), or run the initializer again.",
    )


def _named(context: KernelContext, handle: Value, specs: Sequence[Spec]) -> Resource:
    """The iterator that a string handle names, after checking its elements' types and shapes."""
    iterator = context.state.resources.get(handle.item().decode(errors="replace"))
    if not isinstance(iterator, DatasetIterator):
        advice = "Feed what session.run(iterator.string_handle()) gave, in this same session."
        raise InvalidArgumentError.saying("Could not parse the string as a handle.", advice)
    advice = f"from_string_handle must describe the elements of the iterator '{iterator.name}'."
    if len(specs) != len(iterator.specs):
        raise InvalidArgumentError.saying("Number of components does not match", advice)
    for number, (wanted, found) in enumerate(zip(specs, iterator.specs, strict=True)):
        if wanted.dtype is not found.dtype:
            raise InvalidArgumentError.saying(f"Data type mismatch at component {number}", advice)
        if not shapes.compatible(wanted.shape, found.shape):
            raise InvalidArgumentError.saying(f"Incompatible shapes at component {number}", advice)
    return iterator


ITERATOR = OpType(
    "IteratorV2",
    takes="",
    infer=lambda dataset, specs: HANDLE,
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
    infer=lambda _, specs: HANDLE,
    kernel=_named,
    effect=Effect.SHARES,
    sentence="finds the iterator named {0}.",
    role=Role.ITERATOR,
    needs_context=True,
)
