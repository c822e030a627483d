"""Adapting lessons to a browser: reminders to download, and results for cells that cannot run."""

from dataclasses import dataclass, field
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell

from minigraph.classroom.site.browser.extension import MARKER

REASONS = {
    "needs-threads": "A browser has no threads",
    "needs-matplotlib": "This site has no matplotlib",
    "needs-tensorboard": "A browser has no TensorBoard",
    "needs-frameworks": "A browser has no PyTorch or JAX",
    "needs-float-errors": "In a browser, NumPy is not told of a division by zero",
}
KEEPING_WORK = """\
> **Your work is kept in this browser only.** It is saved every few seconds, and is still there \
after a reload, but not in a private window or on another computer. To keep it or hand it in, \
choose *File ▸ Save Notebook* and then *File ▸ Download*. If a cell never ends, choose *Kernel ▸ \
Restart Kernel*."""
DOWNLOAD_REMINDER = """\
> **Download your work before you stop:** choose *File ▸ Download*. A browser may delete what a \
site has stored. Safari does so after seven days without a visit."""


@dataclass
class Adapter:
    """A function that adapts notebooks, and collects the results of cells that cannot run."""

    # For each cell's id: why the cell cannot run, and its outputs.
    saved_results: dict[str, tuple[str, list[dict[str, Any]]]] = field(default_factory=dict)

    def __call__(self, notebook: NotebookNode) -> None:
        for cell in notebook.cells:
            for reason in (REASONS[tag] for tag in cell.metadata.get("tags", []) if tag in REASONS):
                # A check's saved verdict is about the starter, not the student's answer.
                is_a_check = cell.source.startswith("mg.check")
                outputs = [] if is_a_check else [_bundle(output) for output in cell.outputs]
                shown = "so here is what this cell gave for us" if outputs else "so nothing was run"
                self.saved_results[cell.id] = f"{reason}, {shown}.", outputs
                cell.source = f"{MARKER.format(key=cell.id)}\n{cell.source}"
        notebook.cells.insert(1, new_markdown_cell(KEEPING_WORK))
        notebook.cells.append(new_markdown_cell(DOWNLOAD_REMINDER))


def _bundle(output: NotebookNode) -> dict[str, Any]:
    return dict(output.data) if "data" in output else {"text/plain": output.text}
