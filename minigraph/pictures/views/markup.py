"""Writes SVG and HTML. Users' text enters a page only through `escape`."""

import html
import unicodedata
from functools import lru_cache

CHARACTER_WIDTH = 0.6  # of the font size, in any monospaced font
CACHE_SIZE = 4096  # a long film repeats the same few pieces of markup

# XML cannot hold control characters, so they are shown as Unicode's symbols for them.
_CONTROL_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}


def printable(words: str) -> str:
    return words.translate(_CONTROL_PICTURES)


@lru_cache(CACHE_SIZE)
def escape(words: str) -> str:
    return html.escape(printable(words))


def tag(name: str, *children: str, **attributes: str | float | None) -> str:
    """Write an element around `children`, which are markup. `data_step=3` is `data-step="3"`."""
    written = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{_attribute(value)}"'
        for key, value in attributes.items()
        if value is not None
    )
    return f"<{name}{written}>{''.join(children)}</{name}>"


@lru_cache(CACHE_SIZE)
def text(words: str, x: float, y: float, class_: str | None = None) -> str:
    """Write SVG text whose vertical middle is at `y`."""
    return tag("text", escape(words), x=x, y=y, class_=class_)


@lru_cache(CACHE_SIZE)
def rect(x: float, y: float, width: float, height: float, class_: str) -> str:
    return tag("rect", x=x, y=y, width=width, height=height, class_=class_)


def classes(*names: str, **only_if: bool) -> str:
    """Write a `class` attribute from the names, and from the keywords whose value is true."""
    return " ".join([*names, *(name for name, applies in only_if.items() if applies)])


def shifted(x: float, y: float, *children: str) -> str:
    return tag("g", *children, transform=f"translate({x:.0f} {y:.0f})")


def text_width(words: str, font_size: float) -> float:
    """Compute the width of text, so that a picture does not depend on the installed fonts."""
    return columns(words) * font_size * CHARACTER_WIDTH


def columns(words: str) -> int:
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in words)


def _attribute(value: str | float) -> str:
    return escape(value) if isinstance(value, str) else f"{round(value, 1):g}"
