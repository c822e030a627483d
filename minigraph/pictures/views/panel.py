"""A piece of SVG that knows its size."""

from dataclasses import dataclass

from minigraph.pictures.views.markup import tag


@dataclass(frozen=True)
class Panel:
    markup: str
    width: float
    height: float

    def svg(self, description: str) -> str:
        return tag(
            "svg",
            self.markup,
            xmlns="http://www.w3.org/2000/svg",
            class_="mg-picture",
            viewBox=f"0 0 {self.width:.0f} {self.height:.0f}",
            width=round(self.width),
            height=round(self.height),
            role="group",
            style=f"--width:{self.width:.0f}px",
            aria_label=description,
        )
