"""The files that `minigraph grade` writes, and when it writes none."""

import csv
import html
import io
import json
import os
import re
import sys
from dataclasses import replace

import nbformat
import pytest

from minigraph.classroom.grading import whole_class
from minigraph.classroom.grading.marks import Mark
from minigraph.cli import main
from minigraph.course import catalog
from minigraph.pictures.view_models.choices import Choices
from tests.classroom.test_downloads import OTHER_LESSON, WORK, zipped
from tests.classroom.test_grading import (
    EXERCISES,
    FIRST,
    IMPORTS,
    OTHERS,
    SOLUTIONS,
    STARTERS,
    hand_in,
    notebook,
)


def with_choice(text, first):
    saved, choices = json.loads(text), Choices("unfetched_update", first, "0")
    saved["cells"][0]["outputs"] = [{"data": choices.as_output()}, None]
    return json.dumps(saved)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    home = tmp_path_factory.mktemp("reports")
    cells = [nbformat.v4.new_code_cell(source) for source in (IMPORTS, *SOLUTIONS)]
    racy = EXERCISES["mean_then_reset"].wrong[0]
    files = {
        "<b>=ada_LATE_1_11_a.ipynb": with_choice(notebook(*SOLUTIONS[:3], racy), "3"),
        "bo_2_12_b.ipynb": with_choice(notebook(STARTERS[0], FIRST, *OTHERS[:2]), "3"),
        "cy_3_13_old.ipynb": nbformat.writes(nbformat.v4.new_notebook(cells=cells), version=3),
        "di_4_14_all.zip": zipped(
            home / "own.zip", {"x.ipynb": with_choice(WORK, "1")}
        ).read_bytes(),
        "ed_5_15_typo.ipynb": notebook(f"{FIRST} +", f"d{OTHERS[0]}", *STARTERS[2:]),
        "flo_6_16_cut.ipynb": WORK[:50],
    }
    options = ["--csv", home / "grades.csv", "--reports", home / "reports"]
    assert main([*map(str, ["grade", zipped(home / "all.zip", files), *options])]) == 0
    return home


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


@pytest.mark.slow
def test_the_gradebook_has_a_row_for_each_student(graded):
    assert rows_of(graded / "reports/gradebook.csv") == [
        ["student", "id", "email", "late", *EXERCISES, "total", "possible"],
        ["<b>=ada", "1", "", "late", *"1110", "3", "4"],
        ["bo", "2", "", "", *"1110", "3", "4"],
        ["cy", "3", "", "", *"1111", "4", "4"],
        ["di", "4", "", "", *"1111", "4", "4"],
        ["ed", "5", "", "", *"0000", "0", "4"],
        ["flo", "6", "", "", *"0000", "0", "4"],
    ]


@pytest.mark.slow
def test_an_answer_that_is_defined_twice_is_pointed_out(graded):
    row = rows_of(graded / "grades.csv")[5]
    assert row[:4] == ["bo", "03-only-what-is-needed", "counted_square", "True"]
    assert "defined twice, in cell 2 and cell 3" in row[4]


@pytest.mark.slow
def test_feedback_has_the_failure_and_its_stepper_and_no_one_elses_name(graded):
    page = (graded / "reports/feedback/b-ada-1.html").read_text(encoding="utf-8")
    assert "Feedback for &lt;b&gt;=ada" in page
    assert "Points: 3 of 4" in page
    assert "only by luck" in page
    assert html.unescape(page).count("data-parcel=") == 1
    assert '<iframe title="Stepper" sandbox="allow-scripts"' in page
    assert len(os.listdir(graded / "reports/feedback")) == 6


@pytest.mark.slow
def test_the_class_page_puts_the_commonest_trouble_first(graded):
    page = (graded / "reports/class.html").read_text(encoding="utf-8")
    assert page.index("mean_then_reset") < page.index("counted_square")
    assert page.index("2 of 3") < page.index("That would be true if a run") < page.index("1 of 3")


@pytest.mark.slow
def test_the_class_page_tells_broken_work_from_work_that_was_not_tried(graded):
    page = (graded / "reports/class.html").read_text(encoding="utf-8")
    lines = re.sub("</?span.*?>", "", page).split("<tr>")[1:6]
    heading, *rows = (re.findall(r"<t[hd]>(.*?)</t[hd]>", line, re.DOTALL) for line in lines)
    assert heading[1:6] == ["Passed", "Failed", "Not tried", "Unreadable file", "Not handed in"]
    counts = {name: "".join(row[1:6]) for row in rows for name in EXERCISES if name in row[0]}
    assert counts == dict(zip(EXERCISES, ["41010", "41010", "40110", "21210"], strict=True))


@pytest.mark.parametrize(
    ("options", "words"),
    [("", "--reports FOLDER"), ("--reports class/r", "outside"), ("--reports x/r", "not a folder")],
)
def test_nowhere_to_write_is_refused_before_grading(options, words, tmp_path, monkeypatch, capsys):
    hand_in(tmp_path, {"class/a/a.ipynb": WORK, "x": ""})
    monkeypatch.chdir(tmp_path)
    assert main(["grade", "class", *options.split()]) == 2
    printed = capsys.readouterr()
    assert words in printed.err
    assert not printed.out


@pytest.fixture
def grade(tmp_path, monkeypatch, capsys):
    """Run the command with no kernels: an answer passes if it is the text of the solution."""

    def mark(notebook, names, settings, cancel):
        solutions = {name: catalog.find_exercise(name).solution for name in names}
        solved = {name for name in names if solutions[name] in notebook.code.values()}
        return {name: Mark("passed" if name in solved else "failed", "") for name in names}

    def grade(files, *options):
        hand_in(tmp_path, files)
        status = main(["grade", "class", "--reports", "r", "--unconfined", *options])
        return status, "".join(capsys.readouterr())

    monkeypatch.setattr(whole_class, "mark", mark)
    monkeypatch.chdir(tmp_path)
    return grade


OWN = notebook("def thrice(x): return 3 * x", 'mg.check("thrice")')
MIXED = notebook(*SOLUTIONS, "def thrice(x): return 3 * x", 'mg.check("thrice")')


@pytest.mark.parametrize(
    ("a", "b", "options"),
    [
        (OWN, OWN, []),
        (OWN, WORK, []),
        (MIXED, MIXED, []),
        (OWN, OWN, ["--lesson", "3"]),
        (notebook("def thrice(x): ..."), "", []),
    ],
    ids=["all", "one", "beside a lesson", "another lesson", "no check cells"],
)
def test_forgetting_the_exercises_writes_no_marks(a, b, options, grade, tmp_path):
    status, printed = grade({"class/a/w.ipynb": a, "class/b/w.ipynb": b}, *options)
    assert status == 2
    assert "--exercises" in printed
    assert not (tmp_path / "r").exists()


@pytest.mark.parametrize(("work", "options"), [(MIXED, []), (OWN, ["--lesson", "3"])], ids="ab")
def test_one_students_unknown_exercise_does_not_stop_the_class(work, options, grade, tmp_path):
    assert grade({"class/a/w.ipynb": work, "class/b/w.ipynb": WORK}, *options)[0] == 0
    assert rows_of(tmp_path / "r/gradebook.csv")[2][-2:] == ["4", "4"]


def test_a_class_with_nothing_readable_is_refused_unless_the_lesson_is_named(grade, tmp_path):
    status, printed = grade({"class/a/mine.ipynb": "[]"})
    assert status == 2
    assert "mine.ipynb is corrupt" in printed
    assert grade({}, "--lesson", "3")[0] == 0
    assert rows_of(tmp_path / "r/gradebook.csv")[1][-2:] == ["0", "4"]


def test_an_open_problem_counts_only_if_some_notebook_has_it(grade, tmp_path, monkeypatch):
    old = list(EXERCISES.values())
    new = replace(old[0], name="open_problem", solution="")
    monkeypatch.setattr(catalog, "exercises", lambda: {x.name: x for x in [*old, new]})
    assert "no notebook has it: open_problem" in grade({"class/a/w.ipynb": WORK})[1]
    assert rows_of(tmp_path / "r/gradebook.csv")[1][-2:] == ["4", "4"]
    grade({"class/b/w.ipynb": notebook(*SOLUTIONS, "open_problem = ...")})
    assert rows_of(tmp_path / "r/gradebook.csv")[1][-2:] == ["4", "5"]


def test_files_of_an_earlier_grading_are_moved_aside(grade, tmp_path):
    files = {"class/a/w.ipynb": WORK, "class/b/w.ipynb": WORK, "list.csv": "Name\na\nb"}
    grade(files | {"r/feedback/notes.txt": "mine"}, "--roster", "list.csv")
    (tmp_path / "class/b").rename(tmp_path / "class/c")
    assert "earlier grading" in grade({})[1]
    assert sorted(os.listdir(tmp_path / "r/feedback")) == ["a.html", "c.html", "notes.txt"]
    assert sorted(x.name for x in tmp_path.glob("r/outdated-*/*")) == ["b.html", "upload.csv"]


def test_a_name_that_the_output_cannot_encode_does_not_stop_the_run(grade, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="cp1252"))
        assert grade({"class/Łukasz/w.ipynb": WORK})[0] == 0
    assert rows_of(tmp_path / "r/gradebook.csv")[1][0] == "Łukasz"


def test_students_with_one_name_keep_separate_rows(grade, tmp_path):
    names = ["lee_1_11_w.ipynb", "lee_2_12_w.ipynb", "ng_3_13_w.ipynb"]
    grade({f"class/{name}": WORK for name in names}, "--csv", "g.csv")
    assert [row[0] for row in rows_of(tmp_path / "g.csv")[1::4]] == ["lee (1)", "lee (2)", "ng"]


def test_a_stray_lesson_does_not_lower_the_marks_that_are_imported(grade, tmp_path):
    files = {f"class/{name}/w.ipynb": WORK for name in "ab"} | {"list.csv": "Name\na\nb"}
    status, printed = grade(files | {"class/a/x.ipynb": OTHER_LESSON}, "--roster", "list.csv")
    assert status == 2
    assert "Add --lesson" in printed
    assert grade({}, "--roster", "list.csv", "--lesson", "3")[0] == 0
    assert rows_of(tmp_path / "r/upload.csv") == [["Name", "minigraph"], ["a", "4"], ["b", "4"]]


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such permissions")
def test_only_the_owner_can_read_new_files(grade, tmp_path):
    grade({"class/a/w.ipynb": WORK, "list.csv": "Name\na"}, "--roster", "list.csv")
    assert [path.stat().st_mode & 0o777 for path in tmp_path.glob("r/**/*.*")] == [0o600] * 4
