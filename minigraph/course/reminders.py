"""Help for a student who has skipped a cell, or has restarted the kernel.

`import minigraph` loads this IPython extension. It shows a reminder only in a notebook that asks
predictions or checks exercises.
"""

import re
from typing import Any

from IPython.core.error import UsageError
from IPython.display import display

from minigraph.course import cell_history, open_notebook
from minigraph.course.open_notebook import source_of
from minigraph.pictures.views.cards import note_card

_MAGIC = "%%minigraph"
_CATCH_UP = "Select this cell, choose Run ▸ Run All Above Selected Cell, and then run it again."
_ANOTHER_GRAPH = re.compile("not an element of this graph|must be from the same graph")


def load_ipython_extension(shell: Any) -> None:
    if _after_cell not in shell.events.callbacks["post_run_cell"]:
        shell.events.register("post_run_cell", _after_cell)


def _after_cell(result: Any) -> None:
    source, error = result.info.raw_cell, result.error_before_exec or result.error_in_exec
    cell_id = getattr(result.info, "cell_id", None)
    cell_history.record(source, cell_id, error)
    if name := _missing_name(error):
        cells = open_notebook.last_saved()["cells"]
        if words := reminder(name, cells, source, cell_id):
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
    """Return a message that says which cell of the lesson defines the name, and what to do."""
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
        "A kernel knows only the cells that it has run since it started, "
        "even if other cells still show their outputs.\n" + _CATCH_UP
    )


def _prose_of(cells: list[Any]) -> str:
    prose = "\n".join(source_of(cell) for cell in cells if cell.get("cell_type") == "markdown")
    return re.sub(r"```.*?```", "", prose, flags=re.DOTALL)


def _names_given_by(source: str) -> set[str]:
    try:
        names = set(cell_history.names_bound_in(cell_history.parsed(source)))
    except SyntaxError:
        return set()
    return names | {_MAGIC} if "%load_ext minigraph" in source else names
