"""The JavaScript and CSS in web/, made ready to travel inside a notebook's output."""

import re
from functools import cache
from importlib.resources import files

_IMPORT = re.compile(r'^import .* from "\./(.+)";$', re.MULTILINE)


@cache
def script(name: str) -> str:
    """A module joined with those that it imports: an output has no server to fetch them from."""
    return _compact("".join(_IMPORT.sub("", _read(module)) for module in _modules(name)))


@cache
def picture_style() -> str:
    return _compact(_read("picture.css")).replace("\n", "")


def page_style() -> str:
    return picture_style() + _compact(_read("controls.css"))


def _modules(name: str) -> list[str]:
    imported = [inner for module in _IMPORT.findall(_read(name)) for inner in _modules(module)]
    return list(dict.fromkeys([*imported, name]))


def _read(name: str) -> str:
    return files("minigraph.views").joinpath("web", name).read_text(encoding="utf-8")


def _compact(source: str) -> str:
    """Without indents, empty lines and comments that have lines to themselves."""
    lines = (line.strip() for line in source.splitlines())
    return "\n".join(line for line in lines if line and not line.startswith(("//", "/*")))
