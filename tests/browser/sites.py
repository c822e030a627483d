"""Publishing a site, and driving it in a browser tab."""

import json
import shutil
import subprocess
import sys
from contextlib import contextmanager

from tests.browser.conftest import LAPTOP, Lab

LONG = 900_000  # milliseconds: the labs are slow in a browser, on a busy machine
PLACE = "courses/ml systems"
HOMEWORK = """
from minigraph import tf
from minigraph.course.authoring import Lesson, Trial

lesson = Lesson("week 3")


@lesson.prediction("One and one?", choices={"2": "Yes.", "11": "No."}, right="2")
def one_and_one():
    return 2


@lesson.exercise(
    task="Give 3 times `x`.",
    starter="def scaled(x): ...",
    solution="def scaled(x): return x * 3",
)
def scaled(answer):
    with Trial("x = 5") as trial:
        trial.run(answer(tf.constant(5)), gives=3 * 5)
"""
CORRECTED = HOMEWORK.replace("Give 3", "Give 4").replace("* 3", "* 4").replace("=3 *", "=4 *")

# In a process of its own, because loading a homework file adds to the catalog of exercises.
_ADD_COURSE = """
import pathlib, sys
from minigraph.classroom.site.publishing import Course
site, edition, *lessons = sys.argv[1:]
Course(edition, lessons, [pathlib.Path("week3.py")]).add_to(pathlib.Path(site))
"""


def publish(empty_site, home, homework, edition="student", lessons=()):
    """Write what `minigraph site` writes, without building Python again. Return its folder."""
    site = home / "www" / PLACE
    shutil.rmtree(site, ignore_errors=True)
    shutil.copytree(empty_site, site)
    (home / "week3.py").write_text(homework)
    command = [sys.executable, "-c", _ADD_COURSE, site, edition, *lessons]
    subprocess.run(command, cwd=home, check=True)
    return site


def expose_app(site):
    """Let a test give commands to the site's JupyterLab."""
    file = site / "jupyter-lite.json"
    config = json.loads(file.read_bytes())
    config["jupyter-config-data"]["exposeAppInBrowser"] = True
    file.write_text(json.dumps(config))


class Site(Lab):
    """One browser tab on a site."""

    def visit(self, name=""):
        self.go_to(name)
        self.wait_for_kernel()

    def go_to(self, name=""):
        """Open a notebook, or the front page, without waiting for Python."""
        self.page.goto(self.address + (name and f"lab/index.html?path={name}"))
        self.page.wait_for_function("window.jupyterapp?.shell.currentWidget?.context?.isReady")

    def place_of(self, start):
        return next(n for n, cell in enumerate(self.cells()) if cell["source"].startswith(start))

    def type_into(self, index, source):
        self.page.evaluate(
            "([n, source]) => jupyterapp.shell.currentWidget.model.cells.get(n)"
            ".sharedModel.setSource(source)",
            [index, source],
        )

    def wait_until_saved_with(self, text):
        self.page.wait_for_function(
            "text => { const { model } = jupyterapp.shell.currentWidget;"
            " return model.toString().includes(text) && !model.dirty }",
            arg=text,
        )


@contextmanager
def visiting(browser, origin, viewport=LAPTOP):
    """Yield a tab of a new visitor, and assert that the site asks no other host for anything."""
    nowhere = {"server": "http://127.0.0.1:9", "bypass": origin.split("/")[2]}
    with browser.new_context(viewport=viewport, proxy=nowhere) as context:
        context.set_default_timeout(LONG)
        asked = []
        context.on("request", lambda request: asked.append(request.url))
        yield Site(context.new_page(), None, f"{origin}{PLACE}/", None)
    assert [url for url in asked if url.startswith("http") and not url.startswith(origin)] == []
