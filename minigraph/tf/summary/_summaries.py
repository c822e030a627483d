"""Writing a graph and summaries to a file that TensorBoard reads."""

import os
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Self

from minigraph.engine.graph.graph import Graph, GraphDef
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.ops import summaries as ops
from minigraph.engine.ops.op_def import OpType
from minigraph.engine.ops.summaries import tensorboard
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build, name_scope
from minigraph.tf._core.graphs import GraphKeys, add_to_collections, get_collection


def _summarizing(kind: OpType) -> Callable[..., Tensor]:
    def summary(
        name: str,
        tensor: Any = None,
        collections: Any = None,
        family: Any = None,
        values: Any = None,
    ) -> Tensor:
        tensorboard("compat")  # if it is missing, say so now and not in the middle of a run
        tensor = values if tensor is None else tensor
        name = re.sub(r"[\s:]", "_", f"{family}/{name}" if family else name)
        with name_scope(name, values=tensor) as scope:
            record = build(kind, tensor, name=scope, tag=scope[:-1])
            add_to_collections(
                [GraphKeys.SUMMARIES] if collections is None else collections, record
            )
        return record

    return summary


scalar = _summarizing(ops.SCALAR_SUMMARY)
histogram = _summarizing(ops.HISTOGRAM_SUMMARY)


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


class FileWriter:
    """Each call writes at once, so there is nothing to lose by forgetting `close`."""

    def __init__(
        self,
        logdir: Any,
        graph: Graph | GraphDef | None = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: GraphDef | None = None,
        filename_suffix: str | None = None,
    ) -> None:
        self._logdir = os.fspath(logdir)
        self._suffix = filename_suffix or ""
        self._file: Path | None = None
        self.reopen()
        if graph or graph_def:
            self.add_graph(graph or graph_def)

    def get_logdir(self) -> Any:
        return self._logdir

    def add_graph(self, graph: Any, global_step: Any = None) -> None:
        """The graph as it is now. Ops that are built later are not in the file."""
        if isinstance(graph, Graph):
            nodes = [_node(op) for op in graph.get_operations()]
        elif isinstance(graph, GraphDef):
            nodes = [node._asdict() for node in graph.node]
        else:
            what = "The passed graph must be an instance of `Graph` or the deprecated `GraphDef`"
            raise TypeError(teaching(what, "Pass sess.graph or tf.get_default_graph()."))
        graph_def = tensorboard("compat.proto.graph_pb2").GraphDef(node=nodes)
        self._add(global_step, graph_def=graph_def.SerializeToString())

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        if not isinstance(summary, bytes):
            what = f"Parameter to MergeFrom() must be instance of same class: got {summary!r}"
            raise TypeError(teaching(what, "Run the summary first, and pass what the run gives."))
        record = tensorboard("compat.proto.summary_pb2").Summary.FromString(summary)
        self._add(global_step, summary=record)

    def _add(self, step: Any, **content: Any) -> None:
        if not self._file:
            advice = "Write before close(), or call reopen() for a new file."
            raise RuntimeError(teaching("Attempting to use a closed FileWriter.", advice))
        event = tensorboard("compat.proto.event_pb2").Event
        record = event(wall_time=time.time(), step=int(step or 0), **content).SerializeToString()
        # TensorBoard's own EventFileWriter would import TensorFlow, wherever that is installed.
        with self._file.open("ab") as file:
            tensorboard("summary.writer.record_writer").RecordWriter(file).write(record)

    def flush(self) -> None:
        """All has been written already."""

    def close(self) -> None:
        self._file = None

    def reopen(self) -> None:
        if not self._file:
            tensorboard("compat")  # if it is missing, leave no empty folder behind
            name = f"events.out.tfevents.{time.time():.6f}.{id(self)}{self._suffix}"
            self._file = Path(self._logdir, name).absolute()
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._add(0, file_version="brain.Event:2")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<tf.summary.FileWriter {self._logdir!r}>"


def _node(op: Operation) -> dict[str, Any]:
    """An op as a NodeDef. TensorBoard labels the edges from `_output_shapes`."""
    attr: dict[str, Any] = {"_output_shapes": {"list": {"shape": list(map(_shape, op.outputs))}}}
    if op.outputs:
        attr["dtype"] = {"type": op.outputs[0].dtype.base_dtype.as_datatype_enum}
    return {**op.node_def._asdict(), "attr": attr}


def _shape(tensor: Tensor) -> dict[str, Any]:
    if tensor.spec.shape is None:
        return {"unknown_rank": True}
    return {"dim": [{"size": -1 if size is None else size} for size in tensor.spec.shape]}
