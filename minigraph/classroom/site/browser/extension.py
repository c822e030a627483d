"""The IPython extension that each kernel of the site loads as it starts."""

import json
import re
import sys
import threading
from importlib import resources
from typing import Any, NoReturn

from IPython.display import display

from minigraph.classroom.site.browser import alarm, pygraphviz
from minigraph.course import reminders
from minigraph.pictures.views.cards import note_card

MARKER = "# In a browser, this cell shows a saved result ({key})."
SAVED_RESULTS = "saved_results.json"
_ELSEWHERE = "To run this, download the notebook, and open it where minigraph is installed."


def load_ipython_extension(shell: Any) -> None:
    sys.modules["pygraphviz"] = pygraphviz
    sys.meta_path.append(_NoTensorBoard)
    alarm.install()
    threading.Thread.start = _no_threads  # type: ignore[method-assign]
    shell.input_transformers_cleanup.append(_replace_marked_cell)
    reminders.load_ipython_extension(shell)


def show_saved(key: str) -> None:
    """Show why a cell cannot run in a browser, and then its saved outputs."""
    saved = json.loads(resources.files(__package__).joinpath(SAVED_RESULTS).read_bytes())
    why, outputs = saved.get(key, ["This cell cannot run in a browser.", []])
    display(note_card(f"{why} {_ELSEWHERE}"))
    for output in outputs:
        display(output, raw=True)


def _replace_marked_cell(lines: list[str]) -> list[str]:
    """Return a call of `show_saved` if the cell starts with the marker, and otherwise the cell."""
    found = re.match(re.escape(MARKER).replace(re.escape("{key}"), r"([\w.]+)"), "".join(lines[:1]))
    if not found:
        return lines
    return [f"__import__('sys').modules[{__name__!r}].show_saved({found[1]!r})\n"]


def _no_threads(self: threading.Thread) -> NoReturn:
    raise RuntimeError(f"A browser has no threads. {_ELSEWHERE}")


class _NoTensorBoard:
    """An import hook that says that a browser has no TensorBoard, in place of "install it"."""

    @staticmethod
    def find_spec(name: str, *_: Any) -> None:
        if name == "tensorboard":
            raise RuntimeError(
                f"A browser has no TensorBoard, which tf.summary.FileWriter needs. {_ELSEWHERE}"
            )
