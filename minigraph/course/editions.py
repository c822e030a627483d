"""Copies of the course to work in, all made from the committed notebooks."""

import posixpath
import re
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from minigraph.course import material
from minigraph.course.lesson import Exercise

_LINK = re.compile(r"!?\[(?P<words>[^\]]*)\]\((?!\w+:|#)(?P<target>[^)#\s]+)(?P<anchor>[^)]*)\)")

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


def write_edition(folder: Path, edition: str) -> tuple[list[str], list[str]]:
    """Add the files that the folder lacks. Gives the names of those written, and of those kept."""
    written, kept = [], []
    for name, contents in _files(edition).items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with path.open("xb") as file:
                file.write(contents)
            written.append(name)
        except FileExistsError:
            kept.append(name)
    return written, kept


def _files(edition: str) -> dict[str, bytes]:
    """The lessons, and every page of the docs that their links lead to."""
    files: dict[str, bytes] = {}
    wanted = [f"notebooks/{path.name}" for path in material.notebook_paths()]
    for name in wanted:  # which grows as links are met
        path = material.ROOT / name
        if path.suffix == ".ipynb":
            notebook = _lesson(path, edition)
            for cell in notebook.cells:
                if cell.cell_type == "markdown":
                    cell.source = _relink(cell.source, name, wanted)
            contents = f"{nbformat.writes(notebook)}\n".encode()
        elif path.suffix == ".md":
            contents = _relink(path.read_text(encoding="utf-8"), name, wanted).encode()
        else:
            contents = path.read_bytes()
        files[_place_in_copy(name)] = contents
    return files


def _lesson(path: Path, edition: str) -> NotebookNode:
    notebook = material.read(path)
    cells = material.code_cells(notebook)
    for exercise, answer in list(material.answer_cells(notebook, path.stem)):
        answer.source = exercise.solution if edition == "solved" else exercise.starter
        if edition == "nbgrader":
            _mark_for_nbgrader(exercise, answer, check=cells[cells.index(answer) + 1])
    for cell in cells:
        cell.outputs, cell.execution_count = [], None
    notebook.metadata.pop("widgets", None)
    return notebook


def _mark_for_nbgrader(exercise: Exercise, answer: NotebookNode, check: NotebookNode) -> None:
    name = exercise.name
    answer.source = _NBGRADER_ANSWER.format(starter=exercise.starter, solution=exercise.solution)
    check.source = _NBGRADER_TEST.format(name=name)
    answer.metadata.nbgrader = {"grade_id": name, "solution": True, "grade": False}
    check.metadata.nbgrader = {"grade_id": f"{name}-check", "solution": False, "grade": True}
    check.metadata.nbgrader.points = 1
    for cell in answer, check:
        cell.metadata.nbgrader.update(schema_version=3, task=False, locked=cell is check)
        cell.metadata.tags = ["raises-exception"]  # so that Run All goes on


def _relink(markdown: str, page: str, wanted: list[str]) -> str:
    """Point each link at its target's copy. A link to what no copy holds becomes plain words."""

    def moved(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(page), link["target"]))
        is_shipped = target.startswith(("notebooks/", "docs/"))
        if not is_shipped:
            return link["words"]
        if not (material.ROOT / target).is_file():
            return link[0]  # code such as `steps[i](x)` only looks like a link
        if target not in wanted:
            wanted.append(target)
        here = posixpath.dirname(_place_in_copy(page)) or "."
        path = posixpath.relpath(_place_in_copy(target), here)
        return link[0].replace(f"]({link['target']}", f"]({path}")

    return _LINK.sub(moved, markdown)


def _place_in_copy(name: str) -> str:
    return name.removeprefix("notebooks/")
