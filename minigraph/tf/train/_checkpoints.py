"""Finding and reading checkpoints.

A folder's index is a text file named `checkpoint`. It names the latest checkpoint, and lists the
others. TensorFlow writes a file with the same name and format, which must never be replaced.

A checkpoint is named by a "prefix", such as `out/model-100`: the start of its files' paths. A
"marker" is a file with no values in it, which has the name of a file that TensorFlow would write.
"""

import codecs
import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from minigraph.engine.values import checkpoints
from minigraph.engine.values.dtypes import as_dtype
from minigraph.engine.values.errors import NotFoundError, teaching
from minigraph.engine.values.files import write_whole

INDEX_NAME = "checkpoint"

_LATEST, _ALL = "model_checkpoint_path", "all_model_checkpoint_paths"
# A line is empty, or has a field with a quoted name or a time. It can end in a comment.
_LINE = re.compile(r"""\s*(?:(\w+)\s*:\s*(?:"((?:\\.|[^"\\])*)"|'([^']*)'|[\d.]+))?\s*(?:#.*)?""")

_written_indexes: dict[Path, bytes] = {}  # what this process last wrote to each index


class CheckpointState(NamedTuple):
    model_checkpoint_path: str
    all_model_checkpoint_paths: list[str]


def write_index(index: Path, prefixes: list[str], relative: bool) -> None:
    """Write an index that lists `prefixes`, of which the last is the latest.

    Paths are written relative to the index. An absolute path stays absolute, unless `relative` is
    set.
    """
    names = [
        x if os.path.isabs(x) and not relative else os.path.relpath(x, index.parent)
        for x in prefixes
    ]
    fields = [(_LATEST, names[-1]), *((_ALL, name) for name in names)]
    text = "".join(f"{field}: {json.dumps(name, ensure_ascii=False)}\n" for field, name in fields)
    write_whole(index, text)
    _written_indexes[index.resolve()] = text.encode()


def check_index_is_ours(index: Path) -> None:
    """Raise an error if the index exists, unless it lists minigraph's checkpoints and no others."""
    if not os.path.lexists(index):
        return
    if index.is_file() and index.read_bytes() == _written_indexes.get(index.resolve()):
        return
    try:
        state = _read_index(str(index.parent), index.name)
    except ValueError:
        state = None
    prefixes = [state.model_checkpoint_path, *state.all_model_checkpoint_paths] if state else []
    prefixes += [str(index.parent / Path(x).name) for x in prefixes]  # the folder may have moved
    if any(map(checkpoints.is_tensorflows, prefixes)):
        reason = "It lists TensorFlow's checkpoints, and TensorFlow needs it to resume"
    elif not any(map(checkpoints.find, prefixes)):
        reason = "It lists none of minigraph's checkpoints, so it may be another program's"
    else:
        return
    what = f"minigraph will not replace {index}. {reason}."
    advice = "Nothing was saved. Save in another folder, or move this file away."
    raise FileExistsError(teaching(what, advice))


def refuse_tensorflows(prefix: str) -> None:
    """Raise an error if TensorFlow wrote this checkpoint. Ignoring it would restart training."""
    if checkpoints.is_tensorflows(prefix):
        what = f"TensorFlow wrote the checkpoint {prefix}. minigraph cannot read or replace it."
        advice = "Run this program in another folder, or give it another folder for checkpoints."
        raise NotImplementedError(teaching(what, advice))


def _read_index(folder: Any, name: str) -> CheckpointState | None:
    index = Path(folder, name)
    if not index.is_file():
        return None
    found: dict[str, list[str]] = {_LATEST: [], _ALL: []}
    what = f"Invalid checkpoint state loaded from {folder}"
    advice = f'The file {index} needs a line like: {_LATEST}: "model-100"'
    for number, line in enumerate(index.read_text("utf-8-sig", "replace").splitlines(), 1):
        if not (match := _LINE.fullmatch(line)):
            raise ValueError(teaching(what, f"Line {number} cannot be read. {advice}"))
        field, quoted = match[1], match[2] or match[3]
        if field in found and quoted:
            found[field].append(os.path.join(folder, _unescaped(quoted)))
    if not found[_LATEST]:
        raise ValueError(teaching(what, advice))
    return CheckpointState(found[_LATEST][-1], found[_ALL])


def _unescaped(quoted: str) -> str:
    """Decode a quoted name from an index. minigraph uses JSON's escapes, and TensorFlow C's."""
    try:
        return str(json.loads(f'"{quoted}"'))
    except ValueError:
        return os.fsdecode(codecs.decode(quoted, "unicode_escape").encode("latin-1"))


def get_checkpoint_state(
    checkpoint_dir: Any, latest_filename: str | None = None
) -> CheckpointState | None:
    if state := _read_index(checkpoint_dir, latest_filename or INDEX_NAME):
        refuse_tensorflows(state.model_checkpoint_path)
    return state


def latest_checkpoint(checkpoint_dir: Any, latest_filename: str | None = None) -> str | None:
    if not (state := get_checkpoint_state(checkpoint_dir, latest_filename)):
        return None
    prefix = state.model_checkpoint_path
    refuse_tensorflows(os.path.join(checkpoint_dir, os.path.basename(prefix)))
    if not (folder := Path(prefix).parent).is_dir():
        index = Path(checkpoint_dir, latest_filename or INDEX_NAME)
        advice = f"{index} names a checkpoint in that folder. If it has moved, edit the path there."
        raise NotFoundError.saying(f"{folder}; No such file or directory", advice)
    return prefix if checkpoint_exists(prefix) else None


def checkpoint_exists(checkpoint_prefix: Any) -> bool:
    prefix = os.fsdecode(checkpoint_prefix)
    refuse_tensorflows(prefix)
    # If only the markers were copied, restoring fails. That is safer than starting again from 0.
    return checkpoints.find(prefix) is not None or checkpoints.is_marker(f"{prefix}.index")


class NewCheckpointReader:
    def __init__(self, filepattern: Any) -> None:
        prefix = os.fsdecode(filepattern)
        refuse_tensorflows(prefix)
        self._values = checkpoints.read(prefix)

    def has_tensor(self, name: str) -> bool:
        return name in self._values

    def get_tensor(self, name: str) -> Any:
        return checkpoints.value_named(name, self._values).copy()[()]

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        return {name: list(value.shape) for name, value in self._values.items()}

    def get_variable_to_dtype_map(self) -> dict[str, Any]:
        return {name: as_dtype(value.dtype) for name, value in self._values.items()}


def load_checkpoint(ckpt_dir_or_file: Any) -> NewCheckpointReader:
    """A reader of the checkpoint with this prefix, or of the latest one in this folder."""
    latest = latest_checkpoint(ckpt_dir_or_file) if os.path.isdir(ckpt_dir_or_file) else None
    return NewCheckpointReader(latest or ckpt_dir_or_file)


def list_variables(ckpt_dir_or_file: Any) -> list[tuple[str, list[int]]]:
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


def load_variable(ckpt_dir_or_file: Any, name: str) -> Any:
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))
