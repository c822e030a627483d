"""`minigraph course`, `site` and `grade`. Each imports its modules only when it is run."""

import argparse
import io
import math
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

from minigraph.classroom.refusal import Refusal
from minigraph.classroom.shell import python_command

NOTEBOOK_SECONDS = 120.0
MOST_KERNELS = 8  # unless --jobs asks for more
REFUSED, INTERRUPTED = 2, 130

Command = Callable[[argparse.Namespace], None]


def add_commands(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    def add(command: Command, summary: str, folder: str) -> argparse.ArgumentParser:
        parser = commands.add_parser(command.__name__, help=summary, description=summary)
        parser.set_defaults(handler=partial(_run, command))
        parser.add_argument("folder", type=Path, metavar="DIR", help=folder)
        parser.add_argument(
            "--lesson",
            action="append",
            default=[],
            help="only this lesson, by name or number; may be repeated",
        )
        parser.add_argument(
            "--exercises",
            action="append",
            default=[],
            type=Path,
            metavar="FILE.py",
            help="a file of your own exercises; may be repeated",
        )
        return parser

    for parser in (
        add(course, "write a copy of the lessons to work in", "no file in it is overwritten"),
        add(site, "write the lessons as a site that needs no install", "a new or empty folder"),
    ):
        parser.add_argument(
            "--edition",
            choices=["student", "solved", "nbgrader"],
            default="student",
            help="with starters (the default), with solutions, or as nbgrader's source",
        )

    download = "a zip or a folder: from a learning platform, or with a folder for each student"
    _add_grading_options(add(grade, "run students' notebooks and grade their answers", download))


def _add_grading_options(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "This runs the students' code. Confining it needs Linux."
    parser.add_argument(
        "--csv", type=Path, metavar="FILE", help="write a row for each student and exercise"
    )
    parser.add_argument(
        "--reports",
        type=Path,
        metavar="FOLDER",
        help="write a gradebook, a page for the class, and feedback for each student",
    )
    parser.add_argument(
        "--roster",
        type=Path,
        metavar="FILE",
        help="the platform's class list or grading sheet; a copy gets the marks, for importing",
    )
    parser.add_argument(
        "--column", metavar="HEADING", help="which column of the roster gets the marks"
    )
    parser.add_argument(
        "--layout",
        choices=["platform", "plain"],
        help="whether a platform named the files, or each is a student, if that is in doubt",
    )
    parser.add_argument(
        "--unconfined",
        action="store_true",
        help="let students' code use your files and your network; use this in a container",
    )
    parser.add_argument(
        "--students-in",
        type=Path,
        metavar="FOLDER",
        help="which folder within DIR holds the students, if that is in doubt",
    )
    parser.add_argument(
        "--timeout",
        type=_positive,
        default=NOTEBOOK_SECONDS,
        metavar="SECONDS",
        help="for each notebook (default: %(default)g)",
    )
    parser.add_argument(
        "--jobs",
        type=_positive,
        default=min(os.cpu_count() or 1, MOST_KERNELS),
        metavar="N",
        help="how many notebooks run at once (default: %(default)d)",
    )


def course(options: argparse.Namespace) -> None:
    from minigraph.classroom.editions import edition_files, write_missing

    files = edition_files(options.edition, options.lesson, options.exercises)
    try:
        written, kept = write_missing(files, options.folder)
    except OSError as error:
        raise Refusal(_describe(error, "write")) from None
    print(f"Wrote {len(written)} files of the {options.edition} edition to {options.folder}.")
    if kept:
        print("These were there already, and are as you left them:", *kept, sep="\n  ")
    print(
        "To open the lessons:",
        python_command("-m", "jupyterlab", options.folder.resolve()),
        sep="\n",
    )


def site(options: argparse.Namespace) -> None:
    from minigraph.classroom.site.building import build_site

    size = build_site(options.folder, options.edition, options.lesson, options.exercises)
    print(f"Wrote {size / 1e6:.0f} MB to {options.folder}. Any file host can serve it.")
    serving = "-m", "http.server", "--bind", "127.0.0.1", "--directory", options.folder.resolve()
    print("To try it, open the address that this prints:", python_command(*serving), sep="\n")


def grade(options: argparse.Namespace) -> None:
    from minigraph.classroom.grading import command

    command.run(options)


def _run(command: Command, options: argparse.Namespace) -> int:
    """Run a command, and return its exit status. An expected error becomes one message."""
    from minigraph.course.catalog import UnknownNameError

    if isinstance(sys.stdout, io.TextIOWrapper):
        # On Windows, redirected output has an encoding that lacks letters such as Ł.
        sys.stdout.reconfigure(errors="backslashreplace")
    status = REFUSED
    try:
        command(options)
        return 0
    except (Refusal, UnknownNameError) as error:
        why = str(error)
    except OSError as error:
        why = _describe(error, "use")
    except KeyboardInterrupt:
        why, status = "interrupted; no file was left half written", INTERRUPTED
    print(f"minigraph {command.__name__}: {why}", file=sys.stderr)
    return status


def _describe(error: OSError, verb: str) -> str:
    if isinstance(error, FileExistsError):
        return f"{error.filename} is a file, not a folder"
    return f"cannot {verb} {error.filename}: {error.strerror}" if error.filename else str(error)


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
