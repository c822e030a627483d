"""A student who stops, restarts, skips cells and goes back, in JupyterLab."""

import nbformat
from playwright.sync_api import expect

from minigraph.course import catalog
from minigraph.course.saved_work import choices_in

IMPORTS = "import minigraph as mg\nfrom minigraph import tf"
GAME = """\
v = tf.Variable(0)
session = tf.Session()
session.run(v.initializer)
mg.play(session, [v.assign(v + 1), v.assign(v + 2)])"""


def save_and_come_back(lab, page, name):
    lab.command("docmanager:save")
    page.evaluate("jupyterapp.serviceManager.sessions.shutdownAll()")
    lab.visit(name)
    return nbformat.read(lab.folder / name, as_version=4)


def test_choices_and_passes_outlast_the_kernel(lab, page):
    solution = catalog.find_exercise("place_order").solution
    cells = [IMPORTS, 'mg.predict("three_tickets")', GAME, solution, 'mg.check("place_order")']
    name = lab.open([*cells, 'mg.progress("05")'])
    lab.run_all()
    lab.scroll_to(1)
    for letter in "AC":
        page.get_by_role("button", name=letter, exact=True).click()
    expect(page.get_by_text("Yes, C.").locator("visible=true")).to_have_count(1)

    saved = save_and_come_back(lab, page, name)
    chosen = choices_in(saved)["three_tickets"]
    assert (chosen.first, chosen.last) == ("[1, 2, 3]", "[3, 3, 3]")
    for words in "Your first choice: ✗ Not A.", "Your last choice: ✓ Yes, C.", "To go on from here":
        expect(page.get_by_text(words)).to_be_visible()
    lab.scroll_to(2)
    expect(page.get_by_text("Run the cell to play.")).to_be_visible()
    expect(page.get_by_text("model not found").first).to_be_attached()
    expect(page.get_by_text("model not found").locator("visible=true")).to_have_count(0)

    for cell in 0, 1, 5:
        lab.run_cell(cell)
    assert "nothing has been checked since the kernel last started" in lab.text_of(5)
    assert "`place_order`: passed before the restart" in lab.text_of(5)
    assert choices_in(save_and_come_back(lab, page, name))["three_tickets"] == chosen


def test_choices_survive_running_their_cell_before_the_imports(lab, page):
    name = lab.open([IMPORTS, 'mg.predict("three_tickets")'])
    lab.run_all()
    for letter in "AC":
        page.get_by_role("button", name=letter, exact=True).click()
    expect(page.get_by_text("Yes, C.").locator("visible=true")).to_have_count(1)
    chosen = choices_in(save_and_come_back(lab, page, name))
    expect(page.get_by_text("Your choices are kept")).to_be_visible()

    lab.run_cell(1)
    assert "NameError" in lab.text_of(1)
    save_and_come_back(lab, page, name)
    lab.select(1)
    lab.command("notebook:run-all-above")
    lab.run_cell(1)
    expect(page.get_by_text("Yes, C.").locator("visible=true")).to_have_count(1)
    assert choices_in(save_and_come_back(lab, page, name)) == chosen
    assert chosen["three_tickets"].first == "[1, 2, 3]"


def test_a_missing_name_is_traced_to_its_cell_and_the_advice_works(lab):
    lab.open([IMPORTS, "price = tf.constant(7)", "mg.draw(price)", 'mg.check("place_order")'])
    lab.run_cell(0)
    lab.run_cell(2)
    assert "`price` comes from the cell that begins `price = tf.constant(7)`" in lab.text_of(2)
    lab.select(2)
    lab.command("notebook:run-all-above")
    lab.run_cell(2)
    assert "Error" not in lab.text_of(2)


def test_a_stale_session_is_blamed_and_not_the_new_graph(lab):
    new_graph = "tf.reset_default_graph()\nx = tf.constant(1)"
    lab.open([IMPORTS, new_graph, "session = tf.Session()", "session.run(x)", "# mg.check()"])
    for cell in 0, 1, 2, 1, 3:
        lab.run_cell(cell)
    assert "the session was made before tf.reset_default_graph()" in lab.text_of(3)
    assert "Run All Above Selected Cell" in lab.text_of(3)


def test_an_edit_that_does_not_parse_is_not_passed_on_the_old_definition(lab):
    solution = catalog.find_exercise("place_order").solution
    lab.open([IMPORTS, solution, solution + " +", 'mg.check("place_order")'])
    for cell in range(4):
        lab.run_cell(cell)
    assert "Not yet" in lab.text_of(3) and "SyntaxError" in lab.text_of(3)
    for cell in 1, 3:
        lab.run_cell(cell)
    assert "Passed" in lab.text_of(3)


def test_keys_stay_in_the_stepper_and_a_linked_slider_ends_at_the_last_step(lab, page):
    watched = "with mg.watch() as r:\n    tf.Session().run(tf.constant(1) + 2)\nr"
    linked = (
        "import ipywidgets\nwidget, slider = r.widget(), ipywidgets.IntSlider()\n"
        'ipywidgets.link((slider, "value"), (widget, "step"))\nslider.value = 100\n'
        "print(slider.value == widget.step == widget.last_step == r.last_step)"
    )
    lab.open([IMPORTS, watched, linked])
    lab.run_all()
    assert lab.text_of(2) == "True\n"
    lab.scroll_to(1)
    page.locator(".mg-stepper").click()
    for key in "rmxdda":
        page.keyboard.press(key)
    assert [cell["cell_type"] for cell in lab.cells()] == ["code"] * 3
