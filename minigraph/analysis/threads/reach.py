"""Finding the locks that a thread's code can reach, and that were made before we could see them."""

import _thread
import queue
import sys
import threading
from collections.abc import Iterable, Iterator
from functools import partial
from types import CodeType, FunctionType, MethodType, ModuleType

from minigraph.engine.graph.origin import is_library

_MOST_THINGS, _MOST_ITEMS = 2_000, 50
_PYTHONS_OWN = (_thread.LockType, _thread.RLock, queue.SimpleQueue)
_HOLDERS_OF_LOCKS = ("threading", "queue", "types", "minigraph.tf.train._coordinator")
_A_THREADS_OWN = ("_started", "_tstate_lock", "_stderr", "_invoke_excepthook")


def reachable_things(root: object) -> list[object]:
    """Return what a function or a thread refers to, directly or through the user's own objects."""
    things, seen = [root], {id(root)}
    for thing in things:
        for other in _referred_to(thing) if len(things) < _MOST_THINGS else ():
            if id(other) not in seen:
                seen.add(id(other))
                things.append(other)
    return things


def is_unseen_lock(thing: object) -> bool:
    """Return whether the thing orders threads in a way that no replacement of ours can see."""
    return type(thing) in _PYTHONS_OWN or type(thing).__module__.startswith("multiprocessing.sync")


def global_names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from global_names(constant)


def _referred_to(thing: object) -> Iterable[object]:
    if isinstance(thing, FunctionType):
        return () if is_library(thing.__code__.co_filename) else _used_by(thing)
    if isinstance(thing, MethodType):
        return thing.__self__, thing.__func__
    if isinstance(thing, partial):
        return thing.func, thing.args, thing.keywords
    if isinstance(thing, dict):
        return list(thing.values())[:_MOST_ITEMS]
    if isinstance(thing, list | tuple):
        return thing[:_MOST_ITEMS]
    if isinstance(thing, ModuleType):
        file = vars(thing).get("__file__")
        is_the_users = file and not is_library(file) and not _is_ours(thing.__name__)
        return list(vars(thing).values()) if is_the_users else ()
    if isinstance(thing, type):
        return [*vars(thing).values(), *thing.__bases__] if _is_the_users(thing) else ()
    if _is_the_users(type(thing)) or type(thing).__module__ in _HOLDERS_OF_LOCKS:
        own = _A_THREADS_OWN if isinstance(thing, threading.Thread) else ()
        attributes = list(getattr(thing, "__dict__", {}).items())
        return [type(thing), *(value for name, value in attributes if name not in own)]
    return ()


def _used_by(function: FunctionType) -> Iterator[object]:
    if _is_ours(function.__module__ or ""):
        return
    namespace = function.__globals__
    yield from (namespace[name] for name in global_names(function.__code__) if name in namespace)
    yield from function.__defaults__ or ()
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:  # its variable has no value yet
            continue


def _is_the_users(kind: type) -> bool:
    file = getattr(sys.modules.get(kind.__module__), "__file__", None)
    is_in_users_file = file and not is_library(file) and not _is_ours(kind.__module__)
    return kind.__module__ == "__main__" or bool(is_in_users_file)


def _is_ours(module: str) -> bool:
    return module.startswith("minigraph") and not module.startswith("minigraph.course")
