"""The stepper of a NumPy program, with its source in the graph's place."""

from playwright.sync_api import expect

BLOCK = """\
import numpy as np
import minigraph as mg

with mg.watch() as steps:
    count, history = np.zeros(2), []
    for _ in range(3):
        count += 1
        history.append(count)
    print(history)
steps"""


def test_the_source_follows_the_step(lab):
    lab.open([BLOCK])
    lab.run_all()
    stepper = lab.page.locator(".mg-source")
    current = stepper.locator(".node:has(.firing) .label")
    expect(current).to_have_text("count += 1")
    expect(stepper.locator(".mg-sentence")).to_contain_text("history[0]")
    stepper.press("ArrowRight")
    expect(current).to_have_text("history.append(count)")
    stepper.locator(".node", has_text="print(history)").click()
    expect(current).to_have_text("print(history)")
