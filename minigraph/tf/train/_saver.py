"""The Saver, which builds an op that writes variables to a file, and assignments that restore them.

A Saver covers the variables that exist when it is built, and no later ones.
"""

import copy
import os
import re
import time
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

from minigraph import tf
from minigraph.engine.graph.copying import Copier
from minigraph.engine.graph.graph import GraphDef, graph_of
from minigraph.engine.graph.nodes import Operation, Tensor
from minigraph.engine.graph.structure import Part
from minigraph.engine.ops.checkpoints import RESTORE, SAVE
from minigraph.engine.ops.op_def import Spec
from minigraph.engine.values import checkpoints
from minigraph.engine.values.errors import teaching
from minigraph.tf._core.building import build_op, refuse
from minigraph.tf._core.importing import import_ops
from minigraph.tf.lookup._tables import SAVEABLE_OBJECTS, MutableHashTable
from minigraph.tf.train._checkpoints import (
    INDEX_NAME,
    check_index_is_ours,
    checkpoint_exists,
    refuse_tensorflows,
    write_index,
)
from minigraph.tf.train._queue_runner import QueueRunner


class _MetaGraph(NamedTuple):
    """What TensorFlow writes to `PREFIX.meta`."""

    graph_def: GraphDef
    collections: dict[str, list[Any]]
    saver: "Saver"


_meta_graphs: dict[Path, _MetaGraph] = {}  # by the path of the .meta file, which holds no graph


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
        if var_list is None:
            var_list = tf.global_variables() + tf.get_collection(SAVEABLE_OBJECTS)
        named = _by_name(var_list)
        if not named and not allow_empty:
            raise ValueError(teaching("No variables to save", "Build the Saver after the model."))
        self._is_empty = not named
        self._max_to_keep = max_to_keep
        self._seconds_between_kept = (keep_checkpoint_every_n_hours or 0) * 3600
        self._step_format = "08d" if pad_step_number else "d"
        self._save_relative_paths = save_relative_paths
        self._forget_checkpoints()
        graph = graph_of([x.resource_handle if _is_table(x) else x for x in named.values()])
        with graph.as_default(), graph.control_dependencies(None), tf.name_scope(name, "save"):
            before = graph.version
            self._build_ops(named)
        for op in graph.built_since(before):
            op.part = Part.ON_DEMAND

    def _forget_checkpoints(self) -> None:
        self._saved_at: dict[str, float] = {}  # the time of each recent checkpoint, oldest first
        self._next_kept_at = time.time() + self._seconds_between_kept

    def _build_ops(self, named: dict[str, Any]) -> None:
        variables = {name: x for name, x in named.items() if not _is_table(x)}
        tables = {name: x for name, x in named.items() if _is_table(x)}
        columns = {
            f"{name}-{part}": column
            for name, table in tables.items()
            for part, column in zip(("keys", "values"), table._entries(), strict=True)
        }
        saved = variables | columns
        self._prefix = tf.placeholder(tf.string, [], "filename")
        self._save = build_op(SAVE, self._prefix, list(saved.values()), names=list(saved))
        values = self._restored(variables)
        writes = [
            tf.assign(x, values[name], validate_shape=x.shape.is_fully_defined())
            for name, x in variables.items()
        ]
        self._restore_variables = tf.group(writes, name="restore_all")
        self._restore_tables: list[Operation] = []
        if tables:
            values = self._restored(columns)
            for name, table in tables.items():
                write = table._replace_entries(values[f"{name}-keys"], values[f"{name}-values"])
                self._restore_tables.append(write)

    def _restored(self, saved: dict[str, Any]) -> dict[str, Tensor]:
        """For each name, a tensor that reads its value from the checkpoint."""
        wanted = {name: Spec(x.dtype.base_dtype, x.shape.sizes) for name, x in saved.items()}
        return dict(zip(saved, build_op(RESTORE, self._prefix, wanted=wanted).outputs, strict=True))

    @property
    def last_checkpoints(self) -> list[str]:
        return list(self._saved_at)

    def save(
        self,
        sess: Any,
        save_path: Any,
        global_step: Any = None,
        latest_filename: str | None = None,
        meta_graph_suffix: str = "meta",
        write_meta_graph: bool = True,
        write_state: bool = True,
    ) -> str | None:
        """Write a checkpoint, and return the prefix to restore it from."""
        prefix = os.fsdecode(save_path)
        if global_step is not None:
            step = global_step if isinstance(global_step, Integral) else sess.run(global_step)
            prefix += f"-{int(step):{self._step_format}}"
        index = _index_beside(prefix, latest_filename or INDEX_NAME)
        if not self._is_empty:
            refuse_tensorflows(prefix)
            if write_state:
                check_index_is_ours(index)
            _make_folder_for(prefix)
            sess.run(self._save, {self._prefix: prefix})
            for suffix in checkpoints.MARKER_SUFFIXES:
                checkpoints.write_marker(prefix + suffix)
            if write_meta_graph:
                checkpoints.write_marker(f"{prefix}.{meta_graph_suffix}")
            if write_state:
                self._record(prefix, index, meta_graph_suffix)
        if write_meta_graph:
            graph = self._save.graph
            keys = graph.get_all_collection_keys()
            collections = {key: list(graph.get_collection_ref(key)) for key in keys}
            meta = _MetaGraph(graph.as_graph_def(), collections, self)
            _meta_graphs[Path(f"{prefix}.{meta_graph_suffix}").resolve()] = meta
        return None if self._is_empty else prefix

    def _record(self, prefix: str, index: Path, meta_graph_suffix: str) -> None:
        """List the new checkpoint in the index. Delete the oldest one if there are too many."""
        if not self._max_to_keep:
            write_index(index, [prefix], self._save_relative_paths)
            return
        self._saved_at.pop(prefix, None)
        self._saved_at[prefix] = time.time()
        if len(self._saved_at) <= self._max_to_keep:
            write_index(index, self.last_checkpoints, self._save_relative_paths)
            return
        oldest, *others = self._saved_at
        write_index(index, others, self._save_relative_paths)
        if self._saved_at.pop(oldest) > self._next_kept_at:
            self._next_kept_at += self._seconds_between_kept
        elif os.path.realpath(oldest) not in map(os.path.realpath, others):
            checkpoints.delete(oldest, f".{meta_graph_suffix}")
            _meta_graphs.pop(Path(f"{oldest}.{meta_graph_suffix}").resolve(), None)

    def recover_last_checkpoints(self, checkpoint_paths: list[str]) -> None:
        archives = {prefix: checkpoints.find(prefix) for prefix in checkpoint_paths}
        self._saved_at = {prefix: os.path.getmtime(x) for prefix, x in archives.items() if x}

    def restore(self, sess: Any, save_path: Any) -> None:
        """Assign each variable its saved value. The variables need no initializer first."""
        if self._is_empty:
            return
        if save_path is None:
            advice = "latest_checkpoint returns None for a folder with no checkpoint in it."
            raise ValueError(teaching("Can't load save_path when it is None.", advice))
        prefix = os.fsdecode(save_path)
        if not checkpoint_exists(prefix):
            what = f"The passed save_path is not a valid checkpoint: {prefix}"
            advice = f"There is no {prefix}{checkpoints.SUFFIX}. Pass what save() returned."
            raise ValueError(teaching(what, advice))
        has_tables = checkpoints.find(prefix) != prefix + checkpoints.OLD_SUFFIX
        if self._restore_tables and has_tables:
            sess.run(self._restore_tables, {self._prefix: prefix})
        sess.run(self._restore_variables, {self._prefix: prefix})


def _is_table(saveable: Any) -> bool:
    return isinstance(saveable, MutableHashTable)


def _by_name(var_list: Any) -> dict[str, Any]:
    """The variables and tables, sorted by the names that they have in a checkpoint."""
    saveables = list(var_list.values() if isinstance(var_list, dict) else var_list)
    for saveable in saveables:
        if not isinstance(saveable, tf.Variable | MutableHashTable):
            what = f"Variable to save is not a Variable: {saveable!r}"
            raise TypeError(teaching(what, "Only variables have a value between runs."))
    if isinstance(var_list, dict):
        return dict(sorted(var_list.items()))
    named = {}
    for saveable in saveables:
        name = saveable.name if _is_table(saveable) else saveable.op.name
        if name in named and not _is_table(saveable):
            advice = "It is listed twice. import_meta_graph lists it again if the graph has it."
            what = f"At least two variables have the same name: {name}"
            raise ValueError(teaching(what, advice))
        named[name] = saveable
    return dict(sorted(named.items()))


def _index_beside(prefix: str, name: str) -> Path:
    if os.path.dirname(name):
        what = "'latest_filename' must not contain path components"
        raise ValueError(teaching(what, "The index is always in the folder of the checkpoints."))
    if os.path.basename(prefix) == name:
        what = f"'latest_filename' collides with 'save_path': '{name}' and '{prefix}'"
        raise ValueError(teaching(what, f"Add a name, as in '{prefix}/model'."))
    return Path(os.path.dirname(prefix), name)


def _make_folder_for(prefix: str) -> None:
    """Make the checkpoint's folder if it is missing. As in TensorFlow, its parent must exist."""
    try:
        Path(os.path.dirname(prefix)).mkdir(exist_ok=True)
    except FileNotFoundError:
        what = f"Parent directory of {prefix} doesn't exist, can't save."
        raise ValueError(teaching(what, "Make it first, with os.makedirs.")) from None


def import_meta_graph(
    meta_graph_or_file: Any, clear_devices: bool = False, import_scope: str | None = None
) -> Saver:
    """Copy a saved graph and its collections into the default graph, and return its Saver.

    The collections and the Saver refer to ops by name. If the default graph already has an op with
    that name, they get that op, and not the copy.
    """
    if not (meta := _meta_graphs.get(Path(meta_graph_or_file).resolve())):
        advice = (
            "minigraph keeps a saved graph only within the process that saved it. "
            "Build the model again, and restore it with a new tf.train.Saver()."
        )
        if checkpoints.is_marker(meta_graph_or_file):
            raise NotImplementedError(teaching(f"{meta_graph_or_file} holds no graph.", advice))
        if os.path.isfile(meta_graph_or_file):
            what = f"minigraph cannot read {meta_graph_or_file}, which it did not write."
            advice = "Only TensorFlow can read TensorFlow's graphs and checkpoints."
            raise NotImplementedError(teaching(what, advice))
        raise OSError(teaching(f"File {meta_graph_or_file} does not exist.", advice))
    graph = tf.get_default_graph()
    scope, _ = import_ops(meta.graph_def, import_scope or "")
    by_name = Copier(meta.saver._save.graph, graph)
    for op in meta.graph_def._ops:
        namesake = graph._ops.get(scope + op.name, op)
        by_name.copies |= zip((op, *op.outputs), (namesake, *namesake.outputs), strict=False)
        if op in op.graph.variables and namesake in graph.variables:
            by_name.copies[op.graph.variables[op]] = graph.variables[namesake]
    for key, members in meta.collections.items():
        if all(isinstance(member, _CAN_BE_EXPORTED) for member in members):
            graph.get_collection_ref(key).extend(_imported(x, by_name, scope) for x in members)
    saver: Saver = _imported(meta.saver, by_name, scope)
    saver._forget_checkpoints()
    return saver


_HOLD_OPS = (Saver, QueueRunner, MutableHashTable)
_CAN_BE_EXPORTED = (tf.Variable, Tensor, Operation, int, float, str, bytes, *_HOLD_OPS)


def _imported(member: Any, by_name: Copier, scope: str) -> Any:
    """Return a member of a collection, changed to refer to the ops of the importing graph."""
    if isinstance(member, str | bytes):  # TensorFlow saves it as bytes, and takes it for a name
        text = tf.compat.as_bytes(member)
        return re.sub(r"^(\^|loc:@)?", rf"\g<1>{scope}", text.decode()) if scope else text
    if isinstance(member, QueueRunner):
        queue = copy.copy(member.queue)
        vars(queue).update(by_name(vars(queue)))
        ops = by_name([member.enqueue_ops, member.close_op, member.cancel_op])
        return QueueRunner(queue, ops[0], ops[1], ops[2], member.queue_closed_exception_types)
    if isinstance(member, _HOLD_OPS):
        member = copy.copy(member)
        vars(member).update(by_name(vars(member)))
        return member
    return by_name(member)
