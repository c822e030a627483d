"""Saved pages on a projector and on a phone."""

import pytest
from playwright.sync_api import expect

import minigraph as mg
from tests.pictures import programs

PROJECTOR, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 720}
PICTURES = {
    "recording": lambda: programs.fibonacci(seed=3),
    "comparison": lambda: mg.compare(*programs.fibonacci_with_and_without_its_edge()),
    "network": programs.network,
}
SMALLEST_TEXT = """Math.min(...[...document.querySelectorAll(".mg *")]
    .filter(x => x.checkVisibility() && [...x.childNodes].some(n => n.data?.trim()))
    .filter(x => x.localName !== "title")
    .map(x => parseFloat(getComputedStyle(x).fontSize) * (x.getScreenCTM?.().a ?? 1)))"""


def scale_of(frame):
    return frame.locator("svg").first.evaluate("svg => svg.getScreenCTM().a")


def enter_full_screen(page, view):
    view.press("F")
    page.wait_for_function("document.fullscreenElement")


@pytest.mark.parametrize("full_screen", [False, True])
@pytest.mark.parametrize("picture", PICTURES)
def test_all_is_in_sight_and_no_text_is_under_11_px(show, page, picture, full_screen):
    page.set_viewport_size(PROJECTOR)
    view = show(PICTURES[picture]())
    if full_screen:
        enter_full_screen(page, view)
    for part in view.locator(".mg-frame, .mg-sentence, .mg-controls, .mg-footer").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    for frame in view.locator(".mg-frame").all():
        expect(frame).to_have_attribute("data-beyond", "")
    assert page.evaluate("document.documentElement.scrollHeight") <= PROJECTOR["height"]
    assert page.evaluate(SMALLEST_TEXT) >= 11


def test_full_screen_makes_no_panel_smaller(show, page):
    page.set_viewport_size(PROJECTOR)
    view = show(PICTURES["recording"]())
    before = [scale_of(frame) for frame in view.locator(".mg-frame").all()]
    enter_full_screen(page, view)
    after = [scale_of(frame) for frame in view.locator(".mg-frame").all()]
    assert all(new >= 0.97 * old for old, new in zip(before, after, strict=True))


def test_a_comparison_marks_the_one_edge_that_differs_and_steps_both_sides(show):
    view = show(PICTURES["comparison"]())
    bug, fix = view.locator(".mg-half").all()
    expect(bug.locator(".differs")).to_have_count(0)
    expect(fix.locator(".differs")).to_have_class("edge control differs")
    view.press("Home")
    view.get_by_role("button", name="Next").click()
    assert 0 < int(bug.get_attribute("data-step")) < 30 > int(fix.get_attribute("data-step")) > 0
    fix.get_by_role("slider").fill("100")
    assert int(bug.get_attribute("data-step")) < 30


def test_a_network_shows_its_layers_and_a_scope_opens_and_closes(show, page):
    view = show(programs.network())
    scopes = view.locator(".node.scope .label")
    expect(scopes).to_have_text(["dense", "dense_1", "training"])
    view.locator(".node[data-scope=dense]").click()
    expect(view.locator(".node.variable .label")).to_have_text(["dense/kernel", "dense/bias"])
    expect(view.locator(".node.variable .badge")).to_have_count(2)
    page.keyboard.press("Enter")  # the box's label has the focus
    expect(scopes).to_have_text(["dense", "dense_1", "training"])
    page.keyboard.press("Enter")
    view.locator(".box-label").first.click()
    expect(view.locator(".node.variable")).to_have_count(0)


def test_a_search_opens_the_scopes_around_each_op_and_shows_it(show, page):
    view = show(programs.network())
    view.press("/")
    page.keyboard.type("relu")
    for number, name in enumerate(["dense/Relu", "gradients/dense/Relu_grad/ReluGrad"], 1):
        expect(view.locator(".mg-note")).to_contain_text(f"Found {number} of 2.")
        expect(view.locator(".node.sought")).to_have_attribute("data-op", name)
        expect(view.locator(".node.sought")).to_be_in_viewport(ratio=0.99)
        page.keyboard.press("Enter")
    expect(view.get_by_label("every node")).not_to_be_checked()  # though an E was typed
    view.locator(".node[data-scope='(training)']").dispatch_event("click")
    expect(view.locator(".found .label")).to_have_text(["dense", "gradients"])


def test_memory_zooms_and_a_drawing_has_full_screen(show, page):
    view = show(programs.network())
    before = scale_of(view.locator(".mg-memory"))
    view.press("+")
    assert scale_of(view.locator(".mg-memory")) == pytest.approx(1.5 * before, rel=0.01)
    enter_full_screen(page, show(mg.draw(programs.layers())))


def test_capitals_work_and_space_plays_after_a_click(show, page):
    view = show(programs.queue_puzzle().at(0))
    view.press("E")
    expect(view.get_by_label("every node")).to_be_checked()
    view.get_by_role("button", name="Next").click()
    expect(view).to_be_focused()
    page.keyboard.press(" ")
    expect(view.get_by_role("button", name="Play")).to_have_text("pause")


@pytest.mark.parametrize("full_screen", [False, True])
def test_on_a_phone_buttons_sentence_graph_and_memory_are_in_sight(show, page, full_screen):
    page.set_viewport_size(PHONE)
    view = show(PICTURES["recording"]())
    if full_screen:
        enter_full_screen(page, view)
    for part in view.locator(".mg-controls, .mg-sentence, .mg-graph, .mg-memory").all():
        expect(part).to_be_in_viewport(ratio=0.99)
    assert view.locator(".mg-memory").bounding_box()["height"] > 100


def test_a_pinch_zooms(show, page):
    page.set_viewport_size(PHONE)
    graph = show(programs.queue_puzzle()).locator(".mg-graph")
    before, box = scale_of(graph), graph.bounding_box()
    touch = page.context.new_cdp_session(page)
    for kind, gap in [("touchStart", 30), ("touchMove", 45), ("touchMove", 60), ("touchEnd", 0)]:
        points = [{"x": 195 + side * gap, "y": box["y"] + 60} for side in (-1, 1) if gap]
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
    assert scale_of(graph) == pytest.approx(2 * before, rel=0.1)


def test_stepping_enters_the_backward_pass_once_its_scopes_are_open(show):
    view = show(programs.network())

    def sentences():
        view.press("Home")
        return view.evaluate("""view => Array.from({ length: 60 }, () => {
            view.dispatchEvent(new KeyboardEvent("keydown", { key: "ArrowRight" }));
            return view.querySelector(".mg-sentence").textContent;
        }).join(" ")""")

    assert "ReluGrad" not in sentences()
    for scope in "(training)", "(training)/gradients":
        view.locator(f".node[data-scope='{scope}']").dispatch_event("click")
    assert "ReluGrad" in sentences()


def test_on_a_phone_a_comparison_has_a_button_for_each_side(show, page):
    page.set_viewport_size(PHONE)
    view = show(PICTURES["comparison"]())
    for side, title in zip(view.locator(".mg-half").all(), ["The bug", "The fix"], strict=True):
        view.get_by_role("button", name=title).click()
        for part in side.locator(".mg-sentence, .mg-graph, .mg-lanes").all():
            expect(part).to_be_in_viewport(ratio=0.99)
