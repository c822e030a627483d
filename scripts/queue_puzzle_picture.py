"""Make docs/queue-puzzle.png, the README's picture: `python scripts/queue_puzzle_picture.py`."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

import minigraph as mg
from minigraph import tf

queue = tf.FIFOQueue(10, tf.float32)
counter = tf.Variable(1.0)
push = queue.enqueue(counter.assign_add(1))
pop = queue.dequeue()

with mg.watch() as recording, tf.Session() as session:
    session.run(counter.initializer)
    for _ in range(7):
        session.run(push)
    session.run(pop)

with TemporaryDirectory() as folder, sync_playwright() as playwright:
    saved = Path(folder, "run.html")
    recording.save(saved)
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 940, "height": 700}, device_scale_factor=1.5)
    page.goto(saved.as_uri())
    page.locator(".mg").screenshot(path=Path(__file__).parents[1] / "docs" / "queue-puzzle.png")
