"""The kernel's packages: minigraph as a wheel, and a lock file that names only the site's own."""

import hashlib
import json
import zipfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import minigraph

PACKAGE = Path(minigraph.__file__).parent
LOCK_FILE = "pyodide-lock.json"


def add_wheels(folder: Path, extra_files: Mapping[str, str]) -> None:
    """minigraph's is made of this very installation, so that a site needs no checkout."""
    paths = {x.relative_to(PACKAGE.parent): x for x in sorted(PACKAGE.rglob("*")) if x.is_file()}
    files = {
        name.as_posix(): path.read_bytes()
        for name, path in paths.items()
        if not {"__pycache__", "shipped"} & set(name.parts)
    }
    _write_wheel(folder, "minigraph", version("minigraph"), {**files, **extra_files})
    # The kernel insists on jedi, which is slow to load. IPython completes names without it.
    _write_wheel(folder, "jedi", "0", {})


def _write_wheel(folder: Path, name: str, release: str, files: Mapping[str, str | bytes]) -> None:
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: {release}\n"
    path = folder / f"{name}-{release}-py3-none-any.whl"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as wheel:
        for file, contents in {f"{name}-{release}.dist-info/METADATA": metadata, **files}.items():
            wheel.writestr(file, contents)


def write_lock_file(folder: Path) -> list[str]:
    """Gives the names of the packages."""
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
        "depends": [],  # all of them are loaded at the start, side by side
    }
