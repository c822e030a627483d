"""What a lesson asks of the student: predictions and exercises, each named by its function."""

import base64
import json
import math
import re
import textwrap
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from string import ascii_uppercase
from typing import Any

CHECK_SECONDS = 10.0

# A check is given the answer, and raises if it is wrong. It may return a message for a pass.
Check = Callable[[Any], str | None]


@dataclass(frozen=True, eq=False)
class Prediction:
    lesson: str
    name: str
    question: str
    replies: dict[str, str]  # each choice and the reply to it, in the order shown
    right: str
    compute: Callable[[], object]  # runs the program; its result, as text, is the right choice

    @property
    def seal(self) -> str:
        """The replies and the right choice, encoded. A determined student can decode them."""
        secret = json.dumps([self.replies, self.right]).encode()
        return base64.b64encode(zlib.compress(secret)).decode()


@dataclass(frozen=True, eq=False)
class Exercise:
    lesson: str
    name: str  # also the Python name that the student gives to the answer
    judge: Check
    starter: str  # the source of a cell, as are `solution` and each of `wrong`
    solution: str  # empty if the solution is not published
    wrong: tuple[str, ...]
    hints: tuple[str, ...]
    seconds: float
    task: str = ""  # Markdown, for a handout
    points: float = 1
    builds_graph: bool = True  # if not, the optimizer has nothing to rewrite
    hidden_trials: str = ""  # the name of a file in the same folder as the exercise's file
    hidden_check: Check | None = None  # from that file; only a grader loads it


# The predictions and exercises that have been defined in this process, oldest first.
predictions: list[Prediction] = []
exercises: list[Exercise] = []


@dataclass(frozen=True)
class Lesson:
    """The predictions and exercises of one notebook. `name` is the notebook's, without .ipynb."""

    name: str

    def prediction(
        self, question: str, *, choices: Mapping[str, str], right: str
    ) -> Callable[[Callable[[], object]], Prediction]:
        """Decorates a function that computes the right choice. Each choice maps to its reply."""
        if right not in choices:
            raise ValueError(f"The right answer, {right!r}, is not one of {list(choices)}.")
        if not 2 <= len(choices) <= len(ascii_uppercase):
            raise ValueError(f"A prediction has from 2 to {len(ascii_uppercase)} choices.")

        def define(compute: Callable[[], object]) -> Prediction:
            name = compute.__name__
            predictions.append(Prediction(self.name, name, question, dict(choices), right, compute))
            return predictions[-1]

        return define

    def sealed_prediction(self, name: str, question: str, seal: str) -> None:
        """Define a prediction from `Prediction.seal`. The file that students get calls this."""
        replies, right = json.loads(zlib.decompress(base64.b64decode(seal)))
        predictions.append(Prediction(self.name, name, question, replies, right, lambda: right))

    def exercise(
        self,
        *,
        starter: str,
        solution: str,
        wrong: Sequence[str] = (),
        hints: Sequence[str] = (),
        seconds: float = CHECK_SECONDS,
        task: str = "",
        points: float = 1,
        builds_graph: bool = True,
        hidden_trials: str = "",
    ) -> Callable[[Check], Exercise]:
        """Decorates a function that is given the student's answer, and raises if it is wrong."""
        if isinstance(wrong, str) or isinstance(hints, str):
            raise TypeError("`wrong` and `hints` are lists of strings. Put brackets around one.")
        if not isinstance(points, int | float) or not 0 <= points < math.inf:
            raise ValueError(f"`points` is a number, 0 or more, and not {points!r}.")
        if hidden_trials and not re.fullmatch(r"[\w .-]+\.py", str(hidden_trials)):
            raise ValueError(
                "`hidden_trials` is the name of a Python file in the same folder, such as "
                f'"homework_hidden.py", and not {hidden_trials!r}.'
            )

        def define(judge: Check) -> Exercise:
            exercise = Exercise(
                lesson=self.name,
                name=judge.__name__,
                judge=judge,
                starter=_cell(starter),
                solution=_cell(solution),
                wrong=tuple(map(_cell, wrong)),
                hints=tuple(hints),
                seconds=seconds,
                task=_cell(task),
                points=points,
                builds_graph=builds_graph,
                hidden_trials=hidden_trials,
            )
            exercises.append(exercise)
            return exercise

        return define


def _cell(source: str) -> str:
    return textwrap.dedent(source).strip()
