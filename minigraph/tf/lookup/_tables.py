"""Lookup tables. A static table is filled once, by its initializer. A mutable one starts empty."""

from typing import Any, NoReturn

import numpy as np

from minigraph import tf
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops import tables
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.tf._core.building import build, build_op

SAVEABLE_OBJECTS = "saveable_objects"  # the collection of the tables that a Saver saves


class KeyValueTensorInitializer:
    def __init__(
        self,
        keys: Any,
        values: Any,
        key_dtype: Any = None,
        value_dtype: Any = None,
        name: Any = None,
    ) -> None:
        self._keys = tf.convert_to_tensor(keys, key_dtype, "keys")
        self._values = tf.convert_to_tensor(values, value_dtype, "values")
        self._keys.shape.with_rank(1).merge_with(self._values.shape)
        self.key_dtype = self._keys.dtype.base_dtype
        self.value_dtype = self._values.dtype.base_dtype


class _Table:
    _is_mutable = False
    _reserved_keys: tuple[Any, Any] | None = None

    def __init__(self, key_dtype: Any, value_dtype: Any, default_value: Any, name: str) -> None:
        self.key_dtype, self.value_dtype = tf.as_dtype(key_dtype), tf.as_dtype(value_dtype)
        with tf.init_scope():
            self.default_value = tf.convert_to_tensor(default_value, self.value_dtype)
            row = self.default_value.shape.with_rank_at_most(1 if self._is_mutable else 0)
            self.resource_handle = build(
                tables.TABLE,
                name=name,
                is_mutable=self._is_mutable,
                row=row.sizes or (),
                reserved=self._reserved_keys,
            )

    @property
    def name(self) -> str:
        return self.resource_handle.op.name

    def lookup(self, keys: Any, name: str | None = None) -> Tensor:
        return build(
            tables.FIND, self.resource_handle, self._as_keys(keys), self.default_value, name=name
        )

    def size(self, name: str | None = None) -> Tensor:
        return build(tables.SIZE, self.resource_handle, name=name)

    def export(self, name: str | None = None) -> tuple[Tensor, ...]:
        return self._entries(name)

    def _entries(self, name: str | None = None) -> tuple[Tensor, ...]:
        types = self.key_dtype, self.value_dtype
        return tuple(build_op(tables.EXPORT, self.resource_handle, name=name, types=types).outputs)

    def _as_keys(self, keys: Any) -> Tensor:
        tensor = tf.convert_to_tensor(keys, preferred_dtype=self.key_dtype, name="keys")
        if tensor.dtype.base_dtype is not self.key_dtype:
            what = f"Signature mismatch. Keys must be dtype {self.key_dtype}, got {tensor.dtype}."
            raise TypeError(teaching(what, "Convert them with tf.cast first."))
        return tensor


class StaticHashTable(_Table):
    def __init__(
        self, initializer: KeyValueTensorInitializer, default_value: Any, name: str | None = None
    ) -> None:
        given = initializer
        super().__init__(given.key_dtype, given.value_dtype, default_value, name or "hash_table")
        with tf.init_scope():
            self.initializer = build_op(
                tables.FILL, self.resource_handle, given._keys, given._values
            )
        self.initializer.part = Part.INITIALIZER
        self.init = self.initializer
        tf.add_to_collection(tf.GraphKeys.TABLE_INITIALIZERS, self.initializer)


class MutableHashTable(_Table):
    _is_mutable = True

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        name: str = "MutableHashTable",
        checkpoint: bool = True,
    ) -> None:
        super().__init__(key_dtype, value_dtype, default_value, name)
        if checkpoint:
            tf.add_to_collection(SAVEABLE_OBJECTS, self)

    def _replace_entries(self, keys: Tensor, values: Tensor) -> Operation:
        return build_op(tables.REPLACE, self.resource_handle, keys, values)

    def insert(self, keys: Any, values: Any, name: str | None = None) -> Operation:
        values = tf.convert_to_tensor(values, self.value_dtype, "values")
        return build_op(tables.INSERT, self.resource_handle, self._as_keys(keys), values, name=name)

    def remove(self, keys: Any, name: str | None = None) -> Operation:
        return build_op(tables.REMOVE, self.resource_handle, self._as_keys(keys), name=name)

    insert_or_assign, erase = insert, remove


class DenseHashTable(MutableHashTable):
    """A mutable table in which `empty_key` and `deleted_key` cannot be used as keys.

    TensorFlow marks its unused buckets with these two.
    """

    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        empty_key: Any,
        deleted_key: Any,
        initial_num_buckets: int | None = None,
        name: str = "MutableDenseHashTable",
        checkpoint: bool = True,
    ) -> None:
        empty, deleted = (
            tf.get_static_value(tf.convert_to_tensor(key, key_dtype))
            for key in (empty_key, deleted_key)
        )
        if any(key is None or np.ndim(key) for key in (empty, deleted)):
            what = "minigraph's DenseHashTable needs constant scalars as empty_key and deleted_key."
            raise NotImplementedError(teaching(what, "Each key is one number or one string."))
        if empty == deleted:
            advice = "Choose two different keys that are never in the data."
            raise InvalidArgumentError.saying("Empty and deleted keys cannot be equal", advice)
        self._reserved_keys = np.asarray(empty, object).item(), np.asarray(deleted, object).item()
        super().__init__(key_dtype, value_dtype, default_value, name, checkpoint)

    def export(self, name: str | None = None) -> NoReturn:
        what = "minigraph's DenseHashTable does not support `export`."
        advice = "TensorFlow exports its unused buckets too. Use a MutableHashTable."
        raise NotImplementedError(teaching(what, advice))
