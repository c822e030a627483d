"""Install minigraph into an empty environment outside the checkout, and use it there.

python scripts/check_install.py wheel    from a wheel, built from the source distribution
python scripts/check_install.py git      from this repository's latest commit
python scripts/check_install.py colab    from a wheel, with pip, over the versions that Colab has
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
UV = os.environ.get("UV", "uv")  # `uv run` says where it is
LESSONS = ["05-a-queue-of-references", "00-start-here", "07-edges-are-the-only-order"]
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
SPOIL = "open({!r}); tracked = None"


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
    install, listing = ((UV, "pip", x, "--python", programs.parent) for x in ("install", "freeze"))
    if source == "colab":
        run(*install, "pip", "--requirement", ROOT / "scripts/colab-pins.txt")
        install = (programs / "python", "-m", "pip", "install")
    before = set(run(*listing).stdout.splitlines())
    run(*install, requirement(source, folder))
    replaced = before - set(run(*listing).stdout.splitlines())
    assert not replaced, replaced

    (folder / "puzzle.py").write_text(PUZZLE)
    puzzle = run(programs / "minigraph", "run", "puzzle.py", "--html", "puzzle.html")
    assert puzzle.stdout == "8 8\n"
    assert "shared-buffer" in puzzle.stderr
    assert "data-parcel" in (folder / "puzzle.html").read_text(encoding="utf-8")

    run(programs / "minigraph", "course", "course")
    for name in LESSONS if source == "colab" else LESSONS[:1]:
        lesson = folder / "course" / f"{name}.ipynb"
        run(programs / "jupyter", "nbconvert", "--execute", "--to", "html", lesson)
        page = lesson.with_suffix(".html").read_text(encoding="utf-8")
        assert "data-parcel" in page
        assert "ButtonModel" in page  # a prediction's

    run(programs / "minigraph", "course", "class/ada", "--edition", "solved", "--lesson", "3")
    # The added cell spoils an answer if it can read a file beside the class's folder.
    (submission,) = folder.glob("class/ada/*.ipynb")
    work = json.loads(submission.read_bytes())
    work["cells"].append({"cell_type": "code", "source": SPOIL.format(str(folder / "puzzle.py"))})
    submission.write_text(json.dumps(work))
    (folder / "roster.csv").write_text("Name\nAda\n")
    run(programs / "minigraph", "grade", "class", "--reports", "reports", "--roster", "roster.csv")
    upload = (folder / "reports/upload.csv").read_text(encoding="utf-8-sig")
    assert upload.split() == ["Name,minigraph", "Ada,4"], upload


if __name__ == "__main__":
    if sys.argv[1:] not in (["wheel"], ["git"], ["colab"]):
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as scratch:
        check(sys.argv[1], Path(scratch))
    print(f"Installed ({sys.argv[1]}): the command, a lesson's widgets and confined grading work.")
