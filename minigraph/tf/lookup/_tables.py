"""A static table is filled once, by an initializer of its own. A mutable one starts empty."""

from typing import Any

from minigraph import tf
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops import tables
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build, build_op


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
        self.key_dtype, self.value_dtype = (
            self._keys.dtype.base_dtype,
            self._values.dtype.base_dtype,
        )


class _Table:
    def __init__(
        self, key_dtype: Any, value_dtype: Any, default_value: Any, name: str, is_mutable: bool
    ) -> None:
        self.key_dtype, self.value_dtype = tf.as_dtype(key_dtype), tf.as_dtype(value_dtype)
        with tf.init_scope():
            self.default_value = tf.convert_to_tensor(default_value, self.value_dtype)
            self.resource_handle = build(tables.TABLE, name=name, is_mutable=is_mutable)
        self.name = self.resource_handle.op.name

    def lookup(self, keys: Any, name: str | None = None) -> Tensor:
        return build(
            tables.FIND, self.resource_handle, self._as_keys(keys), self.default_value, name=name
        )

    def size(self, name: str | None = None) -> Tensor:
        return build(tables.SIZE, self.resource_handle, name=name)

    def export(self, name: str | None = None) -> tuple[Tensor, ...]:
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
        super().__init__(
            given.key_dtype, given.value_dtype, default_value, name or "hash_table", False
        )
        with tf.init_scope():
            self.initializer = build_op(
                tables.FILL, self.resource_handle, given._keys, given._values
            )
        self.initializer.part = Part.INITIALIZER
        self.init = self.initializer
        tf.add_to_collection(tf.GraphKeys.TABLE_INITIALIZERS, self.initializer)


class MutableHashTable(_Table):
    def __init__(
        self,
        key_dtype: Any,
        value_dtype: Any,
        default_value: Any,
        name: str = "MutableHashTable",
        checkpoint: bool = True,
    ) -> None:
        super().__init__(key_dtype, value_dtype, default_value, name, is_mutable=True)

    def insert(self, keys: Any, values: Any, name: str | None = None) -> Operation:
        values = tf.convert_to_tensor(values, self.value_dtype, "values")
        return build_op(tables.INSERT, self.resource_handle, self._as_keys(keys), values, name=name)

    def remove(self, keys: Any, name: str | None = None) -> Operation:
        return build_op(tables.REMOVE, self.resource_handle, self._as_keys(keys), name=name)

    insert_or_assign, erase = insert, remove


class DenseHashTable(MutableHashTable):
    """TensorFlow reserves two keys to mark its buckets. A dictionary has no need of them."""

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
        super().__init__(key_dtype, value_dtype, default_value, name)
