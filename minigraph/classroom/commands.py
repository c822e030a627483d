"""`minigraph course`, `site` and `grade`. Each loads its machinery only when it is run."""

import argparse
import math
import os
import sys
from collections.abc import Callable
from contextlib import ExitStack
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
    parser = add(grade, "run students' notebooks and grade their answers", download)
    parser.epilog = "This runs the students' code with your permissions."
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
    written, kept = write_missing(files, options.folder)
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
    from minigraph.classroom.grading import classroom, gradebook, reports

    if not options.csv and not options.reports:
        raise Refusal("say where the grades go, with --reports FOLDER or --csv FILE")
    if options.csv:
        gradebook.require_writable(options.csv)
    if options.reports:
        reports.require_writable(options.reports, options.folder)
    grades = classroom.grade(
        options.folder,
        students_in=options.students_in,
        lessons=options.lesson,
        exercise_files=options.exercises,
        seconds=options.timeout,
        jobs=math.ceil(options.jobs),
        with_steppers=bool(options.reports),
    )
    with ExitStack() as writing:  # grading is slow, so if one fails the other is still written
        if options.csv:
            writing.callback(gradebook.write_marks, grades, options.csv)
        if options.reports:
            writing.callback(reports.write_reports, grades, options.reports)
    passes = [mark.passed for marks in grades.marks.values() for mark in marks.values()]
    written = " and ".join(str(path) for path in (options.csv, options.reports) if path)
    tally = f"Answers passed: {sum(passes)} of {len(passes)}."
    print(f"Wrote {written}. Students: {len(grades.marks)}. {tally}")


def _run(command: Command, options: argparse.Namespace) -> int:
    from minigraph.course.catalog import UnknownNameError

    status = REFUSED
    try:
        command(options)
        return 0
    except (Refusal, UnknownNameError) as error:
        why = str(error)
    except FileExistsError as error:
        why = f"{error.filename} is a file, not a folder"
    except OSError as error:
        doing = "cannot write" if command is course else "cannot use"
        why = f"{doing} {error.filename}: {error.strerror}" if error.filename else str(error)
    except KeyboardInterrupt:
        why, status = "interrupted; no file was left half written", INTERRUPTED
    print(f"minigraph {command.__name__}: {why}", file=sys.stderr)
    return status


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < math.inf:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
