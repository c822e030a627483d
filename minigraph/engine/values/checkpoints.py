"""A checkpoint is one NumPy archive, `PREFIX.npz`, with no pickle. TensorFlow cannot read it.

docs/differences.md gives its format.
"""

import io
import zipfile
from collections.abc import Mapping
from typing import Any

import numpy as np

from minigraph.engine.values.buffers import Value, allocate
from minigraph.engine.values.errors import DataLossError, NotFoundError
from minigraph.engine.values.files import write_whole

FORMAT = 1
SUFFIX = ".npz"


def write(prefix: str, values: Mapping[str, Value]) -> None:
    arrays: dict[str, Any] = {"format": FORMAT, "names": np.array(list(values), str)}
    for number, value in enumerate(values.values()):
        if value.dtype.hasobject:
            arrays[f"{number}.lengths"] = np.vectorize(len, [int])(value)
            value = np.frombuffer(b"".join(value.flat), np.uint8)
        arrays[str(number)] = value
    np.savez(archive := io.BytesIO(), **arrays)
    write_whole(prefix + SUFFIX, archive.getvalue())


def read(prefix: str) -> dict[str, Value]:
    path = prefix + SUFFIX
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


def _value(archive: Any, number: int) -> Value:
    value: Value = archive[str(number)]
    if (lengths := archive.get(f"{number}.lengths")) is None:
        return value
    text = io.BytesIO(value.tobytes())
    return allocate([text.read(n) for n in lengths.flat], np.dtype(object)).reshape(lengths.shape)
