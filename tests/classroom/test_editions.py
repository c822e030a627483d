"""`minigraph course`."""

import csv
import os
import re
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest

from minigraph.cli import main
from minigraph.course import catalog, material

LESSON = "03-only-what-is-needed"


def edition(folder, name):
    assert main(["course", str(folder), "--edition", name]) == 0
    return {path.stem: material.read(path) for path in sorted(folder.glob("*.ipynb"))}


def sources(notebook):
    return [cell.source for cell in material.code_cells(notebook)]


def test_the_student_edition_has_every_lesson_with_no_output_and_no_solution(tmp_path):
    assert main(["course", str(tmp_path / "my course")]) == 0
    for path in material.notebook_paths():
        copy = material.read(tmp_path / "my course" / path.name)
        nbformat.validate(copy)
        assert sources(copy) == sources(material.read(path))
        assert not any(cell.outputs or cell.execution_count for cell in material.code_cells(copy))


@pytest.mark.slow
def test_the_solved_edition_passes_every_check_when_it_is_graded(tmp_path):
    edition(tmp_path / "class" / "teacher", "solved")
    has_frameworks = find_spec("torch") and find_spec("jax")
    exercises = [x for x in catalog.exercises().values() if has_frameworks or "jax" not in x.lesson]
    options = [f"--lesson={lesson}" for lesson in {x.lesson for x in exercises}]
    options += ["--timeout=600", f"--csv={tmp_path / 'grades.csv'}"]
    assert main(["grade", str(tmp_path / "class"), *options]) == 0
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        marks = {row["exercise"]: (row["passed"], row["message"]) for row in csv.DictReader(file)}
    unsolved = "False", "Not started: this is still the starter."
    assert marks == {x.name: ("True", "") if x.solution else unsolved for x in exercises}


def test_work_is_never_overwritten_and_a_lost_lesson_comes_back(tmp_path, capsys):
    edition(tmp_path, "student")
    mine = tmp_path / f"{LESSON}.ipynb"
    fresh = mine.read_bytes()
    mine.write_text("my work")
    assert main(["course", str(tmp_path), "--edition", "solved"]) == 0
    assert mine.read_text() == "my work"
    assert re.search(f"as you left them:.*{LESSON}", capsys.readouterr().out, re.DOTALL)
    mine.unlink()
    choices = tmp_path / ".choices-unfetched_update.json"
    choices.write_text("{}")
    edition(tmp_path, "student")
    assert not choices.exists()
    assert mine.read_bytes() == fresh


def test_a_file_in_place_of_the_folder_is_refused(tmp_path, capsys):
    (tmp_path / "notes").write_text("mine")
    assert main(["course", str(tmp_path / "notes")]) == 2
    assert "is a file, not a folder" in capsys.readouterr().err
    assert (tmp_path / "notes").read_text() == "mine"


def test_the_commands_load_nothing_heavy_until_they_run():
    code = "import sys, minigraph.classroom.commands; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
def test_nbgrader_releases_and_grades_its_edition(tmp_path):
    api = pytest.importorskip("nbgrader.api", reason="nbgrader is in the `instructor` group")

    def nbgrader(*arguments):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        command = [sys.executable, "-m", "nbgrader", *arguments, "--CourseDirectory.course_id=c"]
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | {"PATH": path}, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr

    edition(tmp_path / "source/lessons", "nbgrader")
    nbgrader("generate_assignment", "lessons")
    for exercise in catalog.exercises().values():
        released = material.read(tmp_path / f"release/lessons/{exercise.lesson}.ipynb")
        code = "\n".join(sources(released))
        assert exercise.starter in code
        assert not exercise.solution or exercise.solution not in code

    # One right answer, one that is right by luck, and two left as they were.
    exercises = catalog.exercises()
    answers = {
        "tracked": exercises["tracked"].solution,
        "mean_then_reset": exercises["mean_then_reset"].wrong[0],
    }
    handed_in = tmp_path / "submitted/student/lessons"
    handed_in.mkdir(parents=True)
    path = shutil.copy(tmp_path / f"release/lessons/{LESSON}.ipynb", handed_in)
    notebook = material.read(path)
    for exercise, cell in material.answer_cells(notebook, LESSON):
        cell.source = answers.get(exercise.name, cell.source)
    nbformat.write(notebook, path)
    nbgrader("autograde", "lessons", "--notebook", LESSON)

    with api.Gradebook(f"sqlite:///{tmp_path / 'gradebook.db'}", "c") as book:
        grades = book.find_submission_notebook(LESSON, "lessons", "student").grades
        scores = {grade.name.removesuffix("-check"): grade.score for grade in grades}
    assert scores == {"counted_square": 0, "tracked": 1, "ops_needed": 0, "mean_then_reset": 0}
