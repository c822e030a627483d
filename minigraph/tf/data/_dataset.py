"""`tf.data.Dataset`. A Dataset only describes its elements: an iterator computes them.

A transformation, such as `map`, returns a new Dataset and leaves the old one unchanged. An element
is a tensor, or a tuple or dict of tensors. Each of those tensors is a "component".
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.graph.traversal import ancestors
from minigraph.engine.ops import datasets as ops
from minigraph.engine.ops.op_def import STORES, OpType, Role
from minigraph.engine.values import nest
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.tf._core.building import build, refuse, seed_attr
from minigraph.tf.data._generators import Readings
from minigraph.tf.data._iterator import Elements, Iterator, flat_specs, specs_of
from minigraph.tf.data._tracing import Subgraph, trace

Function = Callable[..., Any]


class Dataset(Elements):
    def __init__(self, kind: OpType, *inputs: Any, element_spec: Any, **attrs: Any) -> None:
        self.element_spec = element_spec
        self._recipe = build(kind, *inputs, **attrs)

    # Sources

    @staticmethod
    def from_tensors(tensors: Any) -> Dataset:
        tensors = _as_tensors(tensors)
        return Dataset(ops.TENSORS, nest.flatten(tensors), element_spec=_specs(tensors))

    @staticmethod
    def from_tensor_slices(tensors: Any) -> Dataset:
        tensors = _as_tensors(tensors)
        rows = tf.Dimension(None)
        for tensor in nest.flatten(tensors):
            if tensor.shape.rank == 0:
                what = "Unbatching a tensor is only supported for rank >= 1"
                raise ValueError(
                    teaching(what, "A tuple is several components. Rows go in a list.")
                )
            rows = rows.merge_with(tensor.shape[0])
        specs = _reshaped(_specs(tensors), lambda shape: shape[1:])
        return Dataset(ops.SLICES, nest.flatten(tensors), element_spec=specs)

    @staticmethod
    def range(*args: Any) -> Dataset:
        if not 1 <= len(args) <= 3:
            raise ValueError(teaching("Invalid arguments to RangeDataset.", "It is like range()."))
        start, stop, step = (0, *args, 1) if len(args) == 1 else (*args, 1)[:3]
        return Dataset(ops.RANGE, start, stop, step, element_spec=tf.TensorSpec([], tf.int64))

    @staticmethod
    def from_generator(
        generator: Function, output_types: Any, output_shapes: Any = None, args: Any = None
    ) -> Dataset:
        if not callable(generator):
            raise TypeError(
                teaching("`generator` must be callable.", "Pass it without calling it.")
            )
        specs = specs_of(output_types, output_shapes)
        readings = Readings(generator, specs)

        def item(reading: Tensor, place: Tensor) -> Any:
            values = tf.py_func(readings.item, [reading, place], nest.flatten(output_types))
            for value, spec in zip(values, nest.flatten(specs), strict=True):
                value.set_shape(spec.shape)
            return nest.pack(specs, values)

        def items(*arguments: Tensor) -> Dataset:
            reading = tf.py_func(readings.begin, arguments[1:], tf.int64)
            return Dataset.range(sys.maxsize).map(lambda place: item(reading, place))

        return Dataset.from_tensors((0, *(args or ()))).flat_map(items)

    @staticmethod
    def zip(datasets: Any) -> Dataset:
        parts = nest.flatten(datasets)
        if isinstance(datasets, list) or not all(isinstance(part, Dataset) for part in parts):
            what = "The input to `Dataset.zip()` must be a nested structure of datasets."
            raise TypeError(teaching(what, "Pass one tuple of them."))
        specs = nest.map_leaves(lambda part: part.element_spec, datasets)
        return Dataset(ops.ZIP, [part._recipe for part in parts], element_spec=specs)

    # Transformations

    def _transformed(self, kind: OpType, *inputs: Any, specs: Any = None, **attrs: Any) -> Dataset:
        specs = self.element_spec if specs is None else specs
        return Dataset(kind, self._recipe, *inputs, element_spec=specs, **attrs)

    def _traced(self, function: Function, convert: Function, leaves: Function) -> Any:
        def body(element: Any) -> Any:
            return convert(function(*element) if type(element) is tuple else function(element))

        with self._recipe.graph.as_default():
            return trace(body, self.element_spec, leaves)

    def map(self, map_func: Function, num_parallel_calls: Any = None) -> Dataset:
        _check_parallel_calls(num_parallel_calls)

        def components(result: Any) -> Any:
            return _as_tensors(tuple(result) if isinstance(result, list) else result)

        f, captured, result = self._traced(map_func, components, nest.flatten)
        return self._transformed(ops.MAP, captured, f=f, specs=_specs(result))

    def filter(self, predicate: Function) -> Dataset:
        f, captured, verdict = self._traced(predicate, tf.convert_to_tensor, nest.flatten)
        if not tf.TensorSpec([], tf.bool).is_compatible_with(verdict):
            what = "`predicate` must return a scalar boolean tensor."
            raise ValueError(teaching(what, "Compare with tf.equal, and join with tf.reduce_all."))
        return self._transformed(ops.FILTER, captured, f=f)

    def interleave(
        self,
        map_func: Function,
        cycle_length: Any = ops.AUTOTUNE,
        block_length: Any = 1,
        num_parallel_calls: Any = None,
    ) -> Dataset:
        _check_parallel_calls(num_parallel_calls)
        return self._interleaved(map_func, cycle_length, block_length, flat=False)

    def _interleaved(self, map_func: Function, cycle: Any, block: Any, flat: bool) -> Dataset:
        f, captured, inner = self._traced(map_func, _checked_dataset, lambda x: [x._recipe])
        return self._transformed(
            ops.INTERLEAVE, cycle, block, captured, f=f, flat=flat, specs=inner.element_spec
        )

    def flat_map(self, map_func: Function) -> Dataset:
        return self._interleaved(map_func, 1, 1, flat=True)

    def batch(self, batch_size: Any, drop_remainder: Any = False) -> Dataset:
        return self._batched(self.element_spec, batch_size, drop_remainder, [])

    def padded_batch(
        self,
        batch_size: Any,
        padded_shapes: Any,
        padding_values: Any = None,
        drop_remainder: Any = False,
    ) -> Dataset:
        specs = nest.flatten(self.element_spec)
        sizes = list(map(_padded_sizes, nest.flatten_up_to(self.element_spec, padded_shapes)))
        if padding_values is None:
            fillers = [tf.zeros([], spec.dtype) for spec in specs]
        else:
            fillers = nest.flatten_up_to(self.element_spec, padding_values)
        padded_specs, padding = [], []
        for spec, size, filler in zip(specs, sizes, fillers, strict=True):
            known = size.spec.as_shape()
            shape = tf.TensorShape(known and [None if x == -1 else x for x in known])
            if None not in (shape.rank, spec.shape.rank) and shape.rank != spec.shape.rank:
                what = f"The padded shape {shape} is not compatible with the shape {spec.shape}."
                raise ValueError(teaching(what, "Give one size for each axis of an element."))
            padded_specs.append(tf.TensorSpec(shape, spec.dtype))
            padding += [size, tf.convert_to_tensor(filler, spec.dtype)]
            padding[-1].shape.assert_has_rank(0)
        padded = nest.pack(self.element_spec, padded_specs)
        return self._batched(padded, batch_size, drop_remainder, padding)

    def _batched(self, specs: Any, size: Any, drop: Any, padding: Sequence[Tensor]) -> Dataset:
        rows = tf.TensorShape([tf.get_static_value(size) if tf.get_static_value(drop) else None])
        specs = _reshaped(specs, rows.concatenate)
        # TensorFlow fuses a map with the batch after it. This matters if the function fails.
        fused = self._recipe.op.kind is ops.MAP and not padding
        return self._transformed(ops.BATCH, size, drop, padding, specs=specs, fused=fused)

    def unbatch(self) -> Dataset:
        return self.flat_map(
            lambda *x: Dataset.from_tensor_slices(nest.pack(self.element_spec, nest.flatten(x)))
        )

    def shuffle(
        self, buffer_size: Any, seed: Any = None, reshuffle_each_iteration: Any = None
    ) -> Dataset:
        reshuffle = reshuffle_each_iteration is None or bool(reshuffle_each_iteration)
        seeds = [self._recipe.graph.seed or 0, seed] if tf.is_tensor(seed) else seed_attr(seed)
        return self._transformed(ops.SHUFFLE, buffer_size, seeds or [], reshuffle=reshuffle)

    def repeat(self, count: Any = None) -> Dataset:
        # TensorFlow fuses a shuffle with the repeat after it. The shuffle then counts its
        # epochs from 0 each time that the repeat starts, which matters inside another repeat.
        fused = self._recipe.op.kind is ops.SHUFFLE
        return self._transformed(ops.REPEAT, ops.ALL if count is None else count, fused=fused)

    def take(self, count: Any) -> Dataset:
        return self._transformed(ops.TAKE, count)

    def skip(self, count: Any) -> Dataset:
        return self._transformed(ops.SKIP, count)

    def shard(self, num_shards: Any, index: Any) -> Dataset:
        return self._transformed(ops.SHARD, num_shards, index)

    def enumerate(self, start: Any = 0) -> Dataset:
        return Dataset.zip((Dataset.range(start, sys.maxsize), self))

    def concatenate(self, dataset: Dataset) -> Dataset:
        if self.output_types != dataset.output_types:
            what = f"Two datasets to concatenate have different types {self.output_types} and"
            raise TypeError(teaching(f"{what} {dataset.output_types}", "Cast one with map."))
        others = iter(nest.flatten(dataset.output_shapes))
        specs = _reshaped(
            self.element_spec, lambda x: x.most_specific_compatible_shape(next(others))
        )
        return self._transformed(ops.CONCATENATE, dataset._recipe, specs=specs)

    def cache(self, filename: str = "") -> Dataset:
        refuse("cache", filename=filename or None)
        return self._transformed(ops.CACHE)

    def prefetch(self, buffer_size: Any) -> Dataset:
        """Return an equal dataset. minigraph computes no element ahead of time."""
        return self._transformed(ops.PREFETCH, ops.AUTOTUNE if buffer_size is None else buffer_size)

    def apply(self, transformation_func: Function) -> Dataset:
        return _checked_dataset(transformation_func(self))

    # Iterators

    @property
    def _resources(self) -> list[Tensor]:
        """The handles of the variables, queues and tables that the dataset's functions use."""
        stores = [
            op for op in ancestors([self._recipe]) if op.kind.role in STORES and not op.context
        ]
        return [
            op.outputs[0]
            for op in sorted(stores, key=lambda op: op.number)
            if op.outputs[0].dtype is tf.resource
        ]

    def make_one_shot_iterator(self) -> Iterator:
        for op in ancestors([self._recipe]):
            if op.stateful or op.kind.role is Role.PLACEHOLDER:
                thing = "stateful node" if op.stateful else "placeholder"
                what = f"Cannot capture a {thing} (name:{op.name}) in a one-shot iterator."
                advice = "Use make_initializable_iterator(), and run its initializer."
                raise ValueError(teaching(what, advice))
        with self._recipe.graph.as_default(), tf.init_scope():
            handle = build(
                ops.ITERATOR,
                name="OneShotIterator",
                dataset=Subgraph([], [self._recipe]),
                specs=flat_specs(self.element_spec),
            )
        return Iterator(handle, self.element_spec)

    def make_initializable_iterator(self, shared_name: str | None = None) -> Iterator:
        refuse("make_initializable_iterator", shared_name=shared_name)
        with self._recipe.graph.as_default():
            iterator = Iterator.from_structure(self.output_types, self.output_shapes)
            iterator._initializer = iterator.make_initializer(self)
        return iterator

    def __iter__(self) -> Any:
        what = (
            "__iter__() is only supported inside of tf.function or when eager execution is enabled."
        )
        raise RuntimeError(teaching(what, "Make an iterator, and run its get_next() in a session."))


make_one_shot_iterator = Dataset.make_one_shot_iterator
make_initializable_iterator = Dataset.make_initializable_iterator


def get_output_types(dataset_or_iterator: Elements) -> Any:
    return dataset_or_iterator.output_types


def get_output_shapes(dataset_or_iterator: Elements) -> Any:
    return dataset_or_iterator.output_shapes


def _as_tensors(data: Any) -> Any:
    """Convert each component. A list is one component, unlike a tuple or a dictionary."""
    if isinstance(data, dict):
        return {key: _as_tensors(part) for key, part in data.items()}
    if isinstance(data, tuple):
        return getattr(data, "_make", tuple)(map(_as_tensors, data))
    return tf.convert_to_tensor(data, name="component")


def _padded_sizes(shape: Any) -> Tensor:
    """Return a padded shape as a vector. -1 means: pad to the longest element of the batch."""
    if not tf.is_tensor(shape):
        if not isinstance(shape, list | tuple):
            shape = tf.TensorShape(shape).as_list()
        shape = [size.value if isinstance(size, tf.Dimension) else size for size in shape]
        shape = [-1 if size is None else size for size in shape]
    sizes = tf.convert_to_tensor(shape, tf.int64)
    sizes.shape.assert_has_rank(1)
    return sizes


def _check_parallel_calls(count: Any) -> None:
    """Raise an error if `num_parallel_calls` is invalid. A valid value has no effect here."""
    if isinstance(count, int) and count < 1 and count != ops.AUTOTUNE:
        what = "num_parallel_calls must be greater than zero."
        raise InvalidArgumentError.saying(what, "Or it can be AUTOTUNE.")


def _specs(tensors: Any) -> Any:
    return nest.map_leaves(lambda x: tf.TensorSpec(x.shape, x.dtype.base_dtype), tensors)


def _reshaped(specs: Any, change: Function) -> Any:
    return nest.map_leaves(lambda spec: tf.TensorSpec(change(spec.shape), spec.dtype), specs)


def _checked_dataset(result: Any) -> Dataset:
    if not isinstance(result, Dataset):
        advice = "For a function that returns tensors, use map."
        raise TypeError(teaching("`map_func` must return a `Dataset` object.", advice))
    return result
