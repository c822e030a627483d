"""Displays a widget together with a fallback, for a saved notebook whose kernel has gone.

A front end that cannot find a widget's model shows an error, and ignores the other formats of that
output. So the fallback is a separate output. Its CSS shows the widget while the widget is
connected, and the fallback at all other times.
"""

from collections.abc import Mapping
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display

from minigraph.pictures.views.markup import tag

WIDGET_MIME_TYPE = "application/vnd.jupyter.widget-view+json"


class WidgetFallback:
    """Displays `bundle` as the fallback, and then the widget, as soon as it is created."""

    def __init__(self, widget: Any, bundle: Mapping[str, Any]) -> None:
        self._id, self._page = widget.model_id, _requesting_page()
        widget.add_class(f"mg-live-{self._id}")
        self._output = display(self._styled(bundle), raw=True, display_id=True)
        view = {"model_id": self._id, "version_major": 2, "version_minor": 0}
        display({WIDGET_MIME_TYPE: view, "text/html": "<span></span>"}, raw=True)

    def update(self, bundle: Mapping[str, Any]) -> None:
        if self._output:
            self._output.update(self._styled(bundle), raw=True)

    @property
    def is_in_reach(self) -> bool:
        """Whether `update` can work. A reloaded page gets no updates of its old outputs."""
        return self._page == _requesting_page()

    def _styled(self, bundle: Mapping[str, Any]) -> dict[str, Any]:
        name, output = f"mg-stand-in-{self._id}", ".jp-OutputArea-child"
        live = f".mg-live-{self._id}:not(.jupyter-widgets-disconnected)"
        unwanted = f"body:has({live}) .{name},{output}:has(.{name})+{output}:not(:has({live}))"
        style = tag("style", f"{unwanted}{{display:none}}")
        return {**bundle, "text/html": style + tag("div", bundle["text/html"], class_=name)}


def _requesting_page() -> str | None:
    """Return the id of the connection whose message the kernel is handling."""
    kernel: Any = getattr(get_ipython(), "kernel", None)
    message = kernel.get_parent() if hasattr(kernel, "get_parent") else None
    page: str | None = (message or {}).get("header", {}).get("session")
    return page
