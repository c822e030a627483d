"""Telling a TensorFlow program from a plain NumPy, PyTorch or JAX one, before it runs."""

import ast
import linecache
import os

_ARRAY_LIBRARIES = {"numpy", "torch", "jax"}


def uses_only_arrays(filename: str) -> bool:
    """Whether the program uses an array library, and no `tf`, even in a module beside it."""
    nodes = list(ast.walk(ast.parse("".join(linecache.getlines(filename)))))
    modules: set[str] = set()
    used, bound = set[str](), set[str]()
    for node in nodes:
        match node:
            case ast.Import(names=aliases):
                modules |= {alias.name for alias in aliases}
            case ast.ImportFrom(module=module, names=aliases):
                modules |= {f"{module}.{alias.name}" for alias in aliases}
            case ast.Name(id=name, ctx=context):
                (used if isinstance(context, ast.Load) else bound).add(name)
            case ast.arg(arg=name) | ast.alias(asname=str(name)):
                bound.add(name)
    packages = {module.partition(".")[0] for module in modules}
    # A snippet may leave out its imports, since `tf`, `mg` and `np` are predefined.
    if packages & {"tensorflow", "minigraph"} or {"tf", "mg"} & (used - bound):
        return False
    beside = (os.path.join(os.path.dirname(filename), f"{name}.py") for name in packages)
    if any("tensorflow" in line for path in beside for line in linecache.getlines(path)):
        return False
    return bool(packages & _ARRAY_LIBRARIES) or "np" in used - bound
