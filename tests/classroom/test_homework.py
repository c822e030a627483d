"""From an instructor's file to a handout, a checker and grades."""

import ast
import csv
import shlex
import subprocess
import sys

import nbformat
import pytest
from nbclient import NotebookClient

import minigraph as mg
from minigraph.classroom.bundles import bundle, install, temporary_files
from minigraph.classroom.own_exercises import load_files
from minigraph.classroom.shell import python_command
from minigraph.cli import main
from minigraph.course import catalog
from minigraph.course import lesson as registry
from minigraph.course.authoring import verify
from minigraph.course.cells import namespace_after
from minigraph.course.instructor_files import imports_from, run_file
from minigraph.course.judging import judge

HOMEWORK = '''
"""Note to self: secret."""
from minigraph.course.authoring import Lesson, verify
from trying import try_number
from keys import WRONG

lesson = Lesson("week 3")
SOLUTION = "def thrice(x): return x * 3  # secret"


@lesson.prediction("One and one?", choices={"2": "A secret reply.", "11": "No."}, right="2")
def one_and_one():
    return len("secret") - 4


@lesson.exercise(
    task="Give three times `x`.",
    points=2.5,
    starter="def thrice(x): ...",
    solution=SOLUTION,
    wrong=WRONG,
    hidden_trials="week3_hidden.py",
)
def thrice(answer):
    for number in 1, 2:  # a secret comment
        try_number(answer, number)


if __name__ == "__main__":
    verify(lesson)
'''
HARD_CODED = "def thrice(x): return tf.where(x < 2, 3, 6)"
RIGHT = "def thrice(x): return x + x + x"
FILES = {
    "week3.py": HOMEWORK,
    "keys.py": f"WRONG = [{HARD_CODED!r}]",
    "trying.py": """
from minigraph import tf
from minigraph.course.authoring import Trial

UNUSED = "secret"

def try_number(answer, number):
    "A secret docstring."
    with Trial(f"x = {number}") as trial:
        trial.run(answer(tf.constant(number)), gives=3 * number)
""",
    "inputs.py": "NUMBERS = [7001, 7002]",
    "week3_hidden.py": """
from inputs import NUMBERS
from trying import try_number

def thrice(answer):
    for number in NUMBERS:
        try_number(answer, number)
""",
}
# A file as version 0.1 documented it, with its hidden trials inside.
OLD_HOMEWORK = """
from pathlib import Path
from minigraph import tf
from minigraph.course.authoring import Lesson, Trial, verify

lesson = Lesson("week 3")
INPUTS = {"open": [1, 2], "hidden": [int((Path(__file__).parent / "data" / "n.txt").read_text())]}

def make():
    key = "def thrice(x): return x * 3  # secret"

    @lesson.exercise(starter="def thrice(x): ...", solution=key)
    def thrice(answer):
        for number in INPUTS["open"]:
            with Trial() as trial:
                trial.run(answer(tf.constant(number)), gives=3 * number)
        for number in INPUTS["hidden"]:
            with Trial(f"x = {number}", hidden=True) as trial:
                trial.run(answer(tf.constant(number)), gives=3 * number)

unused = make()
verify(lesson)
"""
OLD_FILES = {"week3.py": OLD_HOMEWORK, "data/n.txt": "7001", "data/other.txt": "secret"}
HAND_OUT = "course out --exercises week3.py --lesson 'week 3'"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """A folder to work in. The catalog and the imported modules are restored afterwards."""
    catalog.exercises()
    monkeypatch.setattr(registry, "exercises", list(registry.exercises))
    monkeypatch.setattr(registry, "predictions", list(registry.predictions))
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    for name, module in list(sys.modules.items()):
        if str(tmp_path) in str(vars(module).get("__file__")):
            del sys.modules[name]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def edited(old, new):
    assert any(old in text for text in FILES.values())
    return {name: text.replace(old, new) for name, text in FILES.items()}


def minigraph(arguments):
    return main(shlex.split(arguments))


def texts_in(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {x.relative_to(folder).as_posix(): x.read_text(encoding="utf-8") for x in files}


def checked_by_student(home, answer):
    with imports_from(home / "out"):
        run_file(home / "out/week3.py")
        return eval("mg.check('thrice')", namespace_after(answer) | {"mg": mg})


def judged_in_kernel(home, *answers):
    """Gives the bundle's text, and each answer's judgement."""
    text = repr([bundle(file) for file in load_files([home / "week3.py"])])
    install(ast.literal_eval(text), home / "kernel")
    return text, *(judge(catalog.find_exercise("thrice"), namespace_after(x)) for x in answers)


def test_data_of_hidden_trials_is_on_disk_only_during_a_check(home):
    reading = "[int((Path(__file__).parent / 'n.txt').read_text())]"
    files = edited("in NUMBERS", f"in {reading}") | {"n.txt": "7001"}
    files["week3_hidden.py"] = "from pathlib import Path" + files["week3_hidden.py"]
    write(home, files)
    hidden = install([bundle(file) for file in load_files([home / "week3.py"])], home / "kernel")
    assert not texts_in(home / "kernel")
    with temporary_files(hidden):
        assert judge(catalog.find_exercise("thrice"), namespace_after(RIGHT)).status == "passed"
    assert not texts_in(home / "kernel")


def test_students_get_the_checks_and_nothing_else(home):
    write(home, {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in FILES.items()})
    assert minigraph(HAND_OUT) == 0
    handed_out = texts_in(home / "out")
    assert sorted(handed_out) == ["trying.py", "week 3.ipynb", "week3.py"]
    for secret in "secret", "right=", "7001", "tf.where":
        assert secret not in "".join(handed_out.values())
    assert "Give three times `x`." in handed_out["week 3.ipynb"]
    verdict = checked_by_student(home, HARD_CODED)
    assert verdict.passed
    assert verdict.message == "Grading will also try your answer in hidden trials."
    assert minigraph(HAND_OUT.replace("out", "again")) == 0
    assert texts_in(home / "again") == handed_out


def test_a_package_beside_the_homework_is_handed_out_as_far_as_it_is_used(home):
    files = edited("from trying import", "from kit.trying import")
    package = {"kit/__init__.py": "", "kit/trying.py": "from .real import try_number"}
    write(home, files | package | {"kit/real.py": FILES["trying.py"], "kit/key.py": "secret = 1"})
    assert minigraph(HAND_OUT) == 0
    assert {x for x in texts_in(home / "out") if "/" in x} == {*package, "kit/real.py"}
    assert checked_by_student(home, RIGHT)


def test_an_exercise_may_have_only_hidden_trials(home):
    write(
        home,
        edited(
            "for number in 1, 2:  # a secret comment\n        try_number(answer, number)", "pass"
        ),
    )
    assert minigraph(HAND_OUT) == 0
    assert "only grading will test" in checked_by_student(home, "def thrice(x): return x").message
    assert not checked_by_student(home, "def thrice(x): ...")
    _, right, wrong = judged_in_kernel(home, RIGHT, "def thrice(x): return x")
    assert (right.status, wrong.status) == ("passed", "failed")


def test_verify_includes_the_hidden_trials(home, capsys):
    write(home, FILES)
    with imports_from(home):
        verify(run_file(home / "week3.py").lesson)
    assert capsys.readouterr().out == "week 3: verified thrice, one_and_one.\n"


@pytest.mark.parametrize("files", [FILES, OLD_FILES], ids=["hidden file", "hidden=True"])
def test_a_kernel_gets_the_hidden_trials_and_no_solution(home, files):
    write(home, files)
    text, right, hard_coded = judged_in_kernel(home, RIGHT, HARD_CODED)
    assert right.status == "passed"
    assert "Tried with x = 7001" in hard_coded.message
    assert "x * 3" not in text and "tf.where" not in text
    assert set(texts_in(home / "kernel")) <= {"0/data/n.txt"}
    assert "week3" in sys.modules
    assert not {"week3_hidden", "inputs"} & set(sys.modules)


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('{number}") as', '{number}", hidden=True) as', 'hidden_trials="week3_hidden.py"'),
        ('{number}") as', '{number}", hidden=number > 2) as', "Move such trials"),
        ("x * 3  #", "x * 4  #", "the solution of `thrice` fails"),
        ("x * 3  #", "x % 100 * 3  #", "Tried with x = 7001"),
        ("def thrice(x): ...", RIGHT, "the starter of `thrice` passes"),
        ("points=2.5", "hints=[SOLUTION]", "stands outside `solution`"),
        (
            "from keys import WRONG",
            "WRONG = []\nfor n in 2, 4: WRONG += [f'def thrice(x): x * {n}']",
            "stands outside",
        ),
        ("1, 2:  #", "1, len(WRONG):  #", "stands outside `solution`"),
        ("1, 2:  #", "1, 2:\n        import week3_hidden  #", "it imports week3_hidden.py"),
        ('"week3_hidden.py"', '"week_3_hidden.py"', "week_3_hidden.py, is missing"),
        ('"week3_hidden.py"', "True", "the name of a Python file"),
        (
            "def thrice(answer):\n    for number in NUMBERS",
            "def trice(answer):\n    for number in NUMBERS",
            "no function `thrice(answer)`",
        ),
        ("[7001, 7002]", "1 / 0", 'inputs.py", line 1'),
        ('"week 3"', '"../week 3"', "a name that a file can have"),
    ],
)
def test_a_homework_that_would_go_wrong_is_refused(home, old, new, words, capsys):
    write(home, edited(old, new))
    assert minigraph(HAND_OUT) == 2
    assert words in capsys.readouterr().err
    assert not (home / "out").exists()


def test_a_solution_that_is_written_as_a_function_is_not_handed_out(home, capsys):
    files = edited("solution=SOLUTION", "solution=inspect.getsource(key.thrice)")
    files["week3.py"] = f"import inspect, key\n{files['week3.py']}"
    write(home, files | {"key.py": "def thrice(x):\n    return 3 * x"})
    assert minigraph(HAND_OUT) == 0
    assert "key.py" not in texts_in(home / "out")
    write(home, {"week3.py": files["week3.py"].replace("in 1, 2:", "in 1, key.thrice(1):")})
    assert minigraph(HAND_OUT.replace("out", "again")) == 2
    assert "stands outside `solution`" in capsys.readouterr().err


def test_nbgrader_is_not_given_trials_that_it_would_skip(home, capsys):
    write(home, FILES)
    assert minigraph(f"{HAND_OUT} --edition nbgrader") == 2
    assert "nbgrader would not run the hidden trials" in capsys.readouterr().err


def test_the_hidden_file_is_never_made_into_a_checker(home, capsys):
    write(home, edited("from inputs", "import week3\nfrom inputs"))
    assert minigraph("course out --exercises week3_hidden.py") == 2
    assert "holds hidden trials" in capsys.readouterr().err


def small_homework(lesson, name):
    return f"""
from minigraph.course.authoring import Lesson, expect
@Lesson({lesson!r}).exercise(starter="{name} = ...", solution="{name} = 1")
def {name}(answer): expect(answer == 1, "No.")
"""


@pytest.mark.parametrize("command", ["course out", "site out", "grade class --csv out.csv"])
@pytest.mark.parametrize(
    ("second", "words"), [(("One", "b"), "the lesson 'one'"), (("two", "a"), "the exercise `a`")]
)
def test_two_files_that_share_a_name_are_refused(home, command, second, words, capsys):
    write(home, {"one.py": small_homework("one", "a"), "two.py": small_homework(*second)})
    write(home, {"class/ada/work.ipynb": '{"cells": []}'})
    assert minigraph(f"{command} --exercises one.py --exercises two.py") == 2
    assert f"one.py and two.py both define {words}" in capsys.readouterr().err
    assert not list(home.glob("out*"))


def test_a_file_may_be_given_twice_or_be_imported_by_another(home):
    two = f"import one\n{small_homework('two', 'b')}"
    write(home, {"one.py": small_homework("one", "a"), "two.py": two})
    files = load_files([home / "one.py", home / "two.py", home / "../" / home.name / "one.py"])
    assert [file.lessons for file in files] == [["one"], ["two"]]


def test_two_different_files_cannot_be_handed_out_under_one_name(home, capsys):
    write(home, {"1/hw.py": small_homework("one", "a"), "2/hw.py": small_homework("two", "b")})
    assert minigraph("course out --exercises 1/hw.py --exercises 2/hw.py") == 2
    assert "students cannot get both" in capsys.readouterr().err


def test_the_instructors_file_is_never_taken_for_the_checker(home, capsys):
    write(home, FILES)
    assert minigraph(HAND_OUT.replace("out", ".")) == 2
    assert "is not this checker" in capsys.readouterr().err
    assert (home / "week3.py").read_text() == HOMEWORK


@pytest.mark.slow
def test_hard_coding_passes_the_checker_and_fails_the_grader(home):
    write(home, FILES)
    assert minigraph(HAND_OUT) == 0
    handed_out = texts_in(home / "out")
    for student, answer in ("ada", RIGHT), ("bo", HARD_CODED):
        work = nbformat.reads(handed_out["week 3.ipynb"], as_version=4)
        (cell,) = (cell for cell in work.cells if cell.source == "def thrice(x): ...")
        cell.source = answer
        work.cells.append(nbformat.v4.new_code_cell('mg.predict("one_and_one").answer("B")'))
        NotebookClient(work, resources={"metadata": {"path": home / "out"}}).execute()
        saved = nbformat.writes(work)
        assert "✓ Passed" in saved
        assert "Not B" in saved
        write(home / "class" / student, handed_out | {"week 3.ipynb": saved})
    write(home / "old", OLD_FILES)
    for file, full_marks in ("old/week3.py", "1"), ("week3.py", "2.5"):
        assert minigraph(f"grade class --exercises {file} --reports reports") == 0
        with (home / "reports/gradebook.csv").open(encoding="utf-8-sig", newline="") as sheet:
            assert [row["total"] for row in csv.DictReader(sheet)] == [full_marks, "0"]
    assert "2 of 2" in (home / "reports/class.html").read_text(encoding="utf-8")


def test_the_printed_command_works_with_nothing_on_the_path(home, capsys):
    folder = home / "Zoë's $5 course"
    assert main(["course", str(folder), "--lesson", "3"]) == 0
    printed = capsys.readouterr().out.splitlines()[-1]
    command = f"{printed} --show-config-json"
    done = subprocess.run(command, shell=True, env={"PATH": ""}, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert shlex.split(printed)[-1] == str(folder)


def test_windows_gets_a_form_for_each_shell_where_they_differ(monkeypatch):
    monkeypatch.setattr(sys, "executable", r"C:\env\python.exe")
    assert python_command(r"C:\work", is_windows=True) == r"  C:\env\python.exe C:\work"
    assert python_command(r"C:\Bo's work", is_windows=True).splitlines()[1::2] == [
        r"  & C:\env\python.exe 'C:\Bo''s work'",
        r'''  C:\env\python.exe "C:\Bo's work"''',
    ]
