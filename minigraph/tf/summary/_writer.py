"""Writing a graph and summaries to a file that TensorBoard reads."""

import importlib
import os
import time
from pathlib import Path
from typing import Any, Self

from minigraph.engine.graph.graph import Graph, GraphDef
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.values.errors import teaching
from minigraph.tf.summary._checksums import with_checksums


def _messages(module: str) -> Any:
    """A module of TensorBoard's message classes, which is loaded only when it is needed."""
    try:
        return importlib.import_module(f"tensorboard.compat.proto.{module}_pb2")
    except ImportError:
        advice = (
            "tf.summary.FileWriter needs TensorBoard, which is optional. Install it with `pip "
            "install tensorboard`, or under uv add `--extra tensorboard`. mg.draw(graph) shows a "
            "graph without it."
        )
        raise ImportError(teaching("No module named 'tensorboard'", advice)) from None


class FileWriter:
    """Writes each event to its file at once, so forgetting `close` loses nothing."""

    def __init__(
        self,
        logdir: Any,
        graph: Graph | GraphDef | None = None,
        max_queue: int = 10,
        flush_secs: float = 120,
        graph_def: GraphDef | None = None,
        filename_suffix: str | None = None,
    ) -> None:
        self._event_class = _messages("event").Event
        self._logdir = os.fspath(logdir)
        self._suffix = filename_suffix or ""
        self._file: Path | None = None
        self.reopen()
        if graph or graph_def:
            self.add_graph(graph or graph_def)

    def get_logdir(self) -> Any:
        return self._logdir

    def add_graph(self, graph: Any, global_step: Any = None) -> None:
        """Write the graph as it is now. Ops that are built later are not in the file."""
        if isinstance(graph, Graph):
            nodes = [_node(op) for op in graph.get_operations()]
        elif isinstance(graph, GraphDef):
            nodes = [node._asdict() for node in graph.node]
        else:
            what = "The passed graph must be an instance of `Graph` or the deprecated `GraphDef`"
            raise TypeError(teaching(what, "Pass sess.graph or tf.get_default_graph()."))
        graph_def = _messages("graph").GraphDef(node=nodes)
        self._write(self._event(global_step, graph_def=graph_def.SerializeToString()))

    def add_summary(self, summary: Any, global_step: Any = None) -> None:
        if not isinstance(summary, bytes):
            what = f"Parameter to MergeFrom() must be instance of same class: got {summary!r}"
            raise TypeError(teaching(what, "Run the summary first, and pass what the run gives."))
        event = self._event(global_step)
        event.summary.MergeFromString(summary)
        self._write(event)

    def _event(self, step: Any, **content: Any) -> Any:
        return self._event_class(wall_time=time.time(), step=int(step or 0), **content)

    def _write(self, event: Any) -> None:
        if not self._file:
            advice = "Write before close(), or call reopen() for a new file."
            raise RuntimeError(teaching("Attempting to use a closed FileWriter.", advice))
        # TensorBoard's own EventFileWriter would import TensorFlow, wherever that is installed.
        with open(self._file, "ab") as file:
            file.write(with_checksums(event.SerializeToString()))

    def flush(self) -> None:
        """Do nothing, because every event has been written already."""

    def close(self) -> None:
        self._file = None

    def reopen(self) -> None:
        if not self._file:
            name = f"events.out.tfevents.{time.time():.6f}.{id(self)}{self._suffix}"
            self._file = Path(self._logdir, name).absolute()
            self._file.parent.mkdir(parents=True, exist_ok=True)
            self._write(self._event(0, file_version="brain.Event:2"))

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
