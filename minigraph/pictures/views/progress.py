"""A progress bar for notebooks and terminals, which disappears when it is closed."""

from typing import Any

from tqdm import tqdm

from minigraph.pictures.views.markup import escape, tag


class _TerminalBar(tqdm):  # type: ignore[type-arg]
    monitor_interval = 0  # or tqdm starts a thread, which stays after the bar has closed


class ProgressBar:
    """A bar that appears at the first call of `show`."""

    def __init__(self, title: str) -> None:
        self._title = title
        self._in_cell: Any = None
        self._in_terminal: Any = None

    def show(self, fraction: float, words: str) -> None:
        # IPython is slow to load, and most searches never get here.
        from IPython.core.getipython import get_ipython

        if hasattr(get_ipython(), "kernel"):
            bar = tag("progress", value=fraction * 100, max=100, aria_label=self._title)
            self._show_in_cell(f"{bar} {escape(words)}")
            return
        if self._in_terminal is None:
            self._in_terminal = _TerminalBar(
                total=1, bar_format="|{bar}| {desc}", leave=False, disable=None
            )
        self._in_terminal.n = fraction
        self._in_terminal.set_description_str(words)

    def close(self) -> None:
        if self._in_cell:
            self._show_in_cell("")
        if self._in_terminal is not None:
            self._in_terminal.close()

    def _show_in_cell(self, html: str) -> None:
        """Show plain HTML, because tqdm's widget would leave an error in the saved notebook."""
        from IPython.display import display

        # The text never changes, so a notebook's stored output does not depend on the clock.
        bundle = {"text/plain": self._title, "text/html": tag("div", html)}
        if self._in_cell:
            self._in_cell.update(bundle, raw=True)
        else:
            self._in_cell = display(bundle, raw=True, display_id=True)
