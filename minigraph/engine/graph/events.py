"""The observer pattern: the one way in which anything is told what a program does."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Generic, ParamSpec

from minigraph.engine.graph.defaults import pushed

Details = ParamSpec("Details")


class Event(list[Callable[Details, None]], Generic[Details]):
    """A list of observers, shared by all threads. Calling the event calls each observer."""

    def __call__(self, *args: Details.args, **kwargs: Details.kwargs) -> None:
        for observer in self:
            observer(*args, **kwargs)

    def observed_by(self, observer: Callable[Details, None]) -> AbstractContextManager[object]:
        """Add an observer during a `with` block."""
        return pushed(self, observer)
