"""The tour and the five puzzles' lessons, run from top to bottom in a real JupyterLab."""

import pytest
from nbconvert.preprocessors import ClearOutputPreprocessor
from playwright.sync_api import expect

from minigraph.course import material

TOUR_AND_PUZZLES = ["00", "02", "04", "05", "06", "08", "09"]
NOTEBOOK = "jupyterapp.shell.currentWidget.content"


def run_lesson(lab, number):
    """Its cells after Run All. The saved outputs are cleared first, so that none can stand in."""
    (path,) = (path for path in material.notebook_paths() if path.name.startswith(number))
    notebook, _ = ClearOutputPreprocessor().preprocess(material.read(path), {})
    lab.open(notebook)
    lab.run_all()
    return lab.page.evaluate(f"{NOTEBOOK}.model.toJSON().cells")


def cells_with_pictures(cells):
    def is_picture(output):
        return "A still picture" in "".join(output.get("data", {}).get("text/html", ""))

    return [at for at, cell in enumerate(cells) if any(map(is_picture, cell.get("outputs", [])))]


def scroll_to(page, index):
    """JupyterLab draws a cell only when it comes near the window."""
    page.evaluate(f"{NOTEBOOK}.scrollToItem({index}, 'start')")
    return page.locator(f".jp-Cell[data-windowed-list-index='{index}']")


def numbers_in_the_queue(stepper):
    """For each filled slot, the buffer that its arrow leads to and the number written there."""
    slots = stepper.locator(".holder.queue:has(.arrow)").all()
    buffers = [slot.get_attribute("data-points-at") for slot in slots]
    return [(at, stepper.locator(f"[data-buffer='{at}'] .number").text_content()) for at in buffers]


def test_the_keyboard_leads_to_seven_slots_that_point_at_one_buffer(lab, page):
    first_picture = cells_with_pictures(run_lesson(lab, "05"))[0]
    stepper = scroll_to(page, first_picture).locator(".mg-stepper")
    stepper.press("End")
    last_step = stepper.get_attribute("data-step")
    page.keyboard.press("Home")
    assert numbers_in_the_queue(stepper) == []

    queue_by_length = {}
    for _ in range(int(last_step)):
        page.keyboard.press("ArrowRight")
        queue = numbers_in_the_queue(stepper)
        queue_by_length.setdefault(len(queue), queue)
        if len(queue) == 7:
            break

    counter = stepper.locator(".holder.variable", has_text="counter")
    buffer = counter.get_attribute("data-points-at")
    assert queue_by_length == {pushes: [(buffer, str(1 + pushes))] * pushes for pushes in range(8)}
    expect(stepper.locator(f"[data-buffer='{buffer}']")).to_be_visible()


@pytest.mark.parametrize("number", TOUR_AND_PUZZLES)
def test_a_lesson_runs_without_error_and_its_pictures_come_alive(lab, page, number):
    cells = run_lesson(lab, number)
    assert [output for output in lab.outputs() if output["output_type"] == "error"] == []
    assert all(cell["execution_count"] for cell in cells if cell["cell_type"] == "code")

    pictures = cells_with_pictures(cells)
    assert pictures
    for index in pictures:
        cell = scroll_to(page, index)
        expect(cell.locator(".mg svg .node").first).to_be_visible()
        expect(cell.locator(".mg-still")).to_have_count(0)
