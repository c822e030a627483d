"""Pictures in Firefox and in VS Code."""

import json
import os

import nbformat
import pytest
import websocket
from playwright.sync_api import expect

from tests.browser.conftest import PATIENCE, installed, serving
from tests.browser.test_one_screen import PICTURES, PROJECTOR, SMALLEST_TEXT
from tests.pictures import programs

LIVE = """new Promise(done => { const poll = setInterval(() => {
    if (document.querySelector(".mg-graph[data-beyond]")) setTimeout(done, 300, clearInterval(poll))
}, 50) })"""


class Firefox:
    """Playwright drives only its own build, so this speaks WebDriver BiDi."""

    def __init__(self, address):
        self.socket = websocket.create_connection(address, PATIENCE, suppress_origin=True)
        self.call("session.new", capabilities={})
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        self.call("browsingContext.setViewport", context=self.tab, viewport=PROJECTOR)

    def call(self, method, **params):
        self.socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        return json.loads(self.socket.recv())["result"]

    def evaluate(self, source):
        target = {"context": self.tab}
        reply = self.call("script.evaluate", expression=source, target=target, awaitPromise=True)
        return reply["result"].get("value")

    def open(self, path):
        self.call("browsingContext.navigate", context=self.tab, url=path.as_uri(), wait="complete")
        self.evaluate(LIVE)

    def press(self, key):
        strokes = [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": strokes}
        self.call("input.performActions", context=self.tab, actions=[keyboard])


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    home = tmp_path_factory.mktemp("firefox")
    program = installed("firefox-esr", "firefox", advice="install it from your system's packages")
    command = [program, "--headless", "--profile", str(home), "--remote-debugging-port=0"]
    with serving(command, home / "log", r"listening on (ws://\S+)") as address:
        yield Firefox(f"{address}/session")


@pytest.mark.parametrize("picture", PICTURES)
def test_a_saved_page_fits_and_steps_in_firefox(firefox, tmp_path, picture):
    PICTURES[picture]().save(tmp_path / "saved.html")
    firefox.open(tmp_path / "saved.html")
    assert firefox.evaluate("document.documentElement.scrollHeight") <= PROJECTOR["height"]
    assert firefox.evaluate(SMALLEST_TEXT) >= 11
    sentence = "document.querySelector('.mg-sentence').textContent"
    firefox.evaluate("document.querySelector('.mg').focus()")
    firefox.press("\ue011")  # Home
    assert firefox.evaluate(sentence).startswith("Nothing has fired yet.")


def test_a_stepper_goes_live_in_vs_code_and_code_is_light_in_its_dark_theme(page, tmp_path):
    recording = programs.queue_puzzle().at(18)
    output = nbformat.v4.new_output("display_data", {"text/html": recording._repr_html_()})
    cell = nbformat.v4.new_code_cell("recording", outputs=[output])
    (tmp_path / "work").mkdir()
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "work/saved.ipynb")
    settings = {
        "workbench.colorTheme": "Default Dark Modern",
        "chat.disableAIFeatures": True,
        "telemetry.telemetryLevel": "off",
    }
    (tmp_path / "data/User").mkdir(parents=True)
    (tmp_path / "data/User/settings.json").write_text(json.dumps(settings))
    command = [
        installed("code-server", advice="conda-forge has it"),
        *("--bind-addr=127.0.0.1:0", "--auth=none", f"--user-data-dir={tmp_path / 'data'}"),
        *("--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"),
        str(tmp_path / "work"),
    ]
    alone = os.environ | {"HOME": str(tmp_path), "EXTENSIONS_GALLERY": "{}"}
    alone["PATH"] = os.pathsep.join([os.path.dirname(command[0]), alone["PATH"]])  # its own Node
    with serving(command, tmp_path / "log", r"listening on (http://\S+)", env=alone) as address:
        page.goto(address)
        file = page.get_by_role("treeitem", name="saved.ipynb")
        file.wait_for()
        # A notebook that opens before the extensions have loaded gets no renderer.
        page.wait_for_function("performance.getEntriesByName('code/didLoadExtensions').length")
        file.click()
        stepper = page.frame_locator("iframe.webview").frame_locator("iframe").locator(".mg")
        stepper.get_by_role("button", name="First step").click()
        expect(stepper).to_have_attribute("data-step", "0")
        stepper.get_by_role("button", name="Last step").click()
        expect(stepper.locator(".mg-line")).to_have_css("color", "rgb(204, 204, 204)")
