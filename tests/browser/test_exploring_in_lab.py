"""The results of a search, and the causes in a pasted program, in a real JupyterLab."""

from playwright.sync_api import expect

RACE = """\
import minigraph as mg
from minigraph import tf

def race(writers):
    total, session = tf.Variable(1), tf.Session()
    with tf.control_dependencies([total.assign(total * 3 + n) for n in range(writers)]):
        final = total + 0
    session.run(total.initializer)
    return session, final
"""
PASTED = """\
%%minigraph
queue, counter = tf.FIFOQueue(9, tf.int32), tf.Variable(1)
push, pop = queue.enqueue(counter.assign_add(1)), queue.dequeue()
with tf.Session() as session:
    for step in counter.initializer, push, push:
        session.run(step)
    print(session.run(pop))
"""


def test_a_result_opens_from_its_row(lab, page):
    lab.open([RACE, "mg.explore(*race(2))"])
    lab.run_all()
    expect(page.get_by_text("4 different results are possible.")).to_be_visible()
    expect(page.locator(".mg-still")).to_have_count(0)
    page.get_by_role("button", name="Step through it").last.click()
    stepper = page.locator(".mg-stepper")
    expect(stepper.locator(".mg-sentence")).to_be_in_viewport(ratio=0.99)
    stepper.press("End")
    expect(stepper).to_contain_text("mg.explore(*race(2))")
    expect(stepper).to_contain_text("The run returns 12.")


def test_a_long_search_shows_a_bar_and_can_be_interrupted(lab, page):
    lab.open(
        [RACE, "asked = race(14)\nmg.explore(*asked, max_seconds=600)", "tf.Session.run(*asked)"]
    )
    lab.run_cell(0)
    page.evaluate("jupyterapp.shell.currentWidget.content.activeCellIndex = 1")
    page.evaluate("void jupyterapp.commands.execute('notebook:run-cell')")  # it will not return
    expect(page.get_by_text("results so far")).to_be_visible()
    lab.command("notebook:interrupt-kernel")
    expect(page.get_by_text("KeyboardInterrupt").first).to_be_attached()
    expect(page.locator("progress")).to_have_count(0)
    lab.run_cell(2)
    assert lab.outputs()[-1]["data"]["text/plain"] == "np.int32(16)"


def test_a_finding_opens_the_step_that_shows_it(lab, page):
    lab.open(["%load_ext minigraph", PASTED])
    lab.run_all()
    expect(page.locator(".mg-card").first).to_contain_text("A kept value changed with its variable")
    expect(page.locator(".mg-still")).to_have_count(0)
    page.get_by_role("button", name="Show step").click()
    expect(page.locator(".mg-stepper")).to_have_count(1)
    expect(page.locator(".mg-sentence")).to_contain_text("so it now holds 3 too")
    expect(page.locator(".mg-sentence")).to_be_in_viewport(ratio=0.99)


def test_a_copied_repair_can_be_pasted_over_the_whole_cell(lab, page):
    lab.open(["%load_ext minigraph", PASTED.replace("%%minigraph", "%%minigraph --optimize")])
    lab.run_all()
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    page.get_by_text("The whole repaired code").first.click()
    page.locator("details pre").first.click()
    page.keyboard.press("Control+c")
    page.locator(".jp-Cell .cm-content").nth(1).click()
    page.keyboard.press("Control+a")
    page.keyboard.press("Control+v")
    expect(page.locator(".jp-Cell .cm-content").nth(1)).to_contain_text("assign_add(1) + 0")
    lab.run_cell(1)
    assert lab.cells()[1]["source"].startswith("%%minigraph --optimize\n")
    assert lab.text_of(1).startswith("2\n")
    assert "No findings" in lab.text_of(1)


def test_a_program_that_writes_a_file_is_tried_only_by_the_button(lab, page):
    log = lab.folder / "log.txt"
    lab.open(["%load_ext minigraph", PASTED + "print('ran', file=open('log.txt', 'a'))"])
    lab.run_all()
    expect(page.get_by_text("Not tried, because the program writes a file.")).to_be_attached()
    assert log.read_text() == "ran\n"
    page.get_by_role("button", name="Try the repairs").click()
    expect(page.get_by_text("was run, and it printed:").first).to_be_attached()
    expect(page.get_by_text("Not tried")).to_have_count(0)
    assert log.read_text().count("ran") > 1
