"""Write seeded random programs as a file of cases.

Each file under families/TOPIC/ defines families of programs. The families take turns.
"""

import argparse
import itertools
import random
import runpy
import textwrap
from pathlib import Path

FAMILIES = Path(__file__).parent / "families"
HEADER = '''\
"""Written by `generate.py {topic} FILE {count} {seed}`. Do not edit."""

# ruff: noqa
import os
import tempfile

import numpy as np
from conformance import case, generated
from running import *
'''


def families_of(topic, keyword):
    """The families of a topic whose `FILE.FUNCTION` contains the keyword."""
    return [
        value
        for path in sorted((FAMILIES / topic).glob("*.py"))
        for name, value in runpy.run_path(str(path)).items()
        if hasattr(value, "mark") and keyword in f"{path.stem}.{name}"
    ]


def program(family, rng, number):
    body = textwrap.indent(textwrap.dedent(family(rng)).strip("\n"), "    ")
    return f"\n\n@{family.mark}\ndef {family.__name__}_{number}(tf):\n{body}\n"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("topic", choices=sorted(path.name for path in FAMILIES.iterdir()))
    parser.add_argument("file", type=Path)
    parser.add_argument("count", type=int)
    parser.add_argument("seed", type=int)
    parser.add_argument("-k", default="", help="only families whose FILE.FUNCTION contains this")
    args = parser.parse_args()
    families = families_of(args.topic, args.k)
    if not families:
        parser.error(f"no family matches {args.k!r}")
    rng = random.Random(args.seed)
    turns = zip(range(args.count), itertools.cycle(families))
    programs = [program(family, rng, number) for number, family in turns]
    args.file.write_text(HEADER.format(**vars(args)) + "".join(programs))


if __name__ == "__main__":
    main()
