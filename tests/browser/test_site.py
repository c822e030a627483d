"""`minigraph site`, served under a path, in a Chromium that can reach no other host."""

import csv
import os
import shutil
import subprocess
import sys

import nbformat
import pytest
from playwright.sync_api import expect

from minigraph.cli import main
from minigraph.course import catalog, material
from minigraph.course.cells import names_given_to
from tests.browser.conftest import serving
from tests.browser.sites import CORRECTED, HOMEWORK, expose_app, publish, visiting

ANSWER = "def scaled(x): return x + x + x"


@pytest.fixture(scope="module")
def home(empty_site, tmp_path_factory):
    home = tmp_path_factory.mktemp("site")
    expose_app(publish(empty_site, home, HOMEWORK, edition="solved"))
    return home


@pytest.fixture(scope="module")
def origin(home):
    command = [sys.executable, "-um", "http.server", "--bind=127.0.0.1", "0"]
    with serving(command, home / "log", r"\((http://\S+)\)", cwd=home / "www") as address:
        yield address


@pytest.fixture
def site(browser, origin):
    with visiting(browser, origin) as tab:
        yield tab


def minigraph(folder, arguments):
    command = [sys.executable, "-m", "minigraph", *arguments.split()]
    subprocess.run(command, cwd=folder, check=True)


def contents_of(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): hash(path.read_bytes()) for path in files}


def test_a_second_build_is_identical_and_a_correction_gets_new_addresses(empty_site, tmp_path):
    first = contents_of(publish(empty_site, tmp_path, HOMEWORK))
    minigraph(tmp_path, "site again --exercises week3.py")
    assert contents_of(tmp_path / "again") == first

    corrected = contents_of(publish(empty_site, tmp_path, CORRECTED))
    changed = {name for name in first.keys() & corrected if first[name] != corrected[name]}
    # Only these keep their address, and the site never relies on a cached copy of them.
    assert changed == {"jupyter-lite.json", "files/week 3.ipynb", "files/week3.py"}
    assert not any(name.startswith("static/") for name in first.keys() ^ corrected)
    assert not any(name.endswith(".mjs") for name in first)


def words_of(cell):
    texts = (x.get("text") or x["data"].get("text/plain", "") for x in cell["outputs"])
    return "".join("".join(text).strip() for text in texts).replace(", dtype=int32", "")


@pytest.mark.parametrize("path", material.notebook_paths(), ids=lambda path: path.stem[:2])
def test_every_lesson_gives_what_it_gives_when_installed(site, path):
    site.visit(path.name)
    site.run_all()
    assert [x["traceback"] for x in site.outputs() if x["output_type"] == "error"] == []
    cells = [cell for cell in site.cells() if cell["cell_type"] == "code"]
    for cell, saved in zip(cells, material.code_cells(material.read(path)), strict=True):
        source = cell["source"]
        assert cell["execution_count"]
        if source.startswith("# In a browser"):
            assert "download the notebook" in words_of(cell)
            assert "mg.check" in source or words_of(cell).endswith(words_of(saved))
        elif source.startswith("mg.check"):
            (name,) = names_given_to("mg.check", source)
            has_solution = catalog.find_exercise(name).solution  # an open problem has none
            assert words_of(cell).startswith("✓ Passed" if has_solution else "○ Not started")
        elif not source.startswith("mg.progress") and "my_engine" not in source:
            assert words_of(cell) == words_of(saved)


def test_the_front_page_leads_to_a_tour_that_is_live(site):
    site.visit()
    expect(site.page.get_by_role("tab", name="00-start-here.ipynb")).to_be_visible()
    site.run_all()
    site.scroll_to(site.place_of("mg.predict"))
    site.page.get_by_role("button", name="C", exact=True).click()
    expect(site.page.locator(".mg-card:visible").nth(1)).to_contain_text("Yes, C.")
    site.scroll_to(site.place_of("recording"))
    stepper = site.page.locator(".mg-stepper").first
    stepper.get_by_role("button", name="First step").click()
    expect(stepper).to_have_attribute("data-step", "0")


def test_a_game_answers_a_click(site):
    site.visit("07-edges-are-the-only-order.ipynb")
    game = next(
        n for n, x in enumerate(site.cells()) if x["source"].count("mg.play(") and "outputs" in x
    )
    site.select(game)
    site.command("notebook:run-all-above")
    site.run_cell(game)
    site.scroll_to(game)
    choices = site.page.locator(".mg-game .mg-choices button")
    expect(choices).to_contain_text(["balance + 10", "balance + 20"])
    choices.first.click()
    expect(choices).to_contain_text(["balance + 20", "assign"])


def test_homework_is_checked_survives_a_reload_and_grades_the_same(site, home):
    site.visit("week 3.ipynb")
    answer = site.place_of("def scaled")
    for endless in (
        "while True: pass",
        "while True:\n        try: sum(n for n in range(10**9))\n        except: pass",
        "tf.Session().run(tf.while_loop(lambda n: n < 1, lambda n: n * 1, [0]))",
    ):
        site.type_into(answer, f"def scaled(x):\n    {endless}")
        site.run_all()
        assert "stopped at the time limit" in site.text_of(answer + 1)
    site.type_into(answer, ANSWER)
    site.run_all()
    assert site.text_of(answer + 1).startswith("✓ Passed")
    site.scroll_to(site.place_of("mg.predict"))
    site.page.get_by_role("button", name="B", exact=True).click()
    site.wait_until_saved_with("Not B")

    site.visit("week 3.ipynb")
    assert site.cells()[answer]["source"] == ANSWER
    site.command("notebook:clear-all-cell-outputs")  # as Run All does, before an autosave
    site.command("docmanager:save")
    site.run_all()
    site.command("docmanager:save")
    site.page.get_by_role("menuitem", name="File").click()
    with site.page.expect_download() as download:
        site.page.get_by_role("menuitem", name="Download", exact=True).click()
    download.value.save_as(home / "class/ada/work.ipynb")
    nbformat.validate(nbformat.read(home / "class/ada/work.ipynb", as_version=4))
    minigraph(home, "grade class --exercises week3.py --reports r --csv g.csv")
    with (home / "g.csv").open(encoding="utf-8-sig", newline="") as file:
        assert next(csv.DictReader(file))["passed"] == "True"
    assert "1 of 1" in (home / "r/class.html").read_text(encoding="utf-8")


def test_pasted_programs_run_or_say_what_a_browser_lacks(site):
    site.visit()
    place = site.place_of("%%minigraph")
    site.run_cell(place - 1)
    for program, words in {
        "print 'old', tf.Session().run(tf.constant(2))": "old 2",
        "tf.Session().run(tf.FIFOQueue(1, tf.int32).dequeue())": "Deadlock",
        "tf.train.input_producer([1]); tf.train.start_queue_runners(tf.Session())": "no threads",
        "tf.summary.FileWriter('logs')": "no TensorBoard",
    }.items():
        site.type_into(place, f"%%minigraph\nimport tensorflow as tf\n{program}")
        site.run_cell(place)
        assert words in site.text_of(place)


def test_a_build_that_fails_says_why_and_leaves_nothing(empty_site, tmp_path, monkeypatch, capsys):
    which = shutil.which
    monkeypatch.setattr(shutil, "which", lambda name: which("false" if name == "node" else name))
    assert main(["site", str(tmp_path / "public"), "--lesson", "0"]) == 2
    assert "could not compile with Node.js" in capsys.readouterr().err
    monkeypatch.setattr(shutil, "which", lambda name: None)
    assert main(["site", str(tmp_path / "public")]) == 2
    assert "needs Node.js" in capsys.readouterr().err
    assert os.listdir(tmp_path) == []
