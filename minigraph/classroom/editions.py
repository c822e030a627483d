"""Copies of the course to work in, made from the committed notebooks and instructors' files."""

import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from minigraph.classroom.checkers import checker_files
from minigraph.classroom.homework import handouts
from minigraph.classroom.own_exercises import load_files
from minigraph.classroom.refusal import Refusal
from minigraph.course import catalog, choice_store, material
from minigraph.course.lesson import Exercise
from minigraph.engine.values.files import write_whole

_NO_SOLUTION = "# An open problem: no solution is distributed."
# nbgrader puts `raise NotImplementedError()` in place of the solution.
_NBGRADER_ANSWER = """\
{starter}


# Edit the code above, then delete the two lines below.
### BEGIN SOLUTION
{solution}
### END SOLUTION"""
_NBGRADER_TEST = """\
verdict = mg.check("{name}")
display(verdict)
assert verdict.passed"""


def edition_files(
    edition: str,
    lessons: Sequence[str] = (),
    exercise_files: Sequence[Path] = (),
    adapt: Callable[[NotebookNode], None] = lambda _: None,
) -> dict[str, str]:
    """Return the text of each file of an edition, by the file's name.

    `adapt` may change each notebook. It is called before the notebook's outputs are cleared.
    """
    notebooks = {path.stem: material.read(path) for path in material.notebook_paths()}
    homeworks = load_files(exercise_files)
    for homework in homeworks:
        notebooks |= handouts(homework)
    chosen = [catalog.lesson_among(notebooks, lesson) for lesson in lessons] or list(notebooks)
    files = checker_files([x for x in homeworks if set(x.lessons) & set(chosen)])
    for lesson in chosen:
        adapt(notebooks[lesson])
        _prepare(notebooks[lesson], lesson, edition)
        files[f"{lesson}.ipynb"] = f"{nbformat.writes(notebooks[lesson])}\n"
    return files


def write_missing(files: Mapping[str, str], folder: Path) -> tuple[list[str], list[str]]:
    """Add the files that the folder lacks. Return the names of those written and those kept."""
    folder.mkdir(parents=True, exist_ok=True)
    kept = [name for name in files if os.path.lexists(folder / name)]
    written = [name for name in files if name not in kept]
    for name in kept:
        if name.endswith(".py") and (folder / name).read_bytes() != files[name].encode():
            raise Refusal(f"{folder / name} is not this checker. Move it, or give another folder")
    for name in written:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_whole(folder / name, files[name])
        if name.endswith(".ipynb"):
            choice_store.forget(folder / name)  # a new copy asks its predictions again
    return written, kept


def _prepare(notebook: NotebookNode, lesson: str, edition: str) -> None:
    cells = material.code_cells(notebook)
    for exercise, answer in list(material.answer_cells(notebook, lesson)):
        answer.source = exercise.starter
        if edition == "solved":
            answer.source = exercise.solution or f"{_NO_SOLUTION}\n{exercise.starter}"
        if edition == "nbgrader":
            _mark_for_nbgrader(exercise, answer, check=cells[cells.index(answer) + 1])
    for cell in cells:
        cell.outputs, cell.execution_count = [], None
    notebook.metadata.pop("widgets", None)


def _mark_for_nbgrader(exercise: Exercise, answer: NotebookNode, check: NotebookNode) -> None:
    name = exercise.name
    if exercise.hidden_trials:
        raise Refusal(
            f"nbgrader would not run the hidden trials of `{name}`. "
            "Hand out the student edition, and grade it with `minigraph grade`"
        )
    solution = exercise.solution or "pass"
    answer.source = _NBGRADER_ANSWER.format(starter=exercise.starter, solution=solution)
    check.source = _NBGRADER_TEST.format(name=name)
    answer.metadata.nbgrader = {"grade_id": name, "solution": True, "grade": False}
    check.metadata.nbgrader = {"grade_id": f"{name}-check", "solution": False, "grade": True}
    check.metadata.nbgrader.points = exercise.points
    for cell in answer, check:
        cell.metadata.nbgrader.update(schema_version=3, task=False, locked=cell is check)
        cell.metadata.tags = ["raises-exception"]  # so that Run All goes on
