"""Finding the notebook that this kernel serves, and reading it as it was last saved."""

import json
import os
from pathlib import Path
from typing import Any

from IPython.core.getipython import get_ipython

Notebook = dict[str, Any]

_first_seen: Notebook = {"cells": []}


def last_saved() -> Notebook:
    """Return the saved notebook, or a notebook with no cells if the file cannot be found."""
    if not _is_in_a_kernel():
        return {"cells": []}
    if path := _path_from_server():
        return read(path)
    # Without a Jupyter server, take the notebook that has most of the cells that were run.
    shell: Any = get_ipython()
    run = {source.strip() for source in shell.history_manager.input_hist_raw} - {""}
    nearby = [read(path) for path in Path().glob("*.ipynb")] if run else []
    scores = [len(run.intersection(map(source_of, each["cells"]))) for each in nearby]
    best = max(scores, default=0)
    return nearby[scores.index(best)] if best and scores.count(best) == 1 else {"cells": []}


def as_first_seen() -> Notebook:
    """Return the saved notebook as it was when this kernel first found it.

    Call this early: running a cell clears its output, and the next save loses that output.
    """
    if not _first_seen["cells"]:
        _first_seen.update(last_saved())
    return _first_seen


def folder() -> Path | None:
    """Return the notebook's folder, or None if the kernel cannot see it, as in Colab."""
    if not _is_in_a_kernel():
        return None
    path = _path_from_server() or next(Path().glob("*.ipynb"), None)
    return path.parent if path else None


def read(path: Path) -> Notebook:
    """Return a notebook file's cells, or no cells if the file cannot be read."""
    try:
        match json.loads(path.read_bytes()):
            case {"cells": list(cells)}:
                return {"cells": cells}
    except (OSError, ValueError):  # it may be in the middle of a save
        pass
    return {"cells": []}


def source_of(cell: dict[str, Any]) -> str:
    return "".join(cell.get("source", "")).strip()


def _is_in_a_kernel() -> bool:
    return hasattr(get_ipython(), "kernel")


def _path_from_server() -> Path | None:
    path = Path(os.environ.get("JPY_SESSION_NAME", ""))
    return path if path.suffix == ".ipynb" and path.is_file() else None
