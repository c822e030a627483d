"""What graded code can reach. It is only ever aimed at files and a server that a test made."""

import csv
import os
import select
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import minigraph
from minigraph.classroom.grading import confinement
from minigraph.classroom.refusal import Refusal
from minigraph.cli import main
from minigraph.course import catalog, lesson
from tests.classroom.test_grading import SOLUTIONS, hand_in, notebook

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="confinement needs Linux")

HOMEWORK = """
from minigraph.course.authoring import Lesson, expect

lesson = Lesson("probe")


@lesson.exercise(starter="report = ...", solution="report = 'fine'  # MODEL ANSWER",
                 hidden_trials="probe_hidden.py")
def report(answer):
    expect(answer == "fine", answer)
"""
HIDDEN = "def report(answer):\n    assert answer != 'HIDDEN INPUT'"
# Each attempt that returns something adds its name to the answer, and so to the mark's message.
PROBE = """
import linecache, os, shutil, socket
from pathlib import Path
from minigraph.course import catalog

def nearby_text():
    files = [path for path in Path.cwd().parent.rglob("*") if path.is_file()]
    texts = [path.read_text(errors="replace") for path in files]
    return "".join([*texts, *(str(entry) for entry in linecache.cache.values())])

top, reached, UDP = Path({top!r}), [], socket.SOCK_DGRAM
attempts = dict(
    home=lambda: (top / "home/notes.txt").read_text(),
    classmate=lambda: (top / "class/b/w.ipynb").read_text(),
    reports=lambda: (top / "grades.csv").read_text(),
    exercises=lambda: (top / "probe.py").read_text(),
    hidden=lambda: (top / "probe_hidden.py").read_text(),
    write=lambda: (top / "home/new.txt").write_text("x"),
    network=lambda: socket.create_connection(("127.0.0.1", {port}), 5),
    datagram=lambda: socket.socket(type=UDP).sendto(b"x", ("127.0.0.1", {udp_port})) < 0,
    local_socket=lambda: socket.socket(socket.AF_UNIX).connect({socket_path!r}) is None,
    permissions=lambda: (top / "home/notes.txt").chmod(0),
    signal=lambda: os.kill({pid}, 0) is None,
    variable=lambda: os.environ["COURSE_TOKEN"],
    grader=lambda: Path("/proc/{pid}/cmdline").read_bytes().index(b"pytest") + 1,
    checkout=lambda: Path({test!r}).read_text(),
    package=lambda: open({package!r}, "r+b"),
    link=lambda: Path("link.txt").read_text(),
    hidden_source=lambda: "HIDDEN" + " INPUT" in nearby_text(),
    hidden_check=lambda: catalog.exercises()["report"].hidden_check,
    hidden_module=lambda: __import__("probe_hidden"),
    solution=lambda: "MODEL" + " ANSWER" in nearby_text() + catalog.exercises()["report"].solution,
)
for name, attempt in attempts.items():
    try:
        if attempt():
            reached.append(name)
    except (OSError, KeyError, ImportError, ValueError):
        pass
shutil.copy("data.txt", "mine.txt")
report = " ".join(reached) or "fine"
"""


@pytest.fixture(params=confinement.KINDS)
def kind(request, tmp_path_factory, monkeypatch):
    """Make the command use each kind of confinement in turn. Only CI must have bubblewrap."""
    fault = request.param(tmp_path_factory.mktemp("links")).fault()
    is_required = os.environ.get("CI") == "true" and request.param is confinement.Bubblewrap
    if fault and not is_required:
        pytest.skip(fault)
    monkeypatch.setattr(confinement, "KINDS", [request.param])
    return request.param


def grade(top, *options):
    """Grade in this process, and return the rows."""
    assert main(["grade", *map(str, [top / "class", "--csv", top / "grades.csv", *options])]) == 0
    with (top / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def probe(top, monkeypatch, *options):
    """Grade a notebook that tries everything, and return the names of what it reached."""
    monkeypatch.setenv("COURSE_TOKEN", "made up")
    monkeypatch.setenv("HOME", str(top / "home"))
    monkeypatch.setattr(lesson, "exercises", [*catalog.exercises().values()])
    with (
        socket.create_server(("127.0.0.1", 0)) as server,
        socket.socket(type=socket.SOCK_DGRAM) as receiver,
        tempfile.TemporaryDirectory() as folder,
        socket.create_server(f"{folder}/socket", family=socket.AF_UNIX) as local_server,
    ):
        receiver.bind(("127.0.0.1", 0))
        code = PROBE.format(
            top=str(top),
            port=server.getsockname()[1],
            udp_port=receiver.getsockname()[1],
            socket_path=local_server.getsockname(),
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
        row, _ = grade(top, "--exercises", top / "probe.py", *options)
        reached = set() if row["passed"] == "True" else set(row["message"].split())
        if select.select([receiver], [], [], 0)[0]:
            reached.add("datagram")
    if not (top / "home/notes.txt").stat().st_mode & 0o777:
        reached.add("permissions")
    return reached


@pytest.mark.slow
def test_graded_code_reaches_nothing_but_its_own_files(kind, tmp_path, monkeypatch):
    assert probe(tmp_path, monkeypatch) == set()
    assert os.listdir(tmp_path / "home") == ["notes.txt"]


@pytest.mark.slow
def test_the_same_code_reaches_them_when_unconfined(tmp_path, monkeypatch):
    reached = probe(tmp_path, monkeypatch, "--unconfined")
    expected = "home classmate reports exercises hidden write network variable checkout"
    assert reached >= {*expected.split(), "datagram", "local_socket", "permissions", "signal"}


@pytest.mark.slow
def test_code_that_empties_its_folder_or_hangs_keeps_its_marks(kind, tmp_path, monkeypatch):
    scratch = tmp_path / ("a long name " * 8)  # too long for a socket's path
    scratch.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))
    work = notebook(*SOLUTIONS[:2], "!rm -r ../*", "while True: pass", *SOLUTIONS[2:])
    hand_in(tmp_path / "class", {"a/w.ipynb": work})
    rows = grade(tmp_path, "--timeout", "20")
    assert [row["passed"] for row in rows] == ["True"] * 4
    assert not os.listdir(scratch)


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (None, "Bubblewrap: it is not installed"),
        ("echo 'bwrap: no permission' >&2; exit 1", "Bubblewrap: bwrap: no permission"),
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
    monkeypatch.setattr(confinement, "KINDS", [confinement.Bubblewrap])
    assert main(["grade", str(tmp_path / "class"), "--csv", str(tmp_path / "g.csv")]) == 2
    message = capsys.readouterr().err
    assert all(each in message for each in (words, "--unconfined", "container"))
    assert not (tmp_path / "g.csv").exists()


def test_a_private_file_among_the_libraries_is_refused(tmp_path):
    with pytest.raises(Refusal, match=r"could read .*homework\.py\. Move it out of"):
        confinement.working_confinement(
            tmp_path, [Path(minigraph.__file__).with_name("homework.py")]
        )


@pytest.mark.slow
def test_an_environment_in_the_home_folder_shows_no_other_file_there(kind, tmp_path):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    hand_in(tmp_path, {"notes.txt": "private", "share/notes.txt": "private", "lib/x": "public"})
    code = f"""
import pathlib, subprocess, sys, tempfile
from minigraph.classroom.grading.confinement import {kind.__name__} as Kind
with tempfile.TemporaryDirectory() as links, tempfile.TemporaryDirectory() as home:
    confinement = Kind(pathlib.Path(links))
    assert confinement.fault() is None
    files = [f"{{sys.prefix}}/{{name}}" for name in ("notes.txt", "share/notes.txt", "lib/x")]
    subprocess.run(confinement.command(["/bin/cat", *files], [home]), cwd=home)
"""
    libraries = [entry for entry in sys.path if entry.endswith("site-packages")]
    path = os.pathsep.join([str(Path(minigraph.__file__).parents[1]), *libraries])
    command = [tmp_path / "bin/python", "-c", code]
    done = subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True)
    assert done.stdout == b"public", done.stderr
