"""A real Chromium, and a real JupyterLab for it to visit."""

import os
import re
import secrets
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect, sync_playwright

LAPTOP = {"width": 1366, "height": 768}
PATIENCE = 120  # seconds; the machine may be busy

expect.set_options(timeout=PATIENCE * 250)


@pytest.hookimpl(tryfirst=True)  # before `-m` selects tests
def pytest_collection_modifyitems(items):
    """Mark every test in this folder as slow."""
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.slow)


def give_up(reason):
    """Skip the test, or fail it in CI, where everything must be installed."""
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


def installed(*names, advice):
    """Return the path of a program, or give up the test if it is missing."""
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        give_up(f"no {names[0]}: {advice}")
    return program


@contextmanager
def serving(command, log, announcement, **options):
    """Run a program until the block ends, and yield the address that it prints in its log."""
    with log.open("w") as output:
        server = subprocess.Popen(command, stdout=output, stderr=output, process_group=0, **options)
    try:
        for _ in range(PATIENCE * 5):
            time.sleep(0.2)
            if address := re.search(announcement, log.read_text()):
                break
        else:
            pytest.fail(f"{command[0]} did not start:\n{log.read_text()}")
        yield address[1]
    finally:
        os.killpg(server.pid, signal.SIGTERM)  # it may be a script that starts the real one
        server.wait(PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", playwright.chromium.executable_path)
        program = installed(*names, advice="install one, or run `playwright install chromium`")
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


@pytest.fixture
def page(browser):
    with browser.new_context(viewport=LAPTOP) as context:
        context.set_default_timeout(PATIENCE * 1000)
        yield context.new_page()


@pytest.fixture
def show(page, tmp_path):
    """Opens a drawing, a recording or some HTML from a file, with no network."""
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    page.context.set_offline(True)

    def open_saved(thing):
        path = tmp_path / "saved.html"
        if isinstance(thing, str):
            path.write_text(thing, encoding="utf-8")
        else:
            thing.save(path)
        page.goto(path.as_uri())
        page.locator(".mg").first.wait_for()
        return page.locator(".mg")

    yield open_saved
    assert not errors


@pytest.fixture(scope="session")
def empty_site(tmp_path_factory):
    """JupyterLite and Python with no course. Building them is slow, so all tests share them."""
    installed("npm", advice="install Node.js")
    if not find_spec("jupyterlite_core"):
        give_up("no JupyterLite: install the extra `site`")
    from minigraph.classroom.site.building import build_empty_site

    return build_empty_site(tmp_path_factory.mktemp("empty-site"))


@pytest.fixture(scope="module")
def lab_server(browser, tmp_path_factory):
    """The folder that a new JupyterLab serves, its address and its token."""
    home = tmp_path_factory.mktemp("jupyter")
    folder, token = home / "notebooks", secrets.token_hex()
    folder.mkdir()
    settings = home / "CONFIG_DIR/lab/user-settings/@jupyterlab/apputils-extension"
    settings.mkdir(parents=True)
    (settings / "notification.jupyterlab-settings").write_text('{"fetchNews": "false"}')
    places = ("CONFIG_DIR", "DATA_DIR", "RUNTIME_DIR")
    environment = os.environ | {f"JUPYTER_{place}": str(home / place) for place in places}
    command = [
        *(sys.executable, "-m", "jupyterlab", str(folder), "--no-browser", "--allow-root"),
        f"--IdentityProvider.token={token}",
        "--LabApp.expose_app_in_browser=True",
        "--LabApp.news_url=None",
        "--LabApp.extension_manager=readonly",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ]
    announcement = r"is running at:\s.*?(http://\S+/)lab"
    with serving(command, home / "log", announcement, env=environment) as address:
        yield folder, address, token


class Lab:
    """One browser tab on JupyterLab."""

    def __init__(self, page, folder, address, token):
        self.page, self.folder, self.address, self.token = page, folder, address, token

    def open(self, notebook):
        """`notebook` is a path to copy, a notebook, or a list of cells' source."""
        name = f"{secrets.token_hex(4)}.ipynb"
        if isinstance(notebook, Path):
            notebook = nbformat.read(notebook, as_version=4)
        elif isinstance(notebook, list):
            notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, notebook)])
        notebook.metadata.kernelspec = {"name": "python3", "display_name": "Python 3"}
        nbformat.write(notebook, self.folder / name)
        self.visit(name)
        return name

    def visit(self, name):
        self.page.goto(f"{self.address}lab/tree/{name}?reset&token={self.token}")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        self.page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status"
            " === 'idle'"
        )

    def command(self, name, **arguments):
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, arguments],
        )

    def run_all(self):
        self.command("notebook:run-all-cells")

    def select(self, index):
        self.page.evaluate(
            "index => { jupyterapp.shell.currentWidget.content.activeCellIndex = index }", index
        )

    def run_cell(self, index):
        self.select(index)
        self.command("notebook:run-cell")

    def scroll_to(self, index):
        self.page.evaluate(
            "index => jupyterapp.shell.currentWidget.content.scrollToItem(index, 'start')", index
        )

    def cells(self):
        return self.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")

    def text_of(self, index):
        """All that a cell printed, showed or raised."""
        return "".join(
            "".join(x.get("text") or x.get("traceback") or x["data"].get("text/plain", ""))
            for x in self.cells()[index]["outputs"]
        )

    def outputs(self):
        """Every output in the notebook's model, including those scrolled out of the page."""
        return [output for cell in self.cells() for output in cell.get("outputs", [])]

    def use_theme(self, theme):
        self.command("apputils:change-theme", theme=theme)
        self.page.locator(f"body[data-jp-theme-name='{theme}']").wait_for(state="attached")
        self.page.locator("#jupyterlab-splash").wait_for(state="detached")


@pytest.fixture
def lab(page, lab_server):
    tab = Lab(page, *lab_server)
    yield tab
    page.evaluate("window.jupyterapp?.serviceManager.sessions.shutdownAll()")
    for file in tab.folder.glob(".choices-*"):  # the next test uses the same folder
        file.unlink()
