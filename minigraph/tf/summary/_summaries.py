"""Building the ops that make records for TensorBoard."""

import re
from collections.abc import Iterable
from typing import Any

from minigraph.engine.graph.nodes import Tensor
from minigraph.engine.ops import summaries as ops
from minigraph.engine.ops.op_def import OpType
from minigraph.tf._core.building import build, name_scope
from minigraph.tf._core.graphs import GraphKeys, add_to_collections, get_collection


def scalar(name: str, tensor: Any, collections: Any = None, family: Any = None) -> Tensor:
    return _summary(ops.SCALAR_SUMMARY, name, tensor, collections, family)


def histogram(name: str, values: Any, collections: Any = None, family: Any = None) -> Tensor:
    return _summary(ops.HISTOGRAM_SUMMARY, name, values, collections, family)


def _summary(kind: OpType, name: str, data: Any, collections: Any, family: Any) -> Tensor:
    # The family starts both the op's name and the tag, so the tag has it twice, as in TensorFlow.
    prefix = f"{_as_tag(family)}/" if family else ""
    with name_scope(prefix + _as_tag(name), values=data) as scope:
        record = build(kind, data, name=scope, tag=prefix + scope.rstrip("/"))
        add_to_collections([GraphKeys.SUMMARIES] if collections is None else collections, record)
    return record


def _as_tag(name: str) -> str:
    return re.sub(r"[^\w./-]", "_", name).lstrip("/")


def merge(inputs: Iterable[Any], collections: Any = None, name: str | None = None) -> Tensor:
    records = list(inputs)
    with name_scope(name, "Merge", records):
        merged = build(ops.MERGE_SUMMARY, records)
        add_to_collections(collections or [], merged)
    return merged


def merge_all(
    key: Any = GraphKeys.SUMMARIES, scope: str | None = None, name: str | None = None
) -> Tensor | None:
    """All the summaries built so far, or None if there are none."""
    records = get_collection(key, scope)
    return merge(records, name=name) if records else None
