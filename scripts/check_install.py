"""Install minigraph into an empty environment outside the checkout, and use it there.

python scripts/check_install.py wheel    from a wheel, built from the source distribution
python scripts/check_install.py git      from this repository's latest commit
"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UV = os.environ.get("UV", "uv")  # `uv run` says where it is
LESSON = "05-a-queue-of-references"
PUZZLE = """\
import tensorflow as tf
queue, counter = tf.FIFOQueue(9, tf.int32), tf.Variable(1)
push, pop = queue.enqueue(counter.assign_add(1)), queue.dequeue()
with tf.Session() as session:
    session.run(counter.initializer)
    for _ in range(7):
        session.run(push)
    print(session.run(pop), session.run(pop))
"""


def requirement(source: str, folder: Path) -> str:
    if source == "git":
        return f"git+{ROOT.as_uri()}"
    subprocess.run([UV, "build", "--quiet", "--out-dir", folder, ROOT], check=True)
    return str(next(folder.glob("*.whl")))


def check(source: str, folder: Path) -> None:
    programs = folder / "environment" / ("Scripts" if os.name == "nt" else "bin")
    path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path}

    def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done

    run(UV, "venv", "--python", sys.executable, programs.parent)
    run(UV, "pip", "install", "--python", programs.parent, requirement(source, folder))

    (folder / "puzzle.py").write_text(PUZZLE)
    puzzle = run(programs / "minigraph", "run", "puzzle.py", "--html", "puzzle.html")
    assert puzzle.stdout == "8 8\n"
    assert "shared-buffer" in puzzle.stderr
    assert "data-parcel" in (folder / "puzzle.html").read_text(encoding="utf-8")

    run(programs / "minigraph", "course", "course")
    (lesson,) = (folder / "course").rglob(f"{LESSON}.ipynb")
    run(programs / "jupyter", "nbconvert", "--execute", "--to", "html", lesson)
    assert "data-parcel" in lesson.with_suffix(".html").read_text(encoding="utf-8")


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheel"], ["git"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        check(sys.argv[1], Path(scratch))
    print(f"Installed from {sys.argv[1]}: the command, the course and a lesson's stepper work.")
