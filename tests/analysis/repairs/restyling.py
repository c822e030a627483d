"""Rewrites a script in the other styles that people use. Its graph and its output stay the same."""

import ast
import re
import textwrap


def _imports_and_rest(text):
    """Split the script after its leading imports, with the rest unparsed onto whole lines."""
    body = ast.parse(text).body
    imports = [x for x in body if isinstance(x, ast.Import | ast.ImportFrom)]
    rest = [x for x in body if x not in imports]
    return "".join(f"{ast.unparse(x)}\n" for x in imports), rest


def _block(statements, depth):
    return textwrap.indent("".join(f"{ast.unparse(x)}\n" for x in statements), "    " * depth)


def _opens_a_session(statement):
    return "Session(" in ast.unparse(statement)


def in_a_class(text):
    """Build in a constructor and run in a method, with the shared names as attributes."""
    imports, rest = _imports_and_rest(text)
    definitions = [x for x in rest if isinstance(x, ast.ClassDef)]
    rest = [x for x in rest if x not in definitions]
    split = next((at for at, x in enumerate(rest) if _opens_a_session(x)), 0)
    if isinstance(rest[split], ast.Assign):
        split += 1
    building, running = rest[:split], rest[split:]
    plain = [x for x in building if not isinstance(x, ast.FunctionDef)]
    targets = [x.targets[0] for top in plain for x in ast.walk(top) if isinstance(x, ast.Assign)]
    shared = {x.id for target in targets for x in ast.walk(target) if isinstance(x, ast.Name)}
    shared -= {x.arg for statement in rest for x in ast.walk(statement) if isinstance(x, ast.arg)}
    functions = [x for x in building if isinstance(x, ast.FunctionDef)]
    is_used_later = any(x.name in _block(running, 0) for x in functions)
    is_local = any(x.id not in shared for t in targets for x in ast.walk(t) if hasattr(x, "id"))
    if not building or not running or is_used_later or is_local:
        return in_a_helper_called_twice(text, times=1)
    for node in (x for statement in rest for x in ast.walk(statement)):
        if isinstance(node, ast.Name) and node.id in shared:
            node.id = f"self.{node.id}"
    return (
        f"{imports}{_block(definitions, 0)}class Program:\n"
        f"    def __init__(self):\n{_block(building, 2)}"
        f"    def start(self):\n{_block(running, 2)}"
        "program = Program()\nprogram.start()\n"
    )


def in_a_helper_called_twice(text, times=2):
    imports, rest = _imports_and_rest(text)
    calls = "experiment()\n" * times
    return f"{imports}def experiment():\n    tf.reset_default_graph()\n{_block(rest, 1)}{calls}"


def in_a_loop(text):
    imports, rest = _imports_and_rest(text)
    return f"{imports}for attempt in range(2):\n    tf.reset_default_graph()\n{_block(rest, 1)}"


def with_other_import_names(text):
    imports = "import tensorflow.contrib.layers as layers\nimport tensorflow.compat.v1 as flow"
    return re.sub(r"\btf\.", "flow.", text.replace("import tensorflow as tf", imports))


# Each style, and how many times it makes the script print its output.
STYLES = {
    "plain": (str, 1),
    "class": (in_a_class, 1),
    "helper": (in_a_helper_called_twice, 2),
    "loop": (in_a_loop, 2),
    "imports": (with_other_import_names, 1),
    "all": (lambda text: with_other_import_names(in_a_loop(in_a_class(text))), 2),
}
