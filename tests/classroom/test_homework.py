"""From an instructor's file to a handout, a checker and grades."""

import csv
import shlex
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

from minigraph.classroom.redaction import redacted
from minigraph.classroom.shell import python_command
from tests.classroom.test_grading import hand_in

HOMEWORK = '''
"""Note to self: secret."""
from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, verify

lesson = Lesson("week 3")
SOLUTION = "def thrice(x): return x * 3  # secret"
SECRET_INPUTS = [7001, 7002]


def try_secretly(answer, number):
    with Trial(f"x = {number}", hidden=True) as trial:
        trial.run(answer(tf.constant(number)), gives=3 * number)


@lesson.prediction("One and one?", choices={"2": "A secret reply.", "11": "No."}, right="2")
def one_and_one():
    return len("secret") - 4


@lesson.exercise(
    task="Give three times `x`.",
    points=2.5,
    starter="def thrice(x): ...",
    solution=SOLUTION,
    wrong=["def thrice(x): return x + 2  # secret"],
)
def thrice(answer):
    numbers = [1, 2]  # a secret comment
    for number in numbers:
        wanted = 3 * number
        with Trial(f"x = {number}") as trial:
            trial.run(answer(tf.constant(number)), gives=wanted)
    numbers = [7003]
    for number in numbers + [7004]:
        wanted = 3 * number
        with Trial(f"x = {number}", hidden=True) as trial:
            trial.run(answer(tf.constant(number)), gives=wanted)
    for number in SECRET_INPUTS:
        try_secretly(answer, number)


if __name__ == "__main__":
    verify(lesson)
'''
HAND_OUT = "course out --exercises week3.py --lesson 'week 3'"
HARD_CODED = "def thrice(x): return tf.where(x < 2, 3, 6)"


def minigraph(folder, arguments):
    command = [sys.executable, "-m", "minigraph", *shlex.split(arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = tmp_path_factory.mktemp("homework")
    hand_in(home, {"week3.py": "\ufeff" + HOMEWORK.replace("\n", "\r\n")})
    done = minigraph(home, HAND_OUT)
    assert done.returncode == 0, done.stderr
    return home


def test_the_handout_and_the_checker_give_nothing_away(home):
    assert sorted(path.name for path in (home / "out").glob("*.*")) == ["week 3.ipynb", "week3.py"]
    for path in (home / "out").glob("*.*"):
        text = path.read_text(encoding="utf-8")
        assert [
            x for x in ("secret", "SECRET", "right=", "hidden", "7001", "7003", "7004") if x in text
        ] == []
    assert "Give three times `x`." in (home / "out/week 3.ipynb").read_text(encoding="utf-8")


def test_hard_coding_passes_the_checker_and_fails_the_grader(home):
    for student, answer in ("ada", "def thrice(x): return x + x + x"), ("bo", HARD_CODED):
        work = nbformat.read(home / "out/week 3.ipynb", as_version=4)
        (cell,) = (cell for cell in work.cells if cell.source == "def thrice(x): ...")
        cell.source = answer
        work.cells.append(nbformat.v4.new_code_cell('mg.predict("one_and_one").answer("B")'))
        NotebookClient(work, resources={"metadata": {"path": home / "out"}}).execute()
        saved = nbformat.writes(work)
        assert "✓ Passed" in saved
        assert "Not B" in saved
        checker = (home / "out/week3.py").read_text(encoding="utf-8")
        hand_in(home / "class" / student, {"work.ipynb": saved, "week3.py": checker})
    assert minigraph(home, "grade class --exercises week3.py --reports reports").returncode == 0
    with (home / "reports/gradebook.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["total"] for row in csv.DictReader(file)] == ["2.5", "0"]
    assert "2 of 2" in (home / "reports/class.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('{number}") as', '{number}", hidden=True) as', "is not hidden"),
        ("x * 3  #", "x * 4  #", "the solution of `thrice` fails"),
        ("points=2.5", "hints=[SOLUTION]", "stands outside `solution`"),
        ('with Trial(f"x = {number}", hidden', 'with Alias(f"x = {number}", hidden', "must start"),
        ("hidden=True", "hidden=number > 2", "write hidden=True"),
        ('"week 3"', '"../week 3"', "a name that a file can have"),
    ],
)
def test_a_homework_that_would_go_wrong_is_refused(old, new, words, tmp_path):
    hand_in(tmp_path, {"week3.py": HOMEWORK.replace(old, new)})
    done = minigraph(tmp_path, HAND_OUT)
    assert done.returncode == 2
    assert words in done.stderr
    assert not (tmp_path / "out").exists()


def test_the_instructors_file_is_never_taken_for_the_checker(tmp_path):
    hand_in(tmp_path, {"week3.py": HOMEWORK})
    done = minigraph(tmp_path, HAND_OUT.replace("out", "."))
    assert "is not this checker" in done.stderr
    assert (tmp_path / "week3.py").read_text() == HOMEWORK


def test_a_visible_check_in_a_helper_survives_beside_a_hidden_trial():
    source = """
def visible(answer, n): expect(answer(n), 'no')
@lesson.exercise(starter='', solution='')
def f(answer):
    for n in 1, 2:
        visible(answer, n)
        with Trial(hidden=True): expect(answer(n + 7000), 'no')
"""
    checker = redacted(source.encode())
    assert "    visible(answer, n)" in checker
    assert "7000" not in checker


def test_the_printed_command_works_with_nothing_on_the_path(tmp_path):
    folder = tmp_path / "Zoë's $5 course"
    printed = minigraph(tmp_path, f"course {shlex.quote(str(folder))} --lesson 3").stdout
    command = f"{printed.splitlines()[-1]} --show-config-json"
    done = subprocess.run(command, shell=True, env={"PATH": ""}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert shlex.split(printed.splitlines()[-1])[-1] == str(folder)


def test_windows_gets_a_form_for_each_shell_where_they_differ(monkeypatch):
    monkeypatch.setattr(sys, "executable", r"C:\env\python.exe")
    assert python_command(r"C:\work", is_windows=True) == r"  C:\env\python.exe C:\work"
    assert python_command(r"C:\Bo's work", is_windows=True).splitlines()[1::2] == [
        r"  & C:\env\python.exe 'C:\Bo''s work'",
        r'''  C:\env\python.exe "C:\Bo's work"''',
    ]
