"""A site that is published twice, on an nginx that lets browsers cache every file for a year."""

import json
import socket
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from minigraph.course.saved_work import choices_in
from tests.browser.conftest import installed, serving
from tests.browser.sites import CORRECTED, HOMEWORK, expose_app, publish, visiting

NOTEBOOK = "week 3.ipynb"
ANSWER = "def scaled(x): return x + x + x"
OFFER = "Update and keep my answers"
# These are nginx's own types before version 1.21. It has none for .mjs or .wasm.
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr notice; events {}
http {
    types { text/html html; text/css css; application/javascript js; application/json json;
            image/svg+xml svg; }
    default_type application/octet-stream;
    access_log off;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .;
    scgi_temp_path .;
    server { listen 127.0.0.1:PORT; root www; expires 1y; }
}
"""
FILL_STORAGE = """([name, stores]) => new Promise((resolve) => {
    const request = indexedDB.open(name);
    request.onupgradeneeded = () => {
        for (const [store, items] of Object.entries(stores)) {
            const objects = request.result.createObjectStore(store);
            for (const [key, value] of Object.entries(items)) objects.put(value, key);
        }
    };
    request.onsuccess = () => resolve(request.result.close());
})"""


@pytest.fixture
def origin(tmp_path):
    nginx = installed("nginx", "/usr/sbin/nginx", advice="install it")
    with socket.create_server(("127.0.0.1", 0)) as unused:
        port = unused.getsockname()[1]
    (tmp_path / "nginx.conf").write_text(NGINX.replace("PORT", str(port)))
    command = [nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]
    with serving(command, tmp_path / "log", r"(RLIMIT_NOFILE)"):  # it is listening by then
        yield f"http://127.0.0.1:{port}/"


@pytest.fixture
def publishing(empty_site, tmp_path):
    return lambda text: expose_app(publish(empty_site, tmp_path, text, lessons=["week 3"]))


@pytest.fixture
def site(browser, origin):
    with visiting(browser, origin) as tab:
        yield tab


def sources(cells):
    return [cell["source"] for cell in cells]


def stored(site, path):
    read = """path => jupyterapp.serviceManager.contents.get(path, { content: true })
        .then((file) => JSON.stringify(file.content))"""
    return json.loads(site.page.evaluate(read, path))


def take_the_update(site):
    site.page.get_by_role("button", name=OFFER).click()
    expect(site.page.get_by_text("earlier versions/week 3 (1).ipynb")).to_be_visible()
    assert "Give 4 times" in str(site.cells()) and "Give 3 times" not in str(site.cells())
    nbformat.validate(stored(site, NOTEBOOK))
    return stored(site, "earlier versions/week 3 (1).ipynb")


def test_a_worked_notebook_is_offered_the_correction_and_keeps_the_work(site, publishing):
    publishing(HOMEWORK)
    site.visit(NOTEBOOK)
    answer = site.place_of("def scaled")
    site.type_into(answer, ANSWER)
    site.select(answer + 1)
    site.command("notebook:insert-cell-below")
    site.type_into(answer + 2, "my_own = 1")
    site.run_all()
    assert site.text_of(answer + 1).startswith("✓ Passed")
    site.scroll_to(site.place_of("mg.predict"))
    site.page.get_by_role("button", name="B", exact=True).click()
    site.wait_until_saved_with("Not B")
    before = sources(site.cells())

    publishing(CORRECTED)
    site.page.evaluate("dispatchEvent(new Event('focus'))")
    with site.page.expect_navigation():
        site.page.get_by_role("button", name="Save and reload").click()
    expect(site.page.get_by_text("There is a newer version")).to_be_visible()
    assert sources(site.cells()) == before
    backup = take_the_update(site)
    assert sources(backup["cells"]) == before and "✓ Passed" in str(backup)
    assert sources(site.cells()) == [text.replace("Give 3", "Give 4") for text in before]
    assert "✓ Passed" not in str(site.cells())

    site.wait_for_kernel()
    site.run_all()
    assert "Not yet" in site.text_of(answer + 1)
    site.type_into(answer, f"{ANSWER} + x")
    site.run_all()
    assert site.text_of(answer + 1).startswith("✓ Passed")
    assert choices_in({"cells": site.cells()})["one_and_one"].first == "11"


def test_a_notebook_that_was_only_looked_at_is_updated(site, publishing):
    site.page.add_init_script("navigator.storage.persist = async () => (window.asked = true)")
    publishing(HOMEWORK)
    site.go_to(NOTEBOOK)
    site.command("docmanager:save")  # as the first autosave does
    assert site.page.evaluate("window.asked")
    assert "File ▸ Download" in site.cells()[-1]["source"]

    publishing(CORRECTED)
    site.go_to(NOTEBOOK)
    site.wait_until_saved_with("Give 4 times")
    expect(site.page.get_by_role("button", name=OFFER)).to_have_count(0)


def test_work_stored_by_version_0_1_0_opens_whole_and_gets_the_correction(site, publishing):
    """The JSON file is the browser's storage after a visit to that version's site of HOMEWORK."""
    stores = json.loads(Path(__file__).with_name("stored_by_0_1_0.json").read_bytes())
    work = stores["files"][NOTEBOOK]["content"]
    publishing(CORRECTED)
    site.page.goto(f"{site.address}jupyter-lite.json")
    site.page.evaluate(FILL_STORAGE, ["JupyterLite Storage - /courses/ml%20systems/", stores])

    site.visit(NOTEBOOK)
    assert sources(site.cells()) == sources(work["cells"])
    assert sources(take_the_update(site)["cells"]) == sources(work["cells"])
    assert {ANSWER, "my_own = 1"} <= set(sources(site.cells()))
    site.command("notebook:clear-all-cell-outputs")  # so that only the hidden file has the choice
    site.command("docmanager:save")
    site.run_all()
    assert "Not yet" in site.text_of(site.place_of("mg.check"))
    assert choices_in({"cells": site.cells()}) == choices_in(work) != {}


def test_a_phone_opens_with_the_file_list_closed(browser, origin, publishing):
    publishing(HOMEWORK)
    with visiting(browser, origin, {"width": 390, "height": 800}) as site:
        site.visit()
        expect(site.page.locator("#filebrowser")).to_be_hidden()
        assert site.page.locator(".jp-NotebookPanel").bounding_box()["width"] > 300
