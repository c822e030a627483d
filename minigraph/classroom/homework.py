"""From one file of an instructor's exercises: the handout notebooks, and a checker for students."""

import ast
import keyword
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from minigraph.classroom.own_exercises import exercises_among, load_entries
from minigraph.classroom.redaction import redacted
from minigraph.classroom.refusal import Refusal
from minigraph.course import lesson as registry
from minigraph.course.cells import namespace_after
from minigraph.course.judging import judge
from minigraph.course.lesson import Exercise, Prediction

_INTRODUCTION = """\
# {title}

Keep `{file}` in the same folder as this notebook: it holds the checks. Keep the names of the \
answers. Grading may try more inputs than your checks do, so solve the task and not just its trials.

Before you hand this notebook in, choose *Kernel ▸ Restart Kernel and Run All Cells*, and save."""
_IMPORTS = "import {module}\nimport numpy as np\n\nimport minigraph as mg\nfrom minigraph import tf"
_KERNEL = {"display_name": "Python 3", "language": "python", "name": "python3"}


class Homework:
    def __init__(self, file: Path) -> None:
        self.file, self._entries = file, sorted(load_entries(file), key=_line_of)
        if not file.stem.isidentifier() or keyword.iskeyword(file.stem):
            raise Refusal(f"a notebook cannot import {file.name}: rename it, as in homework_3.py")
        self.lessons = list(dict.fromkeys(entry.lesson for entry in self._entries))
        for name in self.lessons:
            if not re.fullmatch(r"\w[\w .-]*", name):
                raise Refusal(f"the lesson {name!r} needs a name that a file can have")

    def handout(self, lesson: str) -> NotebookNode:
        entries = [entry for entry in self._entries if entry.lesson == lesson]
        cells = [
            new_markdown_cell(_INTRODUCTION.format(title=lesson, file=self.file.name)),
            new_code_cell(_IMPORTS.format(module=self.file.stem)),
            *(cell for entry in entries for cell in _cells(entry)),
        ]
        if exercises_among(entries):
            cells.append(new_code_cell(f'mg.progress("{lesson}")'))
        notebook: NotebookNode = new_notebook(cells=cells, metadata={"kernelspec": _KERNEL})
        return notebook

    def checker(self) -> str:
        lines = ['"""The checks of your homework. Grading uses the instructor\'s own copy."""\n']
        lines += [redacted(self.file.read_bytes()), ""]
        if asked := [entry for entry in self._entries if isinstance(entry, Prediction)]:
            lines.append("from minigraph.course.authoring import Lesson")
        for x in asked:
            lines.append(f"Lesson({x.lesson!r}).sealed_prediction{x.name, x.question, x.seal}")
        source = "\n".join([*lines, ""])
        if fault := next(self._faults(source), None):
            raise Refusal(f"cannot make a checker of {self.file}: {fault}")
        return source

    def _faults(self, source: str) -> Iterator[str]:
        """It must give nothing away, and must still tell the solution from the starter."""
        nodes = ast.walk(ast.parse(source))
        texts = [_squeezed(str(node.value)) for node in nodes if isinstance(node, ast.Constant)]
        for exercise in exercises_among(self._entries):
            for secret in {exercise.solution, *exercise.wrong} - {exercise.starter}:
                shown = _squeezed(secret) not in _squeezed(exercise.starter)
                if shown and any(_squeezed(secret) in text for text in texts):
                    yield f"an answer to `{exercise.name}` stands outside `solution` and `wrong`"
        try:
            checks = _exercises_defined_by(source)
        except Exception as error:
            yield f"without its hidden parts it raises {type(error).__name__}: {error}"
            return
        for exercise in exercises_among(self._entries):
            for check in exercise, checks[exercise.name]:
                solved = judge(check, namespace_after(exercise.solution))
                if solved.status != "passed":
                    yield f"the solution of `{exercise.name}` fails. {solved.message}"
            blind = replace(checks[exercise.name], starter="")  # or it would know the starter
            if judge(blind, namespace_after(exercise.starter)).status == "passed":
                yield f"the starter of `{exercise.name}` passes every trial that is not hidden"


def _cells(entry: Exercise | Prediction) -> list[NotebookNode]:
    if isinstance(entry, Prediction):
        return [new_code_cell(f'mg.predict("{entry.name}")')]
    worth = f"{entry.points:g} point{'s' * (entry.points != 1)}"
    return [
        new_markdown_cell(f"## `{entry.name}` ({worth})\n\n{entry.task}".strip()),
        new_code_cell(entry.starter),
        new_code_cell(f'mg.check("{entry.name}")'),
    ]


def _line_of(entry: Exercise | Prediction) -> int:
    return (entry.judge if isinstance(entry, Exercise) else entry.compute).__code__.co_firstlineno


def _squeezed(text: str) -> str:
    return " ".join(text.split())


def _exercises_defined_by(source: str) -> dict[str, Exercise]:
    """The catalog is left as it was."""
    exercises, predictions = len(registry.exercises), len(registry.predictions)
    try:
        exec(source, {"__name__": "checker"})
        return {exercise.name: exercise for exercise in registry.exercises[exercises:]}
    finally:
        del registry.exercises[exercises:], registry.predictions[predictions:]
