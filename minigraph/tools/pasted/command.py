"""`minigraph run script.py [--optimize] [--fixes DIR] [--html FILE]`."""

import argparse
import io
import sys
import tokenize
import traceback
from importlib.util import decode_source
from pathlib import Path

from minigraph.engine.values.files import write_whole
from minigraph.tools.explanation import Findings, explain
from minigraph.tools.pasted.fixes import whole_repairs
from minigraph.tools.pasted.program import Ending, run_program
from minigraph.tools.pasted.source import notebook_as_script

RAISED, REFUSED, INTERRUPTED = 1, 2, 130


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    summary = "run a TensorFlow 1 script unchanged"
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
        help="write repaired scripts here, as fix-1.py and so on. To check them it runs the script "
        "again, several times, so whatever the script does will happen again",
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
    except ValueError:
        return _refuse(f"cannot read {script}: it is not a Jupyter notebook.")
    if page and (problem := _why_not_write(page)):
        return _refuse(f"cannot write {page}: {problem}")
    if options.fixes and script.resolve() in _fixes_in(options.fixes):
        return _refuse(f"--fixes {options.fixes} would replace {script}. Name another folder.")

    argv = [str(script), *options.arguments]
    ending = run_program(text, argv, echo_last=is_notebook, optimize=options.optimize)
    sys.stdout.flush()
    status = _report(ending.error)
    try:
        if page:
            ending.picture.save(page)
        findings = _diagnose(ending)
        if options.fixes and findings is not None and status != INTERRUPTED:
            _write_fixes(findings, argv, options.fixes)
    except OSError as error:
        return _refuse(f"cannot write {error.filename}: {error.strerror}")
    except KeyboardInterrupt:
        return INTERRUPTED
    return status


def _diagnose(ending: Ending) -> Findings | None:
    """The script has ended, and nothing that goes wrong here changes its exit status."""
    try:
        findings = explain(ending.recording)
        is_quiet = not (
            findings or findings.notes or (findings.unchecked and ending.recording.runs)
        )
        words = "" if is_quiet else f"\n{findings!r}\n"
    except Exception as fault:
        cause = traceback.format_exception_only(fault.__cause__ or fault)[-1].strip()
        print(f"\nminigraph could not check this program: {cause}", file=sys.stderr)
        return None
    sys.stderr.write(words)
    return findings


def _write_fixes(findings: Findings, argv: list[str], folder: Path) -> None:
    repairs = whole_repairs(findings, argv)
    for stale in _fixes_in(folder)[len(repairs) :]:
        print(
            f"\n{folder / stale.name} is from an earlier time, and is left as it is.",
            file=sys.stderr,
        )
    if not repairs:
        why = "no edit was found that leaves no finding" if findings else "there is no finding"
        print(f"\nNo repaired script was written: {why}.", file=sys.stderr)
    original = Path(argv[0]).read_bytes()
    encoding, _ = tokenize.detect_encoding(io.BytesIO(original).readline)
    for number, repair in enumerate(repairs, 1):
        folder.mkdir(parents=True, exist_ok=True)
        text = repair.source.rstrip("\n") + "\n"
        path = folder / f"fix-{number}.py"
        write_whole(
            path, text.replace("\n", "\r\n" if b"\r\n" in original else "\n").encode(encoding)
        )
        print(f"\n{path}: {repair}", file=sys.stderr)


def _fixes_in(folder: Path) -> list[Path]:
    return sorted(path.resolve() for path in folder.glob("fix-[1-4].py"))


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
