"""A checkpoint is one NumPy archive, `PREFIX.minigraph.npz`. TensorFlow cannot read it.

docs/differences.md gives the format. An older archive is named `PREFIX.npz`. A user's own arrays
can have that name too, so such a file is recognized by its contents.
"""

import errno
import glob
import io
import os
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import DataLossError, NotFoundError
from minigraph.engine.values.files import write_whole

FORMAT = 1
SUFFIX = ".minigraph.npz"
OLD_SUFFIX = ".npz"
# Programs look for a checkpoint by the names of TensorFlow's files, so a marker takes each name.
MARKER_SUFFIXES = ".index", ".data-00000-of-00001"
_MARKER = b"A marker written by minigraph. The checkpoint is in the .minigraph.npz file.\n"

_MEMBER = re.compile(r"(format|names|\d+|\d+\.lengths)\.npy")


def find(prefix: str) -> str | None:
    """The path of the archive with this prefix, if there is one. The archive may be damaged."""
    new, old = prefix + SUFFIX, prefix + OLD_SUFFIX
    if os.path.isfile(new):
        return new
    if os.path.isfile(old) and (is_ours(old) or not zipfile.is_zipfile(old)):
        return old
    return None


def is_ours(path: str) -> bool:
    """Whether the file is an archive that minigraph's Saver wrote."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.namelist()
    except (OSError, zipfile.BadZipFile):
        return False
    return {"format.npy", "names.npy"} <= set(members) and all(map(_MEMBER.fullmatch, members))


def is_tensorflows(prefix: str) -> bool:
    """Whether TensorFlow has a checkpoint with this prefix, in either of its two formats."""
    if _is_foreign(f"{prefix}.index"):
        return any(map(_is_foreign, glob.glob(f"{glob.escape(prefix)}.data-*-of-*")))
    return os.path.isfile(prefix) and _is_foreign(f"{prefix}.meta")


def _is_foreign(path: str) -> bool:
    return os.path.isfile(path) and not is_marker(path)


def is_marker(path: str | os.PathLike[str]) -> bool:
    is_same_size = os.path.isfile(path) and os.path.getsize(path) == len(_MARKER)
    return is_same_size and Path(path).read_bytes() == _MARKER


def write_marker(path: str) -> None:
    """Write a marker, unless another kind of file has that name."""
    if is_marker(path) or not os.path.lexists(path):
        write_whole(path, _MARKER)


def write(prefix: str, values: Mapping[str, Value]) -> None:
    path = prefix + SUFFIX
    if os.path.lexists(path) and not is_ours(path):
        raise FileExistsError(errno.EEXIST, "it exists, and minigraph did not write it", path)
    arrays: dict[str, Any] = {"format": FORMAT, "names": np.array(list(values), str)}
    for number, value in enumerate(values.values()):
        if value.dtype.hasobject:
            arrays[f"{number}.lengths"] = np.vectorize(len, [int])(value)
            value = np.frombuffer(b"".join(value.flat), np.uint8)
        arrays[str(number)] = value
    np.savez(archive := io.BytesIO(), **arrays)
    write_whole(path, archive.getvalue())


def delete(prefix: str, meta_suffix: str) -> None:
    """Delete the archives and markers with this prefix that minigraph wrote, and nothing else."""
    markers = filter(is_marker, [prefix + suffix for suffix in (*MARKER_SUFFIXES, meta_suffix)])
    for path in [*markers, *filter(is_ours, (prefix + SUFFIX, prefix + OLD_SUFFIX))]:
        os.remove(path)


def read(prefix: str) -> dict[str, Value]:
    path = find(prefix) or prefix + SUFFIX
    try:
        with open(path, "rb") as file, np.load(file, allow_pickle=False) as archive:
            if archive["format"] > FORMAT:
                what = f"{path} has format {archive['format']}, and this minigraph reads {FORMAT}."
                raise DataLossError.saying(what, "Upgrade minigraph.")
            return {str(name): _value(archive, n) for n, name in enumerate(archive["names"])}
    except OSError as error:
        what = f"Failed to find any matching files for {prefix}"
        raise NotFoundError.saying(what, f"{path}: {error.strerror}.") from None
    except (zipfile.BadZipFile, EOFError, KeyError, TypeError, ValueError):
        advice = "It is damaged, or minigraph's Saver did not write it."
        raise DataLossError.saying(f"Unable to read the checkpoint {path}.", advice) from None


def value_named(name: str, saved: Mapping[str, Value]) -> Value:
    if name not in saved:
        advice = f"It has {', '.join(saved)}. Variables are matched by their names in the graph."
        raise NotFoundError.saying(f"Key {name} not found in checkpoint", advice)
    return saved[name]


def _value(archive: Any, number: int) -> Value:
    value: Value = archive[str(number)]
    if (lengths := archive.get(f"{number}.lengths")) is None:
        return value
    text = io.BytesIO(value.tobytes())
    return allocate([text.read(n) for n in lengths.flat], np.dtype(object)).reshape(lengths.shape)
