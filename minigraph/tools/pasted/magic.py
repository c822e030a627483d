"""`%%minigraph`: a cell's program, then its stepper and its findings."""

import sys
from functools import partial

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.display import display

from minigraph.analysis.search.search import MAX_SECONDS
from minigraph.tools.pasted.program import Ending, run_program, stop_threads
from minigraph.tools.pasted.trials import Program, ProgramRepairs

FILENAME = "<minigraph cell>"
_HOW_TO_ASK = "To try it, press the button below."


def register(shell: InteractiveShell) -> None:
    shell.register_magic_function(partial(run_cell, shell), "cell", "minigraph")
    if keep_cell_as_pasted not in shell.input_transformers_cleanup:
        shell.input_transformers_cleanup.insert(0, keep_cell_as_pasted)


def keep_cell_as_pasted(lines: list[str]) -> list[str]:
    """Keep the text of a `%%minigraph` cell unchanged, since IPython would strip its prompts."""
    first = next((index for index, line in enumerate(lines) if line.strip()), None)
    if first is None or lines[first].split()[0] != "%%minigraph":
        return lines
    options = lines[first].strip().removeprefix("%%minigraph").strip()
    cell = "\n" * first + "".join(lines[first + 1 :])
    return [f"get_ipython().run_cell_magic('minigraph', {options!r}, {cell!r})\n"]


def run_cell(shell: InteractiveShell, line: str, cell: str) -> None:
    """Run the cell as a TensorFlow 1 program, unchanged, on a fresh graph.

    With --optimize, each run's graph is first rewritten, as a default Session does. With --explore,
    it lists every result that some order of threads can give. That runs the cell many times, so
    whatever the program does will happen each time.
    """
    options = set(line.split())
    if not options <= {"--optimize", "--explore"}:
        raise UsageError(
            "%%minigraph takes only --optimize and --explore. Start the program on the next line."
        )
    header = f"%%minigraph {line.strip()}".strip()
    program = Program("\n" + cell, [FILENAME], "--optimize" in options, header)
    if "--explore" in options:
        if _explore(shell, program):
            __tracebackhide__ = True  # IPython then leaves this frame out
            raise KeyboardInterrupt
        return
    ending = run_program(program.text, program.argv, True, program.optimize, show=display)
    stop_threads(ending)
    match ending.error:
        case None | SystemExit(code=None | 0):
            pass
        case SystemExit(code=status):
            print(f"The program called sys.exit({status!r}).", file=sys.stderr)
        case KeyboardInterrupt() as interrupt:
            _show_what_ran(program, ending)
            __tracebackhide__ = True
            raise interrupt
        case error:
            shell.showtraceback((type(error), error, error.__traceback__), tb_offset=0)
    _show_what_ran(program, ending)


def _explore(shell: InteractiveShell, program: Program) -> bool:
    """Show the program's results, and return whether the search was interrupted."""
    from minigraph.tools.pasted.exploring import explore_pasted  # most cells are only run

    try:
        found = explore_pasted(program, True, MAX_SECONDS)
    except SyntaxError as error:
        shell.showtraceback((type(error), error, None))
        return False
    display(found)
    return bool(found.was_interrupted)


def _show_what_ran(program: Program, ending: Ending) -> None:
    if ending.has_picture:
        display(ending.picture)
    elif ending.error:
        return  # the traceback says all that there is to say
    repairs = ProgramRepairs(program, ending, _HOW_TO_ASK)
    findings = repairs.findings()
    if not repairs.is_waiting:
        display(findings)
        return

    from minigraph.pictures.views.try_button import show_with_button  # ipywidgets is slow to load

    show_with_button(findings, lambda: repairs.findings(is_asked=True))
