"""A Saver builds two things: an op that writes some variables, and assignments that read them back.

So it covers the variables that exist when it is built, and no later ones.
"""

import os
from pathlib import Path
from typing import Any, NamedTuple

from minigraph import tf
from minigraph.engine.graph.graph import GraphDef, graph_of
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.checkpoints import RESTORE, SAVE
from minigraph.engine.ops.op_def import Spec
from minigraph.engine.values.checkpoints import SUFFIX
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build_op, refuse
from minigraph.tf._core.importing import imported
from minigraph.tf.train._checkpoints import checkpoint_exists, list_checkpoints


class _MetaGraph(NamedTuple):
    graph_def: GraphDef
    collections: dict[Any, list[Any]]
    saver: "Saver"


_meta_graphs: dict[Path, _MetaGraph] = {}  # what TensorFlow would write to PREFIX.meta


class Saver:
    def __init__(
        self,
        var_list: Any = None,
        reshape: bool = False,
        sharded: bool = False,
        max_to_keep: int | None = 5,
        keep_checkpoint_every_n_hours: float = 10000.0,
        name: str | None = None,
        restore_sequentially: bool = False,
        *,
        allow_empty: bool = False,
        write_version: Any = None,
        pad_step_number: bool = False,
        save_relative_paths: bool = False,
    ) -> None:
        refuse("Saver", reshape=reshape)
        variables = _by_name(tf.global_variables() if var_list is None else var_list)
        if not variables and not allow_empty:
            raise ValueError(teaching("No variables to save", "Build the Saver after the model."))
        self._max_to_keep, self._step_format = max_to_keep, "08d" if pad_step_number else "d"
        self.last_checkpoints: list[str] = []
        graph = graph_of(variables)
        with graph.as_default(), graph.control_dependencies(None), tf.name_scope(name, "save"):
            before = graph.version
            self._prefix = tf.placeholder(tf.string, [], "filename")
            self._save = build_op(
                SAVE, self._prefix, list(variables.values()), names=list(variables)
            )
            wanted = {key: Spec(x.dtype.base_dtype, x.shape.sizes) for key, x in variables.items()}
            values = build_op(RESTORE, self._prefix, wanted=wanted).outputs
            writes = [tf.assign(*pair) for pair in zip(variables.values(), values, strict=True)]
            self._restore = tf.group(writes, name="restore_all")
        for op in graph.built_since(before):
            op.part = Part.ON_DEMAND

    def save(
        self,
        sess: Any,
        save_path: Any,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
    ) -> str:
        """Writes `save_path.npz`, and gives the prefix to restore from."""
        prefix = str(save_path)
        if global_step is not None:
            step = sess.run(global_step) if tf.is_tensor(global_step) else global_step
            prefix += f"-{int(step):{self._step_format}}"
        Path(prefix + SUFFIX).parent.mkdir(parents=True, exist_ok=True)
        sess.run(self._save, {self._prefix: prefix})
        if write_meta_graph:
            graph = self._save.graph
            collections = {key: list(graph.get_collection_ref(key)) for key in graph.collections}
            meta = _MetaGraph(graph.as_graph_def(), collections, self)
            _meta_graphs[Path(f"{prefix}.{meta_graph_suffix}").resolve()] = meta
        if write_state:
            self._keep(prefix, latest_filename)
        return prefix

    def _keep(self, prefix: str, latest_filename: str | None) -> None:
        saved = [*(other for other in self.last_checkpoints if other != prefix), prefix]
        self.last_checkpoints = saved[-(self._max_to_keep or 0) :]
        list_checkpoints(self.last_checkpoints, latest_filename)
        for old in saved[: -len(self.last_checkpoints)]:
            Path(old + SUFFIX).unlink(missing_ok=True)

    def recover_last_checkpoints(self, checkpoint_paths: list[str]) -> None:
        self.last_checkpoints = list(filter(checkpoint_exists, checkpoint_paths))

    def restore(self, sess: Any, save_path: Any) -> None:
        """It assigns each variable, so they need no initializer."""
        if save_path is None:
            advice = "latest_checkpoint gives None for a folder with no checkpoint in it."
            raise ValueError(teaching("Can't load save_path when it is None.", advice))
        if not checkpoint_exists(save_path):
            what = f"The passed save_path is not a valid checkpoint: {save_path}"
            advice = (
                f"There is no {save_path}{SUFFIX}. Pass what save() returned. "
                "minigraph cannot read TensorFlow's own checkpoints."
            )
            raise ValueError(teaching(what, advice))
        sess.run(self._restore, {self._prefix: os.fspath(save_path)})


def _by_name(var_list: Any) -> dict[str, Any]:
    for variable in var_list.values() if isinstance(var_list, dict) else var_list:
        if not isinstance(variable, tf.Variable):
            what = f"Variable to save is not a Variable: {variable!r}"
            raise TypeError(teaching(what, "Only variables have a value between runs."))
    named = var_list if isinstance(var_list, dict) else {x.op.name: x for x in var_list}
    return dict(sorted(named.items()))


def import_meta_graph(
    meta_graph_or_file: Any, clear_devices: bool = False, import_scope: str | None = None
) -> Saver:
    """Copy a saved graph, with its collections, into the default graph. Gives its Saver."""
    if not (meta := _meta_graphs.get(Path(meta_graph_or_file).resolve())):
        advice = (
            "minigraph keeps a saved graph only within the process that saved it. "
            "Build the model again, and restore it with a new tf.train.Saver()."
        )
        raise OSError(teaching(f"File {meta_graph_or_file} does not exist.", advice))
    copy = imported(meta.graph_def, import_scope or "")
    for key, members in meta.collections.items():
        if isinstance(key, str) and key != tf.GraphKeys.QUEUE_RUNNERS:
            tf.get_collection_ref(key).extend(copy(members))
    saver = object.__new__(Saver)
    vars(saver).update(copy(vars(meta.saver)), last_checkpoints=[])
    return saver
