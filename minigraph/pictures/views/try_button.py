"""A card with a button under it, which tries the edits that the card shows."""

from collections.abc import Callable
from typing import Any

import ipywidgets
from IPython.display import display

from minigraph.pictures.views.cards import paragraph
from minigraph.pictures.views.fallback import WidgetFallback
from minigraph.pictures.views.markup import escape, tag

_WARNING = "This runs the program again, perhaps several times. Whatever it does happens again."
_WITHOUT_KERNEL = "Run this cell to get the button that tries the edit."


def show_with_button(card: Any, try_edits: Callable[[], Any]) -> None:
    """Display the card and the button. A click replaces the card with what `try_edits` returns."""
    output = display(card, display_id=True)
    button = ipywidgets.Button(description="Try the repairs", button_style="primary")
    remark = ipywidgets.HTML(_WARNING)
    reader_sees = {
        "text/plain": _WITHOUT_KERNEL,
        "text/html": paragraph(tag("small", _WITHOUT_KERNEL)),
    }
    fallback = WidgetFallback(ipywidgets.VBox([button, remark]), reader_sees)

    def on_click(_: object) -> None:
        button.disabled, remark.value = True, "Running the edited programs…"
        try:
            tried = try_edits()
        except (Exception, KeyboardInterrupt) as error:  # a widget would hide the traceback
            button.disabled, remark.value = False, escape(f"The trial stopped: {error!r}")
            return
        button.layout.display = "none"
        if output and fallback.is_in_reach:
            output.update(tried)
            fallback.update({"text/plain": "", "text/html": ""})
            remark.value = "The edits have been tried. The card above has the result."
        else:
            remark.value = tried._repr_html_()

    button.on_click(on_click)
