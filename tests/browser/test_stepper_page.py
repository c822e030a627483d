"""The stepper in a saved file: no kernel and no network."""

import pytest
from playwright.sync_api import expect

import minigraph as mg
from minigraph import tf
from minigraph.pictures.views.page import standalone_page
from tests.pictures import programs


def step_of(stepper):
    return int(stepper.get_attribute("data-step"))


def pointed_at(stepper):
    slots = stepper.locator(".holder.queue").all()
    return [slot.get_attribute("data-points-at") for slot in slots]


def test_seven_arrows_meet_at_one_box_and_with_a_copy_there_are_seven(show):
    view = show(mg.compare(programs.queue_puzzle(), programs.queue_puzzle(copy=True)))
    bug, fix = view.locator(".mg-half").all()
    assert (len(pointed_at(bug)), len(set(pointed_at(bug)))) == (7, 1)
    assert len(set(pointed_at(fix))) == 7
    assert bug.bounding_box()["y"] == fix.bounding_box()["y"]
    view.press("Home")
    assert (step_of(bug), step_of(fix)) == (0, 0)


def test_the_keys_move_by_op_by_change_and_by_run(show):
    stepper = show(programs.queue_puzzle())
    moves = {
        "Home": 0,
        "Shift+ArrowRight": 3,
        "ArrowRight": 4,
        "PageDown": 9,
        "ArrowLeft": 8,
        "Shift+ArrowLeft": 3,
        "End": 42,
        "PageUp": 39,
    }
    for key, step in moves.items():
        stepper.press(key)
        assert step_of(stepper) == step, key


def test_plumbing_steps_are_skipped_until_every_node_is_shown(show):
    stepper = show(programs.queue_puzzle().at(4))
    stepper.get_by_role("button", name="Next").click()
    assert step_of(stepper) == 8
    expect(stepper.locator(".node")).to_have_count(6)
    stepper.get_by_label("every node").check()
    expect(stepper.locator(".node")).to_have_count(10)
    stepper.get_by_role("button", name="Back").click()
    assert step_of(stepper) == 7


def test_a_write_shows_its_line_its_values_and_what_was_there(show):
    stepper = show(programs.queue_puzzle().at(18))
    expect(stepper.locator(".mg-run")).to_have_text("run 4 of 9: session.run(push)")
    expect(stepper.locator(".mg-line")).to_contain_text("bumped = counter.assign_add(1)")
    expect(stepper.get_by_role("status")).to_contain_text("2 items in queue share that buffer")
    expect(stepper.locator(".buffer:has(.written) text")).to_have_text(["4", "was 3"])
    expect(stepper.locator(".edge .value")).to_have_text(["3", "4"])
    expect(stepper.locator(".node:has(.firing)")).to_have_attribute("data-op", "AssignAdd")


def test_each_state_has_a_sign_of_its_own(show):
    stepper = show(programs.branch_and_empty_queue().at(0))
    signs = {}
    for _ in range(10):
        for badge in stepper.locator(".node .badge").all():
            signs[badge.get_attribute("class").split()[1]] = badge.text_content()
        stepper.press("ArrowRight")
    assert set(signs) == {"done", "firing", "ready", "blocked", "dead", "pruned"}
    assert len(set(signs.values())) == len(signs)


def test_playing_pausing_scrubbing_and_clicking_an_op(show, page):
    page.clock.install()
    stepper = show(programs.queue_puzzle().at(0))
    stepper.press(" ")
    page.clock.run_for(3000)
    stepper.press(" ")
    paused_at = step_of(stepper)
    page.clock.run_for(3000)
    assert step_of(stepper) == paused_at >= 8
    stepper.get_by_role("slider").fill("20")
    for step in (23, 28):
        stepper.locator("[data-op=AssignAdd]").click()
        assert step_of(stepper) == step


def test_an_op_can_be_reached_with_the_keyboard(show, page):
    stepper = show(programs.queue_puzzle().at(0))
    stepper.focus()
    for key in ("ArrowDown", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert step_of(stepper) == 8


def test_the_picture_does_not_jump(show):
    stepper = show(programs.queue_puzzle().at(8))
    fixed = stepper.locator(".node .label, .holder.variable .slot, .mg-sentence, .mg-scrubber")
    places = [part.bounding_box() for part in fixed.all()]
    for _ in range(6):
        stepper.press("PageDown")
        assert [part.bounding_box() for part in fixed.all()] == places


def test_a_read_that_came_too_early_can_be_pointed_at(show):
    stepper = show(programs.fibonacci(seed=3).at(0))
    expect(stepper.locator(".lane")).to_have_count(10)
    stepper.locator(".mark.early").first.click()
    expect(stepper.get_by_role("status")).to_contain_text("Too early")
    expect(stepper.locator(".cell.read")).to_have_count(1)


def test_text_stays_text(show):
    stepper = show(programs.awkward_text())
    expect(stepper.locator(".buffer").first).to_have_text(f'"{programs.AWKWARD}"')
    expect(stepper.get_by_role("status")).to_contain_text(programs.AWKWARD)
    expect(stepper.locator(".mg-line")).to_contain_text(
        r"""größe = tf.Variable("</script>\"'\\日本"""
    )


@pytest.mark.parametrize(("scheme", "ink"), [("light", "0, 0, 0"), ("dark", "255, 255, 255")])
def test_a_saved_page_follows_the_browsers_theme(show, page, scheme, ink):
    page.emulate_media(color_scheme=scheme)
    expect(show(programs.queue_puzzle()).locator(".label").first).to_have_css("fill", f"rgb({ink})")


def test_the_graph_changes_with_the_run(show):
    with mg.watch() as recording:
        programs.queue_puzzle(pushes=1)
        programs.awkward_text()
    stepper = show(standalone_page(recording.at(0)._repr_html_(), "two graphs"))
    expect(stepper.locator(".node.variable .label")).to_have_text("counter")
    stepper.press("End")
    expect(stepper.locator(".node.variable .label")).to_have_text("größe")


def test_a_fetch_does_not_pull_a_buffer_away_from_its_variable(show):
    with tf.Graph().as_default(), tf.Session() as session:
        wins, losses = tf.Variable(0), tf.Variable(0)
        session.run(tf.global_variables_initializer())
        with mg.watch() as recording:
            session.run([wins.assign_add(1), losses.assign_add(1).op])
    stepper = show(recording.at(-1))
    buffers = [x.get_attribute("data-points-at") for x in stepper.locator(".holder.variable").all()]
    tops = [stepper.locator(f"[data-buffer='{at}']").bounding_box()["y"] for at in buffers]
    assert tops[0] < tops[1]
