"""Packs an instructor's exercises for the kernel that grades a student's notebook.

That kernel cannot read the instructor's files. "Hidden trials" are checks that students do not get.
"""

import ast
import importlib
import linecache
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

from minigraph.classroom.own_exercises import ExerciseFile, define
from minigraph.classroom.redaction import for_grading
from minigraph.classroom.sources import Trees, module_name, read_sources, with_imports
from minigraph.course.instructor_files import imports_from


class Bundle(TypedDict):
    """One file of exercises, with the files that it needs. It is sent to a kernel as its `repr`."""

    main: str
    sources: dict[str, str]  # by file; they have no solutions or wrong answers
    public: list[str]  # the sources that a notebook may import: not the hidden trials
    data: dict[str, bytes]  # the other files that the checks read
    hidden_data: list[str]  # the names in `data` that only the hidden trials use


def bundle(file: ExerciseFile) -> Bundle:
    """Collect the file, its hidden trials, and the modules and data that they use."""
    folder, main = file.path.parent, file.path.name
    roots = [main, *file.hidden_files]
    trees = read_sources(folder, roots)
    if _reads_answers(trees):
        sources = {name: ast.unparse(tree) for name, tree in trees.items()}
    else:
        sources = for_grading(trees, roots)
    trees = {name: trees[name] for name in sources}
    data = {name: (folder / name).read_bytes() for name in _data_files(trees, folder)}
    public = with_imports([main], trees.get)
    hidden = sorted(data.keys() - _data_files(public, folder))
    return Bundle(main=main, sources=sources, public=[*public], data=data, hidden_data=hidden)


def install(bundles: Sequence[Bundle], folder: Path) -> dict[Path, bytes]:
    """Add the bundles' exercises to the catalog. Only their public data files stay in the folder.

    Return the hidden trials' data files, for `temporary_files`.
    """
    hidden: dict[Path, bytes] = {}
    for number, each in enumerate(bundles):
        home = folder / str(number)
        files = each["data"] | {name: text.encode() for name, text in each["sources"].items()}
        for name, contents in files.items():
            (home / name).parent.mkdir(parents=True, exist_ok=True)
            (home / name).write_bytes(contents)
        public = [module_name(name) for name in each["public"]]
        with imports_from(home) as modules:
            define(home / each["main"])
            for name in public[1:]:  # a check may import it later, when its file is gone
                importlib.import_module(name)
        for name, module in modules.items():
            if any(f"{x}.".startswith(f"{name}.") for x in public):
                sys.modules.setdefault(name, module)
        for name in each["public"]:  # ops are labelled from the lines that built them
            lines, path = each["sources"][name].splitlines(True), str(home.absolute() / name)
            linecache.cache[path] = len(lines), None, lines, path
        hidden |= {home / name: each["data"][name] for name in each["hidden_data"]}
        secret = [home / name for name in (*each["sources"], *each["hidden_data"])]
        for path_on_disk in [*secret, *home.rglob("*.pyc")]:
            path_on_disk.unlink()
    return hidden


@contextmanager
def temporary_files(files: Mapping[Path, bytes]) -> Iterator[None]:
    """Write the files, and delete them when the block ends."""
    try:
        for path, contents in files.items():
            path.write_bytes(contents)
        yield
    finally:
        for path in files:
            path.unlink(missing_ok=True)


def _reads_answers(trees: Trees) -> bool:
    """Return whether the code reads `.solution` or `.wrong`. If so, the answers must be kept."""
    nodes = (node for tree in trees.values() for node in ast.walk(tree))
    return any(isinstance(x, ast.Attribute) and x.attr in ("solution", "wrong") for x in nodes)


def _data_files(trees: Trees, folder: Path) -> Iterator[str]:
    """Yield each non-Python file whose name, and its folders' names, are in the code's strings."""
    constants = (x for tree in trees.values() for x in ast.walk(tree))
    texts = {x.value for x in constants if isinstance(x, ast.Constant) and isinstance(x.value, str)}
    parts = {part for text in texts for part in text.split("/")}
    waiting = [folder]
    for parent in waiting:
        for path in parent.iterdir():
            if path.name in parts and path.is_dir():
                waiting.append(path)
            elif path.name in parts and path.is_file() and path.suffix != ".py":
                yield path.relative_to(folder).as_posix()
