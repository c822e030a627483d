"""Adding a course to a site, so that a browser that has visited before still gets the new one.

A host may let browsers cache any file for any time. So the course goes in a folder that is named
after its contents, and jupyter-lite.json, which names that folder, is never taken from a cache.
The notebooks are also under files/, where JupyterLite looks for them. If it gets an old copy
from there, or from the browser's storage, page/plugin.js updates that copy.
"""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

from minigraph.classroom.editions import edition_files
from minigraph.classroom.site import packages
from minigraph.classroom.site.adapting import Adapter
from minigraph.classroom.site.browser.extension import SAVED_RESULTS
from minigraph.classroom.site.versions import fingerprint, with_version
from minigraph.pictures.views.markup import tag

PAGE = Path(__file__).with_name("page")
CONFIG = "jupyter-lite.json"
KERNEL_PLUGIN = "@jupyterlite/pyodide-kernel-extension:kernel"
_NO_DATE = "2000-01-01T00:00:00Z"  # a real date would make every build different


class Course:
    """The notebooks and checkers of one edition, adapted to a browser."""

    def __init__(self, edition: str, lessons: Sequence[str], exercises: Sequence[Path]) -> None:
        self._adapter = Adapter()
        files = edition_files(edition, lessons, exercises, self._adapter)
        self._modules = {name: text for name, text in files.items() if not name.endswith(".ipynb")}
        self._notebooks: dict[str, str] = {}
        self._versions: dict[str, str] = {}
        for name in files:
            if name not in self._modules:
                self._notebooks[name], self._versions[name] = with_version(name, files)

    def add_to(self, site: Path) -> None:
        """Write the course into a site that has JupyterLite and Python, and no course yet."""
        wheel_name, wheel = self._wheel()
        plugin: dict[str, str | bytes] = {
            **{name: (PAGE / name).read_bytes() for name in ("entry.js", "plugin.js", "merge.js")},
            **{f"notebooks/{name}": text for name, text in self._notebooks.items()},
            "versions.json": json.dumps(self._versions),
            wheel_name: wheel,
        }
        config = json.loads((site / CONFIG).read_bytes())
        # The configuration names the folder of Python, so a new Python is a new version too.
        version = fingerprint({**plugin, CONFIG: json.dumps(config)})
        folder, listing = f"extensions/minigraph/{version}", f"all-{version}.json"
        _write(plugin, site / folder)

        files = {**self._notebooks, **self._modules}
        _write(files, site / "files")
        _write(dict(_listings(files, listing)), site / "api/contents")

        data = config["jupyter-config-data"]
        data["contentsAllJsonFile"] = listing
        data["federated_extensions"].append(
            {"name": "minigraph", "load": f"{version}/entry.js", "extension": "./extension"}
        )
        options = data["litePluginSettings"][KERNEL_PLUGIN]["loadPyodideOptions"]
        options["courseWheelURL"] = f"./{folder}/{wheel_name}"
        front_page = _front_page(next(iter(self._notebooks)))
        _write({CONFIG: json.dumps(config, indent=1), "index.html": front_page}, site)

    def _wheel(self) -> tuple[str, bytes]:
        """Pack the checkers as a wheel, because over plain http a kernel cannot see files/."""
        saved = json.dumps(self._adapter.saved_results)
        files = {**self._modules, f"minigraph/classroom/site/browser/{SAVED_RESULTS}": saved}
        return packages.wheel("minigraph_course", "0", files)


def bypass_caches(site: Path) -> None:
    """Make JupyterLite skip caches for the few files that have no version in their address."""
    # The time in the address also gets past a cache between the browser and the host.
    fetch_fresh = '((url) => fetch(`${url}?${Date.now()}`, { cache: "no-store" }))('
    _replace_in(site / "config-utils.js", "window.fetch(", fetch_fresh)
    changed = fingerprint({"": (site / "config-utils.js").read_bytes()})
    _replace_in(site / "lab/index.html", "config-utils.js?", f"config-utils.js?{changed}&")
    worker = site / "service-worker.js"
    worker.write_bytes((PAGE / "revalidate.js").read_bytes() + worker.read_bytes())


def _replace_in(file: Path, old: str, new: str) -> None:
    text = file.read_bytes().decode()
    assert old in text, f"this JupyterLite has no {old} in {file.name}"
    file.write_bytes(text.replace(old, new).encode())


def _write(files: Mapping[str, str | bytes], folder: Path) -> None:
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents.encode() if isinstance(contents, str) else contents)


def _listings(files: Mapping[str, str], listing: str) -> Iterator[tuple[str, str]]:
    """Yield the path and the text of each folder's listing, in Jupyter's contents format."""
    paths = {PurePosixPath(name) for name in files}
    folders = {parent for path in paths for parent in path.parents}
    for folder in folders:
        inside = sorted(path for path in paths | folders if path.name and path.parent == folder)
        entries = [_entry(path, files.get(str(path))) for path in inside]
        yield str(folder / listing), json.dumps({"content": entries})


def _entry(path: PurePosixPath, text: str | None) -> dict[str, Any]:
    """Describe a file, or a folder if `text` is None."""
    kind = "notebook" if path.suffix == ".ipynb" else "file"
    return {
        "name": path.name,
        "path": str(path),
        "type": "directory" if text is None else kind,
        "mimetype": "text/x-python" if path.suffix == ".py" else None,
        "size": len((text or "").encode()),
        "created": _NO_DATE,
        "last_modified": _NO_DATE,
        "writable": True,
    }


def _front_page(notebook: str) -> str:
    address = f"lab/index.html?path={quote(notebook)}"
    return "".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8"><title>minigraph</title>',
            f'<meta http-equiv="refresh" content="0; url={address}">',
            # JupyterLite looks for this element in each page above its own.
            tag("script", "{}", id="jupyter-config-data", type="application/json"),
            tag("a", "Open the course", href=address),
        ]
    )
