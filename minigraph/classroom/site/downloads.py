"""What a browser needs in order to run Python, fetched once through npm and pip."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
from importlib.metadata import version
from pathlib import Path

from platformdirs import user_cache_path
from tqdm import tqdm

from minigraph.classroom.refusal import Refusal

# The files that we take from each package.
FROM_NPM = {
    "pyodide@314.0.8": (
        "pyodide.mjs pyodide.asm.mjs pyodide.asm.wasm python_stdlib.zip pyodide-lock.json"
    ),
    "@viz-js/viz@3.31.0": "dist/viz.js",
}
PLATFORM = "--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"
WHEELS = """
    numpy==2.6.0 micropip==0.11.1 ipython==9.12.0 appdirs==1.4.4 asttokens==3.0.2 comm==0.2.3
    decorator==5.3.2 executing==2.3.0 fissix==24.4.24 graphviz==0.21 ipython_pygments_lexers==1.2.0
    ipywidgets==8.1.9 matplotlib_inline==0.2.2 prompt_toolkit==3.0.53 psygnal==0.17.0
    pure_eval==0.2.4 pygments==2.21.1 stack_data==0.6.3 tqdm==4.70.2 traitlets==5.16.1
    typing_extensions==4.16.0 wcwidth==0.9.6
"""


def downloaded() -> Path:
    """Return the folder of downloads in the user's cache, and fill it first if it is missing."""
    # The site's JavaScript for anywidget is the installed one, so its Python must match.
    wheels = [*WHEELS.split(), f"anywidget=={version('anywidget')}"]
    key = hashlib.sha256(repr((FROM_NPM, wheels)).encode()).hexdigest()[:12]
    folder = user_cache_path("minigraph", ensure_exists=True) / f"site-{key}"
    if folder.is_dir():
        return folder
    print("Downloading about 20 MB through npm and pip, for the first site only.", file=sys.stderr)
    with (
        tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
        tqdm(desc="Downloading", total=len(FROM_NPM) + 1) as progress,
    ):
        (draft := Path(scratch, "draft")).mkdir()
        for package, names in FROM_NPM.items():
            packed = run(f"download {package} with npm", ["npm", "pack", package], Path(scratch))
            with tarfile.open(Path(scratch, packed.split()[-1])) as archive:
                for name in names.split():
                    contents = archive.extractfile(f"package/{name}")
                    assert contents
                    (draft / Path(name).name).write_bytes(contents.read())
            progress.update()
        pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
        run("download the wheels with pip", [*pip, *PLATFORM, *wheels], draft)
        progress.update()
        draft.rename(folder)
    return folder


def run(doing: str, command: list[str], folder: Path) -> str:
    """Run a command and return its output. If it fails, raise a Refusal: "could not {doing}"."""
    program = shutil.which(command[0]) or command[0]  # on Windows, npm is npm.cmd
    done = subprocess.run(
        [program, *command[1:]], cwd=folder, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        last_lines = "\n".join(line[:200] for line in done.stderr.splitlines()[-8:])
        raise Refusal(f"could not {doing}, so no site was written. It said:\n{last_lines}")
    return done.stdout
