"""`minigraph grade` on what learning platforms give, and the reports that it writes."""

import csv
import json
import os
import zipfile
from pathlib import Path

import nbformat
import pytest

from minigraph.classroom.grading import archives
from minigraph.classroom.grading.roster import read_roster
from minigraph.classroom.refusal import Refusal
from minigraph.cli import main
from minigraph.course import catalog
from minigraph.pictures.view_models.choices import Choices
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

WORK = notebook(*SOLUTIONS)
OTHER_LESSON = notebook(*(x.solution for x in catalog.find_lesson("05")))
WHEN = "attempt_2026-01-31-14-05-09"
LISTING = """\
---
submission_7:
  :submitters:
  - :name: Ada Lovelace
    :sid: '007'
    :email: ada@example.org
  - :name: Zoë
    :sid: 0123
  :created_at: 2026-01-31 14:05:09.000000000 Z
"""
LAYOUTS = {
    "Canvas": (
        {
            "lovelaceada_LATE_101_9001_week_3_1_work-1.ipynb": WORK,
            "lovelaceada_LATE_101_9002_helper-1.py": "",
            "lee_102_9003_work.ipynb": WORK,
            "lee_103_text.html": "",
        },
        [("lee (102)", "102", 1), ("lee (103)", "103", 0), ("lovelaceada", "101", 1)],
    ),
    "Canvas, anonymous": (
        {"LATE_anon_a1B2c_9001_work.ipynb": WORK, "anon_Zz9Yx_9002_work.ipynb": WORK},
        [("anon (a1B2c)", "a1B2c", 1), ("anon (Zz9Yx)", "Zz9Yx", 1)],
    ),
    "Moodle": (
        {
            "Ada Lovelace_101_assignsubmission_file_/work.ipynb": WORK,
            "Ada Lovelace_101_assignsubmission_onlinetext_/onlinetext.html": "",
            "李雷_102_assignsubmission_file/week 3/work.ipynb": WORK,
        },
        [("Ada Lovelace", "101", 1), ("李雷", "102", 1)],
    ),
    "Moodle, flat": (
        {"Ada Lovelace_101_assignsubmission_file_work.ipynb": WORK},
        [("Ada Lovelace", "101", 1)],
    ),
    "Blackboard": (
        {
            f"HW_3_a_l_{WHEN}.txt": "Name: Ada Lovelace (a_l)\r\nAssignment: HW_3",
            f"HW_3_a_l_{WHEN}_work.ipynb": WORK,
            "HW_3_a_l_attempt_2026-02-01-09-00-00_work.ipynb": WORK,
            f"HW_3_4711_{WHEN}_work.ipynb": WORK,
        },
        [("4711", "4711", 1), ("Ada Lovelace", "a_l", 2)],
    ),
    "Gradescope": (
        {
            "assignment_5_export/submission_7/work.ipynb": WORK,
            "assignment_5_export/submission_8/work.ipynb": WORK,
            "assignment_5_export/submission_metadata.yml": LISTING,
        },
        [("Ada Lovelace", "007", 1), ("submission_8", "8", 1), ("Zoë", "0123", 1)],
    ),
    "a folder for each": (
        {"a/1/x.ipynb": WORK, "a/2/x.ipynb": OTHER_LESSON, "b/x.ipynb": WORK},
        [("a", "", 2), ("b", "", 1)],
    ),
    "a folder for each, and one student": ({"a/week 3/x.ipynb": WORK}, [("a", "", 1)]),
    "a file for each": ({"a.ipynb": WORK, "b.ipynb": WORK}, [("a", "", 1), ("b", "", 1)]),
}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


@pytest.fixture
def roster(tmp_path_factory):
    def read(download, within=None):
        scratch = archives.Scratch(tmp_path_factory.mktemp("scratch"))
        return read_roster(
            download, within and Path(within), catalog.exercises_by_lesson(), scratch
        )

    return read


def found(roster):
    return [(x.label, x.person.id, len(x.submission.notebooks)) for x in roster.students]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_zip_and_its_folder_give_the_same_students(layout, roster, tmp_path):
    files, students = LAYOUTS[layout]
    files = files | {"__MACOSX/._x.ipynb": "", ".DS_Store": ""}
    hand_in(tmp_path / "folder", files)
    for download in tmp_path / "folder", zipped(tmp_path / "all.zip", files):
        assert sorted(found(roster(download))) == sorted(students)
        assert layout.partition(",")[0] in roster(download).layout


def test_a_platforms_download_is_found_inside_a_folder_and_keeps_its_files_together(
    roster, tmp_path
):
    hand_in(tmp_path / "downloads/submissions", LAYOUTS["Canvas"][0])
    *others, ada = roster(tmp_path).students
    assert [student.is_late for student in (*others, ada)] == [False, False, True]
    beside = ada.submission.notebooks[0].path.parent
    assert sorted(os.listdir(beside)) == ["helper.py", "week_3_1_work-1.ipynb"]


@pytest.mark.parametrize(
    ("names", "within", "students"),
    [
        ("Homework 3/a/x.ipynb,Homework 3/b/x.ipynb", "Homework 3", "a b"),
        ("Homework 3/a/x.ipynb,Homework 3/b/x.ipynb", ".", "Homework 3"),
        ("all/HW/a/x.ipynb,all/HW/b/x.ipynb", "all/HW", "a b"),
        ("HW/a.ipynb,HW/b.ipynb", "HW", "a b"),
        ("S1/a/x.ipynb,S1/b/x.ipynb,S2/c/x.ipynb,S2/d/x.ipynb", "S1", "a b"),
        ("a.ipynb", ".", "a"),
    ],
)
def test_an_ambiguous_layout_stops_and_its_advice_works(names, within, students, roster, tmp_path):
    download = zipped(tmp_path / "all.zip", dict.fromkeys(names.split(","), WORK))
    with pytest.raises(Refusal, match="ambiguous") as refusal:
        roster(download)
    assert f"--students-in {within}" in str(refusal.value).replace('"', "")
    assert " ".join(student.label for student in roster(download, within).students) == students


def test_two_kinds_of_download_together_are_refused(roster, tmp_path):
    hand_in(tmp_path, LAYOUTS["Canvas"][0] | LAYOUTS["Moodle"][0])
    with pytest.raises(Refusal, match=r"ambiguous.*Moodle.*Canvas"):
        roster(tmp_path)


def test_a_zip_writes_nothing_outside_its_scratch_folder(tmp_path):
    (tmp_path / "scratch").mkdir()
    names = ["../../out.txt", f"{tmp_path}/absolute.txt", "a\\b.txt"]
    scratch = archives.Scratch(tmp_path / "scratch")
    folder = scratch.unpack(zipped(tmp_path / "all.zip", dict.fromkeys(names, "")))
    assert all(path.is_relative_to(folder) for path in tmp_path.rglob("*.txt"))
    assert (folder / "a/b.txt").is_file()


@pytest.mark.parametrize(("limit", "words"), [("MAX_FILES", "unpacked files"), ("MAX_BYTES", "GB")])
def test_a_zip_past_a_limit_is_refused(limit, words, roster, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, limit, 1)
    with pytest.raises(Refusal, match=words):
        roster(zipped(tmp_path / "all.zip", {"a/x.ipynb": WORK, "b/x.ipynb": WORK}))


def test_a_download_that_was_cut_short_is_refused(roster, tmp_path):
    whole = zipped(tmp_path / "all.zip", {"a/x.ipynb": WORK})
    whole.write_bytes(whole.read_bytes()[:-30])
    with pytest.raises(Refusal, match="cannot be unpacked"):
        roster(whole)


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
    }
    options = ["--csv", home / "grades.csv", "--reports", home / "reports"]
    assert main([*map(str, ["grade", zipped(home / "all.zip", files), *options])]) == 0
    return home


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_the_gradebook_has_a_row_for_each_student(graded):
    assert rows_of(graded / "reports/gradebook.csv") == [
        ["student", "id", "email", "late", *EXERCISES, "total", "possible"],
        ["<b>=ada", "1", "", "late", *"1110", "3", "4"],
        ["bo", "2", "", "", *"1110", "3", "4"],
        ["cy", "3", "", "", *"1111", "4", "4"],
        ["di", "4", "", "", *"1111", "4", "4"],
    ]


def test_an_answer_that_is_defined_twice_is_pointed_out(graded):
    row = rows_of(graded / "grades.csv")[5]
    assert row[:4] == ["bo", "03-only-what-is-needed", "counted_square", "True"]
    assert "defined twice, in cell 2 and cell 3" in row[4]


def test_feedback_has_the_failure_and_its_stepper_and_no_one_elses_name(graded):
    page = (graded / "reports/feedback/b-ada-1.html").read_text(encoding="utf-8")
    assert "Feedback for &lt;b&gt;=ada" in page
    assert "Points: 3 of 4" in page
    assert "only by luck" in page
    assert page.count("data-parcel=") == 1
    assert len(os.listdir(graded / "reports/feedback")) == 4


def test_the_class_page_puts_the_commonest_trouble_first(graded):
    page = (graded / "reports/class.html").read_text(encoding="utf-8")
    assert page.index("mean_then_reset") < page.index("counted_square")
    assert page.index("2 of 3") < page.index("That would be so if a run") < page.index("1 of 3")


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
