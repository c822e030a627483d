"""`%%minigraph`: a cell's program, then its stepper and its findings."""

import gc
import sys
import threading
from functools import partial

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from minigraph.pasted.program import Ending, run_program, wait_for
from minigraph.runtime.session import Session
from minigraph.tools.explanation import explain

FILENAME = "<minigraph cell>"


def register(shell: InteractiveShell) -> None:
    shell.register_magic_function(partial(run_cell, shell), "cell", "minigraph")
    if keep_cell_as_pasted not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.insert(0, keep_cell_as_pasted)


def keep_cell_as_pasted(lines: list[str]) -> list[str]:
    """IPython would strip the prompts before the magic saw them, and leave output among code."""
    first = next((index for index, line in enumerate(lines) if line.strip()), None)
    if first is None or lines[first].strip() != "%%minigraph":
        return lines
    cell = "\n" * first + "".join(lines[first + 1 :])
    return [f"get_ipython().run_cell_magic('minigraph', '', {cell!r})\n"]


def run_cell(shell: InteractiveShell, line: str, cell: str) -> None:
    """Run the cell as a TensorFlow 1 program, unchanged, on a fresh graph."""
    if line.strip():
        raise UsageError("%%minigraph takes no arguments. Start the program on the next line.")
    ending = run_program("\n" + cell, [FILENAME], echo_last=True)  # line 1 is `%%minigraph`
    _stop_threads(ending)
    match ending.error:
        case None | SystemExit(code=None | 0):
            pass
        case SystemExit(code=status):
            print(f"The program called sys.exit({status!r}).", file=sys.stderr)
        case KeyboardInterrupt() as interrupt:
            __tracebackhide__ = True  # IPython then leaves this frame out
            raise interrupt
        case error:
            shell.showtraceback((type(error), error, error.__traceback__), tb_offset=0)
    if ending.recording.runs or ending.graph:
        display(ending.picture)
    findings = explain(ending.recording)
    if findings or findings.unchecked:
        display(findings)


def _stop_threads(ending: Ending) -> None:
    """End the threads that the program left running, by closing the sessions that they use."""
    if not ending.threads:
        return
    graphs = {run.request.graph for run in ending.recording.runs}
    report_as_usual = threading.excepthook
    threading.excepthook = lambda _: None  # they end in errors that are not the program's fault
    try:
        for thing in gc.get_objects():
            if issubclass(type(thing), Session) and thing.graph in graphs:
                thing.close()
        wait_for(ending.threads)
    finally:
        threading.excepthook = report_as_usual
