"""The small engine, with some of its functions replaced by a student's.

A "stage" is a function of the small engine that the student writes again. Two temporary changes are
made during each call into the engine. Calls of our version of a stage go to the student's version.
And the notebook gets the small engine's names, so that the student's code can call the stages that
are not written yet.
"""

import inspect
import sys
import traceback
from collections.abc import Callable, Collection, Mapping
from functools import partial, wraps
from typing import Any, ClassVar, NoReturn

from minigraph import small_engine
from minigraph.course.expectations import Failure, shown
from minigraph.course.stages.patches import Namespace, Patches
from minigraph.engine.graph.nodes import Operation
from minigraph.engine.runtime import executor
from minigraph.tools.time_limit import is_in_a_cell

MAX_FRAMES = 4  # in the report of a crash
IPYTHON_RESULTS = ("_", "__", "___")  # these names change after every cell

OURS = {name: value for name, value in vars(small_engine).items() if not name.startswith("_")}

Function = Callable[..., Any]


class Engine:
    """An object with the small engine's functions, where `answers` replace those of the same name.

    `stages` gives the value that each stage's name has in the notebook during a call.
    """

    running: ClassVar["Engine | None"] = None  # the engine whose call is in progress

    def __init__(self, answers: Mapping[str, Function], stages: Mapping[str, Function]) -> None:
        self._answers, self._stages = dict(answers), dict(stages)
        namespaces = [vars(sys.modules["__main__"]), *map(namespace_of, answers.values())]
        self._namespaces = list({id(x): x for x in namespaces if x is not None}.values())

    def __getattr__(self, name: str) -> Any:
        if name not in OURS:
            raise AttributeError(f"The engine has no `{name}`.")
        if not is_ours(function := OURS[name]):
            return function

        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> Any:
            return self.call(function, *arguments, **keywords)

        setattr(self, name, call)
        return call

    def __dir__(self) -> list[str]:
        return list(OURS)

    def call(self, function: Function, /, *arguments: Any, **keywords: Any) -> Any:
        """Call `function`, with the small engine's functions replaced by this engine's answers."""
        if (outer := Engine.running) is self:
            return function(*arguments, **keywords)
        try:
            Engine.running = self
            with Patches() as patches:
                self._install(patches)
                return function(*arguments, **keywords)
        finally:
            Engine.running = outer

    def crash_report(self, error: Exception) -> str:
        """Return a short traceback of the error, with only the student's lines."""
        walk = traceback.walk_tb(error.__traceback__)
        frames = traceback.StackSummary.extract(x for x in walk if is_in_a_cell(x[0]))
        lines = [f"  in {x.name}, line {x.lineno}: `{x.line}`" for x in frames[-MAX_FRAMES:]]
        heading = "Your code crashed" if lines else self._unusable_result()
        return "\n".join([heading, *lines, f"{type(error).__name__}: {error}"])

    def _unusable_result(self) -> str:
        return "The rest of the engine cannot use what your function returned or changed."

    def _install(self, patches: Patches) -> None:
        for name, answer in self._answers.items():
            patches.redirect(OURS[name], answer)
        for namespace in self._namespaces:
            # A helper of the student's keeps its name, even if we have a function of that name.
            missing = {name: OURS[name] for name in OURS.keys() - namespace.keys()}
            patches.update(namespace, missing | self._stages)


class CheckedEngine(Engine):
    """An engine that checks one answer.

    The answer may not call our version of the same stage, and may not use the real engine. During a
    call, the names in `stages` mean our versions in the student's code.
    """

    def __init__(self, name: str, answer: Function, stages: Collection[str]) -> None:
        super().__init__({name: answer}, {x: OURS[x] for x in stages if x != name})
        self._name, self._answer = name, answer
        self._answers = {name: self.answer} if name in OURS else {}
        self._is_answering = False
        self._latest: list[Any] = []  # the answer's latest result, once it has one

    def answer(self, *arguments: Any, **keywords: Any) -> Any:
        """Call the student's function, and raise a Failure if it calls our version of itself.

        A recursive answer calls itself directly, and not through this method. So if this method is
        called again before it returns, the answer has called our version.
        """
        if self._is_answering:
            raise Failure(
                f"Your `{self._name}` calls the small engine's `{self._name}`, directly or through "
                "another function. You may call the other stages, but this stage's work must be "
                "your own."
            )
        self._is_answering = True
        try:
            self._latest = [self.call(self._answer, *arguments, **keywords)]
        finally:
            self._is_answering = False
        return self._latest[0]

    def students_functions(self) -> Namespace:
        """Return the answer and every helper that it could call, by their names in the notebook."""
        return {
            name: value
            for name, value in self._namespaces[-1].items()
            if callable(value) and name not in self._stages and name not in IPYTHON_RESULTS
        }

    def _install(self, patches: Patches) -> None:
        for name, ours in self._stages.items():  # the student may have stored a stage in a dict
            theirs = self._namespaces[-1].get(name)
            is_replaceable = inspect.isfunction(theirs) and not theirs.__closure__
            if is_replaceable and theirs is not self._answer and not is_ours(theirs):
                patches.redirect(theirs, ours)
        super()._install(patches)
        # Every use of the real engine builds an op or starts a run.
        patches.redirect(Operation.__init__, self._refuse_the_real_engine)
        patches.redirect(executor.Execution.__init__, self._refuse_the_real_engine)

    def _refuse_the_real_engine(self, *_: Any, **__: Any) -> NoReturn:
        raise Failure(
            f"Your `{self._name}` uses the real engine: it builds `tf` ops, or runs them. "
            "Work on the plain data that your function is given."
        )

    def _unusable_result(self) -> str:
        latest = [f" Its latest call returned {shown(result)}." for result in self._latest]
        return "".join([super()._unusable_result(), *latest])


def is_ours(function: Any) -> bool:
    """Return whether this is one of the small engine's own functions."""
    return inspect.isfunction(function) and function.__globals__ is vars(small_engine)


def namespace_of(answer: Any) -> Namespace | None:
    """Return the global names that an answer's code uses, unless that code is minigraph's."""
    answer = inspect.unwrap(answer)
    if isinstance(answer, partial):
        return namespace_of(answer.func)
    if not inspect.isroutine(answer):
        answer = type(answer).__call__
    namespace: Namespace | None = getattr(answer, "__globals__", None)
    if namespace and namespace.get("__name__", "").startswith("minigraph."):
        return None
    return namespace
