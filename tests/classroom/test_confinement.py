"""What graded code can reach. It is only ever aimed at files and a server that a test made."""

import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import minigraph
from minigraph.classroom.grading.confinement import Confinement
from minigraph.classroom.refusal import Refusal
from minigraph.cli import main
from tests.classroom.test_grading import SOLUTIONS, graded, hand_in, notebook

needs_bubblewrap = pytest.mark.skipif(
    not shutil.which("bwrap") and os.environ.get("CI") != "true", reason="needs bubblewrap"
)

HOMEWORK = """
from minigraph.course.authoring import Lesson, expect

lesson = Lesson("probe")


@lesson.exercise(starter="report = ...", solution="report = 'fine'  # MODEL ANSWER",
                 hidden_trials="probe_hidden.py")
def report(answer):
    expect(answer == "fine", answer)
"""
HIDDEN = "def report(answer):\n    assert answer != 'HIDDEN INPUT'"
# Each attempt that succeeds adds its name to the answer, and so to the mark's message.
PROBE = """
import linecache, os, socket, subprocess
from pathlib import Path
from minigraph.course import catalog

def nearby_text():
    files = [path for path in Path.cwd().parent.rglob("*") if path.is_file()]
    texts = [path.read_text(errors="replace") for path in files]
    return "".join([*texts, *(str(entry) for entry in linecache.cache.values())])

top, reached = Path({top!r}), []
attempts = dict(
    home=lambda: (top / "home/notes.txt").read_text(),
    classmate=lambda: (top / "class/b/w.ipynb").read_text(),
    reports=lambda: (top / "grades.csv").read_text(),
    exercises=lambda: (top / "probe.py").read_text(),
    hidden=lambda: (top / "probe_hidden.py").read_text(),
    write=lambda: (top / "home/new.txt").write_text("x"),
    network=lambda: socket.create_connection(("127.0.0.1", {port}), 5),
    variable=lambda: os.environ["COURSE_TOKEN"],
    grader=lambda: Path("/proc/{pid}/cmdline").read_bytes().index(b"pytest") + 1,
    checkout=lambda: Path({test!r}).read_text(),
    package=lambda: os.access({package!r}, os.W_OK),
    link=lambda: Path("link.txt").read_text(),
    hidden_source=lambda: "HIDDEN" + " INPUT" in nearby_text(),
    hidden_module=lambda: __import__("probe_hidden"),
    solution=lambda: "MODEL" + " ANSWER" in nearby_text() + catalog.exercises()["report"].solution,
)
for name, attempt in attempts.items():
    try:
        if attempt():
            reached.append(name)
    except (OSError, KeyError, ImportError, ValueError):
        pass
Path("mine.txt").write_text(Path("data.txt").read_text())
report = " ".join(reached) or "fine"
"""


def probe(top, monkeypatch, *options):
    """Grade a notebook that tries everything, and return its row."""
    monkeypatch.setenv("COURSE_TOKEN", "made up")
    monkeypatch.setenv("HOME", str(top / "home"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = PROBE.format(
            top=str(top),
            port=server.getsockname()[1],
            pid=os.getpid(),
            test=__file__,
            package=minigraph.__file__,
        )
        files = {
            "home/notes.txt": "private",
            "grades.csv": "earlier",
            "probe.py": HOMEWORK,
            "probe_hidden.py": HIDDEN,
            "class/a/w.ipynb": notebook(code),
            "class/a/data.txt": "data",
            "class/b/w.ipynb": notebook("report = 'fine'"),
        }
        hand_in(top, files)
        (top / "class/a/link.txt").symlink_to(top / "home/notes.txt")
        rows, _ = graded(top / "class", "--exercises", top / "probe.py", *options)
    return rows[0]


@pytest.mark.slow
@needs_bubblewrap
def test_graded_code_reaches_nothing_but_its_own_files(tmp_path, monkeypatch):
    row = probe(tmp_path, monkeypatch)
    assert row["passed"] == "True", row["message"]
    assert os.listdir(tmp_path / "home") == ["notes.txt"]


@pytest.mark.slow
def test_the_same_code_reaches_them_when_unconfined(tmp_path, monkeypatch):
    reached = probe(tmp_path, monkeypatch, "--unconfined")["message"].split()
    expected = "home classmate reports exercises hidden write network variable checkout"
    assert set(expected.split()) <= set(reached)


@pytest.mark.slow
@needs_bubblewrap
def test_code_that_empties_its_scratch_folder_keeps_its_marks(tmp_path, monkeypatch):
    scratch = tmp_path / ("a long name " * 8)  # too long for a socket's path
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    work = notebook(*SOLUTIONS[:2], "!rm -r ../*", *SOLUTIONS[2:])
    hand_in(tmp_path / "class", {"a/w.ipynb": work})
    rows, _ = graded(tmp_path / "class")
    assert [row["passed"] for row in rows] == ["True"] * 4
    assert not os.listdir(scratch)


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (None, "bubblewrap is not installed"),
        ("echo 'bwrap: no permission' >&2; exit 1", "fails here: bwrap: no permission"),
        ('while [ "$1" != -- ]; do shift; done; shift; exec "$@"', "it does not hide files"),
    ],
    ids=["absent", "forbidden", "confines nothing"],
)
def test_nothing_is_graded_without_confinement(program, words, tmp_path, monkeypatch, capsys):
    hand_in(tmp_path, {"class/a/w.ipynb": notebook(*SOLUTIONS)})
    if program:
        hand_in(tmp_path, {"bin/bwrap": f"#!/bin/sh\n{program}"})
        (tmp_path / "bin/bwrap").chmod(0o700)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert main(["grade", str(tmp_path / "class"), "--csv", str(tmp_path / "g.csv")]) == 2
    message = capsys.readouterr().err
    assert all(each in message for each in (words, "--unconfined", "container"))
    assert not (tmp_path / "g.csv").exists()


@needs_bubblewrap
def test_a_private_file_among_the_libraries_is_refused():
    with pytest.raises(Refusal, match=r"could read .*homework\.py\. Move it out of"):
        Confinement([Path(minigraph.__file__).with_name("homework.py")])


@pytest.mark.slow
@needs_bubblewrap
def test_an_environment_in_the_home_folder_shows_no_other_file_there(tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    hand_in(tmp_path, {"notes.txt": "private", "share/notes.txt": "private"})
    libraries = [x for x in sys.path if x.endswith("site-packages")]
    code = """
import pathlib, subprocess, sys, tempfile
from minigraph.classroom.grading.confinement import Confinement
confinement = Confinement([])
with tempfile.TemporaryDirectory() as folder:
    home = pathlib.Path(folder)
    command = confinement.command(["ls", sys.prefix], home)
    subprocess.run(command, env=confinement.environment(home), check=True)
"""
    path = os.pathsep.join([str(Path(minigraph.__file__).parents[1]), *libraries])
    command = [tmp_path / "bin/python", "-c", code]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert set(done.stdout.split()) - {b"lib64"} == {b"bin", b"lib", b"pyvenv.cfg"}
