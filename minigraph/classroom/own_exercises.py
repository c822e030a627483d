"""Loading the files that an instructor gives with `--exercises`."""

import traceback
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import CodeType

from minigraph.classroom.refusal import Refusal
from minigraph.course import catalog
from minigraph.course import lesson as registry
from minigraph.course.instructor_files import (
    HiddenTrialsError,
    imports_from,
    run_file,
    with_hidden_trials,
)
from minigraph.course.lesson import Exercise, Prediction

Entry = Exercise | Prediction


@dataclass(frozen=True)
class ExerciseFile:
    path: Path
    entries: list[Entry]  # in the order of the file's lines
    hidden_files: list[str]  # the names of files beside it

    @property
    def exercises(self) -> list[Exercise]:
        return [entry for entry in self.entries if isinstance(entry, Exercise)]

    @property
    def lessons(self) -> list[str]:
        return list(dict.fromkeys(entry.lesson for entry in self.entries))


def load_files(paths: Sequence[Path]) -> list[ExerciseFile]:
    """Add the files' exercises and predictions to the catalog, with their hidden trials."""
    distinct = {path.resolve(): path for path in paths}
    files = [_load(path, others=set(distinct) - {real}) for real, path in distinct.items()]
    owners: dict[str, ExerciseFile] = {}
    for file in files:
        for name in _names_in(file):
            if (owner := owners.setdefault(name, file)) is not file:
                raise Refusal(
                    f"{owner.path} and {file.path} both define the {name}. Rename one of the two, "
                    "or give each file to a command of its own"
                )
    return files


def define(path: Path) -> list[Entry]:
    """Run a file and its hidden trials, and return the entries that it added to the catalog."""
    catalog.exercises()  # the course's own are defined first, and so are not counted
    exercises, predictions = len(registry.exercises), len(registry.predictions)
    run_file(path)
    added = registry.exercises[exercises:]
    registry.exercises[exercises:] = with_hidden_trials(added, path.parent)
    return [*registry.predictions[predictions:], *registry.exercises[exercises:]]


def _load(path: Path, others: set[Path]) -> ExerciseFile:
    if not path.is_file() or path.suffix != ".py":
        raise Refusal(f"there is no Python file {path}")
    try:
        with imports_from(path.parent):
            entries = define(path)
    except HiddenTrialsError as error:
        raise Refusal(f"cannot load {path}: {error}") from None
    except Exception as error:
        raise Refusal(f"cannot load {path}:\n{_report(error, path.parent)}") from None
    hidden = sorted({x.hidden_trials for x in entries if isinstance(x, Exercise)} - {""})
    # One file may import another that was given too, and those entries belong to the other.
    own = [x for x in entries if Path(_code_of(x).co_filename).resolve() not in others]
    file = ExerciseFile(path, _latest_of_each_name(own, path), hidden)
    if not file.exercises:
        raise Refusal(f"{path} defines no exercise")
    if path.name in hidden:
        raise Refusal(f"{path} holds hidden trials. Give only the file that defines the exercises")
    return file


def _latest_of_each_name(entries: list[Entry], path: Path) -> list[Entry]:
    latest = {_name_of(entry): entry for entry in entries}
    for entry in entries:
        if (other := latest[_name_of(entry)]).lesson != entry.lesson:
            raise Refusal(
                f"{path} defines the {_name_of(entry)} in two lessons, {entry.lesson!r} and "
                f"{other.lesson!r}. Rename one of the two"
            )
    return sorted(latest.values(), key=lambda entry: _code_of(entry).co_firstlineno)


def _names_in(file: ExerciseFile) -> Iterator[str]:
    # A lesson's name is also a file's name, and many file systems ignore case.
    yield from (f"lesson {lesson.lower()!r}" for lesson in file.lessons)
    yield from map(_name_of, file.entries)


def _name_of(entry: Entry) -> str:
    return f"{type(entry).__name__.lower()} `{entry.name}`"


def _code_of(entry: Entry) -> CodeType:
    return (entry.judge if isinstance(entry, Exercise) else entry.compute).__code__


def _report(error: Exception, folder: Path) -> str:
    """Format the error, with only those frames that are in the instructor's folder."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if Path(frame.filename).parent == folder.absolute()]
    lines = traceback.format_list(own) + traceback.format_exception_only(error)
    if isinstance(error, SyntaxError):
        lines.append("It must be Python, saved as UTF-8.")
    return "".join(lines).strip()
