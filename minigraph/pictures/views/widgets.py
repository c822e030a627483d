"""The pictures that exchange messages with Python, as ipywidgets."""

from collections.abc import Callable
from typing import Any

import anywidget
import traitlets

from minigraph.pictures.views.assets import page_style, viewer_script
from minigraph.pictures.views.fallback import WidgetFallback

MimeBundle = dict[str, str]


class _PictureWidget(anywidget.AnyWidget):
    _esm = viewer_script()
    _css = page_style()

    picture = traitlets.Dict().tag(sync=True)

    def __init__(self, fallback: Callable[[], MimeBundle], **traits: Any) -> None:
        """Create the widget. `fallback` returns what a reader sees when there is no kernel."""
        self._fallback = fallback
        super().__init__(**traits)

    def __repr__(self) -> str:
        return self._fallback()["text/plain"]

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return data | self._fallback(), metadata

    def _ipython_display_(self) -> None:
        WidgetFallback(self, self._fallback())


class StepperWidget(_PictureWidget):
    """The stepper. Python can read, set and observe its `step`."""

    step = traitlets.Int().tag(sync=True)

    @property
    def last_step(self) -> int:
        return int(self.picture["last"])

    def observe(self, handler: Any, names: Any = traitlets.All, type: Any = "change") -> None:
        """Observe a trait. If `handler` links a slider, set its maximum to the last step."""
        super().observe(handler, names, type)
        if isinstance(link := getattr(handler, "__self__", None), traitlets.link):
            for other, trait in (link.source, link.target):
                if trait == "value" and other.has_trait("max"):
                    other.max = self.last_step

    @traitlets.validate("step")
    def _check_step(self, proposal: dict[str, int]) -> int:
        if not 0 <= (step := proposal["value"]) <= self.last_step:
            refusal = f"There is no step {step}: they go from 0 to {self.last_step}."
            self.send({"refusal": refusal})  # an error raised from a slider is not displayed
            raise traitlets.TraitError(refusal)
        return step


class GameWidget(_PictureWidget):
    """The stepper with the student as scheduler. The viewer sends each move as a message."""
