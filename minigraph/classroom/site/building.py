"""Putting JupyterLite, a Python for the browser and a course together in one folder."""

import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_path

from minigraph.classroom.refusal import Refusal
from minigraph.classroom.site import downloads, packages
from minigraph.classroom.site.publishing import CONFIG, KERNEL_PLUGIN, Course, bypass_caches
from minigraph.classroom.site.versions import fingerprint

BROWSER = Path(__file__).with_name("browser")
TOOLS = "jupyterlite-core", "jupyterlite-pyodide-kernel", "pip"
EXTENSIONS = (
    "@jupyterlite/pyodide-kernel-extension",
    "@jupyter-widgets/jupyterlab-manager",
    "anywidget",
)
AUTOSAVE_SECONDS = 3


def build_site(
    folder: Path, edition: str, lessons: Sequence[str], exercises: Sequence[Path]
) -> int:
    """Write the site and return its size in bytes. A build that fails writes nothing."""
    if not all(list(distributions(name=name)) for name in TOOLS):
        raise Refusal(
            'this needs the extra `site`. In the clone, run pip install ".[site]", '
            "or put uv run --extra site before the command"
        )
    if not (shutil.which("npm") and shutil.which("node")):
        raise Refusal(
            "this needs Node.js and its npm, to download and prepare a Python for browsers"
        )
    folder = folder.resolve()
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise Refusal(f"{folder} is there already. Delete it, or give a new folder")
    course = Course(edition, lessons, exercises)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as scratch:
        site = build_empty_site(Path(scratch))
        course.add_to(site)
        if folder.exists():
            folder.rmdir()
        site.rename(folder)
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def build_empty_site(scratch: Path) -> Path:
    """Build JupyterLite and Python, with no course, and return their folder inside `scratch`."""
    downloaded = downloads.downloaded()
    site = _build_jupyterlite(scratch)
    bypass_caches(site)
    _configure(site, *_add_python(site, downloaded))
    return site


def _build_jupyterlite(scratch: Path) -> Path:
    print("Building JupyterLite.", file=sys.stderr)
    places = [Path(place) for place in jupyter_path("labextensions")]
    extensions = [str(next(x / name for x in places if (x / name).is_dir())) for name in EXTENSIONS]
    options = {"apps": ["lab"], "no_sourcemaps": True, "ignore_sys_prefix": True}
    config = {"LiteBuildConfig": options | {"federated_extensions": extensions}}
    (scratch / "jupyter_lite_config.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", "site"]
    downloads.run("build JupyterLite", command, scratch)
    return scratch / "site"


def _add_python(site: Path, downloaded: Path) -> tuple[str, list[str]]:
    """Add Pyodide and its packages. Return their folder's address and the packages' names."""
    print("Compiling Python for the browser. This takes about a minute.", file=sys.stderr)
    folder = shutil.copytree(downloaded, site / "static/pyodide", dirs_exist_ok=True)
    shutil.copy(BROWSER / "start.js", folder)
    for name in "piplite", "ipykernel", "pyodide_kernel":
        shutil.copy(next((site / "extensions").rglob(f"{name}-*.whl")), folder)
    packages.add_wheels(folder)
    packages.write_lock_file(folder)
    downloads.run("compile with Node.js", ["node", str(BROWSER / "precompile.mjs")], folder)
    names = packages.write_lock_file(folder)  # with the new checksums
    # Some hosts, such as nginx, serve .mjs with a type that browsers refuse to run.
    for module in list(folder.glob("*.mjs")):
        module.rename(module.with_suffix(".js"))
    version = fingerprint({file.name: file.read_bytes() for file in folder.iterdir()})
    address = f"./static/pyodide-{version}"
    folder.rename(site / address)
    return address, names


def _configure(site: Path, python: str, package_names: list[str]) -> None:
    """Write JupyterLite's settings. Addresses are relative, so the site works under any path."""
    config = json.loads((site / CONFIG).read_bytes())
    data: dict[str, Any] = config["jupyter-config-data"]
    data.setdefault("litePluginSettings", {})[KERNEL_PLUGIN] = {
        "pyodideUrl": f"{python}/start.js",
        "disablePyPIFallback": True,
        "pipliteUrls": [f"./extensions/{EXTENSIONS[0]}/static/pypi/all.json"],
        "loadPyodideOptions": {
            "lockFileURL": f"{python}/{packages.LOCK_FILE}",
            "packages": package_names,
        },
    }
    data["settingsOverrides"] = {
        "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": AUTOSAVE_SECONDS},
        # Published files have no real date.
        "@jupyterlab/filebrowser-extension:browser": {"showLastModifiedColumn": False},
        "@jupyterlab/notebook-extension:tracker": {"autoStartDefaultKernel": True},
    }
    (site / CONFIG).write_text(json.dumps(config, indent=1))
