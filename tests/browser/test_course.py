"""Predictions and checks in JupyterLab."""

import nbformat
from playwright.sync_api import expect

from minigraph.course import catalog, material

IMPORTS = "import minigraph as mg\nfrom minigraph import tf"
QUESTION = catalog.find_prediction("unfetched_update")


def test_a_prediction_replies_only_when_it_is_answered(lab):
    lab.open([IMPORTS, 'mg.predict("unfetched_update")'])
    lab.run_all()
    page = lab.page
    expect(page.locator(".mg-card")).to_contain_text("After three runs of double")
    wrong = page.get_by_role("button", name="C", exact=True)
    wrong.wait_for()
    assert "no run had a reason" not in page.content() + str(lab.outputs())

    wrong.click()
    reply = page.locator(".mg-card:visible").nth(1)  # the copy that is saved is hidden
    expect(reply).to_contain_text("Not C. That would be true if a run went through")
    page.get_by_role("button", name="A", exact=True).press("Enter")
    expect(reply).to_contain_text("Yes, A.")


def test_a_failed_check_gives_its_schedule_and_hints_and_run_all_goes_on(lab):
    exercise = catalog.find_exercise("mean_then_reset")
    lab.open([IMPORTS, exercise.wrong[0], 'mg.check("mean_then_reset")', "print('went', 'on')"])
    lab.run_all()
    card, stepper = lab.page.locator(".mg-card"), lab.page.locator(".mg-stepper")
    expect(card).to_contain_text("Not yet: mean_then_reset")
    expect(card).to_contain_text("only by luck")
    assert lab.outputs()[-1]["text"] == "went on\n"

    before = stepper.locator(".mg-counter").inner_text()
    stepper.press("ArrowLeft")
    expect(stepper.locator(".mg-counter")).not_to_have_text(before)

    first, second = (card.get_by_text(hint.replace("`", "")) for hint in exercise.hints[:2])
    expect(first).to_be_hidden()
    card.get_by_text("Hint 1 of").click()
    expect(first).to_be_visible()
    expect(second).to_be_attached()
    expect(second).to_be_hidden()


def test_a_committed_lesson_can_be_read_untrusted_and_without_running_it(lab):
    notebook = material.read(material.ROOT / f"notebooks/{QUESTION.lesson}.ipynb")
    shown = ('mg.predict("unfetched_update")', 'mg.check("tracked")')
    lab.open(nbformat.v4.new_notebook(cells=[c for c in notebook.cells if c.source in shown]))
    question, verdict = (lab.page.locator(".mg-card").nth(number) for number in (0, 1))
    expect(question).to_contain_text("what does calls hold?")
    expect(question).to_contain_text("C. 3")
    expect(verdict).to_contain_text("This is still the starter.")
    verdict.get_by_text("Hint 1 of").click()
    expect(verdict.get_by_text("Which op is built inside the block?")).to_be_visible()
