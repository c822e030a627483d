"""The `minigraph` command."""

import argparse
from collections.abc import Sequence

from minigraph import __version__
from minigraph.classroom.commands import add_commands as add_course_commands
from minigraph.tools.pasted.command import add_commands as add_run_command


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="minigraph", description="Learn what state does to a dataflow graph."
    )
    parser.add_argument("--version", action="version", version=f"minigraph {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    add_run_command(commands)
    add_course_commands(commands)
    options, others = parser.parse_known_args(argv)
    if others[:1] == ["--"] and "arguments" in options:  # argparse loses them after an option
        options.arguments += others[1:]
    elif others:
        parser.error(f"unrecognized arguments: {' '.join(others)}")
    status: int = options.handler(options)
    return status
