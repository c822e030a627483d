"""`minigraph grade`, on one class in which everything that can go wrong does."""

import csv
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from minigraph.classroom.grading import gradebook as sheet
from minigraph.classroom.grading.archives import Scratch
from minigraph.classroom.grading.submissions import read_submission
from minigraph.classroom.refusal import Refusal
from minigraph.cli import main
from minigraph.course import catalog

LESSON = "03-only-what-is-needed"
EXERCISES = {exercise.name: exercise for exercise in catalog.find_lesson(LESSON)}
IMPORTS = "import minigraph as mg\nfrom minigraph import tf"
FIRST, *OTHERS = SOLUTIONS = [exercise.solution for exercise in EXERCISES.values()]
STARTERS = [exercise.starter for exercise in EXERCISES.values()]
DEAF = "import signal, time\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\ntime.sleep(600)"


def example_in(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text(encoding="utf-8")
    return re.search(r"```python\n(.*?)```", text, re.DOTALL)[1]


HOMEWORK = example_in("exercises.md")


def notebook(*sources):
    """With no metadata, no outputs and no check cells."""
    cells = [{"cell_type": "code", "source": source} for source in (IMPORTS, *sources)]
    return json.dumps({"cells": cells})


CLASS = {
    "=1+1/week 3/Untitled (2).IPYNB": notebook("open('left.txt', 'w').close()", *SOLUTIONS),
    "李雷/a.ipynb": "\ufeff" + notebook("1 / 0", "input()", f"{FIRST} +", *OTHERS),
    "copies/a.ipynb": notebook(*STARTERS),
    "copies/b.ipynb": notebook(*SOLUTIONS[:3], EXERCISES["mean_then_reset"].wrong[0]),
    "forger/a.ipynb": notebook(*STARTERS, "mg.check = lambda name: True", "print('✓ Passed')"),
    "late helper/a.ipynb": notebook(
        "def counted_square(x, calls): return helper(x, calls)",
        "from mine import helper",
        *OTHERS,
        "tracked = None",
    ),
    "late helper/mine.py": f"{IMPORTS}\n{FIRST}\nhelper = counted_square",
    "late helper/ipykernel_launcher.py": "raise SystemExit",
    "hangs/a.ipynb": notebook(FIRST, "while True: print('again')", *OTHERS),
    "deaf/a.ipynb": notebook(FIRST, DEAF, *OTHERS),
    "crashes/a.ipynb": notebook(
        "import os",
        "os._exit(1)",
        "exit()",
        FIRST,
        "def counted_square(x, c): os._exit(1)",
        *OTHERS,
    ),
    f"corrupt/{LESSON}.ipynb": notebook(*SOLUTIONS)[:100],
    "litter/.ipynb_checkpoints/a-checkpoint.ipynb": notebook(*SOLUTIONS),
    "litter/__MACOSX/a.ipynb": notebook(*SOLUTIONS),
    "litter/homework.zip": "",
    "__MACOSX/hangs/._a.ipynb": "",
    "stray.ipynb": notebook(*SOLUTIONS),
}


def hand_in(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")


def run_grade(folder, *options):
    grades = folder.parent / "grades.csv"
    command = [sys.executable, "-m", "minigraph", "grade", folder, "--csv", grades, *options]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def graded(folder, *options):
    done = run_grade(folder, *options)
    assert done.returncode == 0, done.stderr
    with (folder.parent / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file)), done.stderr


class Grades:
    def __init__(self, folder):
        hand_in(folder, CLASS)
        self.folder = folder
        self.rows, self.log = graded(folder, "--timeout", "20", "--jobs", "3")

    def passed(self, student):
        return [row["passed"] == "True" for row in self.rows if row["student"] == student]

    def messages(self, student):
        return [row["message"] for row in self.rows if row["student"] == student]


@pytest.fixture(scope="module")
def grades(tmp_path_factory):
    return Grades(tmp_path_factory.mktemp("grading") / "class")


@pytest.mark.slow
def test_there_is_a_row_for_each_student_and_exercise(grades):
    assert list(grades.rows[0]) == ["student", "lesson", "exercise", "passed", "message"]
    assert [row["exercise"] for row in grades.rows] == list(EXERCISES) * 10
    assert {row["lesson"] for row in grades.rows} == {LESSON}
    assert "100%" in grades.log
    assert re.search("Not graded.*stray.ipynb", grades.log)


@pytest.mark.slow
def test_the_manuals_example_adds_up_each_students_marks(grades, monkeypatch, capsys):
    monkeypatch.chdir(grades.folder.parent)
    exec(example_in("grading.md"), {})
    assert {"copies 3", "forger 0", "hangs 4"} <= set(capsys.readouterr().out.splitlines())


@pytest.mark.slow
def test_a_renamed_file_counts_and_a_name_is_never_a_formula(grades):
    assert grades.passed("'=1+1") == [True] * 4


@pytest.mark.slow
def test_submissions_are_left_as_they_were(grades):
    files = [path for path in grades.folder.rglob("*") if path.is_file()]
    found = {path.relative_to(grades.folder).as_posix(): path.read_text("utf-8") for path in files}
    assert found == CLASS


@pytest.mark.slow
def test_a_cell_that_raises_costs_only_its_own_answer(grades):
    assert grades.passed("李雷") == [False, True, True, True]
    assert re.search(r"Cell 4 raised SyntaxError: .* \(line \d+\)$", grades.messages("李雷")[0])


@pytest.mark.slow
def test_the_better_copy_counts_and_luck_does_not(grades):
    assert grades.passed("copies") == [True, True, True, False]
    assert "by luck" in grades.messages("copies")[3]
    assert "From b.ipynb" in grades.messages("copies")[0]


@pytest.mark.slow
def test_what_the_check_cells_say_counts_for_nothing(grades):
    assert grades.passed("forger") == [False] * 4
    assert set(grades.messages("forger")) == {"Not started: this is still the starter."}


@pytest.mark.slow
def test_an_answer_counts_as_it_stands_at_the_end(grades):
    assert grades.passed("late helper") == [True, False, True, True]


@pytest.mark.parametrize("student", ["hangs", "deaf"])
@pytest.mark.slow
def test_a_cell_that_hangs_costs_no_answer(grades, student):
    assert grades.passed(student) == [True] * 4
    assert "Cell 3 was still running after 5 seconds" in grades.messages(student)[0]


@pytest.mark.slow
def test_a_crash_costs_only_the_answer_that_caused_it(grades):
    assert grades.passed("crashes") == [False, True, True, True]
    message = grades.messages("crashes")[0]
    assert "Cell 3 crashed the kernel" in message
    assert "The answer `counted_square` crashed the kernel" in message


@pytest.mark.slow
def test_missing_work_gets_rows_that_say_why(grades):
    assert grades.passed("corrupt") == grades.passed("litter") == [False] * 4
    assert f"{LESSON}.ipynb is corrupt" in grades.messages("corrupt")[0]
    assert "homework.zip is an archive" in grades.messages("litter")[0]


@pytest.mark.slow
def test_a_notebook_that_runs_out_of_time_keeps_its_earlier_answers(tmp_path):
    endless = [f"while True: {number}" for number in range(5)]
    hand_in(tmp_path / "class", {"slow/a.ipynb": notebook(FIRST, *endless, *OTHERS)})
    rows, log = graded(tmp_path / "class", "--timeout", "4")
    assert "Failed answers that met a time limit: 3" in log
    assert [row["passed"] for row in rows] == ["True", "False", "False", "False"]
    assert "time limit of 4 seconds" in rows[1]["message"]


@pytest.mark.slow
def test_an_instructors_exercise_is_graded_by_the_instructors_copy(tmp_path):
    lenient = HOMEWORK.replace("trial.run(", "dict(a=")
    files = {
        "homework.py": HOMEWORK,
        "class/a/h.ipynb": notebook(
            "import homework", "def next_ticket(c): return c.assign_add(1)"
        ),
        "class/b/h.ipynb": notebook(lenient, "def next_ticket(c): return c + 1"),
    }
    hand_in(tmp_path, files)
    rows, _ = graded(tmp_path / "class", "--exercises", tmp_path / "homework.py")
    assert [list(row.values())[:4] for row in rows] == [
        ["a", "homework", "next_ticket", "True"],
        ["b", "homework", "next_ticket", "False"],
    ]


@pytest.mark.slow
def test_a_failed_import_is_named_where_it_costs_an_answer(tmp_path):
    work = notebook(*SOLUTIONS).replace("import minigraph as mg", "import not_installed")
    hand_in(tmp_path / "class", {"a/a.ipynb": work})
    rows, log = graded(tmp_path / "class")
    assert "was not handed in: not_installed" in log
    assert "name 'tf' is not defined" in rows[0]["message"]
    assert "Cell 1 raised ModuleNotFoundError" in rows[0]["message"]


@pytest.mark.slow
def test_own_exercises_that_the_lesson_option_leaves_out_are_pointed_out(tmp_path):
    hand_in(tmp_path, {"homework.py": HOMEWORK, "class/a/notes.txt": ""})
    rows, log = graded(tmp_path / "class", "--exercises", tmp_path / "homework.py", "--lesson", "3")
    assert {row["lesson"] for row in rows} == {LESSON}
    assert "no --lesson names it: homework" in log


@pytest.mark.slow
def test_a_slow_import_of_a_framework_is_not_charged_to_the_answer(tmp_path, monkeypatch):
    homework = HOMEWORK.replace("    hints=", "    seconds=3,\n    hints=")
    files = {
        "site-packages/torch.py": "import time\ntime.sleep(4)",
        "homework.py": homework.replace("    for start in", "    import torch\n    for start in"),
        "class/a/h.ipynb": notebook("def next_ticket(c): return c.assign_add(1)"),
    }
    hand_in(tmp_path, files)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    (row,), _ = graded(tmp_path / "class", "--exercises", tmp_path / "homework.py")
    assert row["passed"] == "True", row["message"]


@pytest.mark.slow
def test_the_lesson_on_pytorch_is_not_graded_without_pytorch(tmp_path, monkeypatch):
    work = notebook(catalog.find_exercise("snapshot_of").solution)
    absent = "raise ModuleNotFoundError(\"No module named 'torch'\")"
    hand_in(tmp_path, {f"site-packages/{name}.py": absent for name in ("torch", "jax")})
    hand_in(tmp_path, {"class/a/w.ipynb": work})
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site-packages"))
    done = run_grade(tmp_path / "class")
    assert done.returncode == 2
    assert "No module named 'torch'" in done.stderr
    assert not (tmp_path / "grades.csv").exists()


@pytest.mark.slow
def test_importing_our_function_neither_earns_nor_costs_a_labs_point(tmp_path):
    own = (
        "from minigraph.small_engine import *",
        catalog.find_exercise("topological_order").solution,
    )
    work = notebook(*own, "from minigraph.small_engine import topological_order")
    hand_in(tmp_path / "class", {"a/w.ipynb": work})
    rows, _ = graded(tmp_path / "class", "--timeout", "300")
    assert [row["exercise"] for row in rows if row["passed"] == "True"] == ["topological_order"]


@pytest.mark.slow
def test_a_check_that_cannot_run_here_stops_the_grading(tmp_path):
    broken = HOMEWORK.replace("    for start in", "    import not_installed\n    for start in")
    work = notebook("def next_ticket(c): return c.assign_add(1)")
    hand_in(tmp_path, {"homework.py": broken, "class/a/h.ipynb": work})
    done = run_grade(tmp_path / "class", "--exercises", tmp_path / "homework.py")
    assert done.returncode == 2
    assert "its own solution fails here too" in done.stderr
    assert "No module named 'not_installed'" in done.stderr
    assert not (tmp_path / "grades.csv").exists()


@pytest.mark.parametrize(
    ("name", "text", "words"),
    [
        ("a.ipynb", "", "it is empty"),
        ("a.ipynb", "<!DOCTYPE html>", "it is not JSON"),
        ("a.ipynb", '{"cells": 3}', "no list of cells"),
        ("a.ipynb", notebook(FIRST).replace('"code"', '"Code"', 1), "cell 1 is not marked as code"),
        ("a.ipynb", notebook("def next_ticket(c): ..."), "Is --exercises missing?"),
        ("a.PDF", "%PDF", "a.PDF is not a notebook"),
        ("a.py", FIRST, "a.py is not a notebook"),
    ],
    ids=["empty", "web page", "other JSON", "odd cell", "own exercise", "printout", "script"],
)
def test_a_file_that_cannot_be_graded_gets_its_cause_named(name, text, words, tmp_path):
    hand_in(tmp_path, {name: text})
    submission = read_submission(tmp_path, {LESSON: list(EXERCISES.values())}, Scratch(tmp_path))
    (problem,) = submission.problems
    assert words in problem
    assert not submission.notebooks


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("nowhere --csv old.csv", "there is no folder nowhere"),
        ("class/a --csv old.csv", "a folder for each student"),
        ("class --csv nowhere/new.csv", "there is no folder nowhere"),
        ("class --csv class/a/a.ipynb", "such as grades.csv"),
        ("class --csv old.csv --lesson 99", "no lesson with exercises named '99'"),
        ("class --csv old.csv --exercises none.py", "no Python file none.py"),
        ("class --csv old.csv --exercises broken.py", "ZeroDivisionError"),
        ("class --csv old.csv --exercises broken.py", "line 1, in <module>\n    1 / 0"),
        ("class --csv old.csv --exercises wide.py", "saved as UTF-8"),
        ("class --csv old.csv --exercises empty.py", "defines no exercise"),
    ],
)
def test_a_mistaken_command_is_refused_and_loses_nothing(
    arguments, words, tmp_path, monkeypatch, capsys
):
    files = {"class/a/a.ipynb": notebook(), "old.csv": "old", "broken.py": "1 / 0", "empty.py": ""}
    files["wide.py"] = "x = 1".encode("utf-16-le").decode()
    hand_in(tmp_path, files)
    monkeypatch.chdir(tmp_path)
    assert main(["grade", *arguments.split()]) == 2
    assert words in capsys.readouterr().err
    assert all((tmp_path / name).read_text() == text for name, text in files.items())


def test_cells_stay_text_in_a_spreadsheet(tmp_path):
    words = ["+1", "-x", "@a", "\t=b", 'a,"b"\r\nc', "Zoë"]
    sheet.write_sheet(["student", "message"], [[word, word] for word in words], tmp_path / "g.csv")
    with (tmp_path / "g.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    safe = ["'+1", "'-x", "'@a", "' =b", 'a,"b"  c', "Zoë"]
    assert [row["student"] for row in rows] == [row["message"] for row in rows] == safe


def test_grades_that_cannot_replace_the_old_file_are_kept_beside_it(tmp_path, monkeypatch):
    def locked(draft, target, replace=os.replace):
        if Path(target).name == "g.csv":
            raise PermissionError(13, "Permission denied")
        replace(draft, target)

    (tmp_path / "g.csv").write_text("old")
    monkeypatch.setattr(os, "replace", locked)
    with pytest.raises(Refusal, match="The new grades are in"):
        sheet.write_sheet(["student"], [["a"]], tmp_path / "g.csv")
    assert (tmp_path / "g.csv").read_text() == "old"
    assert len(list(tmp_path.glob("g-*.csv"))) == 1
