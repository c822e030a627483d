"""Adding bytecode to the site's archives. This runs once, in Pyodide under Node.js.

Without bytecode, most of a kernel's startup time is compiling. Only minigraph and the modules
imported at startup get bytecode, because the rest would only make the download larger.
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
from minigraph.classroom.site.packages import zipped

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
    for wheel in sorted(Path(folder).glob("*.whl")):
        _add_bytecode(wheel, Path(minigraph.__file__).parents[1], imported)
    _add_bytecode(Path(folder, "python_stdlib.zip"), Path(os.__file__).parent, imported)


def _add_bytecode(path: Path, installed_at: Path, imported: set[str | None]) -> None:
    """Rewrite an archive without its unused files, and with bytecode for its imported ones."""
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist() if not UNUSED.search(name)}
    for name, contents in list(files.items()):
        is_ours = name.startswith("minigraph/")
        if name.endswith(".py") and (is_ours or str(installed_at / name) in imported):
            code = compile(contents, installed_at / name, "exec", dont_inherit=True)
            compiled = cache_from_source(name) if path.suffix == ".whl" else f"{name}c"
            files[compiled] = MAGIC_NUMBER + UNCHECKED + marshal.dumps(code)
    path.write_bytes(zipped(files))
