"""`minigraph run script.py [--optimize] [--explore] [--fixes DIR] [--html FILE] [--json FILE]`."""

import argparse
import sys
import traceback
from importlib.util import decode_source
from pathlib import Path

from minigraph.engine.values.files import write_whole
from minigraph.pictures.views.page import standalone_page
from minigraph.tools.explanation import Findings
from minigraph.tools.pasted.fix_files import write_fix
from minigraph.tools.pasted.notebooks import notebook_as_script
from minigraph.tools.pasted.program import Ending, run_program
from minigraph.tools.pasted.trials import Program, ProgramRepairs

RAISED, REFUSED, INTERRUPTED = 1, 2, 130
EXPLORING_SECONDS = 120.0
_HOW_TO_ASK = "To try it, add `--fixes DIR`, which runs the program again."


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "run a TensorFlow 1, NumPy, PyTorch or JAX script unchanged"
    parser = commands.add_parser("run", help=summary, description=summary)
    parser.add_argument("script", type=Path, help="a script saved as UTF-8 text, or a notebook")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the stepper to this file")
    parser.add_argument(
        "--optimize",
        action="store_true",
        help="rewrite each run's graph first, as a default Session does",
    )
    parser.add_argument(
        "--fixes",
        type=Path,
        metavar="DIR",
        help="write repaired scripts here, as fix-1.py and so on. To try them it runs the script "
        "again, several times, so whatever the script does will happen again",
    )
    parser.add_argument(
        "--explore",
        action="store_true",
        help="list every result that some order of the script's threads and ops can give. It runs "
        "the script many times, so whatever the script does will happen each time",
    )
    parser.add_argument(
        "--seconds",
        type=float,
        default=EXPLORING_SECONDS,
        help="how long --explore may search (default: %(default)g)",
    )
    parser.add_argument(
        "--json", type=Path, metavar="FILE", help="write the findings and the results to this file"
    )
    parser.add_argument("arguments", nargs="*", help="for the script; they go last, after --")
    parser.set_defaults(handler=run)


def run(options: argparse.Namespace) -> int:
    script, page = options.script, options.html
    is_notebook = script.suffix.lower() == ".ipynb"
    try:
        text = notebook_as_script(script) if is_notebook else decode_source(script.read_bytes())
    except OSError as error:
        return _refuse(f"cannot read {script}: {error.strerror}")
    except (SyntaxError, UnicodeError):
        return _refuse(f"cannot read {script}: it is not UTF-8 text. Save it again as UTF-8.")
    except ValueError as cause:
        return _refuse(f"cannot read {script}: {cause}")
    for path, suffix in (page, ".html"), (options.json, ".json"):
        if path and (problem := _why_not_write(path, suffix)):
            return _refuse(f"cannot write {path}: {problem}")

    program = Program(text, [str(script), *options.arguments], options.optimize)
    if options.explore:
        return _explore(program, is_notebook, options)
    ending = run_program(text, program.argv, echo_last=is_notebook, optimize=options.optimize)
    sys.stdout.flush()
    status = _report(ending.error)
    folder = None if status == INTERRUPTED else options.fixes
    try:
        is_saved = not page or _save(ending, page)
        is_reported = _diagnose(program, ending, folder, options.json)
    except KeyboardInterrupt:
        return INTERRUPTED
    return status if is_saved and is_reported else REFUSED


def _explore(program: Program, is_notebook: bool, options: argparse.Namespace) -> int:
    """List the program's results, and return the exit status."""
    from minigraph.tools.pasted import exploring  # most scripts are only run

    if options.fixes:
        return _refuse("--fixes repairs one run of the script, so it cannot go with --explore")
    if not options.seconds > 0:
        return _refuse("--seconds must be more than 0")
    try:
        found = exploring.explore_pasted(program, is_notebook, options.seconds)
    except SyntaxError as error:
        return _report(error.with_traceback(None))
    print(found, flush=True)
    is_written = True
    if options.html:
        is_written &= _write(options.html, standalone_page(found._repr_html_(), "minigraph"))
    if options.json:
        findings = [] if found.was_interrupted else exploring.findings_in(found)
        is_written &= _write(options.json, exploring.report_as_json(findings, found))
    return INTERRUPTED if found.was_interrupted else 0 if is_written else REFUSED


def _write(path: Path, text: str) -> bool:
    """Write a file, and return whether that worked."""
    try:
        write_whole(path, text)
    except OSError as error:
        _refuse(f"cannot write {path}: {error.strerror or error}")
        return False
    return True


def _save(ending: Ending, page: Path) -> bool:
    """Write the stepper, and return whether that worked."""
    try:
        ending.picture.save(page)
    except OSError as error:
        _refuse(f"cannot write {page}: {error.strerror or error}")
        return False
    return True


def _diagnose(program: Program, ending: Ending, folder: Path | None, report: Path | None) -> bool:
    """Print the findings and write their repairs. Returns False only if writing fails."""
    try:
        findings = ProgramRepairs(program, ending, _HOW_TO_ASK).findings(is_asked=bool(folder))
    except Exception as fault:  # the script has ended, and a fault of ours must not fail it
        cause = traceback.format_exception_only(fault.__cause__ or fault)[-1].strip()
        print(f"\nminigraph could not check this program: {cause}", file=sys.stderr)
        return True
    written, is_written = [], True
    try:
        written = _write_fixes(findings, Path(program.filename), folder) if folder else []
    except OSError as error:
        _refuse(f"cannot write in {folder}: {error.strerror or error}")
        is_written = False
    print(f"\n{findings._as_text(*written)}", file=sys.stderr)
    if report:
        from minigraph.tools.pasted.exploring import report_as_json

        is_written &= _write(report, report_as_json(findings, None))
    return is_written


def _write_fixes(findings: Findings, script: Path, folder: Path) -> list[str]:
    """Write each repair, and return the sentences that tell the user of it."""
    repairs = [repair for found in findings for repair in found.repairs]
    paths = [write_fix(repair.source, folder, script.read_bytes()) for repair in repairs]
    lines = [f"Fix {number} is in {path}." for number, path in enumerate(paths, 1)]
    if not repairs:
        why = "no edit passed the checks" if findings else "there is no finding"
        lines.append(f"No repaired script was written: {why}.")
    if others := [path.name for path in sorted(folder.glob("fix-*.py")) if path not in paths]:
        lines.append(f"These were already in {folder}, and are unchanged: {', '.join(others)}.")
    return ["\n".join(lines)]


def _why_not_write(path: Path, suffix: str) -> str | None:
    """Return why the file cannot be written, as far as is known before the program runs."""
    if path.suffix.lower() != suffix:
        return f"the name must end in {suffix}"
    if not path.parent.is_dir():
        return f"there is no folder {path.parent}"
    return None


def _report(error: BaseException | None) -> int:
    """Show how the program ended, as Python would, and return the exit status."""
    match error:
        case None | SystemExit(code=None):
            return 0
        case SystemExit(code=int(status)):
            return status
        case SystemExit(code=message):
            print(message, file=sys.stderr)
        case _:
            traceback.print_exception(error)
    return INTERRUPTED if isinstance(error, KeyboardInterrupt) else RAISED


def _refuse(message: str) -> int:
    print(f"minigraph run: {message}", file=sys.stderr)
    return REFUSED
