"""Help for a learner who skips a cell, or comes back to a kernel that has forgotten everything.

This is an IPython extension. `import minigraph` loads it, and so does the start of a kernel
(ipython_kernel_config.py), since in a new kernel the missing name is `mg` itself. It speaks only
in a notebook that asks predictions or checks exercises, and loads nothing heavy until then.
"""

import ast
import re
import traceback
from collections.abc import Iterator
from typing import Any

from IPython.core.error import UsageError
from IPython.core.getipython import get_ipython
from IPython.display import display

from minigraph.course import open_notebook
from minigraph.course.open_notebook import source_of
from minigraph.pictures.views.cards import note_card

_MAGIC = "%%minigraph"
_CATCH_UP = "Select this cell, choose Run ▸ Run All Above Selected Cell, and then run it again."
_ANOTHER_GRAPH = re.compile("not an element of this graph|must be from the same graph")
_SCOPES = ast.Lambda | ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp

# The source of each cell that was run, oldest first, with the error that it stopped at.
cells_run: list[tuple[str, BaseException | None]] = []


def load_ipython_extension(shell: Any) -> None:
    if _after_cell not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _after_cell)


def _after_cell(result: Any) -> None:
    source, error = result.info.raw_cell, result.error_before_exec or result.error_in_exec
    cells_run.append((source, error))
    if name := _missing_name(error):
        cells = open_notebook.last_saved()["cells"]
        if words := reminder(name, cells, source, getattr(result.info, "cell_id", None)):
            display(note_card(words))
    elif _ANOTHER_GRAPH.search(str(error)) and _is_a_lesson(open_notebook.last_saved()["cells"]):
        display(
            note_card(
                f"This cell mixes two graphs, as it may when cells run out of order. {_CATCH_UP}"
            )
        )


def _is_a_lesson(cells: list[Any]) -> bool:
    return any(re.search(r"\bmg\.(predict|check)\(", source_of(cell)) for cell in cells)


def _missing_name(error: BaseException | None) -> str | None:
    if isinstance(error, UsageError) and _MAGIC in str(error):
        return _MAGIC
    return error.name if type(error) is NameError else None


def reminder(name: str, cells: list[Any], source: str, cell_id: str | None = None) -> str | None:
    """Which cell of the lesson defines the name that this source missed, and what to do."""
    sources = [source_of(cell) if cell.get("cell_type") == "code" else "" for cell in cells]
    if not _is_a_lesson(cells):
        return None
    places = [at for at, cell in enumerate(cells) if cell_id and cell.get("id") == cell_id]
    places += [at for at, saved in enumerate(sources) if saved == source.strip()]
    defining = [at for at, saved in enumerate(sources) if name in _names_given_by(saved)]
    above = [at for at in defining if not places or at < places[0]]
    if not above:
        return None
    at = above[-1] if places else above[0]
    headings = re.findall(r"^#+ (.*)", _prose_of(cells[:at]), re.MULTILINE)
    where = f", under “{headings[-1]}”" if headings else ""
    return (
        f"`{name}` comes from the cell that begins `{sources[at].splitlines()[0]}`{where}. "
        "A kernel knows only the cells that it has run since it started, whatever outputs show.\n"
        + _CATCH_UP
    )


def _prose_of(cells: list[Any]) -> str:
    prose = "\n".join(source_of(cell) for cell in cells if cell.get("cell_type") == "markdown")
    return re.sub(r"```.*?```", "", prose, flags=re.DOTALL)


def _names_given_by(source: str) -> set[str]:
    try:
        names = set(_names_bound_in(parsed(source)))
    except SyntaxError:
        return set()
    return names | {_MAGIC} if "%load_ext minigraph" in source else names


def parsed(source: str) -> ast.Module:
    """A cell may hold magics, which are no Python until IPython has rewritten them."""
    shell = get_ipython()
    return ast.parse(shell.transform_cell(source) if shell else source)


def _names_bound_in(node: ast.AST) -> Iterator[str]:
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
            yield node.name
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
        case ast.Name(ctx=ast.Store()):
            yield node.id
        case _ if not isinstance(node, _SCOPES):
            for child in ast.iter_child_nodes(node):
                yield from _names_bound_in(child)


def stopped_before_defining(name: str, source: str, error: BaseException | None) -> bool:
    """Did this cell stop before it gave the name its value?"""
    if error is None:
        return False
    try:
        statements = parsed(source).body
    except SyntaxError:
        return True
    frames = traceback.walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_name == "<module>"]
    ends = [each.end_lineno or 0 for each in statements if name in _names_bound_in(each)]
    return not lines or lines[0] <= max(ends, default=0)
