"""The pictures in a real JupyterLab."""

import inspect

import nbformat
import pytest
from nbclient import execute
from nbconvert import HTMLExporter
from playwright.sync_api import expect

from tests.pictures import programs

PROGRAMS = inspect.getsource(programs)


def queue_slots(stepper):
    slots = stepper.locator(".holder.queue").all()
    return [slot.get_attribute("data-points-at") for slot in slots]


def open_with_programs(lab, *cells):
    name = lab.open([PROGRAMS, *cells])
    lab.command("notebook:hide-all-cell-code")
    lab.run_all()
    return name


@pytest.fixture(scope="module")
def executed():
    """A notebook that was run somewhere else, as in a fresh clone."""
    cells = [PROGRAMS, "queue_puzzle()", "queue_puzzle().widget()", "mg.play(*bank(), goal=1030)"]
    notebook = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, cells)])
    notebook.cells[0].metadata.jupyter = {"source_hidden": True}
    return execute(notebook, store_widget_state=False)


def test_the_keyboard_steps_through_the_queue_puzzle_in_both_themes_and_after_reopening(lab, page):
    name = open_with_programs(lab, "queue_puzzle()")
    stepper = page.locator(".mg-stepper")
    stepper.press("Home")
    for _ in range(2 + 2 * 7):
        page.keyboard.press("ArrowRight")
    assert queue_slots(stepper) == queue_slots(stepper)[:1] * 7
    page.keyboard.press("ArrowUp")
    expect(stepper.locator(".node:focus")).to_have_count(1)
    assert [output["output_type"] for output in lab.outputs()] == ["execute_result"]

    lab.use_theme("JupyterLab Dark")
    expect(stepper.locator(".label").first).to_have_css("fill", "rgb(255, 255, 255)")
    lab.use_theme("JupyterLab Light")

    lab.command("docmanager:save")
    lab.visit(name)
    stepper.press("ArrowLeft")
    expect(stepper).to_have_attribute("data-step", "38")


def test_the_fibonacci_loop_is_readable_on_a_laptop(lab, page):
    open_with_programs(lab, "fibonacci(seed=3)")
    label = page.locator(".mg-stepper .label").first
    assert label.evaluate("text => text.getScreenCTM().a * 15") >= 11  # pixels
    output = page.locator(".jp-OutputArea-output:has(.mg)")
    assert output.evaluate("area => area.scrollWidth <= area.clientWidth")


def test_python_reads_and_sets_the_widgets_step(lab, page):
    open_with_programs(lab, "w = queue_puzzle().widget()\nw", "w.step = 8", "w.step")
    stepper = page.locator(".mg-stepper:visible")
    expect(stepper).to_have_attribute("data-step", "8")
    stepper.press("ArrowRight")
    expect(stepper).to_have_attribute("data-step", "9")
    lab.run_cell(3)
    assert lab.outputs()[-1]["data"]["text/plain"] == "9"


def test_a_game_is_played_to_its_goal(lab, page):
    open_with_programs(lab, "mg.play(*bank(), goal=1030, goal_text='End at 1030')")
    game = page.locator(".mg-game")
    choices, status = game.locator(".mg-choices button"), game.locator(".mg-status")

    def fire(op):
        game.locator(".node.choosable").get_by_text(op, exact=True).click()

    expect(game.locator(".mg-title")).to_have_text("End at 1030")
    fire("balance + 10")
    expect(choices).to_contain_text(["balance + 20", "balance.assign(balance + 10)"])
    page.keyboard.press("1")
    expect(choices).to_contain_text(["assign(balance + 10)", "assign(balance + 20)"])
    choices.first.click()
    expect(status).to_contain_text("The run returns 1020. That is not the goal.")
    page.keyboard.press("u")
    expect(choices).to_have_count(2)
    game.get_by_role("button", name="Reset").click()
    expect(choices).to_have_text(["1balance + 10", "2balance + 20"])
    fire("balance + 20")
    fire("balance.assign(balance + 20)")
    expect(status).to_have_text("Goal reached! The run returns 1030.")


def test_an_untrusted_notebook_shows_still_pictures(lab, page, executed):
    page.set_viewport_size({"width": 1366, "height": 2200})
    lab.open(executed)
    pictures = page.locator(".jp-OutputArea img")
    expect(pictures).to_have_count(3)
    assert "7 items in queue share one buffer" in pictures.first.get_attribute("alt")
    assert all(picture.evaluate("image => image.naturalWidth") for picture in pictures.all())
    expect(page.locator(".mg")).to_have_count(0)


def test_an_export_steps_with_no_network(show, executed):
    steppers = show(HTMLExporter().from_notebook_node(executed)[0])
    expect(steppers).to_have_count(2)
    for stepper in steppers.all():
        stepper.press("ArrowLeft")
        expect(stepper).to_have_attribute("data-step", "38")


def test_pictures_with_lanes_fit_the_notebooks_window(lab, page):
    page.set_viewport_size({"width": 1280, "height": 720})
    open_with_programs(
        lab, "fibonacci(seed=3)", "mg.compare(*fibonacci_with_and_without_its_edge())"
    )
    room = page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    for cell, picture in enumerate([".mg-single", ".mg-comparison"], 1):
        lab.scroll_to(cell)
        expect(page.locator(f"{picture} .mg-lanes").first).to_be_visible()
        assert page.locator(picture).bounding_box()["height"] <= room
        assert page.locator(picture).evaluate("view => view.scrollHeight <= view.offsetHeight")


def test_after_a_restart_a_game_says_to_run_its_cell(lab, page):
    open_with_programs(lab, "mg.play(*bank(), goal=1030)")
    advice = page.get_by_text("Run the cell to play.")
    expect(page.locator(".mg-game")).to_be_visible()
    expect(advice).to_be_hidden()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(advice).to_be_visible()
    expect(page.locator(".mg-game")).to_be_hidden()
    lab.wait_for_kernel()
    lab.run_all()
    page.locator(".mg-choices button").first.click()
    expect(page.get_by_role("button", name="Undo")).to_be_enabled()
