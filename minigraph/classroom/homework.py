"""Making the notebooks that students work in from an instructor's file of exercises."""

import keyword
import re
import zlib

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from minigraph.classroom.own_exercises import Entry, ExerciseFile
from minigraph.classroom.refusal import Refusal
from minigraph.course.lesson import Exercise, Prediction

_INTRODUCTION = """\
# {title}

Keep `{file}`, and any other file that came with it, in the same folder as this notebook: it holds \
the checks. Keep the names of the answers. Grading may try more inputs than your checks do, so \
solve the task and not just its trials.

Before you hand this notebook in, choose *Kernel ▸ Restart Kernel and Run All Cells*, and save."""
_IMPORTS = "import {module}\nimport numpy as np\n\nimport minigraph as mg\nfrom minigraph import tf"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


def handouts(file: ExerciseFile) -> dict[str, NotebookNode]:
    """Return a notebook for each of the file's lessons, by the lesson's name."""
    if not file.path.stem.isidentifier() or keyword.iskeyword(file.path.stem):
        raise Refusal(f"a notebook cannot import {file.path.name}: rename it, as in homework_3.py")
    return {lesson: _handout(file, lesson) for lesson in file.lessons}


def _handout(file: ExerciseFile, lesson: str) -> NotebookNode:
    if not re.fullmatch(r"\w[\w .-]*", lesson):
        raise Refusal(f"the lesson {lesson!r} needs a name that a file can have")
    entries = [entry for entry in file.entries if entry.lesson == lesson]
    cells = [
        new_markdown_cell(_INTRODUCTION.format(title=lesson, file=file.path.name), id="title"),
        new_code_cell(_IMPORTS.format(module=file.path.stem), id="imports"),
        *(cell for entry in entries for cell in _cells(entry)),
    ]
    if any(isinstance(entry, Exercise) for entry in entries):
        cells.append(new_code_cell(f'mg.progress("{lesson}")', id="progress"))
    notebook: NotebookNode = new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})
    return notebook


def _cells(entry: Entry) -> list[NotebookNode]:
    # The ids do not depend on chance or position, so a corrected handout has the same ones.
    key = f"{zlib.crc32(entry.name.encode()):08x}"
    if isinstance(entry, Prediction):
        return [new_code_cell(f'mg.predict("{entry.name}")', id=f"predict-{key}")]
    worth = "1 point" if entry.points == 1 else f"{entry.points:g} points"
    return [
        new_markdown_cell(f"## `{entry.name}` ({worth})\n\n{entry.task}".strip(), id=f"task-{key}"),
        new_code_cell(entry.starter, id=f"answer-{key}"),
        new_code_cell(f'mg.check("{entry.name}")', id=f"check-{key}"),
    ]
