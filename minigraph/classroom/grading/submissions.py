"""Finds one student's notebooks, and uses their code to tell which lesson each one is."""

import json
import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from minigraph.classroom.grading.archives import BadArchive, Scratch
from minigraph.course.cells import defines, names_given_to
from minigraph.course.lesson import Exercise
from minigraph.course.saved_work import choices_in
from minigraph.pictures.view_models.choices import Choices

_NOTEBOOK = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)  # as browsers save them
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".7z", ".rar")
_EXPORTS = (".html", ".htm", ".pdf", ".py", ".md", ".docx")  # handed in for a notebook, by mistake
_CELL_KINDS = ("code", "markdown", "raw", "heading")
_LITTER = ("__MACOSX", "__pycache__", "site-packages")

Lessons = Mapping[str, list[Exercise]]


@dataclass(eq=False)
class Notebook:
    path: Path | None  # None for one that the grader made
    name: str  # within the student's folder
    code: dict[int, str]  # by the number of the cell, counting all cells from 1
    lessons: list[str]


@dataclass
class Submission:
    notebooks: list[Notebook] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)  # about files that cannot be graded
    lessons: set[str] = field(default_factory=set)  # those handed in, readable or not
    choices: dict[str, Choices] = field(default_factory=dict)  # by the name of the prediction
    # Exercises that a notebook answers and checks, but that the grader does not know.
    unknown_exercises: set[str] = field(default_factory=set)

    @property
    def has_unreadable_work(self) -> bool:
        return bool(self.problems) and not self.notebooks


def is_litter(name: str) -> bool:
    """Return whether this is a hidden file or a cache. ". Sari" is not: it is a student's name."""
    return (name.startswith(".") and not name.startswith(". ")) or name in _LITTER


def is_archive(name: str) -> bool:
    return name.lower().endswith(_ARCHIVES)


def is_notebook(name: str) -> bool:
    return _NOTEBOOK.search(name) is not None


def read_submission(folder: Path, lessons: Lessons, scratch: Scratch) -> Submission:
    submission, files = Submission(), _by_name(folder)
    for name, path in list(files.items()):
        if not _is_own_file(path, folder):
            del files[name]
            submission.problems.append(f"{name} is a link or a special file, and was not read.")
        elif path.suffix.lower() == ".zip":  # a zip inside this one is not unpacked
            del files[name]
            try:
                files |= {f"{name}/{x}": file for x, file in _by_name(scratch.unpack(path)).items()}
            except BadArchive as why:
                submission.problems.append(f"{name} is an archive that {why}.")
    # Exports come last, since they are the least likely reason for a missing lesson.
    for name, path in sorted(files.items(), key=lambda item: item[1].suffix.lower() in _EXPORTS):
        if is_archive(name):
            submission.problems.append(f"{name} is an archive: unpack it and grade again.")
        elif is_notebook(name):
            _add(submission, path, name, lessons)
        elif path.suffix.lower() in _EXPORTS:
            submission.problems.append(f"{name} is not a notebook: ask for the .ipynb file.")
    return submission


def files_in(folder: Path) -> Iterator[Path]:
    """Yield the files in a folder and its subfolders, without hidden files and caches."""
    for parent, names in _walk(folder, is_litter):
        yield from (parent / name for name in names)


def copy_folder(source: Path, target: Path, skip: Callable[[str], bool] = is_litter) -> None:
    """Copy a student's files, but not their permissions, and nothing from outside `source`."""
    for parent, names in _walk(source, lambda name: is_litter(name) or skip(name)):
        copy = target / parent.relative_to(source)
        copy.mkdir(parents=True, exist_ok=True)
        for name in names:
            if _is_own_file(parent / name, source):
                shutil.copyfile(parent / name, copy / name)


def _walk(folder: Path, skip: Callable[[str], bool]) -> Iterator[tuple[Path, list[str]]]:
    """Yield each folder with the names of its files. Raise if a folder cannot be read."""

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, names in os.walk(folder, onerror=fail):
        folders[:] = sorted(name for name in folders if not skip(name))
        yield Path(parent), sorted(name for name in names if not skip(name))


def _is_own_file(path: Path, folder: Path) -> bool:
    """Tell whether this is a regular file, and not a link to one outside the student's folder."""
    return path.is_file() and path.resolve().is_relative_to(folder.resolve())


def _by_name(folder: Path) -> dict[str, Path]:
    return {path.relative_to(folder).as_posix(): path for path in files_in(folder)}


def _add(submission: Submission, path: Path, name: str, lessons: Lessons) -> None:
    by_name = [lesson for lesson in lessons if path.name.startswith(lesson)]
    try:
        code, choices = _contents_of(path)
    except (RecursionError, ValueError) as error:
        submission.problems.append(f"{name} is corrupt: {error}.")
        submission.lessons.update(by_name)
        return
    submission.choices = choices | submission.choices
    source = "\n".join(code.values())
    known = {exercise.name for exercises in lessons.values() for exercise in exercises}
    unknown = set(names_given_to("check", source)) - known
    submission.unknown_exercises |= {x for x in unknown if x.isidentifier() and defines(source, x)}
    if found := _lessons_in(source, lessons) or by_name:
        submission.notebooks.append(Notebook(path, name, code, found))
        submission.lessons.update(found)
    else:
        submission.problems.append(f"{name} answers no known exercise. Is --exercises missing?")


def _contents_of(path: Path) -> tuple[dict[int, str], dict[str, Choices]]:
    """Return a notebook's code and saved choices. Only the cells' kinds and sources matter."""
    if not (contents := path.read_bytes()):
        raise ValueError("it is empty")
    try:
        notebook, code = json.loads(contents), {}
        sheets = notebook.get("worksheets", [notebook])  # format 3 has them
        for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
            if "cell_type" not in cell or cell["cell_type"] not in _CELL_KINDS:
                raise ValueError(f"cell {number} is not marked as code, markdown or raw")
            if cell["cell_type"] == "code":
                code[number] = "".join(cell["input"] if "input" in cell else cell["source"])
    except json.JSONDecodeError as error:
        raise ValueError(f"it is not JSON, as a Jupyter notebook is ({error})") from None
    except (AttributeError, KeyError, TypeError):
        raise ValueError("it has no list of cells, as a Jupyter notebook has") from None
    return code, choices_in(notebook)


def _lessons_in(code: str, lessons: Lessons) -> list[str]:
    """Return the lessons that this code answers.

    A lesson scores 1 for each of its exercises that the code defines, and 1 for each that it
    checks. A score of 1 may be chance, so it counts only if no lesson scores more.
    """
    checked = names_given_to("check", code)
    signs = {
        lesson: sum(defines(code, x.name) + (x.name in checked) for x in exercises)
        for lesson, exercises in lessons.items()
    }
    enough = 2 if max(signs.values(), default=0) >= 2 else 1
    return [lesson for lesson, count in signs.items() if count >= enough]
