"""The kernel's packages: wheels that we make, and a lock file that names the site's wheels."""

import hashlib
import io
import json
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import minigraph

PACKAGE = Path(minigraph.__file__).parent
LOCK_FILE = "pyodide-lock.json"


def add_wheels(folder: Path) -> None:
    """Write minigraph's wheel from the installed package, so that a build needs no checkout."""
    paths = {x.relative_to(PACKAGE.parent): x for x in PACKAGE.rglob("*") if x.is_file()}
    files = {
        name.as_posix(): path.read_bytes()
        for name, path in paths.items()
        if not {"__pycache__", "shipped"} & set(name.parts)
    }
    # The kernel requires jedi, which is slow to load. IPython completes names without it.
    for name, contents in wheel("minigraph", version("minigraph"), files), wheel("jedi", "0", {}):
        (folder / name).write_bytes(contents)


def wheel(name: str, release: str, files: Mapping[str, str | bytes]) -> tuple[str, bytes]:
    """Return the file name and the contents of a wheel that holds these files."""
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {release}\n"
    contents = zipped({f"{name}-{release}.dist-info/METADATA": metadata, **files})
    return f"{name}-{release}-py3-none-any.whl", contents


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    """Return a zip archive with no dates in it, so that the same files give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, contents in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(name), contents, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def write_lock_file(folder: Path) -> list[str]:
    """List the folder's wheels in Pyodide's lock file, and return their packages' names."""
    entries = {entry["name"]: entry for entry in map(_entry, sorted(folder.glob("*.whl")))}
    info = json.loads((folder / LOCK_FILE).read_bytes())["info"]
    (folder / LOCK_FILE).write_text(json.dumps({"info": info, "packages": entries}))
    return list(entries)


def _entry(wheel: Path) -> dict[str, Any]:
    name, release, *_ = wheel.name.split("-")
    return {
        "name": name.replace("_", "-").lower(),
        "version": release,
        "file_name": wheel.name,
        "sha256": hashlib.sha256(wheel.read_bytes()).hexdigest(),
        "install_dir": "site",
        "package_type": "package",
        "imports": [],
        "depends": [],  # all packages are loaded at the start, in parallel
    }
