"""Putting JupyterLite, a Python for the browser and the lessons together in one folder."""

import json
import shutil
import sys
import tempfile
from collections.abc import Sequence
from importlib.metadata import distributions
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jupyter_core.paths import jupyter_path

from minigraph.classroom.editions import edition_files, write_missing
from minigraph.classroom.refusal import Refusal
from minigraph.classroom.site import downloads, packages
from minigraph.classroom.site.adapting import Adapter
from minigraph.classroom.site.browser.extension import SAVED_RESULTS
from minigraph.pictures.views.markup import tag

BROWSER = Path(__file__).with_name("browser")
TOOLS = "jupyterlite-core", "jupyterlite-pyodide-kernel", "pip"
RUNTIME = "static/pyodide"
EXTENSIONS = (
    "@jupyterlite/pyodide-kernel-extension",
    "@jupyter-widgets/jupyterlab-manager",
    "anywidget",
)
AUTOSAVE_SECONDS = 3


def build_site(folder: Path, edition: str, lessons: Sequence[str], own: Sequence[Path]) -> int:
    """Gives its size in bytes. It is built beside the folder, and moved there once it is whole."""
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
    adapter = Adapter()
    files = edition_files(edition, lessons, own, adapter)
    runtime = downloads.downloaded()
    print("Building JupyterLite.", file=sys.stderr)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=folder.parent) as scratch:
        site = _jupyterlite(Path(scratch), files)
        # A checker is a package too, since a kernel on a plain http host sees no files.
        extras = {name: text for name, text in files.items() if name.endswith(".py")}
        extras[f"minigraph/classroom/site/browser/{SAVED_RESULTS}"] = json.dumps(
            adapter.saved_results
        )
        _configure(site, _add_python(site, runtime, extras))
        first = next(name for name in files if name.endswith(".ipynb"))
        (site / "index.html").write_text(_front_page(first), encoding="utf-8")
        if folder.exists():
            folder.rmdir()
        site.rename(folder)
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def _jupyterlite(scratch: Path, files: dict[str, str]) -> Path:
    write_missing(files, scratch / "files")
    places = [Path(place) for place in jupyter_path("labextensions")]
    extensions = [str(next(x / name for x in places if (x / name).is_dir())) for name in EXTENSIONS]
    options = {"apps": ["lab"], "no_sourcemaps": True, "ignore_sys_prefix": True}
    config = {"LiteBuildConfig": options | {"federated_extensions": extensions}}
    (scratch / "jupyter_lite_config.json").write_text(json.dumps(config))
    command = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir", "site"]
    downloads.run("build JupyterLite", command, scratch)
    return scratch / "site"


def _add_python(site: Path, runtime: Path, extra_files: dict[str, str]) -> list[str]:
    """Gives the names of its packages."""
    print("Compiling Python for the browser. This takes about a minute.", file=sys.stderr)
    folder = shutil.copytree(runtime, site / RUNTIME, dirs_exist_ok=True)
    shutil.copy(BROWSER / "start.mjs", folder)
    for name in "piplite", "ipykernel", "pyodide_kernel":
        shutil.copy(next((site / "extensions").rglob(f"{name}-*.whl")), folder)
    packages.add_wheels(folder, extra_files)
    packages.write_lock_file(folder)
    downloads.run("compile with Node.js", ["node", str(BROWSER / "precompile.mjs")], folder)
    return packages.write_lock_file(folder)  # with the new checksums


def _configure(site: Path, package_names: list[str]) -> None:
    """Every address leads into the site itself, wherever that is."""
    file = site / "jupyter-lite.json"
    config = json.loads(file.read_bytes())
    data: dict[str, Any] = config["jupyter-config-data"]
    data.setdefault("litePluginSettings", {})["@jupyterlite/pyodide-kernel-extension:kernel"] = {
        "pyodideUrl": f"./{RUNTIME}/start.mjs",
        "disablePyPIFallback": True,
        "pipliteUrls": [f"./extensions/{EXTENSIONS[0]}/static/pypi/all.json"],
        "loadPyodideOptions": {
            "lockFileURL": f"./{RUNTIME}/{packages.LOCK_FILE}",
            "packages": package_names,
        },
    }
    data["settingsOverrides"] = {
        "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": AUTOSAVE_SECONDS},
        "@jupyterlab/notebook-extension:tracker": {"autoStartDefaultKernel": True},
    }
    file.write_text(json.dumps(config, indent=1))


def _front_page(notebook: str) -> str:
    address = f"lab/index.html?path={quote(notebook)}"
    return "".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8"><title>minigraph</title>',
            f'<meta http-equiv="refresh" content="0; url={address}">',
            # JupyterLite looks for this in each page above its own.
            tag("script", "{}", id="jupyter-config-data", type="application/json"),
            tag("a", "Open the course", href=address),
        ]
    )
