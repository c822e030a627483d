"""The source of an instructor's file, and of the modules beside it that it imports."""

import ast
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path, PurePosixPath

from minigraph.classroom.refusal import Refusal

Trees = dict[str, ast.Module]  # by the file's path within the folder, such as "tools/plots.py"
Import = ast.Import | ast.ImportFrom


def read_sources(folder: Path, files: Iterable[str]) -> Trees:
    """Parse these files, and every file of the folder that they import, directly or not."""

    def parse(file: str) -> ast.Module | None:
        if not (folder / file).is_file() or file.startswith("minigraph/"):
            return None
        try:
            return ast.parse((folder / file).read_bytes())
        except (SyntaxError, ValueError) as error:
            raise Refusal(f"cannot read {folder / file}: {error}") from None

    return with_imports(files, parse)


def with_imports(files: Iterable[str], find: Callable[[str], ast.Module | None]) -> Trees:
    """Return the syntax trees of the files and all that they import. `find` gives a file's tree."""
    trees: Trees = {}
    waiting = list(files)
    for file in waiting:
        if file not in trees and (tree := find(file)):
            trees[file] = tree
            for node in ast.walk(tree):
                if isinstance(node, Import):
                    waiting += files_imported(node, file)
    return trees


def files_imported(statement: Import, file: str) -> Iterator[str]:
    """Yield the path of each file that an import statement in this file would look for."""
    package: list[str] = []
    if isinstance(statement, ast.ImportFrom):
        if statement.level:
            package += PurePosixPath(file).parts[: -statement.level]
        if statement.module:
            package += statement.module.split(".")
    for alias in statement.names:
        parts = package + alias.name.split(".")
        for length in range(1, len(parts) + 1):
            path = "/".join(parts[:length])
            yield from (f"{path}.py", f"{path}/__init__.py")


def module_name(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").replace("/", ".")
