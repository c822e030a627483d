"""The engine's docstring is true: its example runs, and it needs no other part of the package."""

import subprocess
import sys

CHECK = """
import doctest, sys
import minigraph.engine
failed, attempted = doctest.testmod(minigraph.engine)
rooms = {name.split(".")[1] for name in sys.modules if name.startswith("minigraph.")}
print(failed, attempted > 0, rooms)
"""


def test_the_tour_runs_on_the_engine_alone():
    done = subprocess.run([sys.executable, "-c", CHECK], capture_output=True, text=True)
    assert done.stdout == "0 True {'engine'}\n", done.stderr
