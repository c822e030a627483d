"""Removing minigraph's frames from a traceback, so that the user's line is easy to find."""

import os
from collections.abc import Callable
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from types import TracebackType
from typing import ParamSpec, TypeVar

from minigraph.engine.values.errors import OpError

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

OUR_FOLDER = f"{Path(__file__).parents[2]}{os.sep}"
_OUR_FILES = (OUR_FOLDER, contextmanager.__code__.co_filename)
_USER_ERRORS = (AttributeError, KeyboardInterrupt, OpError, RuntimeError, TypeError, ValueError)


def filter_traceback(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorate a function so that the traceback of a user's error has only the user's frames."""

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        try:
            return function(*args, **kwargs)
        except _USER_ERRORS as mistake:
            mistake.__traceback__ = without_frames(mistake.__traceback__, _OUR_FILES)
            raise

    return call


def without_frames(traceback: TracebackType | None, files: tuple[str, ...]) -> TracebackType | None:
    """A copy of the traceback without the frames whose file names start with one of `files`."""
    kept = []
    while traceback is not None:
        if not traceback.tb_frame.f_code.co_filename.startswith(files):
            kept.append(traceback)
        traceback = traceback.tb_next
    for entry in reversed(kept):
        traceback = TracebackType(traceback, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return traceback
