"""Keeping a student's choices when the kernel restarts, in JupyterLab and on the site alike.

A notebook holds each choice in the output of the prediction's cell, which is what the grader
reads. But running a cell clears its output, even if the cell fails because `mg` is not imported
yet. So each prediction also has a hidden file beside the notebook, from which its cell is refilled.
"""

import json
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from minigraph.course import open_notebook
from minigraph.course.cells import names_given_to
from minigraph.course.lesson import Prediction
from minigraph.course.saved_work import choices_in
from minigraph.pictures.view_models.choices import Choices


def load(prediction: Prediction) -> Choices:
    """Return the choices made before this kernel started, if the question still offers them."""
    in_notebook = choices_in(open_notebook.as_first_seen()).get(prediction.name)
    records = [
        record
        for record in (in_notebook, _read_file(prediction))
        if record and {record.first, record.last} <= prediction.replies.keys()
    ]
    if not records:
        return Choices(prediction.name)
    # The file can be newer than the last save. But if its first choice differs from the
    # notebook's, it comes from another copy of the notebook.
    return records[-1] if records[-1].first == records[0].first else records[0]


def save(prediction: Prediction, choices: Choices) -> bool:
    """Write the choices beside the notebook, and return whether that was possible."""
    folder = open_notebook.folder()
    if folder is None:
        return False
    record = asdict(choices) | {"lesson": prediction.lesson}
    try:
        _file(folder, prediction.name).write_text(json.dumps(record))
    except OSError:
        return False
    return True


def forget(notebook: Path) -> None:
    """Delete the stored choices of a notebook's predictions, so that they are asked again."""
    for cell in open_notebook.read(notebook)["cells"]:
        for name in names_given_to("predict", open_notebook.source_of(cell)):
            _file(notebook.parent, name).unlink(missing_ok=True)


def _read_file(prediction: Prediction) -> Choices | None:
    folder = open_notebook.folder()
    if folder is None:
        return None
    with suppress(OSError, ValueError):
        match json.loads(_file(folder, prediction.name).read_bytes()):
            case {"lesson": lesson} if lesson != prediction.lesson:
                return None  # two homework files use the same name
            case {"first": str(first), "last": str(last)}:
                return Choices(prediction.name, first, last)
    return None


def _file(folder: Path, prediction: str) -> Path:
    return folder / f".choices-{prediction}.json"
