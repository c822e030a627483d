"""Importing an instructor's Python files: exercises, hidden trials, and modules beside them.

Hidden trials are extra checks of an exercise, in a file that students do not get.
"""

import importlib.util
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from minigraph.course.lesson import Exercise


class HiddenTrialsError(Exception):
    """An exercise and its file of hidden trials do not fit together."""


@contextmanager
def imports_from(folder: Path) -> Iterator[dict[str, ModuleType]]:
    """Let the `with` block import modules from the folder.

    When the block ends, those modules are moved from `sys.modules` to the yielded dictionary. So
    two folders can each have a `helpers.py` of their own.
    """
    folder, before = folder.absolute(), set(sys.modules)
    imported: dict[str, ModuleType] = {}
    sys.path.append(str(folder))
    importlib.invalidate_caches()
    try:
        yield imported
    finally:
        new = set(sys.modules) - before
        local = {name for name in new if _is_in(folder, sys.modules[name])}
        imported |= {name: sys.modules.pop(name) for name in new if name.split(".")[0] in local}
        sys.path.remove(str(folder))


def run_file(file: Path) -> ModuleType:
    """Run a file as a module, which can then be imported by its name if that name is free."""
    spec = importlib.util.spec_from_file_location(file.stem, file.absolute())
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(file.stem, module)
    spec.loader.exec_module(module)
    return module


def with_hidden_trials(exercises: Sequence[Exercise], folder: Path) -> list[Exercise]:
    """Return the exercises, with `hidden_check` loaded from their files in `folder`."""
    checks = {}
    for file in dict.fromkeys(x.hidden_trials for x in exercises if x.hidden_trials):
        if not (folder / file).is_file():
            raise HiddenTrialsError(f"the file of hidden trials, {folder / file}, is missing")
        functions = vars(run_file(folder / file))
        for exercise in exercises:
            name, function = exercise.name, functions.get(exercise.name)
            if exercise.hidden_trials == file:
                if not callable(function):
                    raise HiddenTrialsError(f"{file} has no function `{name}(answer)`")
                checks[exercise] = function
            elif callable(function) and not exercise.hidden_trials:
                raise HiddenTrialsError(
                    f"{file} has trials for `{name}`, which would never run. "
                    f'Give that exercise `hidden_trials="{file}"`'
                )
    return [replace(x, hidden_check=checks[x]) if x in checks else x for x in exercises]


def _is_in(folder: Path, module: ModuleType) -> bool:
    spec = getattr(module, "__spec__", None)
    places = (spec.submodule_search_locations or [spec.origin]) if spec else []
    return any(place and Path(place).parent == folder for place in places)
