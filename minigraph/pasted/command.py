"""`minigraph run script.py [--html FILE]`."""

import argparse
import sys
import traceback
from importlib.util import decode_source
from pathlib import Path

from minigraph.pasted.program import run_program
from minigraph.tools.explanation import explain

RAISED, REFUSED, INTERRUPTED = 1, 2, 130


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "run a TensorFlow 1 script unchanged"
    parser = commands.add_parser("run", help=summary, description=summary)
    parser.add_argument("script", type=Path, help="the program, saved as UTF-8 text")
    parser.add_argument("--html", type=Path, metavar="FILE", help="write the stepper to this file")
    parser.add_argument("arguments", nargs="*", help="for the script; they go last, after --")
    parser.set_defaults(handler=run)


def run(options: argparse.Namespace) -> int:
    script, page = options.script, options.html
    try:
        text = decode_source(script.read_bytes())
    except OSError as error:
        return _refuse(f"cannot read {script}: {error.strerror}")
    except (SyntaxError, UnicodeError):
        return _refuse(f"cannot read {script}: it is not UTF-8 text. Save it again as UTF-8.")
    if script.suffix == ".ipynb":
        return _refuse(f"{script} is a notebook. Open it, and start a cell with %%minigraph.")
    if page and (problem := _why_not_write(page)):
        return _refuse(f"cannot write {page}: {problem}")

    ending = run_program(text, [str(script), *options.arguments])
    sys.stdout.flush()
    status = _report(ending.error)
    if status != INTERRUPTED:
        findings = explain(ending.recording)
        for paragraph in [*findings, *findings.unchecked]:
            print(f"\n{paragraph}", file=sys.stderr)
    if page:
        try:
            ending.picture.save(page)
        except OSError as error:
            return _refuse(f"cannot write {page}: {error.strerror}")
    return status


def _why_not_write(page: Path) -> str | None:
    """What can be told before the program runs."""
    if page.suffix.lower() != ".html":
        return "the name must end in .html"
    if not page.parent.is_dir():
        return f"there is no folder {page.parent}"
    return None


def _report(error: BaseException | None) -> int:
    """Show how the program ended, as Python would, and give the exit status."""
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
