"""Finding checkpoints. A folder's file named `checkpoint` lists them, the latest last."""

import json
import os
import re
from pathlib import Path
from typing import Any, NamedTuple

from minigraph.engine.values import checkpoints
from minigraph.engine.values.dtypes import as_dtype
from minigraph.engine.values.files import write_whole

_ENTRY = re.compile(r'^all_model_checkpoint_paths: (".*")$', re.MULTILINE)


class CheckpointState(NamedTuple):
    model_checkpoint_path: str
    all_model_checkpoint_paths: list[str]


def list_checkpoints(prefixes: list[str], latest_filename: str | None) -> None:
    """Write the list beside the last of them. Its names are relative, so the folder can move."""
    folder = Path(prefixes[-1]).parent
    names = [json.dumps(os.path.relpath(prefix, folder)) for prefix in prefixes]
    lines = [f"all_model_checkpoint_paths: {name}\n" for name in names]
    write_whole(
        folder / (latest_filename or "checkpoint"),
        f"model_checkpoint_path: {names[-1]}\n{''.join(lines)}",
    )


def get_checkpoint_state(
    checkpoint_dir: Any, latest_filename: str | None = None
) -> CheckpointState | None:
    listing = Path(checkpoint_dir, latest_filename or "checkpoint")
    names = _ENTRY.findall(listing.read_text("utf-8")) if listing.is_file() else []
    prefixes = [os.path.join(checkpoint_dir, json.loads(name)) for name in names]
    return CheckpointState(prefixes[-1], prefixes) if prefixes else None


def latest_checkpoint(checkpoint_dir: Any, latest_filename: str | None = None) -> str | None:
    state = get_checkpoint_state(checkpoint_dir, latest_filename)
    return (
        state.model_checkpoint_path
        if state and checkpoint_exists(state.model_checkpoint_path)
        else None
    )


def checkpoint_exists(checkpoint_prefix: Any) -> bool:
    return os.path.isfile(os.fspath(checkpoint_prefix) + checkpoints.SUFFIX)


class NewCheckpointReader:
    def __init__(self, filepattern: Any) -> None:
        latest = latest_checkpoint(filepattern) if os.path.isdir(filepattern) else None
        self._values = checkpoints.read(latest or os.fspath(filepattern))

    def has_tensor(self, name: str) -> bool:
        return name in self._values

    def get_tensor(self, name: str) -> Any:
        return self._values[name][()]

    def get_variable_to_shape_map(self) -> dict[str, list[int]]:
        return {name: list(value.shape) for name, value in self._values.items()}

    def get_variable_to_dtype_map(self) -> dict[str, Any]:
        return {name: as_dtype(value.dtype) for name, value in self._values.items()}


load_checkpoint = NewCheckpointReader


def list_variables(ckpt_dir_or_file: Any) -> list[tuple[str, list[int]]]:
    return sorted(load_checkpoint(ckpt_dir_or_file).get_variable_to_shape_map().items())


def load_variable(ckpt_dir_or_file: Any, name: str) -> Any:
    return load_checkpoint(ckpt_dir_or_file).get_tensor(name.removesuffix(":0"))
