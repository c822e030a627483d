"""Prepares the JavaScript and CSS in web/ to be included in a notebook's output."""

from functools import cache
from pathlib import Path

_WEB = Path(__file__).with_name("web")


def viewer_script() -> str:
    """Join the viewer's modules into one, because an output has no server to import them from.

    For this to work, each import must be on one line, and no module may use another's names while
    it loads.
    """
    return _joined("viewer/*.js")


def unpacking_script() -> str:
    return _joined("unpack.js")


def picture_style() -> str:
    return _joined("picture.css").replace("\n", "")


def page_style() -> str:
    """Return the CSS, nested in `.mg-viewer` so that it does not affect older saved outputs."""
    return f".mg-viewer{{{_joined('*.css')}}}"


@cache
def _joined(pattern: str) -> str:
    """Join the files, without indentation, empty lines, imports and whole-line comments."""
    source = "".join(path.read_text(encoding="utf-8") for path in sorted(_WEB.glob(pattern)))
    lines = filter(None, map(str.strip, source.splitlines()))
    return "\n".join(line for line in lines if not line.startswith(("//", "/*", "import ")))
