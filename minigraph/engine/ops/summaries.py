"""Summaries: ops whose value is a record for TensorBoard, as bytes.

A record is a protocol buffer: a row of fields, each a key and then its data. The few fields that
are needed are packed here, so that a program can build and run summaries without TensorBoard.
"""

import struct
import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import Effect, OpType, Spec
from minigraph.engine.values import dtypes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import InvalidArgumentError
from minigraph.engine.values.shapes import brackets

# A field's key is its number times 8, plus the code for its kind of data.
_FLOAT64, _BYTES, _FLOAT32 = 1, 2, 5
_LARGEST = sys.float_info.max


def _bytes_field(number: int, data: bytes) -> bytes:
    """A field that holds its length, seven bits to a byte, and then the data."""
    head, length = [number * 8 + _BYTES], len(data)
    while length >= 128:
        length, low_bits = divmod(length, 128)
        head.append(128 + low_bits)
    return bytes([*head, length]) + data


def _split_field(record: bytes) -> tuple[bytes, bytes]:
    """The data of the `_bytes_field` that starts the record, and the rest of the record."""
    length = 0
    for place, byte in enumerate(record[1:6]):
        length += byte % 128 * 128**place
        if byte < 128:
            start = place + 2
            return record[start : start + length], record[start + length :]
    raise InvalidArgumentError.saying(
        "Could not parse one of the summary inputs", "Merge summaries only."
    )


def _record(tag: str, content: bytes) -> bytes:
    return _bytes_field(1, _bytes_field(1, tag.encode()) + content)


def _tags(record: bytes) -> Iterator[bytes]:
    while record:
        entry, record = _split_field(record)
        yield _split_field(entry)[0]


def _scalar(value: Value, tag: str) -> bytes:
    if value.ndim:
        what = f"tags and values not the same shape: [] != {brackets(value.shape)} (tag '{tag}')"
        raise InvalidArgumentError.saying(what, "Reduce the tensor to one number first.")
    return _record(tag, struct.pack("<Bf", 2 * 8 + _FLOAT32, np.float32(value)))


@cache
def _bucket_limits() -> Value:
    """The limits between buckets. Going away from 0, each is 1.1 times the one before."""
    positive = [1e-12]
    while positive[-1] * 1.1 < 1e20:
        positive.append(positive[-1] * 1.1)
    return np.array([-_LARGEST, *(-limit for limit in reversed(positive)), 0.0, *positive])


def _buckets(numbers: Value, least: float, most: float) -> tuple[Value, Value]:
    """The upper limits and the counts of the buckets to store, for numbers that are sorted."""
    all_limits = _bucket_limits()
    first, last = all_limits.searchsorted((least, most), "right").tolist()
    limits = np.concatenate([all_limits[first - 1 : last + 1], [_LARGEST]])
    below = numbers.searchsorted(limits)
    counts = below.astype(np.float64)
    counts[1:] -= below[:-1]
    # Of several empty buckets in a row, only the last is stored.
    is_stored = counts > 0
    is_stored[:-1] |= is_stored[1:]
    is_stored[-1] = True
    return limits[is_stored], counts[is_stored]


def _histogram(values: Value, tag: str) -> bytes:
    numbers = np.sort(values, axis=None).astype(np.float64)  # a NaN sorts last
    least, most = (numbers.item(0), numbers.item(-1)) if numbers.size else (_LARGEST, -_LARGEST)
    if not (abs(least) <= _LARGEST and abs(most) <= _LARGEST):
        what = f"{'Nan' if np.isnan(most) else 'Infinity'} in summary histogram for: {tag}"
        raise InvalidArgumentError.saying(what, "Training has diverged. Lower the learning rate.")
    statistics = least, most, numbers.size, np.add.reduce(numbers), numbers.dot(numbers)
    fields = [
        struct.pack("<Bd", number * 8 + _FLOAT64, statistic)
        for number, statistic in enumerate(statistics, start=1)
        if statistic  # a protocol buffer leaves out a field that is 0
    ]
    limits, counts = _buckets(numbers, least, most)
    fields += _bytes_field(6, limits.tobytes()), _bytes_field(7, counts.tobytes())
    return _record(tag, _bytes_field(5, b"".join(fields)))


def _merge(*records: Value) -> bytes:
    merged = b"".join([record.item() for record in records])
    seen = set()
    for tag in _tags(merged):
        if tag in seen:
            what = f"Duplicate tag {tag.decode(errors='replace')} found in summary inputs"
            raise InvalidArgumentError.saying(what, "Merge each summary only once.")
        seen.add(tag)
    return merged


def _summary(name: str, takes: str, kernel: Any, sentence: str, **more: Any) -> OpType:
    def infer(*_: Spec, **__: Any) -> Spec:
        return Spec(dtypes.string, ())

    return OpType(name, takes, infer, kernel, Effect.ALLOCATES, sentence, **more)


_PACKS = "packs {0} into a record for TensorBoard."

SCALAR_SUMMARY = _summary("ScalarSummary", "values:T", _scalar, _PACKS, allows=dtypes.REALS)
HISTOGRAM_SUMMARY = _summary(
    "HistogramSummary", "values:T", _histogram, _PACKS, allows=dtypes.REALS
)
MERGE_SUMMARY = _summary("MergeSummary", "*inputs:string", _merge, "joins its records into one.")
