"""Where the notebooks are, and which of their cells belong to an exercise."""

from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from minigraph.course import catalog
from minigraph.course.cells import defines
from minigraph.course.lesson import Exercise

# A wheel carries notebooks/ inside the package. In a checkout it stands beside it.
_IN_A_WHEEL = Path(__file__).parent / "shipped"
ROOT = _IN_A_WHEEL if _IN_A_WHEEL.is_dir() else Path(__file__).parents[2]


def notebook_paths() -> list[Path]:
    return sorted((ROOT / "notebooks").glob("[0-9][0-9]-*.ipynb"))


def read(path: Path) -> NotebookNode:
    notebook: NotebookNode = nbformat.read(path, as_version=4)
    return notebook


def code_cells(notebook: NotebookNode) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def answer_cells(notebook: NotebookNode, lesson: str) -> Iterator[tuple[Exercise, NotebookNode]]:
    for exercise in catalog.exercises_by_lesson().get(lesson, []):
        for cell in code_cells(notebook):
            if defines(cell.source, exercise.name):
                yield exercise, cell
