"""Summaries: ops whose value is a record for TensorBoard, as bytes."""

import importlib
from typing import Any

import numpy as np

from minigraph.engine.ops.op_def import Effect, OpType, Spec
from minigraph.engine.values import dtypes
from minigraph.engine.values.buffers import Value
from minigraph.engine.values.errors import InvalidArgumentError, teaching
from minigraph.engine.values.shapes import brackets

HISTOGRAM_BUCKETS = 30


def tensorboard(module: str) -> Any:
    """A module of the tensorboard package, which is loaded only when it is needed."""
    try:
        return importlib.import_module(f"tensorboard.{module}")
    except ImportError:
        advice = (
            "tf.summary needs TensorBoard, which is optional. Install it with `pip install "
            "tensorboard`, or under uv add `--extra tensorboard`. mg.draw(graph) needs nothing."
        )
        raise ImportError(teaching("No module named 'tensorboard'", advice)) from None


def _record(tag: str, **content: Any) -> Any:
    summary = tensorboard("compat.proto.summary_pb2").Summary(value=[{"tag": tag, **content}])
    return summary.SerializeToString()


def _scalar(value: Value, tag: str) -> Any:
    if value.ndim:
        what = f"tags and values not the same shape: [] != {brackets(value.shape)} (tag '{tag}')"
        raise InvalidArgumentError.saying(what, "Reduce the tensor to one number first.")
    return _record(tag, simple_value=float(value))


def _histogram(values: Value, tag: str) -> Any:
    numbers = values.astype(np.float64).ravel()
    if not np.isfinite(numbers).all():
        what = f"{'Nan' if np.isnan(numbers).any() else 'Infinity'} in summary histogram for: {tag}"
        raise InvalidArgumentError.saying(what, "Training has diverged. Lower the learning rate.")
    counts, edges = np.histogram(numbers, HISTOGRAM_BUCKETS)
    ends = {"min": numbers.min(), "max": numbers.max()} if numbers.size else {}
    sums = {"num": numbers.size, "sum": numbers.sum(), "sum_squares": numbers @ numbers}
    return _record(tag, histo={**ends, **sums, "bucket_limit": edges[1:], "bucket": counts})


def _summary(name: str, takes: str, kernel: Any, sentence: str, **more: Any) -> OpType:
    def infer(*_: Spec, **__: Any) -> Spec:
        return Spec(dtypes.string, ())

    return OpType(name, takes, infer, kernel, Effect.ALLOCATES, sentence, **more)


_PACKS = "packs {0} into a record for TensorBoard."

SCALAR_SUMMARY = _summary("ScalarSummary", "values:T", _scalar, _PACKS, allows=dtypes.REALS)
HISTOGRAM_SUMMARY = _summary(
    "HistogramSummary", "values:T", _histogram, _PACKS, allows=dtypes.REALS
)
MERGE_SUMMARY = _summary(
    "MergeSummary",
    "*inputs:string",
    lambda *records: b"".join(record.item() for record in records),  # as protocol buffers allow
    "joins its records into one.",
)
