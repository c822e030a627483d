"""A progress bar that works in a notebook and in a terminal, and leaves nothing behind."""

import sys
from typing import Any

from minigraph.views.markup import escape, tag

_WIDTH = 24


class ProgressBar:
    """It appears at the first `show`."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._display: Any = None
        self._line = ""

    def show(self, fraction: float, words: str) -> None:
        if "ipykernel" in sys.modules:
            bar = tag("progress", value=fraction * 100, max=100, aria_label=self._title)
            self._update(f"{bar} {escape(words)}")
        elif sys.stderr.isatty():
            self._line = f"[{'#' * round(fraction * _WIDTH):{_WIDTH}}] {words}"
            print(f"\r{self._line}", end="", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self._display:
            self._update("")
        elif self._line:
            print(f"\r{' ' * len(self._line)}\r", end="", file=sys.stderr, flush=True)

    def _update(self, html: str) -> None:
        ipython: Any = sys.modules["IPython.display"]
        # The text never changes, so a notebook's stored output does not depend on the clock.
        bundle = {"text/plain": self._title, "text/html": tag("div", html)}
        if self._display:
            self._display.update(bundle, raw=True)
        else:
            self._display = ipython.display(bundle, raw=True, display_id=True)
