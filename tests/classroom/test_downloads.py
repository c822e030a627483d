"""Finding the students in what learning platforms give. No kernel is started here."""

import os
import unicodedata
import zipfile
from pathlib import Path

import pytest

from minigraph.classroom.grading import archives
from minigraph.classroom.grading.layouts import DownloadReader
from minigraph.classroom.grading.people import Person
from minigraph.classroom.refusal import Refusal
from minigraph.course import catalog
from tests.classroom.test_grading import (
    SOLUTIONS,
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
submission_9:
  :submitters:
  - :name: Cy
    :sid: '9'
"""
LAYOUTS = {
    "Canvas": (
        {
            "lovelaceada_LATE_101_9001_week_3_1_work-1.ipynb": WORK,
            "lovelaceada_LATE_101_9002_helper-1.py": "",
            "lee_102_9003_work.ipynb": WORK,
            "lee_103_text.html": "",
        },
        [("lee", "102", 1), ("lee", "103", 0), ("lovelaceada", "101", 1)],
    ),
    "Canvas, anonymous": (
        {"LATE_anon_a1B2c_9001_work.ipynb": WORK, "anon_Zz9Yx_9002_work.ipynb": WORK},
        [("anon", "a1B2c", 1), ("anon", "Zz9Yx", 1)],
    ),
    "Canvas, a quiz": (
        {
            "lovelace_ada101_question_55_9001_w.ipynb": WORK,
            "lovelace_ada101_question_56_9003_w.ipynb": OTHER_LESSON,
            "lee102_question_55_9002_w.ipynb": WORK,
        },
        [("lovelace_ada", "101", 2), ("lee", "102", 1)],
    ),
    "Canvas, names with numbers": (
        {
            "team_1_101_9001_w.ipynb": WORK,
            "team_2_LATE_102_9002_w.ipynb": WORK,
            "owls_103_9003_20260001_w.ipynb": WORK,
            "larks_LATE_104_9004_2026_w.ipynb": WORK,
        },
        [("team_1", "101", 1), ("team_2", "102", 1), ("owls", "103", 1), ("larks", "104", 1)],
    ),
    "Canvas, one student with two copies": (
        dict.fromkeys(
            ["a_1_11_x.ipynb", "a_1_12_y.ipynb", "b_2_13_x.ipynb", "c_3_14_.ipynb"], WORK
        ),
        [("a", "1", 2), ("b", "2", 1), ("c", "3", 1)],
    ),
    "Moodle, students with one name": (
        {
            ". Sari_102_assignsubmission_file/w.ipynb": WORK,
            "._. Sari_102_assignsubmission_file": "",
            "Wati ._103_assignsubmission_file/w.ipynb": WORK,
            ".Dewi_104_assignsubmission_file_w.ipynb": WORK,
        },
        [("Sari", "102", 1), ("Wati", "103", 1), (".Dewi", "104", 1)],
    ),
    "Moodle, groups": (
        {
            "Team A_7_assignsubmission_file/w.ipynb": WORK,
            "Owls_8_assignsubmission_file/w.ipynb": WORK,
            "Default group_assignsubmission_file/w.ipynb": WORK,
        },
        [("Team A", "group 7", 1), ("Owls", "group 8", 1), ("Default group", "", 1)],
    ),
    "Blackboard, in another language": (
        {
            "HA_3_1001_Versuch_2026-01-31-14-05-09.txt": "Name: Ada Lovelace (1001)",
            "HA_3_1001_Versuch_2026-01-31-14-05-09_w.ipynb": WORK,
            "HA_3_1002_Versuch_2026-01-31-14-05-10_w.ipynb": WORK,
        },
        [("Ada Lovelace", "1001", 1), ("1002", "1002", 1)],
    ),
    "Blackboard, with no receipts": (
        {f"HW_a_l_{WHEN}_w.ipynb": WORK, f"HW_b_l_{WHEN}_w.ipynb": WORK},
        [("a_l", "a_l", 1), ("b_l", "b_l", 1)],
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
        [("Ada Lovelace", "007", 1), ("submission_8", "", 1), ("Zoë", "0123", 1), ("Cy", "9", 0)],
    ),
    "by file or folder, several lessons": (
        {"a/1/x.ipynb": WORK, "a/2/x.ipynb": OTHER_LESSON, "b/x.ipynb": WORK},
        [("a", "", 2), ("b", "", 1)],
    ),
    "by file or folder, one student": ({"a/week 3/x.ipynb": WORK}, [("a", "", 1)]),
    "by file or folder, files": ({"a.ipynb": WORK, "b.ipynb": WORK}, [("a", "", 1), ("b", "", 1)]),
}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


@pytest.fixture
def read(tmp_path_factory):
    def read(download, students_in=None, **options):
        scratch = archives.Scratch(tmp_path_factory.mktemp("scratch"))
        reader = DownloadReader(catalog.exercises_by_lesson(), scratch, **options)
        return reader.read(download, students_in and Path(students_in))

    return read


def found(download):
    return [(x.person.name, x.person.id, len(x.submission.notebooks)) for x in download.students]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_zip_and_its_folder_give_the_same_students(layout, read, tmp_path):
    files, students = LAYOUTS[layout]
    files = files | {"__MACOSX/._x.ipynb": "", ".DS_Store": ""}
    hand_in(tmp_path / "folder", files)
    for download in tmp_path / "folder", zipped(tmp_path / "all.zip", files):
        assert sorted(found(read(download))) == sorted(students)
        assert layout.partition(",")[0] in str(read(download))


def test_a_platforms_download_is_found_inside_a_folder_and_keeps_its_files_together(read, tmp_path):
    hand_in(tmp_path / "downloads/submissions", LAYOUTS["Canvas"][0])
    *others, ada = read(tmp_path).students
    assert [student.is_late for student in (*others, ada)] == [False, False, True]
    beside = ada.submission.notebooks[0].path.parent
    assert sorted(os.listdir(beside)) == ["helper-1.py", "helper.py", "week_3_1_work-1.ipynb"]


@pytest.mark.parametrize(
    ("names", "within", "students"),
    [
        ("Homework 3/a/x.ipynb,Homework 3/b/x.ipynb", "Homework 3", "a b"),
        ("Homework 3/a/x.ipynb,Homework 3/b/x.ipynb", ".", "Homework 3"),
        ("all/HW/a/x.ipynb,all/HW/b/x.ipynb", "all/HW", "a b"),
        ("HW/a.ipynb,HW/b.ipynb", "HW", "a b"),
        ("S1/a/x.ipynb,S1/b/x.ipynb,S2/c/x.ipynb,S2/d/x.ipynb", "S1", "a b"),
        ("S1/a.ipynb,S1/b.ipynb,S2/c.ipynb,S2/d.ipynb", "S1", "a b"),
        ("S1/a_1_11_x.ipynb,S1/b_2_12_x.ipynb,S2/c_3_13_x.ipynb", "S1", "a b"),
        ("a.ipynb", ".", "a"),
    ],
)
def test_an_ambiguous_layout_stops_and_its_advice_works(names, within, students, read, tmp_path):
    download = zipped(tmp_path / "all.zip", dict.fromkeys(names.split(","), WORK))
    with pytest.raises(Refusal, match="ambiguous") as refusal:
        read(download)
    assert f"--students-in {within}" in str(refusal.value).replace('"', "")
    assert " ".join(student.person.name for student in read(download, within).students) == students


@pytest.mark.parametrize(
    "names",
    [
        "hw_3_1001_ada hw_3_1002_bob hw_3_1003_cy",
        "hw_3_1001_ada hw_3_1002_bob homework_3_1003_cy",
        "hw_3_1001_ada hw_3_1002_bob lab_4_1003_cy",
        "sec_1_1001_ada sec_1_1002_bob sec_2_1003_cy sec_3_1004_di",
        "ada_2026_01_work bob_2026_01_work",
        "hw_1001_3_ada hw_1002_4_bob",
        "lee_102_9003_work ada",
        "hw_3_final_2026-01-31-14-05-09_ada hw_3_final_2026-01-31-14-06-09_bob",
        "hw_3_ada_2026-01-31-14-05-09_w hw_3_bob_2026-01-31-14-05-09_w",
    ],
)
def test_names_that_fit_a_platform_by_chance_stop_and_the_advice_works(names, read, tmp_path):
    hand_in(tmp_path, {f"{name}.ipynb": WORK for name in names.split()})
    with pytest.raises(Refusal, match=r"ambiguous.*--layout plain"):
        read(tmp_path)
    assert found(read(tmp_path, layout="plain")) == [(x, "", 1) for x in sorted(names.split())]


def test_one_name_with_two_different_lessons_may_be_two_students(read, tmp_path):
    hand_in(tmp_path, {"hw_3_1001_ada.ipynb": WORK, "hw_3_1002_bob.ipynb": OTHER_LESSON})
    with pytest.raises(Refusal, match="--layout platform"):
        read(tmp_path)
    assert found(read(tmp_path, layout="platform")) == [("hw", "3", 2)]


def test_the_roster_confirms_a_canvas_student_only_if_the_name_agrees(read, tmp_path):
    hand_in(tmp_path, {"leebo_3_1001_a.ipynb": WORK, "leebo_3_1002_b.ipynb": WORK})
    assert found(read(tmp_path, enrolled=[Person("Lee, Bo", "3")])) == [("leebo", "3", 2)]
    with pytest.raises(Refusal, match="ambiguous"):
        read(tmp_path, enrolled=[Person("Lovelace, Ada", "3")])


def test_a_number_that_may_be_a_groups_or_a_users_needs_the_roster(read, tmp_path):
    hand_in(tmp_path, {"team_1_101_9001_w.ipynb": WORK, "team_2_102_9002_w.ipynb": WORK})
    with pytest.raises(Refusal, match=r"user 1 or 101\. Add --roster"):
        read(tmp_path)
    enrolled = [Person("Ada", "101"), Person("Bo", "102")]
    assert found(read(tmp_path, enrolled=enrolled)) == [("team_1", "101", 1), ("team_2", "102", 1)]


def test_the_roster_separates_a_quizs_id_from_a_name_that_ends_in_a_digit(read, tmp_path):
    hand_in(tmp_path, {"one_student1101_question_55_9001_w.ipynb": WORK})
    enrolled = [Person("One, Student1", "101"), Person("Ada", "1101")]
    assert found(read(tmp_path, enrolled=enrolled)) == [("one_student1", "101", 1)]


def test_each_blackboard_attempt_has_only_its_own_files(read, tmp_path):
    attempts = {WHEN: "first", "attempt_2026-02-01-09-00-00": "second"}
    for attempt, text in attempts.items():
        files = {"w.ipynb": notebook(f"# {text}", *SOLUTIONS), "helper.py": f"# {text}"}
        hand_in(tmp_path, {f"HW_ada_{attempt}_{name}": x for name, x in files.items()})
    (ada,) = read(tmp_path).students
    helpers = [
        (x.code[2], (x.path.parent / "helper.py").read_text()) for x in ada.submission.notebooks
    ]
    assert helpers == [("# first", "# first"), ("# second", "# second")]


def test_names_from_a_macos_zip_are_not_garbled(read, tmp_path):
    name = unicodedata.normalize("NFD", "Zoë Łukasz").encode()
    stand_in = "x" * len(name)  # zipfile would set the flag for UTF-8, which macOS leaves out
    download = zipped(tmp_path / "all.zip", {f"{stand_in}/w.ipynb": WORK, "b/w.ipynb": WORK})
    download.write_bytes(download.read_bytes().replace(stand_in.encode(), name))
    assert found(read(download)) == [("Zoë Łukasz", "", 1), ("b", "", 1)]


@pytest.mark.parametrize("folder", ["{}", "{}_1_assignsubmission_file"])
def test_a_link_to_another_students_work_is_not_followed(folder, read, tmp_path):
    ada, bo = tmp_path / folder.format("ada"), tmp_path / folder.format("bo").replace("1", "2")
    hand_in(ada, {"w.ipynb": WORK})
    bo.mkdir()
    (bo / "w.ipynb").symlink_to(ada / "w.ipynb")
    assert [count for *_, count in found(read(tmp_path))] == [1, 0]


def test_zips_that_together_pass_the_limit_cost_no_student_a_mark(read, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MAX_FILES", 1)
    for name in "ab":
        (tmp_path / name).mkdir()
        zipped(tmp_path / name / "own.zip", {"w.ipynb": WORK})
    with pytest.raises(Refusal, match="together"):
        read(tmp_path)


def test_two_kinds_of_download_together_are_refused(read, tmp_path):
    hand_in(tmp_path, LAYOUTS["Canvas"][0] | LAYOUTS["Moodle"][0])
    with pytest.raises(Refusal, match=r"ambiguous.*Moodle.*Canvas"):
        read(tmp_path)


def test_a_zip_writes_nothing_outside_its_scratch_folder(tmp_path):
    (tmp_path / "scratch").mkdir()
    names = ["../../out.txt", f"{tmp_path}/absolute.txt", "a\\b.txt"]
    scratch = archives.Scratch(tmp_path / "scratch")
    folder = scratch.unpack(zipped(tmp_path / "all.zip", dict.fromkeys(names, "")))
    assert all(path.is_relative_to(folder) for path in tmp_path.rglob("*.txt"))
    assert (folder / "a/b.txt").is_file()


@pytest.mark.parametrize(("limit", "words"), [("MAX_FILES", "unpacked files"), ("MAX_BYTES", "GB")])
def test_a_zip_past_a_limit_is_refused(limit, words, read, tmp_path, monkeypatch):
    monkeypatch.setattr(archives, limit, 1)
    with pytest.raises(Refusal, match=words):
        read(zipped(tmp_path / "all.zip", {"a/x.ipynb": WORK, "b/x.ipynb": WORK}))


def test_a_download_that_was_cut_short_is_refused(read, tmp_path):
    whole = zipped(tmp_path / "all.zip", {"a/x.ipynb": WORK})
    whole.write_bytes(whole.read_bytes()[:-30])
    with pytest.raises(Refusal, match="cannot be unpacked"):
        read(whole)
