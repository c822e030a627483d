"""The JavaScript and CSS in web/, made ready to travel inside a notebook's output."""

from functools import cache
from pathlib import Path

_WEB = Path(__file__).with_name("web")


def viewer_script() -> str:
    """The viewer's modules as one, since an output has no server to import them from.

    So each import takes one line, and no module uses another's names until it is called.
    """
    return _joined("viewer/*.js")


def unpacking_script() -> str:
    return _joined("unpack.js")


def picture_style() -> str:
    return _joined("picture.css").replace("\n", "")


def page_style() -> str:
    """Confined, since outputs that an earlier release saved in the notebook bring their own."""
    return f".mg-viewer{{{_joined('*.css')}}}"


@cache
def _joined(pattern: str) -> str:
    """Without indents, empty lines, imports, and comments that have lines to themselves."""
    source = "".join(path.read_text(encoding="utf-8") for path in sorted(_WEB.glob(pattern)))
    lines = filter(None, map(str.strip, source.splitlines()))
    return "\n".join(line for line in lines if not line.startswith(("//", "/*", "import ")))
