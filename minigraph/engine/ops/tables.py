"""Lookup tables: a dictionary that lives in the session."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import Effect, KernelContext, OpType, Role, Spec, no_outputs
from minigraph.engine.values import dtypes, shapes
from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import FailedPreconditionError, InvalidArgumentError
from minigraph.engine.values.resources import Resource


class Table(Resource):
    def __init__(self, name: str, is_mutable: bool, row: tuple[int, ...], reserved: Any) -> None:
        super().__init__(name)
        self.row = row  # the shape of one value
        self.reserved = reserved  # the keys that a DenseHashTable forbids, or None for other tables
        # A write replaces the dictionary, and never changes it.
        self.entries: dict[Any, Value] | None = {} if is_mutable else None

    def read(self) -> dict[Any, Value]:
        if self.entries is None:
            advice = "Run tf.tables_initializer() first. The variables' initializer fills no table."
            raise FailedPreconditionError.saying("Table not initialized.", advice)
        return self.entries

    def held(self) -> Iterator[Value]:
        return iter((self.entries or {}).values())

    def save(self) -> tuple[Any, ...]:
        return () if self.entries is None else (tuple(self.entries.items()),)

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.entries = dict(saved[0]) if saved else None


def _checked_keys(table: Table, keys: Value) -> Value:
    if table.reserved is None:
        return keys
    if keys.size != len(np.atleast_1d(keys)):
        what = f"Expected key shape [{len(keys)}] got {shapes.brackets(keys.shape)}"
        raise InvalidArgumentError.saying(what, "A DenseHashTable takes a vector of keys.")
    for role, key in zip(("empty_key", "deleted_key"), table.reserved, strict=True):
        if key in keys.ravel().tolist():
            what = f"Using the {role} as a table key is not allowed"
            raise InvalidArgumentError.saying(what, f"Choose a {role} that is never in the data.")
    return keys


def _pairs(table: Table, keys: Value, values: Value) -> list[tuple[Any, Value]]:
    if values.shape != (expected := _checked_keys(table, keys).shape + table.row):
        what = (
            f"Expected shape {shapes.brackets(expected)} for value, "
            f"got {shapes.brackets(values.shape)}"
        )
        advice = "Each key takes one value, which has the shape of the default value."
        raise InvalidArgumentError.saying(what, advice)
    return [(keys[place], allocate(values[(*place, ...)])) for place in np.ndindex(keys.shape)]


def _fill(table: Table, keys: Value, values: Value) -> tuple[()]:
    """Fill a static table. Filling it again changes nothing, and only the size is compared."""
    pairs, advice = _pairs(table, keys, values), "A static table is filled once in each session."
    if table.entries is not None:
        if len(pairs) != len(table.entries):
            what = "Table was already initialized with different data."
            raise FailedPreconditionError.saying(what, advice)
        return ()
    entries: dict[Any, Value] = {}
    for key, value in pairs:
        if entries.setdefault(key, value) != value:
            what = f"HashTable has different value for same key. Key {key} has {entries[key]}"
            raise FailedPreconditionError.saying(what, "A static table takes each key once.")
    table.entries = entries
    return ()


def _replace(table: Table, keys: Value, values: Value) -> tuple[()]:
    table.entries = dict(_pairs(table, keys, values))
    return ()


def _insert(table: Table, keys: Value, values: Value) -> tuple[()]:
    table.entries = table.read() | dict(_pairs(table, keys, values))
    return ()


def _remove(table: Table, keys: Value) -> tuple[()]:
    gone = set(_checked_keys(table, keys).flat)
    table.entries = {key: value for key, value in table.read().items() if key not in gone}
    return ()


def _find(table: Table, keys: Value, default: Value) -> Value:
    entries = table.read()
    found = [entries.get(key, default).tolist() for key in _checked_keys(table, keys).flat]
    return allocate(found, default.dtype).reshape(keys.shape + default.shape)


def _export(table: Table, types: tuple[dtypes.DType, dtypes.DType]) -> list[Value]:
    keys = allocate(list(table.read()), types[0].numpy)
    values = allocate([value.tolist() for value in table.held()], types[1].numpy)
    return [keys, values.reshape(keys.shape + table.row)]


def _open(context: KernelContext, **attrs: Any) -> Table:
    return context.state.open(context.name, lambda name: Table(name, **attrs))


def _write(name: str, takes: str, kernel: Any, sentence: str) -> OpType:
    return OpType(name, takes, no_outputs, kernel, Effect.MUTATES, sentence, Role.WRITE)


TABLE = OpType(
    "HashTableV2",
    takes="",
    infer=lambda **_: Spec(dtypes.resource, ()),
    kernel=_open,
    effect=Effect.SHARES,
    sentence="hands out a handle to the table.",
    role=Role.TABLE,
    needs_context=True,
)
FILL = _write("LookupTableImportV2", "table keys values", _fill, "fills {0} with the keys {1}.")
REPLACE = _write(
    "LookupTableImportV2", "table keys values", _replace, "replaces all that {0} holds."
)
INSERT = _write("LookupTableInsertV2", "table keys values", _insert, "stores {2} under {1} in {0}.")
REMOVE = _write("LookupTableRemoveV2", "table keys", _remove, "removes the keys {1} from {0}.")
FIND = OpType(
    "LookupTableFindV2",
    takes="table keys default_value",
    infer=lambda _, keys, default: Spec(default.dtype, shapes.join(keys.shape, default.shape)),
    kernel=_find,
    effect=Effect.INSPECTS,
    sentence="looks up {1} in {0}: {out}.",
)
SIZE = OpType(
    "LookupTableSizeV2",
    takes="table",
    infer=lambda _: Spec(dtypes.int64, ()),
    kernel=lambda table: allocate(len(table.entries or ()), dtypes.int64.numpy),
    effect=Effect.INSPECTS,
    sentence="counts the keys in {0}: {out}.",
)
EXPORT = OpType(
    "LookupTableExportV2",
    takes="table",
    infer=lambda _, types: [Spec(dtype, None) for dtype in types],
    kernel=_export,
    effect=Effect.INSPECTS,
    sentence="copies every key and value out of {0}.",
)
