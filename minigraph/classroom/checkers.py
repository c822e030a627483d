"""Making the checkers that students get, and testing that they work and hold no answers.

A checker is a copy of an instructor's file of exercises, with the checks but without the answers.
"""

import ast
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from types import ModuleType

from minigraph.classroom.own_exercises import ExerciseFile
from minigraph.classroom.redaction import calls_to, for_students
from minigraph.classroom.refusal import Refusal
from minigraph.classroom.sources import Trees, read_sources
from minigraph.course import cells
from minigraph.course import lesson as registry
from minigraph.course.instructor_files import imports_from, run_file
from minigraph.course.judging import judge
from minigraph.course.lesson import Exercise, Prediction

_HEADING = '"""The checks of your homework. Grading uses the instructor\'s own copy."""\n\n'


def checker_files(files: Sequence[ExerciseFile]) -> dict[str, str]:
    """Return the source of each file's checker, and of each module that a checker imports."""
    sources = for_students(_trees_of(files), [file.path.name for file in files])
    for file in files:
        name = file.path.name
        sources[name] = f"{_HEADING}{sources[name]}\n{_sealed_predictions(file)}"
    with tempfile.TemporaryDirectory() as scratch:
        for name, source in sources.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_text(source, encoding="utf-8")
        for file in files:
            faults = [*_hidden_trials_in(sources, file)] or _faults(file, sources, Path(scratch))
            if faults:
                raise Refusal(f"cannot make a checker of {file.path}: {faults[0]}")
    return sources


def _trees_of(files: Sequence[ExerciseFile]) -> Trees:
    trees: Trees = {}
    paths: dict[str, Path] = {}
    for file in files:
        for name, tree in read_sources(file.path.parent, [file.path.name]).items():
            path = file.path.parent / name
            if paths.setdefault(name, path).read_bytes() != path.read_bytes():
                raise Refusal(f"students cannot get both {paths[name]} and {path}: rename one")
            trees[name] = tree
    return trees


def _sealed_predictions(file: ExerciseFile) -> str:
    lines = [
        f"Lesson({x.lesson!r}).sealed_prediction{x.name, x.question, x.seal}\n"
        for x in file.entries
        if isinstance(x, Prediction)
    ]
    return "".join(["from minigraph.course.authoring import Lesson\n", *lines]) if lines else ""


def _hidden_trials_in(sources: Mapping[str, str], file: ExerciseFile) -> Iterator[str]:
    """Yield a message for each way in which students would get a hidden trial."""
    for name, source in sources.items():
        if name in file.hidden_files:
            yield f"it imports {name}, so students would get the hidden trials. Remove the import"
        if _marks_a_trial_as_hidden(ast.parse(source)):
            new_file = f"{file.path.stem}_hidden.py"
            yield (
                f"{name} has a trial with `hidden=True`, which students could read. Move such "
                f"trials and their inputs to a new file {new_file} beside it, into a function "
                "that has the exercise's name and takes `answer`. Then give the exercise "
                f'`hidden_trials="{new_file}"`. Grading needs no change.'
            )


def _marks_a_trial_as_hidden(tree: ast.Module) -> bool:
    of_trials = {keyword for call in calls_to("Trial", tree) for keyword in call.keywords}
    for node in ast.walk(tree):
        match node:
            case ast.keyword("hidden", ast.Constant(True)):
                return True
            case ast.keyword("hidden", value) if node in of_trials:
                if ast.unparse(value) != "False":
                    return True
            case ast.Dict() if "'hidden': True" in ast.unparse(node):
                return True
    return False


def _faults(file: ExerciseFile, sources: Mapping[str, str], scratch: Path) -> list[str]:
    """Run the checker as a student would, and return what is wrong with it."""
    with imports_from(file.path.parent):
        faults = [fault for exercise in file.exercises for fault in _wrong_verdicts(exercise)]
    with _catalog_restored() as first, imports_from(scratch) as modules:
        try:
            run_file(scratch / file.path.name)
        except Exception as error:
            return [f"as students would get it, it raises {type(error).__name__}: {error}"]
        checks = {exercise.name: exercise for exercise in registry.exercises[first:]}
        for exercise in file.exercises:
            if exercise.name not in checks:
                return [f"`{exercise.name}` is missing from it. Define it with `@lesson.exercise`"]
            check = replace(checks[exercise.name], solution=exercise.solution)
            for fault in _wrong_verdicts(check):
                faults.append(f"with only the files that students get, {fault}")
    return [*faults, *_answers_in(sources, modules, file.exercises)]


def _wrong_verdicts(exercise: Exercise) -> Iterator[str]:
    """Yield a message if the solution fails the check, and one if the starter passes it."""
    if exercise.solution:
        solved = judge(exercise, cells.namespace_after(exercise.solution))
        if solved.status != "passed":
            yield f"the solution of `{exercise.name}` fails. {solved.message}"
    if exercise.hidden_check or not exercise.hidden_trials:
        blind = replace(exercise, starter="")  # otherwise the starter is recognized, and not tried
        if judge(blind, cells.namespace_after(exercise.starter)).status == "passed":
            yield f"the starter of `{exercise.name}` passes every trial"


def _answers_in(
    sources: Mapping[str, str], modules: Mapping[str, ModuleType], exercises: Sequence[Exercise]
) -> Iterator[str]:
    """Yield a message for each solution or wrong answer that students could read.

    An answer is looked for as a string in the source, as a computed string, and as a function.
    """
    nodes = [node for source in sources.values() for node in ast.walk(ast.parse(source))]
    values: list[object] = [node.value for node in nodes if isinstance(node, ast.Constant)]
    values += [x for module in modules.values() for k, x in vars(module).items() if k[:2] != "__"]
    texts = [_squeezed(text) for text in _strings_in(values, seen=set())]
    functions = {cells.code_of(node) for node in nodes if isinstance(node, ast.FunctionDef)}
    for exercise in exercises:
        for answer in exercise.solution, *exercise.wrong:
            if _squeezed(answer) in _squeezed(exercise.starter):
                continue
            is_text = any(_squeezed(answer) in text for text in texts)
            if is_text or _function_in(answer, exercise.name) in functions:
                yield (
                    f"an answer to `{exercise.name}` stands outside `solution` and `wrong`, where "
                    "students could read it. Write it directly in one of those two arguments"
                )


def _strings_in(value: object, seen: set[int]) -> Iterator[str]:
    match value:
        case str():
            yield value
        case Exercise():
            yield from (value.solution, *value.wrong, *value.hints)
        case dict() | list() | tuple() | set() | frozenset() if id(value) not in seen:
            seen.add(id(value))
            for item in [*value, *value.values()] if isinstance(value, dict) else value:
                yield from _strings_in(item, seen)


def _function_in(source: str, name: str) -> str | None:
    """Return the code of the function `name` in `source`, or None if it has no such function."""
    try:
        written = cells.definition(source, name)
    except SyntaxError:
        return None
    return cells.code_of(written) if isinstance(written, ast.FunctionDef) else None


def _squeezed(text: str) -> str:
    return " ".join(text.split())


@contextmanager
def _catalog_restored() -> Iterator[int]:
    """Remove afterwards the entries that the block defines. Yield its first exercise's index."""
    exercises, predictions = len(registry.exercises), len(registry.predictions)
    try:
        yield exercises
    finally:
        del registry.exercises[exercises:], registry.predictions[predictions:]
