"""Recording in each notebook what was published, so that page/merge.js can update it later."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

import nbformat

from minigraph.course import material
from minigraph.course.cells import defines, names_given_to


def fingerprint(files: Mapping[str, str | bytes]) -> str:
    """Return a short hash of the files' names and contents."""
    digest = hashlib.sha256()
    for name, contents in sorted(files.items()):
        data = contents.encode() if isinstance(contents, str) else contents
        digest.update(f"{name}\0{len(data)}\0".encode() + data)
    return digest.hexdigest()[:12]


def with_version(name: str, files: Mapping[str, str]) -> tuple[str, str]:
    """Return the text of the notebook `name` with version metadata added, and that version.

    The version changes only when the notebook changes, or one of the `files` that it imports.
    """
    notebook = nbformat.reads(files[name], as_version=4)
    code = "\n".join(cell.source for cell in material.code_cells(notebook))
    exercises = names_given_to("check", code)
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"  # nbformat gives a new cell a random id
        cell.metadata.minigraph = {"id": cell.id, "source": cell.source}
        for exercise in exercises:
            if cell.cell_type == "code" and defines(cell.source, exercise):
                cell.metadata.minigraph["exercise"] = exercise
    version = fingerprint({name: nbformat.writes(notebook), **_modules_imported(code, files)})
    notebook.metadata.minigraph = {"name": name, "version": version}
    return f"{nbformat.writes(notebook)}\n", version


def _modules_imported(code: str, files: Mapping[str, str]) -> dict[str, str]:
    """Return the Python files that the code imports, directly or through each other."""
    found: dict[str, str] = {}
    waiting = [code]
    while waiting:
        statements = re.findall(r"^\s*(?:import|from) (.*)", waiting.pop(), re.MULTILINE)
        words = re.findall(r"\w+", " ".join(statements))
        for name, text in files.items():
            if name not in found and Path(name).parts[0].removesuffix(".py") in words:
                found[name] = text
                waiting.append(text)
    return found
