"""Adds bytecode to the site's archives. It runs once, in Pyodide under Node.js.

Without it, most of a kernel's start goes on compiling. Only what a start imports gets bytecode,
since the rest would be downloaded for nothing.
"""

import marshal
import os
import re
import sys
import zipfile
from importlib import import_module
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path

import minigraph

AT_THE_START = """
    micropip IPython IPython.core.application IPython.core.shellapp anywidget pygments.lexers.python
    minigraph.tf minigraph.course.checking minigraph.course.predicting minigraph.tools.pasted.magic
    unittest.mock statistics graphlib
"""
UNUSED = re.compile(r"/tests/|\.(pyi|a|h|c|map)$|^pygments/lexers/_\w+_builtins")
UNCHECKED = (1).to_bytes(4, "little") + bytes(8)  # a header that fits any source, as in PEP 552


def precompile(folder: str) -> None:
    for name in AT_THE_START.split():
        import_module(name)
    imported = {getattr(module, "__file__", None) for module in list(sys.modules.values())}
    for wheel in Path(folder).glob("*.whl"):
        _rewrite(wheel, Path(minigraph.__file__).parents[1], imported)
    _rewrite(Path(folder, "python_stdlib.zip"), Path(os.__file__).parent, imported)


def _rewrite(path: Path, home: Path, imported: set[str | None]) -> None:
    """`home` is where the kernel will find its files."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if not UNUSED.search(name)}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
            is_ours = name.startswith("minigraph/")
            if name.endswith(".py") and (is_ours or str(home / name) in imported):
                code = compile(contents, home / name, "exec", dont_inherit=True)
                beside = cache_from_source(name) if path.suffix == ".whl" else f"{name}c"
                archive.writestr(beside, MAGIC_NUMBER + UNCHECKED + marshal.dumps(code))
