"""Writing SVG and HTML. Users' text enters a page only through `escape`."""

import html
import unicodedata
from functools import lru_cache

CHARACTER_WIDTH = 0.6  # of the font size, in any monospaced font
REMEMBERED = 4096  # pieces of markup: a long film has the same few again and again

# XML has no way to write these, so they show as Unicode's pictures of them.
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}


def printable(words: str) -> str:
    return words.translate(_CONTROL_PICTURES)


@lru_cache(REMEMBERED)
def escape(words: str) -> str:
    return html.escape(printable(words))


def tag(name: str, *children: str, **attributes: str | float | None) -> str:
    """An element around `children`, which are markup. `data_step=3` writes `data-step="3"`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


@lru_cache(REMEMBERED)
def text(words: str, x: float, y: float, class_: str | None = None) -> str:
    """SVG text whose vertical middle is at `y`."""
    return tag("text", escape(words), x=x, y=y, class_=class_)


@lru_cache(REMEMBERED)
def rect(x: float, y: float, width: float, height: float, class_: str) -> str:
    return tag("rect", x=x, y=y, width=width, height=height, class_=class_)


def shifted(x: float, y: float, *children: str) -> str:
    return tag("g", *children, transform=f"translate({x:.0f} {y:.0f})")


def text_width(words: str, font_size: float) -> float:
    """Computed, not measured, so that a picture is the same whichever fonts are installed."""
    return columns(words) * font_size * CHARACTER_WIDTH


def columns(words: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in words)


def _attribute(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"
