"""While a prediction is open, the text that gives its answer is not on screen."""

from nbconvert.preprocessors import ClearOutputPreprocessor
from playwright.sync_api import expect

from minigraph.course import material


def open_tour_at_its_prediction(lab):
    tour, _ = ClearOutputPreprocessor().preprocess(material.read(material.notebook_paths()[0]), {})
    lab.open(tour)
    asked = next(n for n, cell in enumerate(tour.cells) if cell.source.startswith("mg.predict"))
    lab.select(asked)
    lab.command("notebook:run-all-above")
    lab.run_cell(asked)
    lab.scroll_to(asked)
    expect(lab.page.get_by_text("hidden until you choose")).to_be_visible()
    later_text = lab.page.get_by_text("Was that what you predicted?").and_(lab.page.locator("p"))
    expect(later_text).to_be_attached()
    expect(later_text).to_be_hidden()
    return asked, later_text


def test_choosing_shows_the_text_below(lab, page):
    _, later_text = open_tour_at_its_prediction(lab)
    page.get_by_role("button", name="A", exact=True).click()
    expect(later_text).to_be_visible()


def test_a_restart_or_running_another_cell_shows_the_text_below(lab, page):
    asked, later_text = open_tour_at_its_prediction(lab)
    lab.run_cell(asked + 1)
    expect(later_text).to_be_visible()
    lab.run_cell(asked)
    expect(later_text).to_be_hidden()
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(later_text).to_be_visible()
